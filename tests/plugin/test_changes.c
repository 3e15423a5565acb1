/* The lists of changed blocks, against a model made of snapshots. */
#include "tests/plugin/buffers.h"
#include "tests/plugin/subjects.h"

#include <string.h>

typedef struct consumer {
    svx_memory memory;
    svx_revision revision;
    snapshot *held;     /* the map at that revision */
    size_t erased_seen; /* how many erasures it had had by then */
} consumer;

/* How often each case came up. */
typedef struct tally {
    size_t removed, added, changed, came_back, untouched;
} tally;

static const uint16_t *weights_of(const snapshot *copy, coord key)
{
    const coord *keys = copy->keys.data;
    const coord *found = bsearch(&key, keys, copy->keys.count, sizeof key, compare_keys);
    return found ? (const uint16_t *)copy->voxels.weight.data + (found - keys) * SVX_BLOCK_VOXELS
                 : NULL;
}

/* Of the blocks that the consumer holds, those that have been erased since. */
static GArray *expect_removed(const consumer *self, const GArray *erased)
{
    g_autoptr(GArray) recent = g_array_copy((GArray *)erased);
    g_array_remove_range(recent, 0, (guint)self->erased_seen);
    g_array_sort(recent, compare_keys);
    GArray *removed = g_array_new(FALSE, FALSE, sizeof(coord));
    for (size_t i = 0; i < self->held->keys.count; i++) {
        coord key = ((const coord *)self->held->keys.data)[i];
        if (has_key(keys_in(recent), key)) {
            g_array_append_val(removed, key);
        }
    }
    return removed;
}

static void assert_keys_are(svx_array keys, const GArray *expected, svx_memory memory)
{
    assert_array_is(keys, SVX_FORMAT_I32X3, memory);
    assert_arrays_equal(keys, keys_in(expected));
}

/* `erased` has the keys of all erasures so far, in their order. */
static void catch_up(consumer *self, svx_map *map, const GArray *erased, tally *seen)
{
    AUTO_CHANGES changes = changes_since(map, self->revision, self->memory);
    snapshot *now = snapshot_of(map);
    g_autoptr(GArray) removed = expect_removed(self, erased);
    g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(coord));
    g_autoptr(GArray) changed = g_array_new(FALSE, FALSE, sizeof(coord));
    for (size_t i = 0; i < now->keys.count; i++) {
        coord key = ((const coord *)now->keys.data)[i];
        const uint16_t *before = weights_of(self->held, key);
        if (!before || has_key(keys_in(removed), key)) {
            g_array_append_val(added, key);
            seen->came_back += before != NULL;
        } else if (memcmp(before, weights_of(now, key), SVX_BLOCK_VOXELS * sizeof *before) != 0) {
            g_array_append_val(changed, key);
        } else {
            seen->untouched++;
        }
    }
    assert_keys_are(changes->added, added, self->memory);
    assert_keys_are(changes->changed, changed, self->memory);
    assert_keys_are(changes->removed, removed, self->memory);
    assert_int_equal(changes->reset, 0);
    assert_int_equal(changes->revision, revision_of(map));
    assert_true(changes->revision >=
                self->revision + (removed->len + added->len + changed->len > 0));

    seen->removed += removed->len;
    seen->added += added->len;
    seen->changed += changed->len;
    snapshot_free(self->held);
    *self = (consumer){self->memory, changes->revision, now, erased->len};
}

/* Takes the map over, and gives its last state. */
static svx_map_info check_history(svx_map *fresh, uint32_t first_step, uint32_t least_pace)
{
    enum { STEPS = 48, CONSUMERS = 4 };
    const uint32_t paces[CONSUMERS] = {least_pace, 6, 16, STEPS};
    AUTO_MAP map = fresh;
    g_autoptr(GArray) erased = g_array_new(FALSE, FALSE, sizeof(coord));
    consumer consumers[CONSUMERS];
    for (int i = 0; i < CONSUMERS; i++) {
        consumers[i] =
            (consumer){i % 2 ? last_memory() : SVX_MEMORY_HOST, .held = snapshot_of(map)};
    }
    tally seen = {0};
    for (uint32_t step = 1; step <= STEPS; step++) {
        take_step(map, first_step + step, erased);
        for (int i = 0; i < CONSUMERS; i++) {
            if (step % paces[i] == 0) {
                catch_up(&consumers[i], map, erased, &seen);
            }
        }
    }
    for (int i = 0; i < CONSUMERS; i++) {
        snapshot_free(consumers[i].held);
    }
    assert_true(seen.removed && seen.added && seen.changed && seen.came_back && seen.untouched);
    return info_of(map);
}

TEST(consumers_at_different_paces_each_get_exact_lists)
{
    for (uint32_t seed = 0; seed < 4; seed++) {
        check_history(NEW_HISTORY_MAP(), 100 * seed, 1);
    }
}

TEST(the_lists_are_exact_for_any_batch_size_while_the_map_grows)
{
    const uint32_t sizes[] = {1, 2, 5, SVX_MAX_BATCH_FRAMES};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        check_history(NEW_HISTORY_MAP(.batch_frames = sizes[i], .initial_blocks = 1), 500, 3);
    }
}

