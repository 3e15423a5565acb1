/* Rays of the host's own, as for picking. */
#include "tests/plugin/casts.h"
#include "tests/plugin/meshes.h"
#include "tests/plugin/subjects.h"
#include "tests/plugin/voxels.h"

#include <float.h>

TEST(the_rays_of_a_camera_hit_what_its_raycast_does)
{
    AUTO_MAP map = new_map_after_steps(20);
    for (uint32_t side = 0; side < 7; side++) {
        scene_camera camera = history_camera(side);
        camera.cx += 0.3; /* in a lattice plane, rounding would choose between two cells */
        camera.cy += 0.3;
        g_auto(hits) image = raycast_of(map, camera);
        g_autofree ray *rays = rays_of(camera);
        g_auto(hits) found = CAST(map, rays, image.depth.count, 0);
        size_t unlike = 0; /* the rays differ by rounding, so one may graze an edge */
        for (size_t i = 0; i < image.depth.count; i++) {
            hit pixel = hit_at(&image, i);
            hit one = hit_at(&found, i);
            unlike += fabs(one.depth - pixel.depth * vec3_length(rays[i].direction)) > 1e-4 ||
                      vec3_length(vec3_sub(one.position, pixel.position)) > 1e-4 ||
                      vec3_length(vec3_sub(one.normal, pixel.normal)) > 0.01 ||
                      abs(one.rgb[0] - pixel.rgb[0]) > 1;
        }
        assert_true(count_hits(&image) > 200);
        assert_in_range(unlike, 0, 2);
    }
}

/* From `height` metres on the free side of a triangle, straight at its middle. */
static ray ray_at_triangle(const svx_mesh *mesh, size_t triangle, double height)
{
    const uint32_t *corners = (const uint32_t *)mesh->triangles.data + 3 * triangle;
    vec3 a = mesh_position(mesh, corners[0]);
    vec3 ab = vec3_sub(mesh_position(mesh, corners[1]), a);
    vec3 ac = vec3_sub(mesh_position(mesh, corners[2]), a);
    vec3 middle = vec3_add(a, vec3_scale(vec3_add(ab, ac), 1.0 / 3));
    vec3 facing = vec3_unit(vec3_cross(ab, ac));
    return (ray){vec3_add(middle, vec3_scale(facing, height)), vec3_scale(facing, -1)};
}

TEST(rays_find_the_triangles_of_the_mesh)
{
    const double voxel_size = 0.04;
    g_autoptr(GPtrArray) views = views_of_tour("room", 160, 120, 8);
    AUTO_MAP map = NEW_MAP(.voxel_size = voxel_size);
    submit_all(map, views);
    for (uint32_t min_weight = 1; min_weight <= 2; min_weight++) {
        AUTO_MESH mesh = mesh_with(map, min_weight, SVX_MEMORY_HOST);
        const size_t count = mesh->triangles.count;
        g_autofree ray *rays = g_new(ray, count);
        for (size_t i = 0; i < count; i++) {
            rays[i] = ray_at_triangle(mesh, i, voxel_size / 2);
        }
        g_auto(hits) found = CAST(map, rays, count, .min_weight = min_weight);
        double alike = 0;
        for (size_t i = 0; i < count; i++) {
            hit one = hit_at(&found, i);
            alike += fabs(one.depth / voxel_size - 0.5) < 0.2 &&
                     vec3_dot(one.normal, rays[i].direction) < -0.5;
        }
        assert_between(alike / (double)count, 0.98, 1);
    }
}

static void check_ray(svx_map *map, ray cast, double max_range, double depth)
{
    g_auto(hits) found = CAST(map, &cast, 1, .max_range = max_range);
    assert_all_at_depth(&found, depth);
}

TEST(rays_along_lattice_lines_and_diagonals_find_no_crack)
{
    enum { SIDE = 35, COUNT = SIDE * SIDE };
    const vec3 directions[] = {{0, 0, 1}, {-0.0, -0.0, 1}, {1, 0, 1},        {0, -1, 1},
                               {1, 1, 1}, {-1, 1, 2},      {1e-9, -1e-30, 1}};
    AUTO_MAP map = new_two_walls(0);
    g_autofree ray *rays = g_new(ray, COUNT);
    for (size_t way = 0; way < G_N_ELEMENTS(directions); way++) {
        const vec3 direction = directions[way];
        for (int i = 0; i < COUNT; i++) {
            coord at = {i % SIDE - SIDE / 2, i / SIDE - SIDE / 2, 48};
            rays[i] = (ray){vec3_scale((vec3){at.x, at.y, at.z}, 1.0 / 64), direction};
        }
        g_auto(hits) found = CAST(map, rays, COUNT, 0);
        assert_all_at_depth(&found, (WALL_DEPTH - 0.75) * vec3_length(direction) / direction.z);
    }
}

