/* Taking frames and clouds out again, and re-posing them. */
#include "tests/plugin/buffers.h"
#include "tests/plugin/edits.h"
#include "tests/plugin/lenses.h"
#include "tests/plugin/replica.h"

#include <string.h>

#define NOT_IN_MAP "not removed.*never fused"

static svx_frame moved(svx_frame frame, double metres)
{
    frame.pose[3] += metres;
    return frame;
}

static void assert_removal_fails(svx_map *map, svx_ticket ticket, const char *cause)
{
    assert_fails(api->wait(map, ticket, NULL, &last_error), SVX_ERROR_INEXACT, cause);
    assert_fails(api->flush(map, &last_error), SVX_ERROR_INEXACT, cause);
    assert_ok(api->flush(map, &last_error));
}

TEST(a_misplaced_frame_is_removed_or_reposed_without_a_trace)
{
    g_autoptr(GPtrArray) views = room_views(3);
    const svx_frame right = frame_of(views->pdata[1]);
    const svx_frame wrong = moved(right, 0.05);
    AUTO_MAP clean = NEW_ROOM_MAP();
    submit_all(clean, views);
    for (int in_one_call = 0; in_one_call < 2; in_one_call++) {
        AUTO_MAP map = NEW_ROOM_MAP(.batch_frames = (uint32_t)in_one_call);
        submit(map, frame_of(views->pdata[0]));
        submit(map, wrong);
        const svx_ticket last = submit(map, frame_of(views->pdata[2]));
        assert_int_not_equal(digest_of(map), digest_of(clean));
        if (in_one_call) {
            svx_frame_report report = {.struct_size = sizeof report};
            assert_ok(edit_api->repose_frame(map, &wrong, right.pose, &report, &last_error));
            assert_pixels(report.pixels, report_of(clean, 2).pixels);
            assert_int_equal(report.blocks_touched, report_of(clean, 2).blocks_touched);
            assert_int_equal(info_of(map).frames_fused, 3);
            assert_pixels(report_of(map, last).pixels, report_of(clean, 3).pixels);
        } else {
            remove_frame(map, wrong);
            submit(map, right);
        }
        assert_maps_equal(map, clean);
        assert_exactness(map, true, true);
    }
}

TEST(removing_every_frame_leaves_no_block_and_frees_the_rows)
{
    g_autoptr(GPtrArray) views = room_views(12);
    for (uint32_t batch = 1; batch <= SVX_MAX_BATCH_FRAMES; batch *= 5) {
        AUTO_MAP map = NEW_ROOM_MAP(.batch_frames = batch);
        AUTO_MAP odd = NEW_ROOM_MAP();
        submit_all(map, views);
        submit_some(odd, views, 1, 2);
        const uint64_t capacity = info_of(map).block_capacity;
        for (uint32_t first = 0; first < 2; first++) {
            for (uint32_t i = first; i < views->len; i += 2) {
                remove_frame(map, frame_of(views->pdata[i]));
            }
            assert_ok(api->flush(map, &last_error));
            assert_int_equal(digest_of(map), first == 0 ? digest_of(odd) : 0);
            assert_int_equal(info_of(map).blocks, first == 0 ? info_of(odd).blocks : 0);
        }
        assert_int_equal(info_of(map).frames_removed, views->len);
        for (int place = 1; place < 8; place++) { /* far more blocks in all than there are rows */
            submit(map, moved(frame_of(views->pdata[0]), 20 * place));
            remove_frame(map, moved(frame_of(views->pdata[0]), 20 * place));
        }
        assert_int_equal(info_of(map).block_capacity, capacity);
    }
}

