/* What one point cloud does to a map, against analytic truth. */
#include "tests/plugin/casts.h"
#include "tests/plugin/meshes.h"
#include "tests/plugin/subjects.h"
#include "tests/plugin/sweeps.h"

#include <string.h>

#define VOXEL 0.0625 /* metres; a power of two, so that rays can pass exactly through voxels */

static const scene_shape walls[] = {
    {SHAPE_PLANE, {255, 0, 0}, {-3.013, 0, 0}, .normal = {1, 0, 0}},
    {SHAPE_PLANE, {0, 255, 0}, {2.537, 0, 0}, .normal = {-1, 0, 0}},
    {SHAPE_PLANE, {0, 0, 255}, {0, 0, -2.021}, .normal = {0, 0, 1}},
    {SHAPE_PLANE, {255, 255, 0}, {0, 0, 2.549}, .normal = {0, 0, -1}},
    {SHAPE_PLANE, {0, 255, 255}, {0, 0.017, 0}, .normal = {0, 1, 0}},
    {SHAPE_PLANE, {255, 0, 255}, {0, 2.711, 0}, .normal = {0, -1, 0}}};

static void check_wall(svx_map *map, const scene_shape *wall, vec3 eye)
{
    const scene_camera camera =
        camera_at(zoomed_camera(30, 16, 20), eye, vec3_sub(eye, wall->normal));
    g_auto(hits) found = raycast_of(map, camera);
    for (size_t i = 0; i < found.depth.count; i++) {
        hit one = hit_at(&found, i);
        assert_true(one.found);
        assert_near(scene_distance(&(scene){wall, 1}, one.position), 0, VOXEL / 2);
        assert_memory_equal(one.rgb, wall->color, 3);
    }
}

TEST(an_unordered_scan_all_round_gives_every_wall_within_half_a_voxel)
{
    const scene room = {walls, G_N_ELEMENTS(walls)};
    const vec3 eye = {0.11, 1.37, 0.23};
    scene_lidar lidar = {320, 750, .lowest = -89.5, .highest = 89.5, .max_range = 10};
    scene_lidar_place(&lidar, eye, 0.7);
    g_autoptr(sweep) swept = sweep_of(&room, lidar);
    sweep_shuffle(swept, 1);
    for (size_t i = 0; i < swept->count; i += 20) {
        memset(swept->points + 3 * i, 0, sizeof(float[3]));
    }
    AUTO_MAP map = NEW_MAP(.voxel_size = VOXEL);
    svx_ticket ticket = submit_cloud_copy(map, cloud_of(swept), ALL_MOVED, SVX_FORMAT_RGB8);
    assert_pixels(report_of(map, ticket).pixels,
                  (svx_pixel_counts){.used = 228000, .invalid = 12000});
    for (size_t i = 0; i < room.count; i++) {
        check_wall(map, &walls[i], vec3_sub(eye, vec3_scale(walls[i].normal, 0.3)));
    }
    AUTO_MESH mesh = mesh_of(map);
    assert_between(measure_error(mesh, &room).worst, 0, 0.75 * VOXEL); /* in the corners */
    assert_between(measure_error(mesh, &room).mean, 0, VOXEL / 20);
    assert_near(check_mesh(mesh).area, 2 * (5.55 * 4.57 + (5.55 + 4.57) * 2.694), 4);
}

/* Where a voxel lies from a ray's end, in voxels. */
typedef struct ray_offset {
    double before, aside;
} ray_offset;

static ray_offset offset_from(ray beam, vec3 position)
{
    vec3 to_end = vec3_scale(vec3_sub(vec3_add(beam.origin, beam.direction), position), 1 / VOXEL);
    vec3 along = vec3_unit(beam.direction);
    return (ray_offset){vec3_dot(to_end, along), vec3_length(vec3_cross(to_end, along))};
}

#define SURE_REACH 0.47 /* voxels; a ray observes all that are this near */

/* The ends of the band may be cut at a slant. */
static void check_band_is_filled(const snapshot *copy, ray beam, double truncation)
{
    const double range = vec3_length(beam.direction) / VOXEL;
    for (int step = 0; step <= (int)(4 * truncation); step++) {
        double share = 1 + (step / 2.0 - truncation) / range;
        vec3 at = vec3_scale(vec3_add(beam.origin, vec3_scale(beam.direction, share)), 1 / VOXEL);
        for (int i = 0; i < 8; i++) {
            coord corner = {(int)floor(at.x) + i % 2, (int)floor(at.y) + i / 2 % 2,
                            (int)floor(at.z) + i / 4};
            ray_offset off =
                offset_from(beam, vec3_scale((vec3){corner.x, corner.y, corner.z}, VOXEL));
            if (off.aside < SURE_REACH && fabs(off.before) + 1.5 * off.aside < truncation - 0.01 &&
                off.before + 1.5 * off.aside < range && snapshot_find(copy, corner).weight == 0) {
                fail_msg("a voxel %.2f before the point and %.2f aside was missed at truncation %g",
                         off.before, off.aside, truncation);
            }
        }
    }
}