TEST(rays_that_run_along_a_wall_miss_it)
{
    const double places[] = {0.99, 1, 1.002, 1.004, 1.015625, 1.125};
    AUTO_MAP map = new_two_walls(0);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        check_ray(map, (ray){{-3, 0, places[i]}, {1, 0, 0}}, 0, 0);
        check_ray(map, (ray){{0.125, 0.125, places[i]}, {-1, -1, 0}}, 0, 0);
    }
}

TEST(a_direction_may_have_any_length)
{
    const double lengths[] = {FLT_TRUE_MIN, FLT_MIN, 1e-30, 1e-3, 7, 1e30, FLT_MAX};
    AUTO_MAP map = new_two_walls(0);
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        check_ray(map, (ray){{0.1, 0.2, 0}, {0, 0, lengths[i]}}, 0, WALL_DEPTH);
        check_ray(map, (ray){{-1, 0, 0}, {lengths[i], 0, lengths[i]}}, 0, WALL_DEPTH * G_SQRT2);
    }
}

TEST(bad_rays_hit_nothing_and_spoil_no_other)
{
    const double bad[] = {NAN, INFINITY, -INFINITY};
    const ray good = {{0, 0, 0}, {0, 0, 1}};
    g_autoptr(GArray) rays = g_array_new(FALSE, FALSE, sizeof(ray));
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        const vec3 spoilt[] = {{bad[i], 0, 0.5}, {0, bad[i], 0.5}, {0, 0, bad[i]}};
        for (int axis = 0; axis < 3; axis++) {
            const ray four[] = {
                {spoilt[axis], good.direction}, good, {good.origin, spoilt[axis]}, good};
            g_array_append_vals(rays, four, G_N_ELEMENTS(four));
        }
    }
    const double range = (SVX_MAX_BLOCK_KEY + 1) * SVX_BLOCK_EDGE / 64.0;
    const ray others[] = {{good.origin, {0, 0, 0}},
                          good,
                          {{0, 0, -2 * range}, good.direction},
                          good,
                          {{0, 0, -1e30}, good.direction},
                          good,
                          {{FLT_MAX, 0, 0}, {-1, 0, 0}},
                          good,
                          {{range - 1, 1 - range, 0}, {1, -1, 1e-3}},
                          good};
    g_array_append_vals(rays, others, G_N_ELEMENTS(others));
    AUTO_MAP map = new_two_walls(0);
    g_auto(hits) found = CAST(map, (const ray *)rays->data, rays->len, 0);
    for (size_t i = 0; i < rays->len; i++) {
        assert_near(hit_at(&found, i).depth, i % 2 ? WALL_DEPTH : 0, 1e-4);
    }
    assert_int_equal(count_hits(&found), rays->len / 2);
}

TEST(a_ray_crosses_kilometres_of_nothing_between_two_walls)
{
    AUTO_MAP map = NEW_MAP();
    for (int side = -1; side <= 1; side += 2) {
        scene_camera camera = tiny_camera();
        camera.pose[11] = 8000 * side;
        submit_wall(map, camera, WALL_DEPTH);
    }
    const ray rays[] = {{{0.013, 0.021, -7990}, {0, 0, 1}}, {{0.5, 0.5, -7990}, {0, 0, 1}}};
    g_auto(hits) found = CAST(map, rays, 2, 0);
    assert_near(hit_at(&found, 0).depth, 15990 + WALL_DEPTH, 0.004); /* a few steps of a float */
    assert_false(hit_at(&found, 1).found);
}

TEST(max_range_is_in_metres_along_the_ray)
{
    const ray slanted = {{-0.75, 0, 0}, {30, 0, 40}};
    const double distance = WALL_DEPTH * 5 / 4;
    AUTO_MAP map = new_two_walls(0);
    check_ray(map, slanted, distance + 0.001, distance);
    check_ray(map, slanted, distance - 0.001, 0);
    check_ray(map, slanted, INFINITY, distance);
}

TEST(rays_in_any_memory_and_stride)
{
    AUTO_MAP map = new_map_after_steps(20);
    const scene_camera camera = history_camera(1);
    const size_t count = (size_t)camera.width * camera.height;
    g_autofree ray *rays = rays_of(camera);
    g_auto(hits) expected = CAST(map, rays, count, 0);
    for (uint32_t i = 0; i < placement_count(); i++) {
        g_auto(hits) found = CAST(map, rays, count, .place = placement_number(i));
        g_auto(hits) none = CAST(map, rays, 0, .place = placement_number(i));
        assert_hits_equal(&found, &expected);
    }
}