TEST(frames_with_lenses_and_weights_and_without_colour_come_out_exactly)
{
    for (uint32_t flags = 0; flags <= SVX_MAP_NO_COLOR; flags++) {
        g_autoptr(GPtrArray) views = room_views(2);
        AUTO_MAP map = NEW_ROOM_MAP(.flags = flags);
        submit(map, without_color(frame_of(views->pdata[0])));
        const uint64_t before = digest_of(map);
        for (uint32_t i = 0; i < LENS_COUNT; i++) {
            g_autoptr(view) seen = view_of_room(camera_with(&sample_lenses[i], 64), i);
            svx_frame frame = flags ? without_color(frame_of(seen)) : frame_of(seen);
            frame.weighting = i % 3;
            submit(map, frame);
            assert_int_not_equal(digest_of(map), before);
            remove_frame(map, frame);
            assert_int_equal(digest_of(map), before);
        }
        assert_ok(api->flush(map, &last_error));
    }
}

TEST(a_frame_that_is_not_in_the_map_is_refused_among_those_that_are)
{
    g_autoptr(GPtrArray) views = room_views(8);
    AUTO_MAP expected = NEW_ROOM_MAP();
    submit_some(expected, views, 4, 1);
    for (uint32_t batch = 1; batch <= SVX_MAX_BATCH_FRAMES; batch *= 3) {
        AUTO_MAP map = NEW_ROOM_MAP(.batch_frames = batch);
        submit_all(map, views);
        svx_ticket strangers[3];
        remove_frame(map, frame_of(views->pdata[0]));
        strangers[0] = remove_frame(map, moved(frame_of(views->pdata[1]), 0.05));
        remove_frame(map, frame_of(views->pdata[1]));
        strangers[1] = remove_frame(map, frame_of(views->pdata[1]));
        remove_frame(map, frame_of(views->pdata[2]));
        strangers[2] = remove_frame(map, moved(frame_of(views->pdata[2]), 50));
        const svx_ticket last = remove_frame(map, frame_of(views->pdata[3]));
        assert_fails(api->flush(map, &last_error), SVX_ERROR_INEXACT, "3 frames were " NOT_IN_MAP);
        for (int i = 0; i < 3; i++) {
            assert_int_equal(api->wait(map, strangers[i], NULL, NULL), SVX_ERROR_INEXACT);
        }
        report_of(map, last);
        assert_maps_equal(map, expected);
        assert_int_equal(info_of(map).frames_refused, 3);
        assert_exactness(map, true, true);
    }
}

TEST(other_depths_or_colours_than_were_fused_are_noticed)
{
    g_autoptr(view) seen = view_of_patch(WALL_DEPTH);
    g_autoptr(view) nearer = view_of_patch(WALL_DEPTH - 0.001);
    g_autoptr(view) darker = view_of_patch(WALL_DEPTH);
    g_autoptr(view) brighter = view_of_patch(WALL_DEPTH);
    for (size_t i = 0; i < seen->pixels; i++) {
        darker->rgb[3 * i + 1]--;
        brighter->rgb[3 * i + 2]++;
    }
    AUTO_MAP map = NEW_MAP();
    submit(map, frame_of(seen));
    const uint64_t digest = digest_of(map);
    const svx_frame others[] = {frame_of(nearer), frame_of(darker), frame_of(brighter),
                                without_color(frame_of(seen))};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        assert_removal_fails(map, remove_frame(map, others[i]), NOT_IN_MAP);
        assert_int_equal(digest_of(map), digest);
    }
}

TEST(inexact_geometry_refuses_removal_until_the_map_is_cleared)
{
    g_autoptr(view) seen = view_of_patch(WALL_DEPTH);
    const svx_frame frame = frame_of(seen);
    AUTO_MAP map = NEW_MAP(.max_weight = 2);
    for (int i = 0; i < 3; i++) {
        submit(map, frame);
    }
    const uint64_t digest = digest_of(map);
    assert_removal_fails(map, remove_frame(map, frame), "geometry is inexact");
    assert_fails(edit_api->repose_frame(map, &frame, frame.pose, NULL, &last_error),
                 SVX_ERROR_INEXACT, "geometry is inexact");
    assert_int_equal(digest_of(map), digest);

    assert_ok(edit_api->clear(map, &last_error));
    submit(map, frame);
    report_of(map, remove_frame(map, frame));
    assert_int_equal(info_of(map).blocks, 0);
}

