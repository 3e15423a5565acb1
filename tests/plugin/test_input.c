/* What sensors and their drivers get wrong, and what a frame's report says about it. */
#include "tests/plugin/views.h"
#include "tests/plugin/voxels.h"

#include <string.h>

static scene_camera small_camera(void)
{
    return scene_camera_of_size(81, 61);
}

/* Fuses `bad` between two good frames, checks that it leaves no trace, and gives its report. */
static svx_frame_report fuse_without_effect(svx_frame bad)
{
    g_autoptr(view) good = view_of_wall(small_camera(), WALL_DEPTH);
    AUTO_MAP map = NEW_MAP();
    AUTO_MAP expected = NEW_MAP();
    submit(map, frame_of(good));
    svx_ticket ticket = submit(map, bad);
    submit(map, frame_of(good));
    submit(expected, frame_of(good));
    submit(expected, frame_of(good));
    assert_ok(api->flush(map, &last_error));
    assert_int_equal(digest_of(map), digest_of(expected));
    svx_frame_report report = report_of(map, ticket);
    assert_int_equal(report.blocks_touched + report.blocks_new, 0);
    return report;
}

static svx_frame with_u16_depth(const view *seen, uint16_t *units, uint16_t value)
{
    for (size_t i = 0; i < seen->pixels; i++) {
        units[i] = value;
    }
    svx_frame frame = frame_of(seen);
    frame.depth.data = units;
    frame.depth.format = SVX_FORMAT_U16;
    return frame;
}

TEST(invalid_float_depth_changes_nothing)
{
    const double depths[] = {0, -0.0, NAN, -NAN, -1, INFINITY, -INFINITY};
    for (size_t i = 0; i < G_N_ELEMENTS(depths); i++) {
        g_autoptr(view) seen = view_of_wall(small_camera(), depths[i]);
        svx_frame_report report = fuse_without_effect(frame_of(seen));
        assert_pixels(report.pixels, (svx_pixel_counts){.invalid = seen->pixels});
    }
}

TEST(zero_and_65535_are_invalid_even_within_range)
{
    g_autoptr(view) seen = view_of_wall(small_camera(), 0);
    g_autofree uint16_t *units = g_new(uint16_t, seen->pixels);
    for (int value = 0; value <= UINT16_MAX; value += UINT16_MAX) {
        svx_frame frame = with_u16_depth(seen, units, (uint16_t)value);
        frame.depth_scale = 50000;
        svx_frame_report report = fuse_without_effect(frame);
        assert_pixels(report.pixels, (svx_pixel_counts){.invalid = seen->pixels});
    }
}

TEST(metres_read_as_millimetres_are_named)
{
    g_autoptr(view) seen = view_of_wall(small_camera(), WALL_DEPTH);
    svx_frame frame = frame_of(seen);
    frame.depth_scale = 1000;
    svx_frame_report report = fuse_without_effect(frame);
    assert_pixels(report.pixels, (svx_pixel_counts){.too_near = seen->pixels});
    assert_contains(report.warning, "scale");
}

TEST(millimetres_read_as_metres_are_named)
{
    g_autoptr(view) seen = view_of_wall(small_camera(), 1000 * WALL_DEPTH);
    svx_frame_report report = fuse_without_effect(frame_of(seen));
    assert_pixels(report.pixels, (svx_pixel_counts){.too_far = seen->pixels});
    assert_contains(report.warning, "scale");
}

TEST(u16_depth_is_in_millimetres_by_default)
{
    g_autoptr(view) seen = view_of_wall(small_camera(), 0);
    g_autofree uint16_t *units = g_new(uint16_t, seen->pixels);
    AUTO_MAP map = NEW_MAP();
    submit(map, with_u16_depth(seen, units, 1003));
    g_autoptr(snapshot) copy = snapshot_of(map);
    assert_near(snapshot_find(copy, (coord){0, 0, 100}).distance, 0.003, 1e-5);
}

static void assert_frame_refused(svx_frame frame, const char *cause)
{
    AUTO_MAP map = NEW_MAP();
    assert_refused(api->integrate(map, &frame, NULL, &last_error), cause);
    svx_map_info info = info_of(map);
    assert_int_equal(info.blocks + info.frames_fused + info.frames_refused, 0);
}

