/* Masks, weight images and the weightings. */
#include "tests/plugin/lenses.h"
#include "tests/plugin/meshes.h"
#include "tests/plugin/voxels.h"

#include <string.h>

/* The left half and scattered pixels get wild depths in `wild`, and none in `zeroed`. */
static uint8_t *spoil(view *wild, view *zeroed, bool as_mask)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint8_t *bytes = g_malloc(wild->pixels);
    for (size_t i = 0; i < wild->pixels; i++) {
        bytes[i] = as_mask ? (uint8_t)g_rand_int_range(random, 1, 256) : 1;
        if (i % wild->camera.width < wild->camera.width / 2 || i % 17 == 0) {
            bytes[i] = 0;
            wild->depth[i] = (float)pow(10, g_rand_double_range(random, -2, 6));
            zeroed->depth[i] = 0;
        }
    }
    return bytes;
}

static void check_masking(bool as_mask, svx_weighting weighting, uint32_t placing)
{
    g_autoptr(view) wild = view_of_room(scene_camera_of_size(161, 119), 1);
    g_autoptr(view) zeroed = view_of_room(wild->camera, 1);
    g_autofree uint8_t *bytes = spoil(wild, zeroed, as_mask);
    svx_frame masked = frame_of(wild);
    svx_frame plain = frame_of(zeroed);
    masked.weighting = plain.weighting = weighting;
    *(as_mask ? &masked.mask : &masked.weight) = bytes_over(wild, bytes);
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.02);
    AUTO_MAP expected = NEW_MAP(.voxel_size = 0.02);
    assert_reports_equal(report_of(map, submit_copy(map, masked, placing)), fuse(expected, plain));
    assert_true(info_of(map).blocks > 100);
    assert_int_equal(digest_of(map), digest_of(expected));
}

TEST(masked_pixels_act_as_missing_ones_whatever_their_depth)
{
    for (uint32_t placing = 0; placing <= (ALL_MOVED | PADDED); placing += ALL_MOVED | PADDED) {
        check_masking(true, SVX_WEIGHTING_UNIFORM, placing);
        check_masking(true, SVX_WEIGHTING_DISTANCE, placing);
        check_masking(true, SVX_WEIGHTING_ANGLE, placing);
        check_masking(false, SVX_WEIGHTING_UNIFORM, placing);
    }
}

static void submit_weighted(svx_map *map, const view *seen, svx_frame frame, uint8_t weight)
{
    g_autofree uint8_t *weights = memset(g_malloc(seen->pixels), weight, seen->pixels);
    frame.weight = bytes_over(seen, weights);
    submit_copy(map, frame, ALL_MOVED);
}

TEST(walls_weighted_three_to_one_meet_a_quarter_of_the_way_with_unweighted_color)
{
    const scene_shape between = {SHAPE_PLANE, .center = {0, 0, 1.005}, .normal = {0, 0, -1}};
    g_autoptr(view) near = view_of_wall(vga_camera(), 1);
    g_autoptr(view) far = view_of_wall(vga_camera(), 1.02);
    memset(near->rgb, 40, 3 * near->pixels);
    memset(far->rgb, 200, 3 * far->pixels);
    AUTO_MAP map = NEW_MAP();
    submit_weighted(map, near, frame_of(near), 3);
    submit_weighted(map, far, frame_of(far), 1);
    AUTO_MESH mesh = mesh_of(map);
    assert_between(measure_error(mesh, &(scene){&between, 1}).worst, 0, 1e-5);
    assert_one_color(mesh, (uint8_t[]){120, 120, 120});
}

TEST(each_voxel_takes_the_weight_of_its_own_pixel_up_to_16)
{
    const uint8_t values[] = {1, 2, 0, 7, 15, 16, 17, 32, 128, 255, 3};
    g_autoptr(view) seen = view_of_wall(zoomed_camera(33, 25, 100), 1); /* a pixel for each voxel */
    g_autofree uint8_t *weights = g_malloc0(seen->pixels);
    g_autofree uint8_t *mask = g_malloc0(seen->pixels);
    for (size_t i = 0; i < seen->pixels; i++) {
        weights[i] = values[(i + i / 33) % G_N_ELEMENTS(values)];
        mask[i] = i % 7 != 0;
    }
    svx_frame frame = frame_of(seen);
    frame.weight = bytes_over(seen, weights);
    frame.mask = bytes_over(seen, mask);
    AUTO_MAP map = NEW_MAP();
    submit_copy(map, frame, PADDED);
    g_autoptr(snapshot) copy = snapshot_of(map);
    for (int i = 0; i < 33 * 25; i++) {
        assert_int_equal(snapshot_find(copy, (coord){i % 33 - 16, i / 33 - 12, 100}).weight,
                         mask[i] * MIN(weights[i], SVX_MAX_OBSERVATION_WEIGHT));
    }
}

