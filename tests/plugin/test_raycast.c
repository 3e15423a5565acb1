/* Raycasts from a camera, against analytic truth and against the mesh. */
#include "tests/plugin/casts.h"
#include "tests/plugin/meshes.h"
#include "tests/plugin/subjects.h"

#define RADIUS 0.25 /* metres, of the sphere at the origin */
#define ROUGH 0.005 /* metres; how far its fused surface may be from the true one */

static svx_map *new_closed_sphere(void)
{
    g_autoptr(GPtrArray) views = views_of_tour("sphere", 320, 240, 26);
    svx_map *map = NEW_MAP();
    submit_all(map, views);
    AUTO_MESH mesh = mesh_of(map);
    assert_int_equal(check_mesh(mesh).open_edges, 0);
    return map;
}

static void check_hit_on_sphere(hit one, ray cast)
{
    vec3 along_ray = vec3_add(cast.origin, vec3_scale(cast.direction, one.depth));
    const double rounding = 1e-5 + 1e-6 * one.depth; /* some steps of a float */
    assert_between(vec3_length(vec3_sub(one.position, along_ray)), 0, rounding);
    assert_near(vec3_length(one.position), RADIUS, ROUGH + rounding);
    assert_between(vec3_dot(one.normal, vec3_unit(one.position)), 0.7, 1.001);
    assert_between(vec3_dot(one.normal, vec3_unit(cast.direction)), -1.001, 0.4);
    assert_memory_equal(one.rgb, scene_find_tour("sphere")->world.shapes[0].color, 3);
}

/* Every ray that surely meets the sphere must hit it. Gives the share of the rays that hit. */
static double check_sphere(svx_map *map, scene_camera camera)
{
    g_auto(hits) found = raycast_of(map, camera);
    g_autofree ray *rays = rays_of(camera);
    double count = 0;
    double cosines = 0; /* between the normals and the true ones */
    for (size_t i = 0; i < found.depth.count; i++) {
        vec3 heading = vec3_unit(rays[i].direction);
        double passes_at = vec3_length(vec3_cross(rays[i].origin, heading));
        hit one = hit_at(&found, i);
        if (one.found) {
            check_hit_on_sphere(one, rays[i]);
            cosines += vec3_dot(one.normal, vec3_unit(one.position));
            count++;
        } else if (passes_at < RADIUS - ROUGH && vec3_dot(rays[i].origin, heading) < 0) {
            fail_msg("pixel %zu, %zu is a pinhole", i % camera.width, i / camera.width);
        }
    }
    assert_true(count < 1000 || cosines / count > 0.98);
    return count / (double)found.depth.count;
}

TEST(a_sphere_has_no_pinhole_at_any_image_size)
{
    const uint32_t sizes[][2] = {
        {1, 1}, {80, 60}, {641, 479}, {1920, 1080}, {SVX_MAX_IMAGE_SIDE, 1}, {1, 301}};
    AUTO_MAP map = new_closed_sphere();
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        scene_camera camera =
            zoomed_camera(sizes[i][0], sizes[i][1], MAX(sizes[i][0], sizes[i][1]));
        assert_between(check_sphere(map, camera_at(camera, (vec3){0.61, -0.33, 0.52}, (vec3){0})),
                       0.2, 1);
    }
}

TEST(a_sphere_from_new_poses_and_with_odd_intrinsics)
{
    AUTO_MAP map = new_closed_sphere();
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int pose = 0; pose < 30; pose++) {
        vec3 side = vec3_unit(random_point(random, 1));
        vec3 eye = vec3_scale(side, g_rand_double_range(random, 0.3, 1.5));
        scene_camera camera =
            camera_at(scene_camera_of_size(80, 60), eye, random_point(random, 0.1));
        camera.fx *= g_rand_double_range(random, 0.3, 2);
        camera.cx += g_rand_double_range(random, -30, 30);
        camera.cy += g_rand_double_range(random, -20, 20);
        assert_true(check_sphere(map, camera) > 0);
    }
}

/* The middle row and column lie in lattice planes, and the middle ray along a block's edge. */
TEST(a_sphere_along_the_axes_from_very_near_to_very_far)
{
    const double heights[] = {0.005, 0.05, 1, 50, 5000}; /* metres above the surface */
    AUTO_MAP map = new_closed_sphere();
    for (int side = 0; side < 6; side++) {
        for (size_t i = 0; i < G_N_ELEMENTS(heights); i++) {
            vec3 axis = {side % 3 == 0, side % 3 == 1, side % 3 == 2};
            double distance = RADIUS + heights[i];
            vec3 eye = vec3_scale(axis, side < 3 ? distance : -distance);
            scene_camera camera = camera_at(zoomed_camera(61, 61, 100 * distance), eye, (vec3){0});
            assert_between(check_sphere(map, camera), 0.4, 1);
        }
    }
}

