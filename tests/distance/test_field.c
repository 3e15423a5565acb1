/* The distance field against brute force and against the true scene. */
#include "tests/distance/clearances.h"

enum { SAMPLES = 1500 };

#define COARSE 0.06 /* metres */

static svx_map *coarse_room(svx_map_desc desc)
{
    g_autoptr(GPtrArray) views = room_views(8);
    desc.struct_size = sizeof desc;
    desc.voxel_size = COARSE;
    svx_map *map = new_map(desc);
    submit_all(map, views);
    return map;
}

TEST(each_voxel_is_half_a_voxel_further_than_the_nearest_crossing)
{
    AUTO_MAP map = coarse_room((svx_map_desc){0});
    const svx_distance_desc descs[] = {*FIELD(.range = 2 * COARSE), *FIELD(.range = 0.77),
                                       *FIELD(.range = 2.5, .min_weight = 2)};
    for (size_t kind = 0; kind < G_N_ELEMENTS(descs); kind++) {
        const double range = descs[kind].range / COARSE;
        g_autoptr(GArray) crossings = crossing_voxels(map, descs[kind].min_weight, false);
        const svx_voxel_box box = box_around(map, (int)range + 1);
        g_autoptr(clearances) found = in_box(map, &descs[kind], box);
        size_t within_range = 0;
        for (size_t i = 0; i < found->count; i += found->count / SAMPLES | 1) {
            const double nearest = distance_to_nearest(crossings, voxel_in_box(box, i));
            assert_near(fabs(found->distance[i] / COARSE), MIN(nearest + 0.5, range), 1e-3);
            assert_true(found->state[i] != SVX_STATE_OCCUPIED || found->distance[i] < 0);
            assert_true(found->state[i] != SVX_STATE_FREE || found->distance[i] > 0);
            within_range += nearest + 0.5 < range;
        }
        assert_in_range(within_range, SAMPLES / 20, SAMPLES - SAMPLES / 20);
    }
}

TEST(any_point_is_within_a_voxel_of_brute_force)
{
    AUTO_MAP map = coarse_room((svx_map_desc){0});
    g_autoptr(GArray) crossings = crossing_voxels(map, 1, false);
    g_autofree vec3 *points = random_points((svx_box){{-3, -1, -3}, {3, 3, 3}}, 2 * SAMPLES + 1, 1);
    g_autofree vec3 *nudges = random_points((svx_box){{-2, -2, -2}, {2, 2, 2}}, SAMPLES, 2);
    for (size_t i = 0; i < SAMPLES; i++) { /* most could go wrong near the surface */
        const vec3 crossing = g_array_index(crossings, vec3, i * crossings->len / SAMPLES);
        points[i] = vec3_scale(vec3_add(crossing, nudges[i]), COARSE);
    }
    g_autoptr(clearances) found = at_points(map, FIELD(.range = 1), points, 2 * SAMPLES + 1);
    for (size_t i = 0; i < found->count; i++) {
        const double nearest = distance_to_nearest(crossings, vec3_scale(points[i], 1 / COARSE));
        assert_near(fabs(found->distance[i] / COARSE), MIN(nearest, 1 / COARSE), 0.9);
    }
}

TEST(what_few_rays_have_hit_is_in_the_way_though_it_has_no_mesh)
{
    g_autoptr(sweep) swept = sweep_of_points((vec3){0}, &(vec3){0, 0, WALL_DEPTH}, 1);
    AUTO_MAP map = NEW_MAP();
    submit_cloud(map, cloud_of(swept));
    AUTO_MESH mesh = mesh_of(map);
    assert_int_equal(mesh->triangles.count, 0);
    assert_near(distance_at(map, NULL, (vec3){0.2, 0, WALL_DEPTH}), 0.2, 0.01);
    assert_near(distance_at(map, NULL, (vec3){0, 0, WALL_DEPTH + 0.2}), 0.2, 0.01);
}