TEST(refused_frames_leave_no_trace_in_the_lists)
{
    const uint32_t sizes[] = {1, SVX_MAX_BATCH_FRAMES};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        svx_map_info info =
            check_history(NEW_HISTORY_MAP(.batch_frames = sizes[i], .max_blocks = 120), 600, 2);
        assert_true(info.frames_refused > 5 && info.frames_fused > 5);
    }
}

static void assert_counts(svx_map *map, svx_revision since, size_t removed, size_t added,
                          size_t changed)
{
    AUTO_CHANGES changes = changes_since(map, since, last_memory());
    assert_int_equal(changes->removed.count, removed);
    assert_int_equal(changes->added.count, added);
    assert_int_equal(changes->changed.count, changed);
}

TEST(an_empty_map_is_at_revision_zero)
{
    AUTO_MAP map = NEW_MAP();
    assert_int_equal(revision_of(map), 0);
    assert_counts(map, 0, 0, 0, 0);
}

TEST(calls_that_observe_and_erase_nothing_change_nothing)
{
    AUTO_MAP map = new_map_after_steps(5);
    svx_revision since = revision_of(map);
    api->release(mesh_of(map));
    assert_int_equal(revision_of(map), since);
    submit_wall(map, tiny_camera(), 0);
    erase_block(map, (coord){100, 100, 100});
    assert_counts(map, since, 0, 0, 0);
}

/* Names every block that a patch can touch, active or not. */
static uint64_t erase_around_origin(svx_map *map)
{
    coord keys[SVX_BLOCK_VOXELS];
    for (int i = 0; i < SVX_BLOCK_VOXELS; i++) {
        coord at = voxel_in_block((coord){0}, i);
        keys[i] = (coord){at.x - 4, at.y - 4, at.z - 4};
    }
    return erase_keys(map, host_array(keys, SVX_FORMAT_I32X3, G_N_ELEMENTS(keys)));
}

TEST(a_block_that_is_touched_but_not_observed_is_in_no_list)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint64_t unobserved = 0;
    for (int round = 0; round < 10; round++) {
        g_autoptr(view) seen = random_patch(random);
        AUTO_MAP map = NEW_HISTORY_MAP();
        const svx_frame_report report = fuse(map, frame_of(seen));
        unobserved += report.blocks_touched - report.blocks_new;
        assert_counts(map, 0, 0, report.blocks_new, 0);

        const svx_revision since = revision_of(map);
        submit(map, frame_of(seen));
        assert_counts(map, since, 0, 0, report.blocks_new);
        assert_int_equal(erase_around_origin(map), report.blocks_new);
        assert_counts(map, since, report.blocks_new, 0, 0);
    }
    assert_true(unobserved > 0);
}

TEST(an_observation_that_adds_to_no_sum_is_a_change)
{
    AUTO_MAP map = new_sketch_map();
    observe_voxel(map, (coord){8, 8, 8}, 0.25, wall_color);
    const svx_revision since = revision_of(map);
    observe_voxel(map, (coord){8, 8, 8}, 0, (uint8_t[]){0, 0, 0});
    assert_counts(map, since, 0, 0, 1);
}

TEST(a_block_that_comes_back_many_times_is_removed_and_added_once)
{
    AUTO_MAP map = new_sketch_map();
    observe_voxel(map, (coord){-4, 4, 4}, 0.25, wall_color);
    svx_revision since = revision_of(map);
    for (int round = 0; round < 3; round++) {
        erase_block(map, (coord){-1, 0, 0});
        assert_counts(map, since, 1, 0, 0);
        observe_voxel(map, (coord){-4, 4, 4}, 0.25, wall_color);
        assert_counts(map, since, 1, 1, 0);
    }
}

TEST(changes_outlive_their_map)
{
    for (svx_memory memory = SVX_MEMORY_HOST; memory <= last_memory(); memory++) {
        svx_map *map = new_two_walls(0);
        AUTO_LIST all = blocks_of(map, NULL, SVX_MEMORY_HOST);
        AUTO_CHANGES changes = changes_since(map, 0, memory);
        erase_within(map, NULL);
        api->destroy_map(map);
        assert_int_equal(changes->struct_size, sizeof *changes);
        assert_arrays_equal(changes->added, all->keys);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(consumers_at_different_paces_each_get_exact_lists),
        cmocka_unit_test(the_lists_are_exact_for_any_batch_size_while_the_map_grows),
        cmocka_unit_test(refused_frames_leave_no_trace_in_the_lists),
        cmocka_unit_test(an_empty_map_is_at_revision_zero),
        cmocka_unit_test(calls_that_observe_and_erase_nothing_change_nothing),
        cmocka_unit_test(a_block_that_is_touched_but_not_observed_is_in_no_list),
        cmocka_unit_test(an_observation_that_adds_to_no_sum_is_a_change),
        cmocka_unit_test(a_block_that_comes_back_many_times_is_removed_and_added_once),
        cmocka_unit_test(changes_outlive_their_map),
    };
    return RIG_RUN(argc, argv, tests);
}
