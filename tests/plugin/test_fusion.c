/* Every voxel against the definition of fusion, worked out in double precision. */
#include "tests/plugin/views.h"
#include "tests/plugin/voxels.h"

typedef struct observation {
    bool borderline; /* rounding may decide which pixel is taken, or whether the voxel is */
    bool recorded;   /* in view, and at most the truncation distance behind the surface */
    double distance; /* metres, not clamped */
    double slack;    /* metres, by which the plane fitted to a pixel may differ from its depth */
    const uint8_t *rgb;
} observation;

/* Only neighbours on the pixel's own surface have a say. test_accuracy.c checks that they help. */
static double slack_of(const view *seen, long u, long v, double truncation)
{
    const long width = seen->camera.width;
    const double depth = seen->depth[v * width + u];
    const double pixel_width = depth / fmin(seen->camera.fx, seen->camera.fy);
    double steps[2] = {0, 0};
    for (int i = 0; i < 4; i++) {
        const long x = u + (i == 0) - (i == 1);
        const long y = v + (i == 2) - (i == 3);
        if (x >= 0 && x < width && y >= 0 && y < seen->camera.height) {
            const double step = fabs(seen->depth[y * width + x] - depth);
            steps[i / 2] = fmax(steps[i / 2], step < fmin(truncation, 8 * pixel_width) ? step : 0);
        }
    }
    return 1.25 * (steps[0] + steps[1]) + depth / 30000;
}

static observation observe(const view *seen, vec3 point, double truncation)
{
    const scene_camera *camera = &seen->camera;
    const double *m = camera->pose;
    vec3 offset = vec3_sub(point, (vec3){m[3], m[7], m[11]});
    double z = vec3_dot(offset, (vec3){m[2], m[6], m[10]});
    if (z < 1e-4) {
        return (observation){.borderline = z > -1e-4};
    }
    double u = camera->fx * vec3_dot(offset, (vec3){m[0], m[4], m[8]}) / z + camera->cx;
    double v = camera->fy * vec3_dot(offset, (vec3){m[1], m[5], m[9]}) / z + camera->cy;
    observation result = {.borderline = fmax(fabs(u - round(u)), fabs(v - round(v))) > 0.498};
    if (u > -0.5 && u < camera->width - 0.5 && v > -0.5 && v < camera->height - 0.5) {
        size_t pixel = (size_t)(lround(v) * camera->width + lround(u));
        result.distance = seen->depth[pixel] - z;
        result.recorded = seen->depth[pixel] > 0 && result.distance >= -truncation;
        result.slack = slack_of(seen, lround(u), lround(v), truncation);
        result.borderline |= fabs(fabs(result.distance) - truncation) < 1e-5 + result.slack;
        result.rgb = seen->rgb + 3 * pixel;
    }
    return result;
}

static void check_observed_voxels(const snapshot *copy, const view *seen, double truncation)
{
    for (size_t i = 0; i < copy->count; i++) {
        voxel found = snapshot_voxel(copy, i);
        observation truth = observe(seen, found.position, truncation);
        if (found.weight == 0) {
            assert_true(found.distance == 0 && (found.rgb[0] | found.rgb[1] | found.rgb[2]) == 0);
        } else if (!truth.borderline) {
            assert_true(truth.recorded);
            assert_int_equal(found.weight, 1);
            assert_near(found.distance, fmin(truth.distance, truncation),
                        truncation / 30000 + 2e-6 + truth.slack);
            if (truth.distance < truncation) {
                assert_memory_equal(found.rgb, truth.rgb, 3);
            }
        }
    }
}

static void check_band_is_observed(const snapshot *copy, const view *seen, double truncation)
{
    const int reach = (int)(2.5 / copy->voxel_size); /* every scene lies within 2.5 m of zero */
    size_t in_band = 0;
    for (int z = -reach; z <= reach; z++) {
        for (int y = -reach; y <= reach; y++) {
            for (int x = -reach; x <= reach; x++) {
                vec3 point = vec3_scale((vec3){x, y, z}, copy->voxel_size);
                observation truth = observe(seen, point, truncation);
                bool needed = truth.recorded && !truth.borderline && truth.distance < truncation;
                if (needed && snapshot_find(copy, (coord){x, y, z}).weight == 0) {
                    fail_msg("voxel %d %d %d, at %g m, was left out", x, y, z, truth.distance);
                }
                in_band += needed;
            }
        }
    }
    assert_true(in_band > 100);
}