TEST(a_sphere_is_negative_throughout_and_its_gradient_points_out)
{
    g_autoptr(GPtrArray) views = views_of_tour("sphere", 160, 120, 26);
    AUTO_MAP map = NEW_MAP();
    submit_all(map, views);
    g_autofree vec3 *points = random_points((svx_box){{-.4, -.4, -.4}, {.4, .4, .4}}, SAMPLES, 4);
    points[0] = (vec3){0, 0, 0};
    g_autoptr(clearances) found = at_points(map, NULL, points, SAMPLES);
    for (size_t i = 0; i < SAMPLES; i++) {
        const double truth = vec3_length(points[i]) - 0.25;
        assert_near(found->distance[i], truth, 0.01);
        if (truth > 0.05 || (truth < -0.05 && truth > -0.15)) {
            assert_near(vec3_length(gradient_of(found, i)), 1, 1e-5);
            assert_between(vec3_dot(gradient_of(found, i), vec3_unit(points[i])), 0.85, 1.001);
        }
    }
    assert_int_equal(found->state[0], SVX_STATE_UNKNOWN);
    assert_int_equal(state_at(map, (vec3){0.23, 0, 0}), SVX_STATE_OCCUPIED);
    assert_int_equal(state_at(map, (vec3){0.27, 0, 0}), SVX_STATE_FREE);
}

/* 0.955 m puts the surface between two blocks, and between two tiles. */
TEST(a_wall_has_a_front_a_back_and_air_beside_it)
{
    const vec3 ways[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(ways); i++) {
        const vec3 way = ways[i / 2];
        const vec3 aside = {way.y, way.z, way.x};
        const double depth = i % 2 ? WALL_DEPTH : way.x + way.y + way.z > 0 ? 0.955 : 0.965;
        AUTO_MAP map = NEW_MAP();
        submit_wall(map, camera_at(zoomed_camera(32, 32, 160), (vec3){0}, way), depth);
        const double offsets[] = {-0.15, -0.031, -0.002, 0.002, 0.017, 0.15};
        for (size_t step = 0; step < G_N_ELEMENTS(offsets); step++) {
            const vec3 point = vec3_scale(way, depth + offsets[step]);
            g_autoptr(clearances) found = at_points(map, FIELD(.range = 0.2), &point, 1);
            assert_near(found->distance[0], -offsets[step], 0.005);
            assert_near(vec3_dot(gradient_of(found, 0), way), -1, 1e-5);
        }
        const vec3 beside = vec3_add(vec3_scale(way, depth + 0.05), vec3_scale(aside, 0.2));
        assert_near(distance_at(map, FIELD(.range = 0.2), beside), hypot(0.1, 0.05), 0.015);
    }
}

TEST(beyond_the_range_it_is_the_range_and_nowhere_it_is_not_a_number)
{
    AUTO_MAP map = NEW_MAP();
    const vec3 points[] = {{0, 0, 0}, {-9000, 3, 77}, {NAN, 0, 0}, {0, INFINITY, 0}, {0, 0, 2e4}};
    for (int walls = 0; walls < 2; walls++) {
        g_autoptr(clearances) found = at_points(map, NULL, points, G_N_ELEMENTS(points));
        for (size_t i = 0; i < found->count; i++) {
            assert_true(i < 2 ? found->distance[i] == 0.5F : isnan(found->distance[i]));
            assert_true(vec3_length(gradient_of(found, i)) == 0);
            assert_int_equal(found->state[i], SVX_STATE_UNKNOWN);
        }
        submit_wall(map, tiny_camera(), WALL_DEPTH);
    }
}