TEST(inexact_colour_is_left_as_it_is_and_reported)
{
    enum { FRAMES = 1030 };
    g_autoptr(view) seen = view_of_patch(WALL_DEPTH);
    AUTO_MAP map = NEW_MAP(.threads = 1);
    submit(map, frame_of(seen));
    assert_string_equal(report_of(map, remove_frame(map, frame_of(seen))).warning, "");
    for (int i = 0; i < FRAMES; i++) {
        submit(map, frame_of(seen));
    }
    assert_contains(report_of(map, remove_frame(map, frame_of(seen))).warning, "colour is inexact");
    g_autoptr(snapshot) copy = snapshot_of(map);
    const voxel middle = snapshot_find(copy, (coord){3, 3, 100});
    assert_int_equal(middle.weight, FRAMES - 1);
    assert_memory_equal(middle.rgb, wall_color, 3);

    /* With no read in between, the colour must still go with the blocks. */
    for (int i = 1; i < FRAMES; i++) {
        remove_frame(map, frame_of(seen));
    }
    AUTO_MAP fresh = NEW_MAP();
    submit(map, without_color(frame_of(seen)));
    submit(fresh, without_color(frame_of(seen)));
    assert_maps_equal(map, fresh);
}

TEST(clouds_are_removed_and_reposed_exactly)
{
    g_autoptr(sweep) first = sweep_of_room(128, 0);
    g_autoptr(sweep) second = sweep_of_room(128, 1);
    svx_cloud right = cloud_of(second);
    right.weighting = SVX_WEIGHTING_DISTANCE;
    right.full_weight_range = 1;
    svx_cloud wrong = right;
    wrong.pose[7] += 0.05;
    AUTO_MAP clean = NEW_ROOM_MAP();
    AUTO_MAP map = NEW_ROOM_MAP();
    submit_cloud(clean, cloud_of(first));
    submit_cloud(clean, right);
    submit_cloud(map, wrong);
    submit_cloud(map, cloud_of(first));
    assert_removal_fails(map, remove_cloud(map, right), NOT_IN_MAP);
    assert_ok(edit_api->repose_cloud(map, &wrong, right.pose, NULL, &last_error));
    assert_maps_equal(map, clean);
    remove_cloud(map, cloud_of(first));
    remove_cloud(map, right);
    assert_ok(api->flush(map, &last_error));
    assert_int_equal(info_of(map).blocks, 0);
}

TEST(a_reposing_that_cannot_be_done_changes_nothing)
{
    g_autoptr(GPtrArray) views = room_views(2);
    g_autoptr(sweep) swept = sweep_of_room(128, 0);
    const svx_frame frame = frame_of(views->pdata[0]);
    const svx_cloud cloud = cloud_of(swept);
    AUTO_MAP unlimited = NEW_ROOM_MAP();
    submit_all(unlimited, views);
    submit_cloud(unlimited, cloud);
    AUTO_MAP map = NEW_ROOM_MAP(.max_blocks = info_of(unlimited).blocks + 60);
    submit_all(map, views);
    submit_cloud(map, cloud);

    const svx_frame elsewhere = moved(frame, 20);
    const svx_frame out_of_range = moved(frame, 1e7);
    svx_frame scaled = frame;
    scaled.pose[0] += 1;
    assert_fails(edit_api->repose_frame(map, &frame, elsewhere.pose, NULL, &last_error),
                 SVX_ERROR_MEMORY, "max_blocks");
    assert_fails(edit_api->repose_cloud(map, &cloud, elsewhere.pose, NULL, &last_error),
                 SVX_ERROR_MEMORY, "max_blocks");
    assert_fails(edit_api->repose_cloud(map, &(svx_cloud){0}, frame.pose, NULL, &last_error),
                 SVX_ERROR_ARGUMENT, "struct_size");
    assert_refused(edit_api->repose_frame(map, &frame, out_of_range.pose, NULL, &last_error),
                   "out of range");
    assert_refused(edit_api->repose_frame(map, &frame, scaled.pose, NULL, &last_error), "rigid");
    assert_refused(edit_api->repose_frame(map, &frame, NULL, NULL, &last_error), "new_pose");
    const svx_frame near_miss = moved(frame, 0.01);
    assert_fails(edit_api->repose_frame(map, &near_miss, frame.pose, NULL, &last_error),
                 SVX_ERROR_INEXACT, NOT_IN_MAP);
    assert_ok(api->flush(map, &last_error));
    assert_maps_equal(map, unlimited);
    assert_int_equal(submit(map, frame), 4);
}

