/* The record of free space. */
#include "tests/distance/clearances.h"
#include "tests/plugin/lenses.h"
#include "tests/plugin/voxels.h"

#include <glib/gstdio.h>

#define NEW_AIRY_MAP(...) NEW_ROOM_MAP(.flags = SVX_MAP_FREE_SPACE, __VA_ARGS__)

enum { SAMPLES = 20000 };

static const vec3 mid_air = {0, 0, 1.5};

static view *view_of_far_wall(void)
{
    return view_of_wall(scene_camera_of_size(80, 60), 3.003);
}

TEST(a_point_is_free_occupied_or_unknown)
{
    g_autoptr(view) wall = view_of_far_wall();
    AUTO_MAP map = NEW_AIRY_MAP();
    AUTO_MAP plain = NEW_ROOM_MAP();
    submit(map, frame_of(wall));
    submit(plain, frame_of(wall));
    for (int step = 12; step < 100; step++) {
        const int expected = step <= 75   ? SVX_STATE_FREE
                             : step <= 79 ? SVX_STATE_OCCUPIED
                                          : SVX_STATE_UNKNOWN;
        assert_int_equal(state_at(map, (vec3){0, 0, step * ROOM_VOXEL}), expected);
    }
    assert_int_equal(state_at(map, (vec3){1.2, 0, 1.5}), SVX_STATE_UNKNOWN);
    assert_int_equal(state_at(map, (vec3){0, 0, -0.5}), SVX_STATE_UNKNOWN);
    assert_int_equal(state_at(plain, mid_air), SVX_STATE_UNKNOWN);
    assert_int_equal(info_of(map).flags, SVX_MAP_FREE_SPACE);
    assert_int_equal(info_of(map).blocks, info_of(plain).blocks);

    for (int frames = 1; frames <= 2; frames++) {
        g_autoptr(clearances) found = at_points(map, FIELD(.min_weight = 2), &mid_air, 1);
        assert_int_equal(found->state[0], frames == 2 ? SVX_STATE_FREE : SVX_STATE_UNKNOWN);
        submit(map, frame_of(wall));
    }
}

TEST(missing_depth_shows_nothing_and_far_depth_shows_the_range)
{
    g_autoptr(view) wall = view_of_far_wall();
    AUTO_MAP map = NEW_AIRY_MAP();
    const float depths[] = {0, NAN, INFINITY, -3, 0.05F, 60};
    for (size_t kind = 0; kind < G_N_ELEMENTS(depths); kind++) {
        assert_int_equal(digest_of(map), 0);
        for (size_t i = 0; i < wall->pixels; i++) {
            wall->depth[i] = depths[kind];
        }
        submit(map, frame_of(wall));
    }
    assert_int_equal(state_at(map, (vec3){0, 0, 4.8}), SVX_STATE_FREE);
    assert_int_equal(state_at(map, (vec3){0, 0, 5.1}), SVX_STATE_UNKNOWN);
}

TEST(air_takes_far_less_than_blocks_would)
{
    g_autoptr(view) wall = view_of_wall(scene_camera_of_size(80, 60), 60);
    AUTO_MAP map = NEW_MAP(.flags = SVX_MAP_FREE_SPACE);
    AUTO_MAP plain = NEW_MAP();
    fuse(map, frame_of(wall));
    fuse(plain, frame_of(wall));
    assert_int_equal(state_at(map, (vec3){2, 1.5, 4.5}), SVX_STATE_FREE);
    const double blocks_in_view = 6.1 * 4.6 * 5 / 3 / pow(0.08, 3);
    assert_between((double)bytes_in(map, last_memory()) - (double)bytes_in(plain, last_memory()), 0,
                   blocks_in_view * BLOCK_BYTES / 10);
}

/* Returns the share of the room's true air, up to the height of the cameras, that is known. */
static double assert_no_solid_is_free(svx_map *map, double depth)
{
    const scene *room = &scene_find_tour("room")->world;
    g_autofree vec3 *points =
        random_points((svx_box){{-2.3, -0.4, -1.9}, {2.3, 1, 1.9}}, SAMPLES, 1);
    g_autoptr(clearances) found = at_points(map, NULL, points, SAMPLES);
    double air = 0;
    double known = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        const double truth = scene_distance(room, points[i]);
        assert_true(found->state[i] != SVX_STATE_FREE || truth > -depth);
        assert_true(found->state[i] != SVX_STATE_FREE || truth < 0.1 || found->distance[i] > 0);
        air += truth > 0;
        known += truth > 0 && found->state[i] == SVX_STATE_FREE;
    }
    return known / air;
}