TEST(nothing_shows_from_inside_a_sphere_or_with_it_behind)
{
    const double distances[] = {0, 0.1, RADIUS - 0.02, RADIUS - 0.005, RADIUS + 0.005, 1};
    const vec3 side = vec3_unit((vec3){3, -1, 2});
    AUTO_MAP map = new_closed_sphere();
    for (size_t i = 0; i < G_N_ELEMENTS(distances); i++) {
        vec3 eye = vec3_scale(side, distances[i]);
        g_auto(hits) outwards =
            raycast_of(map, camera_at(scene_camera_of_size(80, 60), eye, vec3_scale(side, 2)));
        g_auto(hits) inwards =
            raycast_of(map, camera_at(scene_camera_of_size(80, 60), eye, vec3_scale(side, -2)));
        assert_int_equal(count_hits(&outwards), 0);
        assert_int_equal(count_hits(&inwards) > 0, distances[i] > RADIUS);
    }
}

static void check_depth(svx_map *map, svx_camera camera, uint32_t min_weight, double depth)
{
    g_auto(hits) found = raycast_with(map, camera, min_weight, (placement){0});
    assert_all_at_depth(&found, depth);
}

TEST(a_camera_within_or_behind_a_wall_sees_the_next_one)
{
    const double places[] = {-0.1, 0.99, 1.002, 1.004, 1.01, 1.05, 1.5, 2.002};
    AUTO_MAP map = new_two_walls(0);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        svx_camera camera = camera_of(scene_camera_of_size(40, 30));
        camera.pose[11] = places[i];
        check_depth(map, camera, 1,
                    (places[i] < WALL_DEPTH ? WALL_DEPTH : BACK_WALL_DEPTH) - places[i]);
    }
    check_depth(map, camera_of(camera_at(scene_camera_of_size(80, 60), (vec3){0, 0, 3}, (vec3){0})),
                1, 0);
}

TEST(only_surfaces_within_the_range_of_depth_show)
{
    const struct {
        double min, max, depth;
    } ranges[] = {{1.002, 1.004, WALL_DEPTH},
                  {0, 1.002, 0},
                  {1.004, 0, BACK_WALL_DEPTH},
                  {1.004, 2.002, 0},
                  {1.5, 2.004, BACK_WALL_DEPTH},
                  {2.004, 0, 0},
                  {0, 1e30, WALL_DEPTH},
                  {0, INFINITY, WALL_DEPTH},
                  {1e9, 0, 0}};
    AUTO_MAP map = new_two_walls(0);
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        svx_camera camera = camera_of(scene_camera_of_size(40, 30));
        camera.min_depth = ranges[i].min;
        camera.max_depth = ranges[i].max;
        check_depth(map, camera, 1, ranges[i].depth);
    }
}

TEST(min_weight_may_change_from_call_to_call)
{
    const svx_camera camera = camera_of(scene_camera_of_size(40, 30));
    AUTO_MAP map = new_two_walls(0);
    check_depth(map, camera, 2, BACK_WALL_DEPTH);
    check_depth(map, camera, 0, WALL_DEPTH);
    check_depth(map, camera, UINT16_MAX, 0);
    check_depth(map, camera, 1, WALL_DEPTH);
    check_depth(map, camera, 2, BACK_WALL_DEPTH);
    submit_wall(map, zoomed_camera(80, 64, 56), WALL_DEPTH);
    check_depth(map, camera, 2, WALL_DEPTH);
    check_depth(map, camera, 3, 0);
}

TEST(a_raycast_after_each_change_equals_that_of_a_fresh_map)
{
    enum { STEPS = 30 };
    for (uint32_t min_weight = 1; min_weight <= 2; min_weight++) {
        AUTO_MAP map = NEW_HISTORY_MAP(.initial_blocks = 1);
        size_t count = 0;
        for (uint32_t step = 0; step < STEPS; step++) {
            take_step(map, step, NULL);
            if (step % 7 >= 5) {
                continue; /* lets changes pile up */
            }
            AUTO_MAP fresh = new_map_after_steps(step + 1);
            const svx_camera camera = camera_of(history_camera(step));
            g_auto(hits) found = raycast_with(map, camera, min_weight, (placement){0});
            g_auto(hits) expected = raycast_with(fresh, camera, min_weight, (placement){0});
            assert_hits_equal(&found, &expected);
            count += count_hits(&found);
        }
        assert_true(count > 100 * STEPS);
    }
}

TEST(erased_blocks_no_longer_show)
{
    const svx_camera camera = camera_of(scene_camera_of_size(40, 30));
    AUTO_MAP map = new_two_walls(0);
    check_depth(map, camera, 1, WALL_DEPTH);
    erase_within(map, &(svx_box){{-9, -9, 0}, {9, 9, 1.5}});
    check_depth(map, camera, 1, BACK_WALL_DEPTH);
    erase_within(map, NULL);
    check_depth(map, camera, 1, 0);
    submit_wall(map, zoomed_camera(80, 64, 56), 1.5);
    check_depth(map, camera, 1, 1.5);
}

