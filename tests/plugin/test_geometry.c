/* Surfaces against analytic truth: two back ends that agree can both be wrong. */
#include "tests/plugin/casts.h"
#include "tests/plugin/meshes.h"
#include "tests/plugin/samples.h"
#include "tests/plugin/subjects.h"

#define TOLERANCE 1e-4  /* metres */
#define TRUNCATION 0.04 /* metres, by default */

static scene_shape plane_through(vec3 point, vec3 normal)
{
    return (scene_shape){SHAPE_PLANE, {200, 100, 50}, point, .normal = vec3_unit(normal)};
}

static void check_voxels_of_facing_wall(svx_map *map, const scene *world)
{
    g_autoptr(snapshot) copy = snapshot_of(map);
    assert_true(copy->count > 0);
    for (size_t i = 0; i < copy->count; i++) {
        voxel found = snapshot_voxel(copy, i);
        if (found.weight > 0) {
            double truth = fmin(scene_distance(world, found.position), TRUNCATION);
            assert_near(found.distance, truth, TOLERANCE);
        }
    }
}

/* From `eye`, at the middle of the wall. `spacing` is that of floats there, in metres. */
static void check_raycast_of_wall(svx_map *map, const scene *world, vec3 eye, double spacing)
{
    const scene_shape *wall = world->shapes;
    g_autoptr(view) truth = view_of(world, camera_at(zoomed_camera(41, 31, 60), eye, wall->center));
    g_auto(hits) found = raycast_of(map, truth->camera);
    for (size_t i = 0; i < truth->pixels; i++) {
        hit one = hit_at(&found, i);
        assert_near(one.depth, truth->depth[i], TOLERANCE);
        assert_near(scene_distance(world, one.position), 0, TOLERANCE + spacing);
        assert_near(vec3_dot(one.normal, wall->normal), 1, 1e-5);
        assert_memory_equal(one.rgb, wall_color, 3);
    }
}

static void check_samples_of_wall(svx_map *map, const scene *world)
{
    enum { POINTS = 200 };
    const scene_shape *wall = world->shapes;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    vec3 points[POINTS] = {wall->center};
    for (int i = 1; i < POINTS; i++) {
        vec3 near = vec3_add(wall->center, random_point(random, 0.2));
        double height = g_rand_double_range(random, -0.02, 0.02);
        points[i] = vec3_add(near, vec3_scale(wall->normal, height - scene_distance(world, near)));
    }
    g_auto(samples) taken = samples_of(map, points, POINTS, 1, (placement){0});
    for (size_t i = 0; i < POINTS; i++) {
        sample one = sample_at(&taken, i);
        assert_near(one.distance, scene_distance(world, one.point), TOLERANCE);
        assert_between(vec3_length(vec3_sub(one.gradient, wall->normal)), 0, 1e-3);
        assert_memory_equal(one.rgb, wall_color, 3);
    }
}

/* The mesh must be one sheet, without a hole or a seam, that fills the view. */
static void check_wall(vec3 forward, double depth, double voxel_size)
{
    scene_shape wall = plane_through(vec3_scale(forward, depth), vec3_scale(forward, -1));
    scene world = {&wall, 1};
    g_autoptr(view) seen = view_of_wall(camera_at(vga_camera(), (vec3){0}, forward), depth);
    AUTO_MAP map = NEW_MAP(.voxel_size = voxel_size, .truncation = TRUNCATION / voxel_size);
    submit(map, frame_of(seen));
    check_voxels_of_facing_wall(map, &world);
    check_samples_of_wall(map, &world);
    check_raycast_of_wall(map, &world, (vec3){0}, 0);
    check_raycast_of_wall(map, &world, vec3_add(vec3_scale(forward, 0.5), (vec3){0.2, -0.15, 0.1}),
                          0);

    AUTO_MESH mesh = mesh_of(map);
    mesh_shape shape = check_mesh(mesh);
    double area_in_view = (640 * depth / 525) * (480 * depth / 525);
    assert_between(measure_error(mesh, &world).worst, 0, TOLERANCE);
    assert_between(shape.area, 0.94 * area_in_view, area_in_view);
    assert_int_equal(shape.euler, 1);
    assert_near(vec3_dot(shape.facing, wall.normal), 1, 1e-5);
    for (size_t i = 0; i < mesh->normals.count; i++) {
        assert_near(vec3_dot(mesh_normal(mesh, i), wall.normal), 1, 1e-5);
    }
    assert_one_color(mesh, wall_color);
}