TEST(frames_find_most_of_a_rooms_air_and_nothing_solid)
{
    g_autoptr(GPtrArray) views = views_of_tour("room", 160, 120, 24);
    AUTO_MAP map = NEW_AIRY_MAP();
    submit_all(map, views);
    assert_between(assert_no_solid_is_free(map, 1.5 * ROOM_VOXEL), 0.85, 1);
    for (uint32_t i = 0; i < LENS_COUNT; i++) {
        g_autoptr(view) seen = view_of_room(camera_with(&sample_lenses[i], 160), i);
        AUTO_MAP bent = NEW_AIRY_MAP();
        AUTO_MAP plainest = NEW_AIRY_MAP(PLAINEST);
        submit(bent, frame_of(seen));
        submit(plainest, frame_of(seen));
        assert_between(assert_no_solid_is_free(bent, 2 * ROOM_VOXEL), 0.15, 1);
        assert_int_equal(digest_of(bent), digest_of(plainest));
    }
}

TEST(clouds_do_so_too)
{
    AUTO_MAP map = NEW_AIRY_MAP();
    AUTO_MAP plain = NEW_ROOM_MAP();
    for (uint32_t i = 0; i < 3; i++) {
        g_autoptr(sweep) swept = sweep_of_room(512, i);
        submit_cloud(map, cloud_of(swept));
        submit_cloud(plain, cloud_of(swept));
    }
    assert_between(assert_no_solid_is_free(map, 2 * ROOM_VOXEL),
                   assert_no_solid_is_free(plain, 2 * ROOM_VOXEL) + 0.2, 1);
}

TEST(air_behind_a_surface_is_positive_once_it_is_seen)
{
    const vec3 behind = {0, 0, 1.4};
    AUTO_MAP map = NEW_AIRY_MAP();
    submit_wall(map, scene_camera_of_size(80, 60), WALL_DEPTH);
    assert_near(distance_at(map, NULL, behind), WALL_DEPTH - behind.z, ROOM_VOXEL);
    submit_wall(map, camera_at(zoomed_camera(40, 40, 120), (vec3){-2, 0, behind.z}, behind), 4.5);
    g_autoptr(clearances) found = at_points(map, NULL, &behind, 1);
    assert_near(found->distance[0], behind.z - WALL_DEPTH, ROOM_VOXEL);
    assert_near(gradient_of(found, 0).z, 1, 1e-5);
}

TEST(order_batches_growth_devices_and_removal_leave_no_trace)
{
    g_autoptr(GPtrArray) views = room_views(12);
    g_autoptr(sweep) swept = sweep_of_room(256, 0);
    AUTO_MAP expected = NEW_AIRY_MAP(PLAINEST, .batch_frames = 1);
    AUTO_MAP map = NEW_AIRY_MAP(.initial_blocks = 16);
    submit_cloud(map, cloud_of(swept));
    submit_some(map, views, 1, 2);
    submit_some(map, views, 0, 2);
    submit_all(expected, views);
    submit_cloud(expected, cloud_of(swept));
    assert_int_equal(digest_of(map), digest_of(expected));

    svx_frame astray = frame_of(views->pdata[3]);
    const svx_frame right = astray;
    astray.pose[3] += 0.5;
    assert_ok(edit_api->repose_frame(map, &right, astray.pose, NULL, &last_error));
    assert_int_not_equal(digest_of(map), digest_of(expected));
    assert_ok(edit_api->repose_frame(map, &astray, right.pose, NULL, &last_error));
    assert_int_equal(digest_of(map), digest_of(expected));

    remove_cloud(map, cloud_of(swept));
    for (guint i = 0; i < views->len; i++) {
        remove_frame(map, frame_of(views->pdata[i]));
    }
    assert_int_equal(digest_of(map), 0);
}

TEST(what_is_refused_records_nothing)
{
    g_autoptr(view) patch = view_of_wall(zoomed_camera(16, 16, 40), WALL_DEPTH);
    g_autoptr(view) wall = view_of_far_wall();
    AUTO_MAP map = NEW_AIRY_MAP(.max_blocks = 64);
    svx_frame fitting = frame_of(patch);
    fuse(map, fitting);
    const uint64_t digest = digest_of(map);
    assert_fails(api->wait(map, submit(map, frame_of(wall)), NULL, &last_error), SVX_ERROR_MEMORY,
                 "max_blocks");
    svx_frame other = fitting;
    other.pose[11] = 0.4;
    assert_fails(api->wait(map, remove_frame(map, other), NULL, &last_error), SVX_ERROR_INEXACT,
                 "");
    other = frame_of(wall);
    other.max_depth = 200;
    assert_refused(api->integrate(map, &other, NULL, &last_error), "more free space");
    assert_int_equal(digest_of(map), digest);

    AUTO_MAP tight = NEW_AIRY_MAP(.max_blocks = info_of(map).blocks + 1);
    fuse(tight, fitting);
    const double turned[16] = {0.6, 0, 0.8, 0.1, 0, 1, 0, 0.16, -0.8, 0, 0.6, 0.1, 0, 0, 0, 1};
    assert_fails(edit_api->repose_frame(tight, &fitting, turned, NULL, &last_error),
                 SVX_ERROR_MEMORY, "max_blocks");
    assert_int_equal(digest_of(tight), digest);
}

