/* Consumers that fall so far behind that the map has forgotten some of its removals. */
#include "tests/plugin/casts.h"
#include "tests/plugin/edits.h"
#include "tests/plugin/replica.h"

/* Three small walls side by side, nearer than any sheet. */
static scene_camera camera_of_wall(int number)
{
    scene_camera camera = tiny_camera();
    camera.pose[3] = 0.3 * (number - 1);
    return camera;
}

static void add_wall(svx_map *map, int number)
{
    submit_wall(map, camera_of_wall(number), WALL_DEPTH);
}

static size_t count_hits_on_wall(svx_map *map, int number)
{
    g_auto(hits) found = raycast_of(map, camera_of_wall(number));
    return count_hits(&found);
}

static void assert_is_reset(svx_map *map, svx_revision since)
{
    AUTO_LIST all = blocks_of(map, NULL, SVX_MEMORY_HOST);
    for (svx_memory memory = SVX_MEMORY_HOST; memory <= last_memory(); memory++) {
        AUTO_CHANGES changes = changes_since(map, since, memory);
        AUTO_PIECES pieces = PIECES_OF(map, .memory = memory, .since = since);
        assert_true(changes->reset == 1 && pieces->reset == 1);
        assert_arrays_equal(changes->added, all->keys);
        assert_int_equal(changes->changed.count, 0);
    }
}

/* Fuses and erases sheets until over three histories of removals have piled up. A consumer that
 * stays as far behind as a history allows must never be reset. */
static void pile_up_removals(svx_map *map)
{
    enum { BEHIND = 3, SHEETS = 12 };
    svx_revision held_at[SHEETS];
    uint64_t erased[SHEETS];
    uint64_t total = 0;
    for (int sheet = 0; sheet < SHEETS; sheet++) {
        submit_sheet(map, sheet);
        held_at[sheet] = revision_of(map);
        erased[sheet] = erase_within(map, &(svx_box){{-9, -9, 4}, {9, 9, 9}});
        total += erased[sheet];
        assert_true(erased[sheet] <= SVX_REMOVAL_HISTORY / BEHIND);

        int oldest = MAX(sheet - BEHIND + 1, 0);
        AUTO_CHANGES changes = changes_since(map, held_at[oldest], last_memory());
        assert_int_equal(changes->reset + changes->added.count + changes->changed.count, 0);
        assert_int_equal(changes->removed.count, erased[oldest]);
    }
    assert_true(total > 3 * SVX_REMOVAL_HISTORY);
}

TEST(a_consumer_that_missed_forgotten_removals_starts_afresh)
{
    AUTO_MAP map = new_sheet_map();
    g_autoptr(replica) viewer = replica_new(1, last_memory());
    add_wall(map, 0);
    add_wall(map, 1);
    replica_catch_up(viewer, map);
    const size_t on_kept_wall = count_hits_on_wall(map, 1);
    assert_true(on_kept_wall > 100 && count_hits_on_wall(map, 0) > 100);

    erase_within(map, &(svx_box){{-1, -1, 0}, {-0.15, 1, 2}});
    pile_up_removals(map);
    add_wall(map, 2);
    assert_is_reset(map, viewer->revision);
    replica_catch_up(viewer, map);
    assert_true(assert_replica_matches(viewer, map) > 0);
    assert_int_equal(count_hits_on_wall(map, 0), 0);
    assert_int_equal(count_hits_on_wall(map, 1), on_kept_wall);
    assert_true(count_hits_on_wall(map, 2) > 100);

    /* From here on it is an ordinary consumer, and so is one that starts now. */
    AUTO_PIECES nothing = PIECES_OF(map, .since = viewer->revision);
    assert_int_equal(nothing->reset + nothing->pieces.count + nothing->removed.count, 0);
    g_autoptr(replica) newcomer = replica_new(1, SVX_MEMORY_HOST);
    replica_catch_up(newcomer, map);
    assert_replica_matches(newcomer, map);
}

/* Part of an erasure would leave a consumer with blocks that are gone. */
TEST(an_erasure_longer_than_the_history_is_told_whole_or_as_a_reset)
{
    AUTO_MAP map = new_sheet_map();
    for (int round = 0; round < 2; round++) {
        for (int sheet = 0; sheet < 4; sheet++) {
            submit_sheet(map, sheet);
        }
        const svx_revision before = revision_of(map);
        const uint64_t erased = erase_within(map, NULL);
        assert_true(erased > SVX_REMOVAL_HISTORY);
        AUTO_CHANGES changes = changes_since(map, before, last_memory());
        assert_true(changes->reset || changes->removed.count == erased);
        AUTO_CHANGES after = changes_since(map, changes->revision, last_memory());
        assert_int_equal(after->reset + after->removed.count, 0);
    }
}

TEST(removals_that_are_still_queued_can_reset_a_consumer)
{
    enum { SHEETS = 9 };
    g_autoptr(view) seen = view_of_wall(scene_camera_of_size(320, 240), 4.98);
    svx_frame frame = without_color(frame_of(seen));
    AUTO_MAP map = new_sheet_map();
    for (int sheet = 0; sheet < SHEETS; sheet++) {
        frame.pose[11] = 0.2 * sheet;
        submit(map, frame);
    }
    assert_true(info_of(map).blocks > 2 * SVX_REMOVAL_HISTORY);
    const svx_revision since = revision_of(map);
    for (int sheet = 0; sheet < SHEETS; sheet++) {
        frame.pose[11] = 0.2 * sheet;
        remove_frame(map, frame);
    }
    assert_is_reset(map, since);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_consumer_that_missed_forgotten_removals_starts_afresh),
        cmocka_unit_test(an_erasure_longer_than_the_history_is_told_whole_or_as_a_reset),
        cmocka_unit_test(removals_that_are_still_queued_can_reset_a_consumer),
    };
    return RIG_RUN(argc, argv, tests);
}