static const vec3 axes[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};

TEST(walls_along_every_axis_at_every_offset)
{
    for (size_t axis = 0; axis < G_N_ELEMENTS(axes); axis++) {
        for (int millimetres = 1000; millimetres < 1010; millimetres++) {
            check_wall(axes[axis], millimetres / 1000.0, 0.01);
        }
    }
}

TEST(walls_exactly_on_a_block_border)
{
    for (size_t axis = 0; axis < G_N_ELEMENTS(axes); axis++) {
        check_wall(axes[axis], 0.96, 0.01);
        check_wall(axes[axis], 1, 1.0 / 128); /* no rounding here: the distance is exactly zero */
    }
}

/* The mean signed distance of what the camera sees from the true surface, in metres. */
static double raycast_bias(svx_map *map, const scene *world, scene_camera camera)
{
    g_auto(hits) found = raycast_of(map, camera);
    assert_int_equal(count_hits(&found), found.depth.count);
    double sum = 0;
    for (size_t i = 0; i < found.depth.count; i++) {
        sum += scene_distance(world, hit_at(&found, i).position);
    }
    return sum / (double)found.depth.count;
}

/* An error of half a pixel in the projection would show as 1.3 mm. */
TEST(tilted_planes_have_no_bias)
{
    const vec3 normals[] = {{1, 0, -1}, {-1, 0, -1}, {0, 1, -1}, {0, -1, -1}};
    for (size_t i = 0; i < G_N_ELEMENTS(normals); i++) {
        scene_shape plane = plane_through((vec3){0, 0, 2}, normals[i]);
        scene world = {&plane, 1};
        g_autoptr(view) seen = view_of(&world, vga_camera());
        AUTO_MAP map = NEW_MAP();
        submit(map, frame_of(seen));
        AUTO_MESH mesh = mesh_of(map);
        assert_near(measure_error(mesh, &world).bias, 0, 2e-4);
        assert_near(raycast_bias(map, &world, zoomed_camera(160, 120, 201)), 0, 2e-4);
        assert_between(vec3_dot(check_mesh(mesh).facing, plane.normal), 0.9, 1.001);
    }
}

static bool is_near_block_border(vec3 position)
{
    bool near = false;
    for (int axis = 0; axis < 3; axis++) {
        near |= fabs(remainder(vec3_at(position, axis) + 0.005, 0.08)) < 0.006;
    }
    return near;
}

/* A seam would show as normals that are worse where they need a neighbouring block's voxels. */
static void check_sphere_normals(const svx_mesh *mesh)
{
    double degrees[2] = {0};
    double counts[2] = {0};
    for (size_t i = 0; i < mesh->positions.count; i++) {
        vec3 position = mesh_position(mesh, i);
        double cosine = vec3_dot(mesh_normal(mesh, i), vec3_unit(position));
        double angle = acos(MIN(cosine, 1)) * 180 / G_PI;
        assert_between(angle, 0, 25);
        degrees[is_near_block_border(position)] += angle;
        counts[is_near_block_border(position)]++;
    }
    assert_between(degrees[0] / counts[0], 0, 5);
    assert_between(degrees[1] / counts[1], 0, 1.2 * degrees[0] / counts[0]);
}