TEST(erasing_and_decay_forget_air)
{
    g_autoptr(view) wall = view_of_far_wall();
    AUTO_MAP map = NEW_AIRY_MAP();
    submit(map, frame_of(wall));
    submit(map, frame_of(wall));
    assert_ok(edit_api->prune(map, 1, NULL, &last_error));
    assert_int_equal(erase_block(map, (coord){0, 0, 4}), 0);
    assert_int_equal(state_at(map, mid_air), SVX_STATE_UNKNOWN);
    assert_int_equal(state_at(map, (vec3){-0.04, 0, 1.5}), SVX_STATE_FREE);
    const svx_box near = {{-9, -9, -9}, {9, 9, 1.9}};
    assert_ok(edit_api->erase_box(map, &near, SVX_SIDE_INSIDE, NULL, &last_error));
    assert_int_equal(state_at(map, (vec3){0, 0, 1.88}), SVX_STATE_UNKNOWN);
    for (int halvings = 0; halvings < 3; halvings++) {
        assert_int_equal(state_at(map, (vec3){0, 0, 1.92}),
                         halvings < 2 ? SVX_STATE_FREE : SVX_STATE_UNKNOWN);
        assert_ok(edit_api->decay(map, 0.5, &last_error));
    }
    submit(map, frame_of(wall));
    assert_int_equal(state_at(map, mid_air), SVX_STATE_FREE);
    assert_ok(edit_api->clear(map, &last_error));
    assert_int_equal(digest_of(map), 0);
}

