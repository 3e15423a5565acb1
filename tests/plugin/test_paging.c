/* Maps that outgrow their memory budget. */
#include "tests/plugin/edits.h"
#include "tests/plugin/meshes.h"
#include "tests/plugin/outputs.h"
#include "tests/plugin/replica.h"

enum { BUDGET_BLOCKS = 150, STATIONS = 60 };

#define BUDGET ((uint64_t)BUDGET_BLOCKS * BLOCK_BYTES)

/* The camera goes along x, and looks at a wall with a step in it. */
static view *view_of_corridor(int station)
{
    scene_camera camera = zoomed_camera(48, 36, 100);
    camera.pose[3] = 0.2 * station;
    view *seen = view_of_wall(camera, WALL_DEPTH + 0.003 * (station % 7));
    for (size_t i = 0; i < seen->pixels; i++) {
        seen->depth[i] += i / 48 < 12 ? 0.1F : 0;
        seen->rgb[3 * i] = (uint8_t)(i + (size_t)station);
    }
    return seen;
}

static svx_ticket submit_station(svx_map *map, int station)
{
    g_autoptr(view) seen = view_of_corridor(station);
    return submit(map, frame_of(seen));
}

static void walk_there_and_back(svx_map *map)
{
    for (int step = 0; step < 2 * STATIONS; step++) {
        submit_station(map, MIN(step, 2 * STATIONS - 1 - step));
    }
    assert_ok(api->flush(map, &last_error));
}

TEST(a_corridor_ten_times_the_budget_equals_the_map_without_one)
{
    AUTO_MAP unlimited = NEW_MAP();
    walk_there_and_back(unlimited);
    assert_true(info_of(unlimited).blocks > 10 * BUDGET_BLOCKS);
    assert_int_equal(info_of(unlimited).paged_bytes, 0);
    for (uint32_t batch = 1; batch <= SVX_MAX_BATCH_FRAMES; batch *= 5) {
        AUTO_MAP map = NEW_MAP(.budget_bytes = BUDGET, .batch_frames = batch);
        walk_there_and_back(map);
        assert_maps_equal(map, unlimited);
        for (svx_ticket ticket = 1; ticket <= 2 * STATIONS; ticket++) {
            assert_reports_equal(report_of(map, ticket), report_of(unlimited, ticket));
        }
        const svx_map_info info = info_of(map);
        assert_int_equal(info.budget_bytes, BUDGET);
        assert_true(info.paged_bytes >= info.blocks * BLOCK_BYTES - BUDGET);
    }
}

/* The rows within the budget come first. */
static void assert_resident(svx_map *map, svx_array keys)
{
    AUTO_RAW raw = raw_view_of(map);
    svx_array first = raw->keys;
    first.count = BUDGET_BLOCKS;
    g_autofree coord *resident = array_read(first);
    qsort(resident, BUDGET_BLOCKS, sizeof *resident, compare_keys);
    assert_true(keys.count > 0);
    for (size_t i = 0; i < keys.count; i++) {
        assert_true(has_key(host_array(resident, SVX_FORMAT_I32X3, BUDGET_BLOCKS),
                            ((const coord *)keys.data)[i]));
    }
}

TEST(cold_blocks_come_back_when_a_frame_needs_them_also_into_freed_rows)
{
    AUTO_MAP map = NEW_MAP(.budget_bytes = BUDGET);
    AUTO_MAP unlimited = NEW_MAP();
    walk_there_and_back(map);
    walk_there_and_back(unlimited);
    const svx_box start = {{-9, -9, -9}, {3, 9, 9}}; /* with all that is resident */
    for (int station = STATIONS - 1; station >= 0; station -= 5) {
        if (station == STATIONS - 1 || station == 9) {
            assert_ok(edit_api->erase_box(map, &start, SVX_SIDE_INSIDE, NULL, &last_error));
            assert_ok(edit_api->erase_box(unlimited, &start, SVX_SIDE_INSIDE, NULL, &last_error));
        }
        const svx_revision before = revision_of(map);
        submit_station(map, station);
        submit_station(unlimited, station);
        AUTO_CHANGES changes = changes_since(map, before, SVX_MEMORY_HOST);
        assert_resident(map, changes->added.count ? changes->added : changes->changed);
    }
    walk_there_and_back(map);
    walk_there_and_back(unlimited);
    assert_maps_equal(map, unlimited);
}

TEST(a_viewer_sees_no_difference_while_blocks_are_paged_and_erased)
{
    AUTO_MAP paged = NEW_HISTORY_MAP(.budget_bytes = 48 * BLOCK_BYTES);
    AUTO_MAP unlimited = NEW_HISTORY_MAP();
    followed_map a = {paged, placement_number(placement_count() - 1), 0};
    followed_map b = {unlimited, placement_number(0), 0};
    for (uint32_t step = 0; step < 40; step++) {
        take_step(paged, step, NULL);
        take_step(unlimited, step, NULL);
        if (step % 3 > 0) {
            assert_outputs_equal(&a, &b, step - step % 5);
        }
    }
    assert_ok(api->flush(paged, &last_error));
    assert_true(info_of(paged).blocks > 2 * 48);
}