static view *view_with_a_general_pose(void)
{
    scene_camera camera = camera_at(small_camera(), (vec3){0.3, 0.2, 0.1}, (vec3){1, 1, 2});
    return view_of_wall(camera, WALL_DEPTH);
}

TEST(a_transposed_pose_is_refused)
{
    g_autoptr(view) seen = view_with_a_general_pose();
    svx_frame frame = frame_of(seen);
    for (int i = 0; i < 16; i++) {
        frame.pose[i] = seen->camera.pose[i % 4 * 4 + i / 4];
    }
    assert_frame_refused(frame, "transpos|column-major");
}

static svx_frame with_axes_scaled(const view *seen, vec3 scale)
{
    svx_frame frame = frame_of(seen);
    for (int i = 0; i < 9; i++) {
        frame.pose[i / 3 * 4 + i % 3] *= vec3_at(scale, i % 3);
    }
    return frame;
}

TEST(poses_that_are_not_rigid_are_refused)
{
    g_autoptr(view) seen = view_with_a_general_pose();
    assert_frame_refused(with_axes_scaled(seen, (vec3){1000, 1000, 1000}), "scale");
    assert_frame_refused(with_axes_scaled(seen, (vec3){1, 0.95, 1}), "scale");
    assert_frame_refused(with_axes_scaled(seen, (vec3){1, -1, 1}), "mirror");

    svx_frame frame = frame_of(seen);
    memset(frame.pose, 0, sizeof frame.pose);
    assert_frame_refused(frame, "pose");
    frame.pose[0] = frame.pose[10] = frame.pose[15] = 1; /* sheared, with axes of unit length */
    frame.pose[1] = 0.6;
    frame.pose[5] = 0.8;
    assert_frame_refused(frame, "pose");
}

TEST(a_pose_that_is_not_finite_is_refused)
{
    g_autoptr(view) seen = view_with_a_general_pose();
    for (int i = 0; i < 16; i++) {
        svx_frame frame = frame_of(seen);
        frame.pose[i] = i % 3 ? NAN : INFINITY;
        assert_frame_refused(frame, "pose.*(NaN|finite)");
    }
}

TEST(rotations_as_rough_as_in_real_files_pass)
{
    g_autoptr(view) seen = view_with_a_general_pose();
    svx_frame frame = frame_of(seen);
    for (int i = 0; i < 9; i++) {
        frame.pose[i / 3 * 4 + i % 3] += i % 2 ? 1e-3 : -1e-3;
    }
    AUTO_MAP map = NEW_MAP();
    assert_int_equal(fuse(map, frame).pixels.used, seen->pixels);
}

#define assert_refused_with(seen, change, cause)                                                   \
    do {                                                                                           \
        svx_frame changed = frame_of(seen);                                                        \
        changed.change;                                                                            \
        assert_frame_refused(changed, cause);                                                      \
    } while (0)

TEST(impossible_intrinsics_are_refused)
{
    g_autoptr(view) seen = view_with_a_general_pose();
    assert_refused_with(seen, fx = 0, "focal|fx");
    assert_refused_with(seen, fy = 0, "focal|fy");
    assert_refused_with(seen, fx = NAN, "focal|fx|intrinsics");
    assert_refused_with(seen, fy = INFINITY, "focal|fy|intrinsics");
    assert_refused_with(seen, cx = NAN, "cx|intrinsics");
    assert_refused_with(seen, cy = -INFINITY, "cy|intrinsics");
    assert_refused_with(seen, fx = 0.82, "wide|degrees"); /* a share of the width, not pixels */
    assert_refused_with(seen, cx = 1e9, "wide|degrees");
}

TEST(impossible_ranges_are_refused)
{
    g_autoptr(view) seen = view_with_a_general_pose();
    assert_refused_with(seen, depth_scale = -1, "scale");
    assert_refused_with(seen, depth_scale = NAN, "scale");
    assert_refused_with(seen, min_depth = -1, "min_depth");
    assert_refused_with(seen, min_depth = NAN, "min_depth");
    assert_refused_with(seen, min_depth = 6, "m.._depth");
    assert_refused_with(seen, max_depth = NAN, "max_depth");
    assert_refused_with(seen, max_depth = 500, "max_depth"); /* where a pixel spans 750 voxels */
}