static const svx_mesh *mesh_of_sphere(double truncation)
{
    const scene *world = &scene_find_tour("sphere")->world;
    AUTO_MAP map = NEW_MAP(.truncation = truncation);
    for (int i = 0; i < 27; i++) {
        coord side = {i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};
        if (side.x || side.y || side.z) {
            vec3 eye = vec3_unit((vec3){side.x, side.y, side.z});
            g_autoptr(view) seen = view_of(world, camera_at(vga_camera(), eye, (vec3){0}));
            submit(map, frame_of(seen));
        }
    }
    return mesh_of(map);
}

TEST(the_sphere_is_closed_at_other_truncations)
{
    const double truncations[] = {2, 2.5, 3, 5};
    for (size_t i = 0; i < G_N_ELEMENTS(truncations); i++) {
        AUTO_MESH mesh = mesh_of_sphere(truncations[i]);
        mesh_shape shape = check_mesh(mesh);
        assert_int_equal(shape.open_edges, 0);
        assert_int_equal(shape.euler, 2);
    }
}

TEST(the_sphere_is_closed_and_smooth)
{
    const scene *world = &scene_find_tour("sphere")->world;
    AUTO_MESH mesh = mesh_of_sphere(0);
    mesh_shape shape = check_mesh(mesh);
    assert_int_equal(shape.open_edges, 0);
    assert_int_equal(shape.euler, 2);
    assert_near(shape.volume / (4 * G_PI / 3 * pow(0.25, 3)), 1, 0.015);
    assert_between(measure_error(mesh, world).mean, 0, 0.001);
    assert_between(measure_error(mesh, world).worst, 0, 0.004);
    check_sphere_normals(mesh);
    assert_one_color(mesh, world->shapes[0].color);
}

TEST(a_wall_kilometres_away_keeps_its_precision)
{
    const vec3 eye = {9000.0031, -4000.0057, 7000.0013};
    const vec3 forward = vec3_unit((vec3){1, 2, -3});
    scene_shape wall = plane_through(vec3_add(eye, forward), vec3_scale(forward, -1));
    scene world = {&wall, 1};
    g_autoptr(view) seen = view_of_wall(camera_at(vga_camera(), eye, wall.center), 1);
    AUTO_MAP map = NEW_MAP();
    submit(map, frame_of(seen));
    check_voxels_of_facing_wall(map, &world);
    AUTO_MESH mesh = mesh_of(map);
    assert_between(measure_error(mesh, &world).worst, 0, 0.002); /* two steps of a float at 9 km */
    check_raycast_of_wall(map, &world, eye, 0.002);
    check_samples_of_wall(map, &world);
}

TEST(blocks_out_of_range_are_refused_not_wrapped)
{
    const double limit = (SVX_MAX_BLOCK_KEY + 1) * SVX_BLOCK_EDGE * 0.01;
    const double distances[] = {limit - 0.5, 2 * limit, 5e6, 1e15};
    AUTO_MAP map = NEW_MAP();
    for (size_t axis = 0; axis < G_N_ELEMENTS(axes); axis++) {
        for (size_t i = 0; i < G_N_ELEMENTS(distances); i++) {
            vec3 eye = vec3_scale(axes[axis], distances[i]);
            scene_camera camera = camera_at(tiny_camera(), eye, vec3_scale(eye, 2));
            g_autoptr(view) seen = view_of_wall(camera, WALL_DEPTH);
            svx_frame frame = frame_of(seen);
            assert_refused(api->integrate(map, &frame, NULL, &last_error), "origin|range|key");
        }
    }
    assert_int_equal(info_of(map).blocks, 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(walls_along_every_axis_at_every_offset),
        cmocka_unit_test(walls_exactly_on_a_block_border),
        cmocka_unit_test(tilted_planes_have_no_bias),
        cmocka_unit_test(the_sphere_is_closed_and_smooth),
        cmocka_unit_test(the_sphere_is_closed_at_other_truncations),
        cmocka_unit_test(a_wall_kilometres_away_keeps_its_precision),
        cmocka_unit_test(blocks_out_of_range_are_refused_not_wrapped),
    };
    return RIG_RUN(argc, argv, tests);
}