TEST(clouds_removals_and_merges_give_the_same_under_a_budget)
{
    g_autoptr(GPtrArray) views = room_views(8);
    g_autoptr(sweep) swept = sweep_of_room(64, 0);
    const svx_cloud cloud = cloud_of(swept);
    uint64_t digests[2];
    uint64_t budget = 0;
    for (int paged = 0; paged < 2; paged++) {
        AUTO_MAP map = NEW_ROOM_MAP(.budget_bytes = budget);
        AUTO_MAP other = NEW_ROOM_MAP(.budget_bytes = budget);
        const uint64_t touched = fuse_cloud(map, cloud).blocks_touched;
        submit_all(other, views);
        for (int copy = 1; copy < 4; copy++) {
            const double aside[16] = {1, 0, 0, 6.4 * copy, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
            merge(map, other, aside);
            svx_cloud moved = cloud;
            moved.pose[3] += 6.4 * copy;
            submit_cloud(map, cloud);
            assert_ok(edit_api->repose_cloud(map, &cloud, moved.pose, NULL, &last_error));
        }
        merge(map, other, NULL);
        remove_frame(map, frame_of(views->pdata[3]));
        remove_cloud(map, cloud);
        assert_ok(api->flush(map, &last_error));
        digests[paged] = digest_of(map);
        assert_int_equal(info_of(map).paged_bytes > 0, paged);
        budget = (touched + touched / 4) * BLOCK_BYTES;
    }
    assert_int_equal(digests[0], digests[1]);
}

TEST(a_frame_is_refused_only_if_it_alone_is_over_the_budget)
{
    g_autoptr(view) large = view_of_wall(zoomed_camera(48, 36, 60), WALL_DEPTH);
    AUTO_MAP expected = NEW_MAP();
    const uint64_t touched = fuse(expected, frame_of(large)).blocks_touched;
    for (uint64_t lacking = 0; lacking < 2; lacking++) {
        AUTO_MAP map = NEW_MAP(.budget_bytes = (touched - lacking) * BLOCK_BYTES);
        submit_station(map, 9);
        const svx_ticket ticket = submit(map, frame_of(large));
        submit_station(map, 19);
        assert_fails(api->wait(map, ticket, NULL, &last_error), lacking ? SVX_ERROR_MEMORY : SVX_OK,
                     lacking ? "one frame touches more than .* budget" : "^$");
        if (lacking) {
            assert_ok(edit_api->clear(expected, &last_error));
        }
        submit_station(expected, 9);
        submit_station(expected, 19);
        assert_maps_equal(map, expected);
    }
}

/* Takes the map over. */
static void check_full_map(svx_map *fresh, uint64_t most_blocks, const char *limit)
{
    AUTO_MAP map = fresh;
    AUTO_MAP accepted = NEW_MAP();
    for (int station = 0; station < STATIONS; station++) {
        submit_station(map, station);
    }
    assert_fails(api->flush(map, &last_error), SVX_ERROR_MEMORY, limit);
    for (int station = 0; station < STATIONS; station++) {
        if (api->wait(map, (svx_ticket)station + 1, NULL, NULL) == SVX_OK) {
            submit_station(accepted, station);
        }
    }
    assert_in_range(info_of(map).blocks, most_blocks - 60, most_blocks);
    assert_maps_equal(map, accepted);

    g_autoptr(GPtrArray) parts = parts_new();
    g_autoptr(replica) streamed = replica_new(1, SVX_MEMORY_HOST);
    const svx_pieces_desc desc = PIECES_DESC(.scratch_bytes = SVX_MIN_SCRATCH_BYTES);
    assert_ok(mesh_api->stream(map, &desc, keep_part, parts, &last_error));
    replica_apply_parts(streamed, parts);
    assert_true(parts->len > 1 && assert_replica_matches(streamed, accepted) > 0);
}

TEST(without_paging_a_full_map_refuses_frames_and_still_streams_its_mesh)
{
    check_full_map(NEW_MAP(.flags = SVX_MAP_NO_PAGING, .budget_bytes = 4 * BUDGET),
                   4 * BUDGET_BLOCKS, "budget");
}

TEST(host_memory_has_a_limit_of_its_own)
{
    check_full_map(NEW_MAP(.budget_bytes = BUDGET, .max_host_bytes = 3 * BUDGET),
                   (suite_uses_cuda() ? 4 : 3) * BUDGET_BLOCKS, "max_host_bytes");
}

TEST(a_budget_must_hold_a_block_and_is_no_more_than_the_device_has)
{
    svx_map *made = NULL;
    svx_map_desc desc = {.struct_size = sizeof desc, .device = tested_device()};
    assert_refused_after(desc, budget_bytes = BLOCK_BYTES - 1,
                         api->create_map(&changed, &made, &last_error), "budget is too small");
    assert_refused_after(desc, max_host_bytes = 1, api->create_map(&changed, &made, &last_error),
                         "max_host_bytes is too small");
    AUTO_MAP huge = NEW_MAP(.budget_bytes = UINT64_MAX, .max_host_bytes = UINT64_MAX);
    AUTO_MAP usual = NEW_MAP();
    assert_int_equal(info_of(huge).budget_bytes, info_of(usual).budget_bytes);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_corridor_ten_times_the_budget_equals_the_map_without_one),
        cmocka_unit_test(cold_blocks_come_back_when_a_frame_needs_them_also_into_freed_rows),
        cmocka_unit_test(a_viewer_sees_no_difference_while_blocks_are_paged_and_erased),
        cmocka_unit_test(clouds_removals_and_merges_give_the_same_under_a_budget),
        cmocka_unit_test(a_frame_is_refused_only_if_it_alone_is_over_the_budget),
        cmocka_unit_test(without_paging_a_full_map_refuses_frames_and_still_streams_its_mesh),
        cmocka_unit_test(host_memory_has_a_limit_of_its_own),
        cmocka_unit_test(a_budget_must_hold_a_block_and_is_no_more_than_the_device_has),
    };
    return RIG_RUN(argc, argv, tests);
}