TEST(a_viewer_follows_removals)
{
    g_autoptr(GPtrArray) views = room_views(6);
    g_autoptr(replica) viewer = replica_new(1, last_memory());
    AUTO_MAP map = NEW_ROOM_MAP();
    submit_all(map, views);
    for (uint32_t i = 0; i < views->len; i++) {
        replica_catch_up(viewer, map);
        assert_true(assert_replica_matches(viewer, map) > 0);
        const uint64_t blocks = info_of(map).blocks;
        remove_frame(map, frame_of(views->pdata[i]));
        AUTO_CHANGES changes = changes_since(map, viewer->revision, SVX_MEMORY_HOST);
        assert_int_equal(changes->removed.count, blocks - info_of(map).blocks);
        assert_true(changes->removed.count > 0 && changes->added.count == 0);
    }
    replica_catch_up(viewer, map);
    assert_int_equal(assert_replica_matches(viewer, map), 0);
}

TEST(each_refusal_keeps_its_own_cause)
{
    g_autoptr(view) small = view_of_patch(WALL_DEPTH);
    g_autoptr(view) large = view_of_wall(tiny_camera(), 4);
    AUTO_MAP map = NEW_MAP(.budget_bytes = 4 * BLOCK_BYTES, .max_blocks = 200);
    const svx_ticket too_large = submit(map, frame_of(large));
    const svx_ticket stranger = remove_frame(map, frame_of(small));
    svx_ticket last = 0;
    for (int place = 0; place < 150; place++) {
        last = submit(map, moved(frame_of(small), 0.16 * place));
    }
    assert_fails(api->flush(map, &last_error), SVX_ERROR_MEMORY,
                 "max_blocks.* 1 could not be removed");
    assert_fails(api->wait(map, too_large, NULL, &last_error), SVX_ERROR_MEMORY, "budget");
    assert_fails(api->wait(map, stranger, NULL, &last_error), SVX_ERROR_INEXACT, NOT_IN_MAP);
    assert_fails(api->wait(map, last, NULL, &last_error), SVX_ERROR_MEMORY, "max_blocks");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_misplaced_frame_is_removed_or_reposed_without_a_trace),
        cmocka_unit_test(removing_every_frame_leaves_no_block_and_frees_the_rows),
        cmocka_unit_test(frames_with_lenses_and_weights_and_without_colour_come_out_exactly),
        cmocka_unit_test(a_frame_that_is_not_in_the_map_is_refused_among_those_that_are),
        cmocka_unit_test(other_depths_or_colours_than_were_fused_are_noticed),
        cmocka_unit_test(inexact_geometry_refuses_removal_until_the_map_is_cleared),
        cmocka_unit_test(inexact_colour_is_left_as_it_is_and_reported),
        cmocka_unit_test(clouds_are_removed_and_reposed_exactly),
        cmocka_unit_test(a_reposing_that_cannot_be_done_changes_nothing),
        cmocka_unit_test(a_viewer_follows_removals),
        cmocka_unit_test(each_refusal_keeps_its_own_cause),
    };
    return RIG_RUN(argc, argv, tests);
}