static void check_distance_weight(double depth, double full_weight_depth, uint8_t sixteenths)
{
    g_autoptr(view) seen = view_of_wall(tiny_camera(), depth);
    svx_frame frame = frame_of(seen);
    frame.weighting = SVX_WEIGHTING_DISTANCE;
    frame.full_weight_depth = full_weight_depth;
    AUTO_MAP map = NEW_MAP(.threads = 1);
    if (sixteenths) {
        submit_weighted(map, seen, frame, sixteenths);
    } else {
        submit(map, frame);
    }
    double share = fmin(pow((full_weight_depth > 0 ? full_weight_depth : 1) / depth, 2), 1);
    g_autoptr(snapshot) copy = snapshot_of(map);
    voxel found = snapshot_find(copy, (coord){0, 0, (int)(100 * depth)});
    assert_weight_near(found, share * (sixteenths ? MIN(sixteenths, 16) : 16));
    assert_near(found.distance, depth - found.position.z, 2e-6 + depth / 30000);
}

TEST(weighting_by_distance_follows_its_formula)
{
    const double depths[] = {0.303, 1.003, 1.153, 1.503, 2.003, 2.803, 4.903};
    for (size_t i = 0; i < G_N_ELEMENTS(depths); i++) {
        check_distance_weight(depths[i], 0, 0);
        check_distance_weight(depths[i], 2.5, 0);
        check_distance_weight(depths[i], 0.2, 0);
        check_distance_weight(depths[i], 0, 8);
        check_distance_weight(depths[i], 0, 1);
        check_distance_weight(depths[i], 0, 200);
    }
}

static bool is_well_inside(const scene_camera *camera, vec3 local)
{
    lens_point at = pixel_of(camera, local);
    return fmin(at.x, camera->width - at.x) > 8 && fmin(at.y, camera->height - at.y) > 8;
}

static void check_angle_weights(scene_camera camera, double degrees, vec3 across)
{
    const double tilt = degrees * G_PI / 180;
    const vec3 normal = vec3_add(vec3_scale(across, sin(tilt)), (vec3){0, 0, -cos(tilt)});
    const scene_shape plane = {SHAPE_PLANE, .center = {0, 0, 0.603}, .normal = normal};
    const scene world = {&plane, 1};
    g_autoptr(view) seen = view_of(&world, camera);
    svx_frame frame = without_color(frame_of(seen));
    frame.weighting = SVX_WEIGHTING_ANGLE;
    frame.max_depth = 1;
    AUTO_MAP map = NEW_MAP();
    submit(map, frame);
    g_autoptr(snapshot) copy = snapshot_of(map);
    size_t checked = 0;
    for (size_t i = 0; i < copy->count; i++) {
        voxel found = snapshot_voxel(copy, i);
        if (found.weight > 0 && fabs(found.distance) < 0.01 && found.position.z < 0.85 &&
            is_well_inside(&camera, found.position)) {
            assert_weight_near(found, -16 * vec3_dot(vec3_unit(found.position), normal));
            checked++;
        }
    }
    assert_true(checked > 500);
}

TEST(weighting_by_angle_follows_its_formula)
{
    const double degrees[] = {0, 30, 60, 75};
    for (size_t i = 0; i < G_N_ELEMENTS(degrees); i++) {
        check_angle_weights(scene_camera_of_size(320, 240), degrees[i], (vec3){1, 0, 0});
        check_angle_weights(scene_camera_of_size(320, 240), degrees[i], (vec3){-0.6, 0.8, 0});
    }
}

TEST(weighting_by_angle_allows_for_the_lens)
{
    check_angle_weights(camera_with(&sample_lenses[1], 240), 40, (vec3){0.6, 0.8, 0});
    check_angle_weights(camera_with(&sample_lenses[4], 240), 40, (vec3){0.8, -0.6, 0});
}

TEST(no_weighting_loses_a_voxel)
{
    g_autoptr(view) seen = view_of_room(scene_camera_of_size(160, 120), 2);
    for (size_t i = 0; i < seen->pixels / 2; i++) { /* pixels without neighbours have no normal */
        seen->depth[i] = i % 3 == 0 && i / 160 % 3 == 0 ? seen->depth[i] : 0;
    }
    AUTO_MAP uniform = NEW_MAP(.voxel_size = 0.02);
    submit(uniform, frame_of(seen));
    g_autoptr(snapshot) expected = snapshot_of(uniform);
    for (svx_weighting way = SVX_WEIGHTING_DISTANCE; way <= SVX_WEIGHTING_ANGLE; way++) {
        svx_frame frame = frame_of(seen);
        frame.weighting = way;
        AUTO_MAP map = NEW_MAP(.voxel_size = 0.02);
        submit(map, frame);
        g_autoptr(snapshot) copy = snapshot_of(map);
        assert_int_equal(copy->count, expected->count);
        for (size_t i = 0; i < copy->count; i++) {
            uint16_t once = snapshot_voxel(expected, i).weight;
            assert_in_range(snapshot_voxel(copy, i).weight, once, 16 * once);
        }
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masked_pixels_act_as_missing_ones_whatever_their_depth),
        cmocka_unit_test(
            walls_weighted_three_to_one_meet_a_quarter_of_the_way_with_unweighted_color),
        cmocka_unit_test(each_voxel_takes_the_weight_of_its_own_pixel_up_to_16),
        cmocka_unit_test(weighting_by_distance_follows_its_formula),
        cmocka_unit_test(weighting_by_angle_follows_its_formula),
        cmocka_unit_test(weighting_by_angle_allows_for_the_lens),
        cmocka_unit_test(no_weighting_loses_a_voxel),
    };
    return RIG_RUN(argc, argv, tests);
}
