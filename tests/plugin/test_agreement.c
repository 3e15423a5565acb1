/* How well a frame or a cloud agrees with a map. */
#include "tests/plugin/lenses.h"
#include "tests/plugin/sweeps.h"

#include <string.h>

enum { MAX_SAMPLES = 4096 };

static svx_map *room;

static int fuse_room(void **state)
{
    rig_load(state);
    room = NEW_MAP(.voxel_size = 0.03, .truncation = 3);
    g_autoptr(GPtrArray) views = views_of_tour("room", 160, 120, 24);
    submit_all(room, views);
    return 0;
}

static int free_room(void **state)
{
    api->destroy_map(room);
    return rig_unload(state);
}

/* Shares of the samples. */
static void assert_shares(svx_agreement found, double agreeing, double nearer, double farther,
                          double tolerance)
{
    assert_in_range(found.samples, 1, MAX_SAMPLES);
    assert_in_range(found.agreeing + found.nearer + found.farther, 0, found.samples);
    assert_near((double)found.agreeing / found.samples, agreeing, tolerance);
    assert_near((double)found.nearer / found.samples, nearer, tolerance);
    assert_near((double)found.farther / found.samples, farther, tolerance);
}

static svx_map *new_wall_map(void)
{
    svx_map *map = NEW_MAP();
    submit_wall(map, scene_camera_of_size(160, 120), WALL_DEPTH);
    return map;
}

static sweep *sweep_of_view(const view *seen)
{
    g_autofree vec3 *points = g_new(vec3, seen->pixels);
    for (size_t i = 0; i < seen->pixels; i++) {
        const size_t row = i / seen->camera.width;
        points[i] = scene_camera_unproject(&seen->camera, (double)(i % seen->camera.width),
                                           (double)row, seen->depth[i]);
    }
    return sweep_of_points((vec3){0}, points, seen->pixels);
}

/* For a view from the origin, as a frame or as a cloud. */
static svx_agreement compare_view(svx_map *map, const view *seen, bool as_cloud,
                                  uint32_t min_weight)
{
    g_autoptr(sweep) swept = sweep_of_view(seen);
    return as_cloud ? compare_cloud(map, cloud_of(swept), min_weight)
                    : compare_frame(map, frame_of(seen), min_weight);
}

TEST(ranges_agree_within_the_truncation_and_two_percent)
{
    const double nearest = (WALL_DEPTH - 0.04) / 1.02;
    const double farthest = (WALL_DEPTH + 0.04) / 0.98;
    const double depths[] = {
        0.3, nearest - 0.002, nearest + 0.002, WALL_DEPTH, farthest - 0.002, farthest + 0.002, 4};
    AUTO_MAP map = new_wall_map();
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(depths); i++) {
        const double depth = depths[i / 2];
        g_autoptr(view) seen = view_of_wall(zoomed_camera(16, 16, 1000), depth);
        svx_agreement found = compare_view(map, seen, i % 2, 0);
        assert_int_equal(found.samples, seen->pixels);
        assert_shares(found, depth > nearest && depth < farthest, depth<nearest, depth> farthest,
                      0);
        assert_near(found.median_difference, fabs(depth - WALL_DEPTH), 3e-4);
        assert_near(found.median_range, depth, 3e-4);
    }
}

TEST(a_new_object_is_nearer_and_leaves_the_medians_alone)
{
    AUTO_MAP map = new_wall_map();
    g_autoptr(view) seen = view_of_wall(zoomed_camera(320, 240, 4000), WALL_DEPTH);
    for (size_t i = 0; i < seen->pixels; i++) {
        bool is_object = i % 320 >= 160 && i / 320 >= 120;
        seen->depth[i] = is_object ? 0.5F : (i / 320 < 24 ? 3 : seen->depth[i]);
    }
    for (int as_cloud = 0; as_cloud < 2; as_cloud++) {
        svx_agreement found = compare_view(map, seen, as_cloud, 0);
        assert_in_range(found.samples, MAX_SAMPLES / 2, MAX_SAMPLES);
        assert_shares(found, 0.65, 0.25, 0.1, 0.03);
        assert_near(found.median_difference, 0, 1e-4);
        assert_near(found.median_range, WALL_DEPTH, 0.002);
    }
}

TEST(every_beam_of_a_scan_has_its_share)
{
    AUTO_MAP map = new_wall_map();
    g_autoptr(view) seen = view_of_wall(zoomed_camera(64, 1024, 4000), WALL_DEPTH);
    for (size_t i = 0; i < seen->pixels; i++) {
        seen->depth[i] = i % 64 < 4 ? 0.5F : seen->depth[i];
    }
    assert_shares(compare_view(map, seen, true, 0), 60 / 64.0, 4 / 64.0, 0, 0.03);
}

TEST(rays_that_meet_no_surface_are_in_no_class)
{
    AUTO_MAP empty = NEW_MAP();
    AUTO_MAP seen_once = new_wall_map();
    g_autoptr(view) seen = view_of_wall(tiny_camera(), WALL_DEPTH);
    for (int i = 0; i < 4; i++) {
        svx_agreement found =
            i < 2 ? compare_view(empty, seen, i % 2, 0) : compare_view(seen_once, seen, i % 2, 2);
        assert_shares(found, 0, 0, 0, 0);
        assert_near(found.median_difference, 0, 0);
        assert_near(found.median_range, WALL_DEPTH, 0.002);
    }
    submit_wall(seen_once, scene_camera_of_size(160, 120), WALL_DEPTH); /* and not waited for */
    assert_shares(compare_view(seen_once, seen, false, 2), 1, 0, 0, 0);
}