TEST(a_noisy_room_shows_where_its_mesh_is)
{
    const double voxel_size = 0.025;
    g_autoptr(GPtrArray) views = views_of_tour("room", 160, 120, 10);
    add_noise(views);
    AUTO_MAP map = NEW_MAP(.voxel_size = voxel_size);
    submit_all(map, views);
    AUTO_MESH mesh = mesh_of(map);

    g_autoptr(GPtrArray) new_views = views_of_tour("room", 160, 120, 7);
    for (uint32_t i = 0; i < new_views->len; i++) {
        view *seen = new_views->pdata[i];
        g_auto(hits) found = raycast_of(map, seen->camera);
        double right = 0;
        for (size_t pixel = 0; pixel < seen->pixels; pixel++) {
            hit one = hit_at(&found, pixel);
            right += one.found && fabs(one.depth - seen->depth[pixel]) < voxel_size;
            seen->depth[pixel] = (float)one.depth;
        }
        assert_between(right / (double)count_hits(&found), 0.9, 1);
        assert_between(right / (double)seen->pixels, 0.5, 1);
    }
    assert_between(measure_coverage(mesh, new_views, voxel_size), 0.999, 1);
}

TEST(outputs_in_any_memory_and_stride_or_left_out)
{
    AUTO_MAP map = new_map_after_steps(20);
    const svx_camera camera = camera_of(history_camera(0));
    g_auto(hits) expected = raycast_of(map, history_camera(0));
    assert_in_range(count_hits(&expected), 100, expected.depth.count - 100);
    for (uint32_t i = 0; i < placement_count(); i++) {
        g_auto(hits) together = raycast_with(map, camera, 1, placement_number(i));
        assert_hits_equal(&together, &expected);

        g_auto(hits) apart = hits_new(expected.depth.count, placement_number(i));
        const svx_cast_desc singles[] = {{sizeof apart, .depth = apart.depth},
                                         {sizeof apart, .position = apart.position},
                                         {sizeof apart, .normal = apart.normal},
                                         {sizeof apart, .color = apart.color},
                                         {.struct_size = sizeof apart}};
        for (size_t single = 0; single < G_N_ELEMENTS(singles); single++) {
            assert_ok(view_api->raycast(map, &camera, &singles[single], &last_error));
        }
        assert_hits_equal(&apart, &expected);
    }
}

TEST(outputs_may_be_longer_than_needed_and_in_different_memories)
{
    AUTO_MAP map = new_two_walls(0);
    const svx_camera camera = camera_of(scene_camera_of_size(5, 3));
    g_auto(hits) expected = raycast_of(map, scene_camera_of_size(5, 3));
    g_auto(hits)
        found = {sizeof found, .depth = array_new(last_memory(), SVX_FORMAT_F32, NULL, 16, 0),
                 .color = array_new(SVX_MEMORY_HOST, SVX_FORMAT_RGB8, NULL, 15, 0)};
    assert_ok(view_api->raycast(map, &camera, &found, &last_error));
    g_autofree uint32_t *depths = array_read(found.depth);
    assert_memory_equal(depths, expected.depth.data, 15 * sizeof(float));
    assert_int_equal(depths[15], FILLER * 0x01010101);
    assert_arrays_equal(found.color, expected.color);
}

TEST(an_empty_map_shows_nothing)
{
    AUTO_MAP map = NEW_MAP();
    check_depth(map, camera_of(scene_camera_of_size(80, 60)), 1, 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sphere_has_no_pinhole_at_any_image_size),
        cmocka_unit_test(a_sphere_from_new_poses_and_with_odd_intrinsics),
        cmocka_unit_test(a_sphere_along_the_axes_from_very_near_to_very_far),
        cmocka_unit_test(nothing_shows_from_inside_a_sphere_or_with_it_behind),
        cmocka_unit_test(a_camera_within_or_behind_a_wall_sees_the_next_one),
        cmocka_unit_test(only_surfaces_within_the_range_of_depth_show),
        cmocka_unit_test(min_weight_may_change_from_call_to_call),
        cmocka_unit_test(a_raycast_after_each_change_equals_that_of_a_fresh_map),
        cmocka_unit_test(erased_blocks_no_longer_show),
        cmocka_unit_test(a_noisy_room_shows_where_its_mesh_is),
        cmocka_unit_test(outputs_in_any_memory_and_stride_or_left_out),
        cmocka_unit_test(outputs_may_be_longer_than_needed_and_in_different_memories),
        cmocka_unit_test(an_empty_map_shows_nothing),
    };
    return RIG_RUN(argc, argv, tests);
}