TEST(air_that_is_no_longer_the_sum_of_its_frames_is_inexact)
{
    g_autoptr(view) open_air = view_of_wall(scene_camera_of_size(80, 60), 60);
    const svx_frame frame = frame_of(open_air);
    const double aside[16] = {1, 0, 0, 0.05, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    AUTO_MAP map = NEW_AIRY_MAP();
    AUTO_MAP source = NEW_AIRY_MAP();
    submit(source, frame);
    for (int edit = 0; edit < 5; edit++) {
        assert_ok(edit_api->clear(map, &last_error));
        submit(map, frame);
        assert_true(info_of(map).geometry_exact);
        if (edit == 0) {
            erase_block(map, (coord){0, 0, 4});
        } else if (edit == 1) {
            assert_ok(edit_api->decay(map, 0.9, &last_error));
        } else if (edit == 2) {
            merge(map, source, aside);
        } else if (edit == 3) {
            remove_frame(map, frame);
            remove_frame(map, frame);
        } else {
            erase_block(source, (coord){0, 0, 4});
            merge(map, source, NULL);
        }
        assert_false(info_of(map).geometry_exact);
    }
}

TEST(in_a_map_that_carves_a_newcomer_hides_the_air_behind_it)
{
    const scene_shape shapes[] = {{SHAPE_PLANE, .center = {0, 0, 3.003}, .normal = {0, 0, -1}},
                                  {SHAPE_BOX, .center = {0, 0, 2}, .half_size = {0.4, 0.4, 0.497}}};
    const vec3 within = {0, 0, 2};
    const vec3 next_room = {1.5, 0, 4.2};
    g_autoptr(view) empty = view_of(&(scene){shapes, 1}, scene_camera_of_size(80, 60));
    g_autoptr(view) parked = view_of(&(scene){shapes, 2}, empty->camera);
    uint64_t digests[2];
    for (int plainest = 0; plainest < 2; plainest++) {
        AUTO_MAP map = NEW_ROOM_MAP(.flags = SVX_MAP_FREE_SPACE | SVX_MAP_CARVE,
                                    .device = plainest ? SVX_DEVICE_CPU : tested_device(),
                                    .max_simd = plainest ? SVX_SIMD_BASELINE : SVX_SIMD_BEST);
        submit_wall(map, camera_at(zoomed_camera(40, 40, 120), (vec3){4, 0, 4.2}, next_room), 4.5);
        submit(map, frame_of(empty));
        submit(map, frame_of(empty));
        if (plainest) { /* reading must make no difference */
            assert_int_equal(state_at(map, within), SVX_STATE_FREE);
            assert_true(info_of(map).geometry_exact);
        }
        submit(map, frame_of(parked));
        assert_int_equal(state_at(map, within), SVX_STATE_UNKNOWN);
        assert_true(distance_at(map, NULL, within) < 0);
        assert_int_equal(state_at(map, (vec3){0, 0, 1}), SVX_STATE_FREE);
        assert_int_equal(state_at(map, (vec3){0.9, 0, 2}), SVX_STATE_FREE);
        assert_int_equal(state_at(map, next_room), SVX_STATE_FREE);
        digests[plainest] = digest_of(map);
        submit(map, frame_of(empty));
        assert_int_equal(state_at(map, within), SVX_STATE_FREE);
    }
    assert_int_equal(digests[0], digests[1]);
}

TEST(merging_adds_air)
{
    g_autoptr(GPtrArray) views = views_of_tour("room", 160, 120, 24);
    AUTO_MAP whole = NEW_AIRY_MAP();
    AUTO_MAP even = NEW_AIRY_MAP();
    AUTO_MAP odd = NEW_AIRY_MAP(PLAINEST);
    submit_all(whole, views);
    submit_some(even, views, 0, 2);
    submit_some(odd, views, 1, 2);
    merge(even, odd, NULL);
    assert_int_equal(digest_of(even), digest_of(whole));

    const double there[16] = {0.6, 0, 0.8, 0.5, 0, 1, 0, 0.07, -0.8, 0, 0.6, 0, 0, 0, 0, 1};
    const double back[16] = {0.6, 0, -0.8, -0.3, 0, 1, 0, -0.07, 0.8, 0, 0.6, -0.4, 0, 0, 0, 1};
    AUTO_MAP turned = NEW_MAP(.voxel_size = 0.03, .flags = SVX_MAP_FREE_SPACE);
    AUTO_MAP returned = NEW_AIRY_MAP();
    merge(turned, whole, there);
    merge(returned, turned, back);
    assert_between(assert_no_solid_is_free(returned, 2 * ROOM_VOXEL), 0.6, 1);

    AUTO_MAP plain = NEW_ROOM_MAP();
    assert_refused(edit_api->merge(plain, whole, NULL, NULL, &last_error), "SVX_MAP_FREE_SPACE");
}

TEST(a_file_keeps_air)
{
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp("air-XXXXXX.svx", &path, NULL), NULL);
    g_autoptr(view) open_air = view_of_wall(scene_camera_of_size(80, 60), 60);
    g_autoptr(view) wall = view_of_far_wall();
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.008, .flags = SVX_MAP_FREE_SPACE);
    for (int round = 0; round < 3; round++) { /* nothing, air alone, and both */
        AUTO_MAP loaded = NULL;
        const svx_map_desc desc = {.struct_size = sizeof desc, PLAINEST};
        assert_ok(store_api->save(map, path, &last_error));
        assert_ok(store_api->load(path, round % 2 ? NULL : &desc, &loaded, &last_error));
        assert_int_equal(info_of(loaded).flags, SVX_MAP_FREE_SPACE);
        assert_int_equal(digest_of(loaded), digest_of(map));
        assert_int_equal(state_at(loaded, mid_air), round ? SVX_STATE_FREE : SVX_STATE_UNKNOWN);
        svx_frame frame = frame_of(round ? wall : open_air);
        frame.fx = frame.fy *= round ? 8 : 1;
        submit(map, frame);
        submit(loaded, frame);
        assert_int_equal(digest_of(loaded), digest_of(map));
    }
    AUTO_MAP plain = NEW_MAP();
    AUTO_MAP refused = NULL;
    const svx_map_desc airy = {.struct_size = sizeof airy, .flags = SVX_MAP_FREE_SPACE};
    assert_ok(store_api->save(plain, path, &last_error));
    assert_refused(store_api->load(path, &airy, &refused, &last_error), "SVX_MAP_FREE_SPACE");
    assert_int_equal(g_unlink(path), 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_point_is_free_occupied_or_unknown),
        cmocka_unit_test(missing_depth_shows_nothing_and_far_depth_shows_the_range),
        cmocka_unit_test(air_takes_far_less_than_blocks_would),
        cmocka_unit_test(frames_find_most_of_a_rooms_air_and_nothing_solid),
        cmocka_unit_test(clouds_do_so_too),
        cmocka_unit_test(air_behind_a_surface_is_positive_once_it_is_seen),
        cmocka_unit_test(order_batches_growth_devices_and_removal_leave_no_trace),
        cmocka_unit_test(what_is_refused_records_nothing),
        cmocka_unit_test(erasing_and_decay_forget_air),
        cmocka_unit_test(air_that_is_no_longer_the_sum_of_its_frames_is_inexact),
        cmocka_unit_test(in_a_map_that_carves_a_newcomer_hides_the_air_behind_it),
        cmocka_unit_test(merging_adds_air),
        cmocka_unit_test(a_file_keeps_air),
    };
    return RIG_RUN(argc, argv, tests);
}