static void check_ray(ray beam, double truncation)
{
    g_autoptr(sweep) swept = sweep_of_points(beam.origin, &beam.direction, 1);
    AUTO_MAP map = NEW_MAP(.voxel_size = VOXEL, .truncation = truncation, .threads = 1);
    submit_cloud(map, cloud_of(swept));
    g_autoptr(snapshot) copy = snapshot_of(map);
    const double range = vec3_length(beam.direction) / VOXEL;
    for (size_t i = 0; i < copy->count; i++) {
        voxel found = snapshot_voxel(copy, i);
        if (found.weight > 0) {
            ray_offset off = offset_from(beam, found.position);
            assert_int_equal(found.weight, 1);
            assert_between(off.aside, 0, sqrt(3));
            assert_between(off.before, -truncation - sqrt(3), fmin(truncation, range) + sqrt(3));
            assert_near(found.distance / VOXEL, CLAMP(off.before, -truncation, truncation), 0.05);
            assert_true(off.before > truncation - 0.05 || memcmp(found.rgb, wall_color, 3) == 0);
        }
    }
    check_band_is_filled(copy, beam, truncation);
}

TEST(rays_along_axes_and_diagonals_fill_their_band)
{
    for (int i = 0; i < 27; i++) {
        const coord side = {i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};
        const vec3 direction = {4.0 * side.x, 4.0 * side.y, 4.0 * side.z};
        if (i != 13) {
            check_ray((ray){{0, 0, 0}, direction}, 4); /* along the edges of blocks */
            check_ray((ray){{-VOXEL / 2, VOXEL / 2, 7.5 * VOXEL}, direction}, 4);
        }
    }
}

TEST(rays_fill_their_band_at_any_truncation)
{
    const double truncations[] = {1, 1.5, 2, 3, 7.3, 16, 32};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (size_t i = 0; i < 6 * G_N_ELEMENTS(truncations); i++) {
        vec3 origin = random_point(random, 50);
        vec3 direction = vec3_scale(vec3_unit(random_point(random, 1)), i % 2 ? 5 : 95);
        check_ray((ray){origin, direction}, truncations[i / 6]);
    }
}

TEST(a_band_does_not_reach_behind_the_sensor)
{
    check_ray((ray){{0.01, 0.02, 0.03}, {0.3, -0.2, 0.4}}, 32);
}

TEST(duplicates_by_the_hundred_thousand_are_one_observation)
{
    enum { POINTS = 600000 };
    g_autofree vec3 *points = g_new(vec3, POINTS);
    for (size_t i = 0; i < POINTS; i++) {
        points[i] = (vec3){0.31, -0.17, 2.02};
    }
    g_autoptr(sweep) many = sweep_of_points((vec3){0}, points, POINTS);
    g_autoptr(sweep) one = sweep_of_points((vec3){0}, points, 1);
    AUTO_MAP map = NEW_MAP(.voxel_size = VOXEL, .truncation = 2);
    AUTO_MAP expected = NEW_MAP(.voxel_size = VOXEL, .truncation = 2);
    assert_int_equal(fuse_cloud(map, cloud_of(many)).pixels.used, POINTS);
    submit_cloud(expected, cloud_of(one));
    assert_maps_equal(map, expected);
}

TEST(rays_through_one_voxel_are_averaged)
{
    const vec3 points[] = {{0, 0, 2.01}, {0, 0, 2.05}};
    g_autoptr(sweep) swept = sweep_of_points((vec3){0}, points, 2);
    memcpy(swept->rgb, (uint8_t[]){200, 0, 40, 0, 100, 40}, 6);
    AUTO_MAP map = NEW_MAP(.voxel_size = VOXEL);
    submit_cloud(map, cloud_of(swept));
    svx_cloud plain = cloud_of(swept);
    plain.color = (svx_array){0};
    submit_cloud(map, plain); /* darkens nothing */
    g_autoptr(snapshot) copy = snapshot_of(map);
    voxel found = snapshot_find(copy, (coord){0, 0, 32});
    assert_int_equal(found.weight, 2);
    assert_near(found.distance, 0.03, 0.001);
    assert_memory_equal(found.rgb, ((uint8_t[]){100, 50, 40}), 3);
}

TEST(weighting_by_distance_follows_its_formula)
{
    const double ranges[] = {1, 10, 12, 15, 20, 28, 90};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(ranges); i++) {
        const double range = ranges[i / 2];
        const vec3 point = {-0.6 * range, 0.8 * range, 0};
        g_autoptr(sweep) swept = sweep_of_points(vec3_scale(point, -1), (vec3[]){point, point}, 2);
        svx_cloud cloud = cloud_of(swept);
        cloud.weighting = SVX_WEIGHTING_DISTANCE;
        cloud.full_weight_range = i % 2 ? 18 : 0;
        AUTO_MAP map = NEW_MAP(.voxel_size = VOXEL, .threads = 1);
        submit_cloud(map, cloud);
        g_autoptr(snapshot) copy = snapshot_of(map);
        assert_weight_near(snapshot_find(copy, (coord){0}), 16 * pow((i % 2 ? 18 : 10) / range, 2));
    }
}