TEST(an_empty_map_stops_no_ray)
{
    AUTO_MAP map = NEW_MAP();
    check_ray(map, (ray){{0, 0, 0}, {1, 2, 3}}, 0, 0);
}

TEST(a_cell_in_eight_blocks_comes_and_goes_with_each_of_them)
{
    const ray through_cell = {{-0.5, -0.5, -5}, {0, 0, 1}};
    for (int first = 0; first < 8; first++) {
        AUTO_MAP map = new_sketch_map();
        coord at = {0}; /* a corner of the cell, and the key of its block too */
        for (int i = first; i < first + 8; i++) {
            check_ray(map, through_cell, 0, 0);
            at = (coord){i % 2 - 1, i / 2 % 2 - 1, i / 4 % 2 - 1};
            observe_voxel(map, at, at.z < 0 ? 0.25 : -0.25, wall_color);
        }
        check_ray(map, through_cell, 0, 4.5);
        erase_block(map, at);
        check_ray(map, through_cell, 0, 0);
    }
}

/* As a float pose turned by a right angle gives them. */
TEST(rays_all_but_in_a_lattice_plane_hit)
{
    enum { COUNT = 4000 };
    g_autoptr(view) wall = view_of_wall(vga_camera(), WALL_DEPTH);
    AUTO_MAP map = NEW_MAP();
    submit(map, frame_of(wall));
    g_autofree ray *rays = g_new(ray, COUNT);
    for (int i = 0; i < COUNT; i++) {
        const int across = i / 2 % 80 - 40;
        const int along = i / 160;
        rays[i] = (ray){{(float)across * 0.01F, 0.0123, (float)along * 0.04F},
                        {i % 2 ? 4.37e-8 : -4.37e-8, 0, 1}};
    }
    g_auto(hits) found = CAST(map, rays, COUNT, 0);
    assert_int_equal(count_hits(&found), COUNT);
}

TEST(rays_from_the_end_of_the_range_hit_at_any_truncation)
{
    enum { COUNT = 200 };
    g_autoptr(view) wall = view_of_wall(vga_camera(), WALL_DEPTH);
    ray rays[COUNT];
    for (int i = 0; i < COUNT; i++) {
        rays[i] = (ray){{0.0017 * i, 0.0011 * i, -10000}, {0, 0, 1}};
    }
    for (int truncation = 4; truncation <= 32; truncation *= 8) {
        AUTO_MAP map = NEW_MAP(.truncation = truncation);
        submit(map, frame_of(wall));
        g_auto(hits) found = CAST(map, rays, COUNT, 0);
        assert_int_equal(count_hits(&found), COUNT);
    }
}

/* The field is negative only around one diagonal of the cell, which the ray crosses. */
TEST(a_ray_that_leaves_the_surface_within_the_cell_hits)
{
    AUTO_MAP map = new_sketch_map();
    for (int i = 0; i < 8; i++) {
        const coord at = {i & 1, i >> 1 & 1, i >> 2};
        observe_voxel(map, at, at.x == at.y ? -0.3 : 0.1, wall_color);
    }
    const ray across = {{-0.49, 1.5, 0.5}, {1, -1, 0}};
    g_auto(hits) found = CAST(map, &across, 1, 0);
    assert_near(hit_at(&found, 0).position.x, 0.15, 0.05);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rays_of_a_camera_hit_what_its_raycast_does),
        cmocka_unit_test(rays_find_the_triangles_of_the_mesh),
        cmocka_unit_test(rays_along_lattice_lines_and_diagonals_find_no_crack),
        cmocka_unit_test(rays_that_run_along_a_wall_miss_it),
        cmocka_unit_test(a_direction_may_have_any_length),
        cmocka_unit_test(bad_rays_hit_nothing_and_spoil_no_other),
        cmocka_unit_test(a_ray_crosses_kilometres_of_nothing_between_two_walls),
        cmocka_unit_test(max_range_is_in_metres_along_the_ray),
        cmocka_unit_test(rays_in_any_memory_and_stride),
        cmocka_unit_test(an_empty_map_stops_no_ray),
        cmocka_unit_test(a_cell_in_eight_blocks_comes_and_goes_with_each_of_them),
        cmocka_unit_test(rays_all_but_in_a_lattice_plane_hit),
        cmocka_unit_test(rays_from_the_end_of_the_range_hit_at_any_truncation),
        cmocka_unit_test(a_ray_that_leaves_the_surface_within_the_cell_hits),
    };
    return RIG_RUN(argc, argv, tests);
}