TEST(the_greatest_range_works_far_from_the_worlds_origin)
{
    const vec3 eye = {500000, 5000000, 100};
    AUTO_MAP map = NEW_MAP(.origin = {eye.x - 9000, eye.y + 9000, eye.z});
    submit_wall(map, camera_at(tiny_camera(), eye, vec3_add(eye, (vec3){0, 0, 1})), WALL_DEPTH);
    const svx_distance_desc *far = FIELD(.range = 0.01 * SVX_MAX_DISTANCE_VOXELS);
    assert_near(distance_at(map, far, vec3_add(eye, (vec3){0, 0, -4})), 4 + WALL_DEPTH, 0.01);
    assert_near(distance_at(map, far, vec3_add(eye, (vec3){3.05, 0, -3})), 5, 0.02);
    assert_near(distance_at(map, far, vec3_add(eye, (vec3){0, 6, 0})), far->range, 1e-6);
}

TEST(every_device_and_budget_gives_the_same_bits)
{
    AUTO_MAP plain = coarse_room((svx_map_desc){.flags = SVX_MAP_FREE_SPACE, PLAINEST});
    const uint64_t budget = info_of(plain).blocks * 2 / 3 * BLOCK_BYTES;
    AUTO_MAP map = coarse_room((svx_map_desc){.flags = SVX_MAP_FREE_SPACE, .budget_bytes = budget});
    assert_true(info_of(map).paged_bytes > 0);
    const svx_distance_desc *desc = FIELD(.range = 0.9);
    g_autofree vec3 *points = random_points((svx_box){{-3, -1, -3}, {3, 3, 3}}, 10 * SAMPLES, 5);
    g_autoptr(clearances) sampled = at_points(map, desc, points, 10 * SAMPLES);
    g_autoptr(clearances) sampled_plainly = at_points(plain, desc, points, 10 * SAMPLES);
    assert_clearances_equal(sampled, sampled_plainly);
    g_autoptr(clearances) boxed = in_box(map, desc, box_around(map, 5));
    g_autoptr(clearances) boxed_plainly = in_box(plain, desc, box_around(map, 5));
    assert_clearances_equal(boxed, boxed_plainly);
}

TEST(a_box_holds_what_points_on_its_voxels_give)
{
    g_autoptr(GPtrArray) views = room_views(4);
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.0625, .flags = SVX_MAP_FREE_SPACE);
    submit_all(map, views);
    const svx_voxel_box box = {{-35, -3, -7}, {41, 13, 15}};
    g_autoptr(clearances) boxed = in_box(map, FIELD(.range = 1), box);
    g_autofree vec3 *points = g_new(vec3, boxed->count);
    for (size_t i = 0; i < boxed->count; i++) {
        points[i] = vec3_scale(voxel_in_box(box, i), 0.0625);
    }
    g_autoptr(clearances) sampled = at_points(map, FIELD(.range = 1), points, boxed->count);
    assert_clearances_equal(boxed, sampled);

    g_autofree float *alone = g_new(float, boxed->count);
    const svx_distance_arrays arrays = {
        .struct_size = sizeof arrays, .distance = host_array(alone, SVX_FORMAT_F32, boxed->count)};
    assert_ok(distance_api->read_box(map, FIELD(.range = 1), &box, &arrays, &last_error));
    assert_memory_equal(alone, boxed->distance, boxed->count * sizeof *alone);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_voxel_is_half_a_voxel_further_than_the_nearest_crossing),
        cmocka_unit_test(any_point_is_within_a_voxel_of_brute_force),
        cmocka_unit_test(what_few_rays_have_hit_is_in_the_way_though_it_has_no_mesh),
        cmocka_unit_test(a_sphere_is_negative_throughout_and_its_gradient_points_out),
        cmocka_unit_test(a_wall_has_a_front_a_back_and_air_beside_it),
        cmocka_unit_test(beyond_the_range_it_is_the_range_and_nowhere_it_is_not_a_number),
        cmocka_unit_test(the_greatest_range_works_far_from_the_worlds_origin),
        cmocka_unit_test(every_device_and_budget_gives_the_same_bits),
        cmocka_unit_test(a_box_holds_what_points_on_its_voxels_give),
    };
    return RIG_RUN(argc, argv, tests);
}