/* Bands of 1, 2, 3 and 4 rows at the top; the rest is the wall. */
static view *view_with_bands(const float depths[4])
{
    view *seen = view_of_wall(small_camera(), WALL_DEPTH);
    float *pixel = seen->depth;
    for (uint32_t band = 0; band < 4; band++) {
        for (uint32_t i = 0; i < (band + 1) * seen->camera.width; i++) {
            *pixel++ = depths[band];
        }
    }
    return seen;
}

TEST(each_pixel_is_counted_once_and_the_map_sums_them)
{
    const uint64_t row = small_camera().width;
    g_autoptr(view) seen = view_with_bands((float[]){0.09F, 5.01F, NAN, 0.5F});
    AUTO_MAP map = NEW_MAP();
    svx_frame frame = frame_of(seen);
    svx_frame_report report = fuse(map, frame);
    assert_pixels(report.pixels, (svx_pixel_counts){55 * row, 3 * row, row, 2 * row, 0});
    assert_string_equal(report.warning, "");

    frame.min_depth = 0.6;
    frame.max_depth = 6;
    assert_pixels(fuse(map, frame).pixels, (svx_pixel_counts){53 * row, 3 * row, 5 * row, 0, 0});
    assert_pixels(info_of(map).pixels, (svx_pixel_counts){108 * row, 6 * row, 6 * row, 2 * row, 0});
    assert_int_equal(info_of(map).frames_fused, 2);
}

TEST(pixels_out_of_range_act_as_missing_ones)
{
    g_autoptr(view) wild = view_with_bands((float[]){1e6F, 1e-30F, 3e38F, 7});
    g_autoptr(view) zeroed = view_with_bands((float[]){0, 0, 0, 0});
    AUTO_MAP map = NEW_MAP();
    AUTO_MAP expected = NEW_MAP();
    submit(map, frame_of(wild));
    submit(expected, frame_of(zeroed));
    assert_maps_equal(map, expected);
}

TEST(new_blocks_add_up_to_the_map)
{
    g_autoptr(GPtrArray) views = views_of_tour("room", 80, 60, 8);
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.03);
    uint64_t blocks = 0;
    for (uint32_t i = 0; i < views->len; i++) {
        svx_frame_report first = fuse(map, frame_of(views->pdata[i]));
        svx_frame_report again = fuse(map, frame_of(views->pdata[i]));
        blocks += first.blocks_new;
        assert_int_equal(info_of(map).blocks, blocks);
        assert_in_range(first.blocks_new, 1, first.blocks_touched);
        assert_int_equal(again.blocks_touched, first.blocks_touched);
        assert_int_equal(again.blocks_new, 0);
    }
}

TEST(a_range_that_removes_nothing_changes_nothing)
{
    g_autoptr(GPtrArray) views = views_of_tour("room", 160, 120, 4);
    AUTO_MAP near = NEW_MAP();
    AUTO_MAP far = NEW_MAP();
    for (guint i = 0; i < views->len; i++) {
        svx_frame frame = frame_of(views->pdata[i]);
        frame.max_depth = 20;
        submit(near, frame);
        frame.max_depth = 250;
        submit(far, frame);
    }
    assert_int_equal(digest_of(near), digest_of(far));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_that_removes_nothing_changes_nothing),
        cmocka_unit_test(invalid_float_depth_changes_nothing),
        cmocka_unit_test(zero_and_65535_are_invalid_even_within_range),
        cmocka_unit_test(metres_read_as_millimetres_are_named),
        cmocka_unit_test(millimetres_read_as_metres_are_named),
        cmocka_unit_test(u16_depth_is_in_millimetres_by_default),
        cmocka_unit_test(a_transposed_pose_is_refused),
        cmocka_unit_test(poses_that_are_not_rigid_are_refused),
        cmocka_unit_test(a_pose_that_is_not_finite_is_refused),
        cmocka_unit_test(rotations_as_rough_as_in_real_files_pass),
        cmocka_unit_test(impossible_intrinsics_are_refused),
        cmocka_unit_test(impossible_ranges_are_refused),
        cmocka_unit_test(each_pixel_is_counted_once_and_the_map_sums_them),
        cmocka_unit_test(pixels_out_of_range_act_as_missing_ones),
        cmocka_unit_test(new_blocks_add_up_to_the_map),
    };
    return RIG_RUN(argc, argv, tests);
}