TEST(only_usable_pixels_are_sampled)
{
    AUTO_MAP map = new_wall_map();
    g_autoptr(view) seen = view_of_wall(zoomed_camera(320, 240, 400), WALL_DEPTH);
    g_autofree uint8_t *mask = g_malloc(seen->pixels);
    for (size_t i = 0; i < seen->pixels; i++) {
        const float others[] = {0.5F, 0.05F, 6, NAN};
        mask[i] = i / 320 >= 60;
        seen->depth[i] = i % 320 < 100 || !mask[i] ? others[i / 320 / 60] : seen->depth[i];
    }
    for (int i = 0; i < 2; i++) {
        svx_frame frame = frame_of(seen);
        *(i ? &frame.weight : &frame.mask) = bytes_over(seen, mask);
        assert_shares(compare_frame(map, frame, 0), 1, 0, 0, 0);
    }
    memset(seen->depth, 0, seen->pixels * sizeof(float));
    for (int as_cloud = 0; as_cloud < 2; as_cloud++) {
        svx_agreement found = compare_view(map, seen, as_cloud, 0);
        assert_int_equal(found.samples + found.agreeing + found.nearer + found.farther, 0);
        assert_true(found.median_range == 0 && found.median_difference == 0);
    }
}

static double agreeing_share(svx_agreement found)
{
    assert_true(found.agreeing + found.nearer + found.farther > 200);
    return (double)found.agreeing / (found.agreeing + found.nearer + found.farther);
}

TEST(a_frame_agrees_only_through_its_own_lens)
{
    for (uint32_t i = 0; i < LENS_COUNT; i++) {
        g_autoptr(view) seen = view_of_room(camera_with(&sample_lenses[i], 80), i);
        g_autoptr(view) flipped = view_upside_down(seen);
        svx_frame frame = frame_of(i % 2 ? flipped : seen);
        svx_agreement found = compare_frame(room, frame, 0);
        assert_between(agreeing_share(found), 0.95, 1);
        assert_between(found.median_difference, 0, 0.003);
        frame.lens = (svx_lens){0};
        assert_true(compare_frame(room, frame, 0).median_difference > 2 * found.median_difference);
    }
}

static void invert(double pose[16])
{
    scene_camera camera;
    memcpy(camera.pose, pose, sizeof camera.pose);
    const vec3 eye = in_camera(&camera, (vec3){0});
    for (int i = 0; i < 12; i++) {
        pose[i] = i % 4 == 3 ? vec3_at(eye, i / 4) : camera.pose[i % 4 * 4 + i / 4];
    }
}

TEST(shifted_and_inverted_poses_disagree)
{
    g_autoptr(view) seen = view_of_room(scene_camera_of_size(160, 120), 1);
    g_autoptr(sweep) swept = sweep_of_room(200, 1);
    svx_frame frame = frame_of(seen);
    svx_cloud cloud = cloud_of(swept);
    assert_between(agreeing_share(compare_frame(room, frame, 0)), 0.95, 1);
    assert_between(agreeing_share(compare_cloud(room, cloud, 0)), 0.95, 1);
    frame.pose[7] = cloud.pose[7] = 0.9;
    frame.pose[3] = cloud.pose[3] = 0;
    assert_between(agreeing_share(compare_frame(room, frame, 0)), 0, 0.3);
    assert_between(agreeing_share(compare_cloud(room, cloud, 0)), 0, 0.5);
    frame = frame_of(seen);
    cloud = cloud_of(swept);
    invert(frame.pose);
    invert(cloud.pose);
    assert_in_range(compare_frame(room, frame, 0).agreeing, 0, MAX_SAMPLES / 8);
    assert_in_range(compare_cloud(room, cloud, 0).agreeing, 0, MAX_SAMPLES / 8);
}

TEST(comparing_is_a_read)
{
    g_autoptr(view) seen = view_of_wall(vga_camera(), 2);
    AUTO_MAP map = new_wall_map();
    AUTO_MAP untouched = new_wall_map();
    const svx_revision revision = revision_of(map);
    const svx_raw_view *raw = raw_view_of(map);
    compare_view(map, seen, false, 0);
    compare_view(map, seen, true, 0);
    api->release(raw);
    assert_int_equal(revision_of(map), revision);
    assert_int_equal(digest_of(map), digest_of(untouched));
    assert_int_equal(submit(map, frame_of(seen)), submit(untouched, frame_of(seen)));
    assert_reports_equal(report_of(map, 2), report_of(untouched, 2));
    assert_pixels(info_of(map).pixels, info_of(untouched).pixels);
    assert_int_equal(digest_of(map), digest_of(untouched));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_agree_within_the_truncation_and_two_percent),
        cmocka_unit_test(a_new_object_is_nearer_and_leaves_the_medians_alone),
        cmocka_unit_test(every_beam_of_a_scan_has_its_share),
        cmocka_unit_test(rays_that_meet_no_surface_are_in_no_class),
        cmocka_unit_test(only_usable_pixels_are_sampled),
        cmocka_unit_test(a_frame_agrees_only_through_its_own_lens),
        cmocka_unit_test(shifted_and_inverted_poses_disagree),
        cmocka_unit_test(comparing_is_a_read),
    };
    return SUITE_RUN(argc, argv, tests, fuse_room, free_room);
}