TEST(each_point_is_counted_once_and_only_used_ones_leave_a_trace)
{
    const vec3 points[] = {{0, 0, 2},           {0, -0.11, 0},     {-70, 70, 0}, /* used */
                           {0, 0, 0},           {-0.0, 0, -0.0},   {NAN, 1, 1},
                           {1, 1, NAN},         {1, -INFINITY, 1}, /* invalid */
                           {0.05, 0.05, -0.05},                    /* too near */
                           {60, 60, -60},       {0, 1e15, 0}};
    g_autoptr(sweep) swept = sweep_of_points((vec3){5, 0, 0}, points, G_N_ELEMENTS(points));
    AUTO_MAP map = NEW_MAP(.voxel_size = VOXEL);
    AUTO_MAP expected = NEW_MAP(.voxel_size = VOXEL);
    svx_cloud cloud = cloud_of(swept);
    svx_frame_report report = fuse_cloud(map, cloud);
    assert_pixels(report.pixels, (svx_pixel_counts){3, 5, 1, 2, 0});
    assert_string_equal(report.warning, "");
    cloud.points.count = cloud.color.count = 3;
    submit_cloud(expected, cloud);
    assert_maps_equal(map, expected);

    cloud = cloud_of(swept);
    cloud.min_range = 1;
    cloud.max_range = 110;
    assert_pixels(fuse_cloud(map, cloud).pixels, (svx_pixel_counts){3, 5, 2, 1, 0});
    assert_pixels(info_of(map).pixels, (svx_pixel_counts){6, 10, 3, 3, 0});
    assert_int_equal(info_of(map).frames_fused, 2);
}

TEST(a_range_that_removes_everything_is_named)
{
    g_autoptr(sweep) swept = sweep_of_room(10, 0);
    for (size_t i = 0; i < 3 * swept->count; i++) {
        swept->points[i] *= 1000;
    }
    AUTO_MAP map = NEW_MAP();
    svx_frame_report report = fuse_cloud(map, cloud_of(swept));
    assert_pixels(report.pixels, (svx_pixel_counts){.too_far = swept->count});
    assert_contains(report.warning, "metres");
}

TEST(an_empty_cloud_is_a_frame_that_changes_nothing)
{
    g_autoptr(sweep) swept = sweep_of_points((vec3){0}, &(vec3){0, 0, 1}, 1);
    g_autoptr(sweep) without_arrays = sweep_of_points((vec3){0}, NULL, 0);
    AUTO_MAP map = NEW_MAP();
    svx_cloud emptied = cloud_of(swept);
    emptied.points.count = emptied.color.count = 0;
    assert_reports_equal(fuse_cloud(map, emptied), (svx_frame_report){0});
    submit_cloud(map, cloud_of(swept));
    const uint64_t digest = digest_of(map);
    assert_reports_equal(fuse_cloud(map, cloud_of(without_arrays)), (svx_frame_report){0});
    assert_int_equal(digest_of(map), digest);
    assert_int_equal(info_of(map).frames_fused, 3);
    assert_int_equal(compare_cloud(map, emptied, 0).samples, 0);
}

TEST(a_map_without_color_has_the_same_geometry)
{
    g_autoptr(sweep) swept = sweep_of_room(120, 0);
    AUTO_MAP colored = NEW_MAP(.voxel_size = VOXEL);
    AUTO_MAP plain = NEW_MAP(.voxel_size = VOXEL, .flags = SVX_MAP_NO_COLOR);
    svx_cloud cloud = cloud_of(swept);
    submit_cloud(colored, cloud);
    assert_refused(sensor_api->integrate_cloud(plain, &cloud, NULL, &last_error),
                   "SVX_MAP_NO_COLOR");
    cloud.color = (svx_array){0};
    submit_cloud(plain, cloud);
    g_autoptr(snapshot) expected = snapshot_of(colored);
    g_autoptr(snapshot) copy = snapshot_of(plain);
    assert_arrays_equal(copy->voxels.distance, expected->voxels.distance);
    assert_arrays_equal(copy->voxels.weight, expected->voxels.weight);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unordered_scan_all_round_gives_every_wall_within_half_a_voxel),
        cmocka_unit_test(rays_along_axes_and_diagonals_fill_their_band),
        cmocka_unit_test(rays_fill_their_band_at_any_truncation),
        cmocka_unit_test(a_band_does_not_reach_behind_the_sensor),
        cmocka_unit_test(duplicates_by_the_hundred_thousand_are_one_observation),
        cmocka_unit_test(rays_through_one_voxel_are_averaged),
        cmocka_unit_test(weighting_by_distance_follows_its_formula),
        cmocka_unit_test(each_point_is_counted_once_and_only_used_ones_leave_a_trace),
        cmocka_unit_test(a_range_that_removes_everything_is_named),
        cmocka_unit_test(an_empty_cloud_is_a_frame_that_changes_nothing),
        cmocka_unit_test(a_map_without_color_has_the_same_geometry),
    };
    return RIG_RUN(argc, argv, tests);
}