static void check_frame(view *seen, double voxel_size, double truncation_voxels)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (size_t i = 0; i < 3 * seen->pixels; i++) {
        seen->rgb[i] = (uint8_t)g_rand_int(random);
    }
    AUTO_MAP map = NEW_MAP(.voxel_size = voxel_size, .truncation = truncation_voxels);
    assert_int_equal(fuse(map, frame_of(seen)).pixels.flying, 0);
    g_autoptr(snapshot) copy = snapshot_of(map);
    check_observed_voxels(copy, seen, voxel_size * truncation_voxels);
    check_band_is_observed(copy, seen, voxel_size * truncation_voxels);
}

static scene_camera askew(scene_camera camera)
{
    return camera_at(camera, (vec3){0.313, 0.227, -0.171}, (vec3){-0.9, -0.7, 1});
}

static view *view_of_corner(scene_camera camera)
{
    const scene_shape planes[] = {{SHAPE_PLANE, .center = {-0.9, 0, 0}, .normal = {1, 0, 0}},
                                  {SHAPE_PLANE, .center = {0, -0.7, 0}, .normal = {0, 1, 0}},
                                  {SHAPE_PLANE, .center = {0, 0, 1}, .normal = {0, 0, -1}}};
    return view_of(&(scene){planes, G_N_ELEMENTS(planes)}, askew(camera));
}

TEST(a_corner_at_several_truncations)
{
    const double truncations[] = {1, 2.5, 4, 13};
    g_autoptr(view) seen = view_of_corner(vga_camera());
    for (size_t i = 0; i < G_N_ELEMENTS(truncations); i++) {
        check_frame(seen, 0.03, truncations[i]);
    }
}

TEST(an_odd_image_with_oblong_pixels_and_its_centre_outside)
{
    scene_camera camera = scene_camera_of_size(203, 77);
    camera.fx = 310;
    camera.fy = 190;
    camera.cx = -20.25;
    camera.cy = 60.5;
    g_autoptr(view) seen = view_of_corner(camera);
    check_frame(seen, 0.025, 4);
}

TEST(pixels_wider_than_a_block)
{
    g_autoptr(view) seen = view_of_wall(askew(scene_camera_of_size(3, 2)), 1.7);
    check_frame(seen, 0.025, 2);
}

TEST(a_wide_lens)
{
    scene_camera camera = askew(scene_camera_of_size(160, 120));
    camera.fx = camera.fy = 25;
    g_autoptr(view) seen = view_of_wall(camera, 0.4);
    check_frame(seen, 0.03, 4);
}

TEST(a_band_that_reaches_behind_the_camera)
{
    g_autoptr(view) seen = view_of_wall(askew(scene_camera_of_size(64, 48)), 0.3);
    check_frame(seen, 0.04, 32);
}

TEST(scattered_single_pixels)
{
    g_autoptr(view) seen = view_of_corner(scene_camera_of_size(160, 120));
    for (size_t i = 0; i < seen->pixels; i++) {
        seen->depth[i] = i % 37 == 0 ? seen->depth[i] : 0;
    }
    check_frame(seen, 0.025, 4);
}

TEST(observations_are_averaged)
{
    AUTO_MAP map = new_sketch_map();
    const coord at = {-3, 8, 15};
    observe_voxel(map, at, 0.3, (uint8_t[]){255, 0, 10});
    observe_voxel(map, at, -0.1, (uint8_t[]){255, 30, 20});
    observe_voxel(map, at, -0.05, (uint8_t[]){255, 0, 90});
    g_autoptr(snapshot) copy = snapshot_of(map);
    voxel found = snapshot_find(copy, at);
    assert_int_equal(found.weight, 3);
    assert_near(found.distance, 0.05, 1e-4);
    assert_memory_equal(found.rgb, ((uint8_t[]){255, 10, 40}), 3);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_corner_at_several_truncations),
        cmocka_unit_test(an_odd_image_with_oblong_pixels_and_its_centre_outside),
        cmocka_unit_test(pixels_wider_than_a_block),
        cmocka_unit_test(a_wide_lens),
        cmocka_unit_test(a_band_that_reaches_behind_the_camera),
        cmocka_unit_test(scattered_single_pixels),
        cmocka_unit_test(observations_are_averaged),
    };
    return RIG_RUN(argc, argv, tests);
}
