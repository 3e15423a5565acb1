/* A map at survey coordinates is the same as one at zero, and says where it lies. */
#include "tests/plugin/casts.h"
#include "tests/plugin/meshes.h"
#include "tests/plugin/replica.h"
#include "tests/plugin/samples.h"
#include "tests/plugin/subjects.h"
#include "tests/plugin/sweeps.h"

#include <string.h>

/* No floats, and off the lattice; but multiples of STEP, so that moving a pose rounds nothing. */
#define STEP 0x1p-20
#define ORIGIN 500000 + 12345 * STEP, 5000000 + 234567 * STEP, 100 - 3 * STEP
#define WRAP ((SVX_MAX_BLOCK_KEY + 1) * 2 * SVX_BLOCK_EDGE * 0.01) /* metres that all keys span */

static const double origin[3] = {ORIGIN};
static const vec3 shift = {ORIGIN};
static svx_map *at_zero, *surveyed; /* both hold the sphere */

static void move_pose(double pose[16], vec3 offset)
{
    for (int axis = 0; axis < 3; axis++) {
        pose[4 * axis + 3] = STEP * round(pose[4 * axis + 3] / STEP) + vec3_at(offset, axis);
    }
}

static scene_camera moved(scene_camera camera, vec3 offset)
{
    move_pose(camera.pose, offset);
    return camera;
}

static int fuse_spheres(void **state)
{
    rig_load(state);
    at_zero = NEW_MAP();
    surveyed = NEW_MAP(.origin = {ORIGIN});
    g_autoptr(GPtrArray) views = views_of_tour("sphere", 240, 180, 26);
    for (guint i = 0; i < views->len; i++) {
        svx_frame frame = frame_of(views->pdata[i]);
        move_pose(frame.pose, (vec3){0});
        submit(at_zero, frame);
        move_pose(frame.pose, shift);
        submit(surveyed, frame);
    }
    return 0;
}

static int free_spheres(void **state)
{
    api->destroy_map(at_zero);
    api->destroy_map(surveyed);
    return rig_unload(state);
}

TEST(the_voxels_and_the_mesh_are_those_at_zero)
{
    assert_maps_equal(surveyed, at_zero);
    AUTO_MESH mesh = mesh_of(surveyed);
    assert_int_equal(check_mesh(mesh).euler, 2);
    assert_between(measure_error(mesh, &scene_find_tour("sphere")->world).mean, 0, 0.001);
}

TEST(every_output_in_floats_carries_the_origin)
{
    assert_memory_equal(info_of(surveyed).origin, origin, sizeof origin);
    AUTO_MAP empty = NEW_MAP(.origin = {ORIGIN});
    for (uint32_t i = 0; i < 2 * (last_memory() + 1); i++) {
        svx_map *map = i % 2 ? empty : surveyed;
        const svx_memory memory = i / 2;
        AUTO_MESH mesh = mesh_with(map, 1, memory);
        AUTO_MESH points = points_of(map, 1, memory);
        AUTO_PIECES pieces = PIECES_OF(map, .memory = memory);
        AUTO_RAW raw = raw_view_of(map);
        g_autoptr(GPtrArray) parts = parts_new();
        const svx_pieces_desc desc =
            PIECES_DESC(.memory = memory, .scratch_bytes = SVX_MIN_SCRATCH_BYTES);
        assert_ok(mesh_api->stream(map, &desc, keep_part, parts, &last_error));
        assert_memory_equal(mesh->origin, origin, sizeof origin);
        assert_memory_equal(points->origin, origin, sizeof origin);
        assert_memory_equal(pieces->origin, origin, sizeof origin);
        assert_memory_equal(raw->origin, origin, sizeof origin);
        for (guint part = 0; part < parts->len; part++) {
            assert_memory_equal(((svx_pieces *)parts->pdata[part])->origin, origin, sizeof origin);
        }
    }
    AUTO_PIECES pieces = PIECES_OF(surveyed, .since = 0);
    AUTO_PIECES expected = PIECES_OF(at_zero, .since = 0);
    assert_pieces_equal(pieces, expected);
    const svx_box none = {0};
    const svx_map_info info = info_of(empty);
    assert_memory_equal(&info.bounds, &none, sizeof none);
}

TEST(bounds_and_boxes_are_in_the_world)
{
    const svx_box part = {{-0.079, 0.001, -INFINITY}, {0.161, INFINITY, 0.079}};
    svx_box in_world;
    for (int axis = 0; axis < 3; axis++) {
        assert_near(info_of(surveyed).bounds.min[axis] - origin[axis],
                    info_of(at_zero).bounds.min[axis], 1e-8);
        assert_near(info_of(surveyed).bounds.max[axis] - origin[axis],
                    info_of(at_zero).bounds.max[axis], 1e-8);
        in_world.min[axis] = part.min[axis] + origin[axis];
        in_world.max[axis] = part.max[axis] + origin[axis];
    }
    AUTO_LIST expected = blocks_of(at_zero, &part, SVX_MEMORY_HOST);
    AUTO_LIST list = blocks_of(surveyed, &in_world, last_memory());
    assert_in_range(list->keys.count, 10, info_of(surveyed).blocks / 4);
    assert_arrays_equal(list->keys, expected->keys);
    uint64_t count = 0;
    assert_ok(api->count_blocks(surveyed, &in_world, &count, &last_error));
    assert_int_equal(count, list->keys.count);
    assert_ok(api->count_blocks(surveyed, &part, &count, &last_error));
    assert_int_equal(count, 0);
}

static scene_camera onlooker(void)
{
    return moved(camera_at(zoomed_camera(41, 31, 90), (vec3){0.3, 0.5, -0.7}, (vec3){0.2, 0, 0}),
                 (vec3){0});
}

TEST(cameras_are_in_the_world)
{
    AUTO_LIST expected_list = blocks_in_view(at_zero, camera_of(onlooker()), SVX_MEMORY_HOST);
    AUTO_LIST list = blocks_in_view(surveyed, camera_of(moved(onlooker(), shift)), last_memory());
    assert_in_range(list->keys.count, 10, info_of(surveyed).blocks - 10);
    assert_arrays_equal(list->keys, expected_list->keys);
    g_auto(hits) expected = raycast_of(at_zero, onlooker());
    g_auto(hits) found = raycast_of(surveyed, moved(onlooker(), shift));
    assert_in_range(count_hits(&found), 300, 1000);
    assert_hits_equal(&found, &expected);
}

static svx_array doubles_new(svx_memory memory, const vec3 *vectors, size_t count, size_t gaps)
{
    return array_new(memory, SVX_FORMAT_F64X3, vectors, count, gaps * sizeof(double));
}

static hits hits_in_doubles(size_t count, placement place)
{
    hits found = hits_new(count, place);
    array_free(found.position);
    found.position = doubles_new(place.output, NULL, count, place.gaps);
    return found;
}

static hits cast_doubles(svx_map *map, const ray *rays, size_t count, placement place)
{
    g_autofree vec3 *origins = g_new(vec3, count);
    g_autofree vec3 *directions = g_new(vec3, count);
    for (size_t i = 0; i < count; i++) {
        origins[i] = rays[i].origin;
        directions[i] = rays[i].direction;
    }
    const svx_rays given = {.struct_size = sizeof given,
                            .origins = doubles_new(place.input, origins, count, place.gaps),
                            .directions = vectors_new(place.input, directions, count, 0)};
    hits found = hits_in_doubles(count, place);
    assert_ok(view_api->cast_rays(map, &given, &found, &last_error));
    array_free(given.origins);
    array_free(given.directions);
    return found;
}

/* `expected` is in floats, from the map at zero. */
static void assert_hits_moved(const hits *found, const hits *expected)
{
    g_autofree vec3 *positions = array_read(found->position);
    g_autofree float *depths = array_read(found->depth);
    for (size_t i = 0; i < expected->depth.count; i++) {
        hit one = hit_at(expected, i);
        vec3 in_world = one.found ? vec3_add(one.position, shift) : (vec3){0};
        assert_near(vec3_length(vec3_sub(positions[i], in_world)), 0, 1e-5);
        assert_near(depths[i], one.depth, 1e-5);
    }
}

TEST(rays_and_hits_are_in_the_world_as_doubles_and_from_the_origin_as_floats)
{
    const size_t count = (size_t)onlooker().width * onlooker().height;
    const svx_camera camera = camera_of(moved(onlooker(), shift));
    g_autofree ray *rays = rays_of(onlooker());
    g_auto(hits) image = raycast_of(at_zero, onlooker());
    g_auto(hits) picked = CAST(at_zero, rays, count, 0);
    g_auto(hits) in_floats = CAST(surveyed, rays, count, 0);
    assert_hits_equal(&in_floats, &picked);
    for (size_t i = 0; i < count; i++) {
        rays[i].origin = vec3_add(rays[i].origin, shift);
    }
    for (uint32_t i = 0; i < placement_count(); i++) {
        g_auto(hits) found = hits_in_doubles(count, placement_number(i));
        assert_ok(view_api->raycast(surveyed, &camera, &found, &last_error));
        assert_hits_moved(&found, &image);
        g_auto(hits) along_rays = cast_doubles(surveyed, rays, count, placement_number(i));
        assert_hits_moved(&along_rays, &picked);
    }
}

static samples sample_doubles(svx_map *map, const vec3 *points, size_t count, placement place)
{
    samples taken = samples_new(points, count, place);
    array_free(taken.points);
    taken.points = doubles_new(place.input, points, count, place.gaps);
    assert_ok(field_api->sample(map, &taken, &last_error));
    return taken;
}

TEST(samples_are_likewise)
{
    enum { POINTS = 501 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    vec3 points[POINTS];
    for (size_t i = 0; i < POINTS; i++) {
        points[i] =
            vec3_scale(vec3_unit(random_point(random, 1)), g_rand_double_range(random, 0.24, 0.27));
    }
    g_auto(samples) expected = samples_of(at_zero, points, POINTS, 1, (placement){0});
    g_auto(samples) in_floats = samples_of(surveyed, points, POINTS, 1, (placement){0});
    assert_samples_equal(&in_floats, &expected);
    for (size_t i = 0; i < POINTS; i++) {
        points[i] = vec3_add(points[i], shift);
    }
    for (uint32_t number = 0; number < placement_count(); number++) {
        g_auto(samples) taken = sample_doubles(surveyed, points, POINTS, placement_number(number));
        g_autofree float *distances = array_read(taken.distance);
        for (size_t i = 0; i < POINTS; i++) {
            assert_near(distances[i], sample_at(&expected, i).distance, 1e-6);
        }
    }
}

TEST(doubles_lose_nothing_kilometres_from_the_origin)
{
    const vec3 eye = vec3_add(shift, (vec3){9000.0031, -9000.0057, 9000.0013});
    const vec3 forward = {0.6, 0, 0.8};
    g_autoptr(view) seen = view_of_wall(camera_at(tiny_camera(), eye, vec3_add(eye, forward)), 1);
    AUTO_MAP map = NEW_MAP(.origin = {ORIGIN});
    submit(map, frame_of(seen));
    for (int i = 0; i < 10; i++) {
        const double height = 0.00137 * i;
        const ray probe = {vec3_add(eye, vec3_scale(forward, 1 - height - 0.01)), forward};
        g_auto(samples) taken = sample_doubles(map, &probe.origin, 1, (placement){0});
        g_auto(hits) found = cast_doubles(map, &probe, 1, (placement){0});
        assert_near(*(float *)taken.distance.data, height + 0.01, 2e-5);
        assert_near(*(float *)found.depth.data, height + 0.01, 2e-5);
        assert_near(vec3_dot(vec3_sub(*(vec3 *)found.position.data, eye), forward), 1, 2e-5);
    }
}

TEST(clouds_and_comparisons_are_in_the_world)
{
    g_autoptr(sweep) swept = sweep_of_room(90, 0);
    svx_cloud near = cloud_of(swept);
    svx_cloud far = near;
    move_pose(near.pose, (vec3){0});
    move_pose(far.pose, shift);
    AUTO_MAP expected = NEW_MAP(.voxel_size = 0.1);
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.1, .origin = {ORIGIN});
    submit_cloud(expected, near);
    submit_cloud(map, far);
    assert_maps_equal(map, expected);
    assert_in_range(compare_cloud(map, far, 0).agreeing, 1000, 4096);
    assert_int_equal(compare_cloud(map, far, 0).agreeing,
                     compare_cloud(expected, near, 0).agreeing);

    g_autoptr(view) seen = view_of(&scene_find_tour("sphere")->world, onlooker());
    seen->camera = moved(seen->camera, shift);
    svx_agreement found = compare_frame(surveyed, frame_of(seen), 0);
    assert_between(found.agreeing, 0.95 * MAX(found.samples, 300), found.samples);
}

TEST(what_is_out_of_range_is_refused_or_unknown_and_never_wrapped)
{
    const double offsets[] = {-origin[0], WRAP, -WRAP, 0x1p32 * 0.01, 0x1p32 * 0.08, 1e300};
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
        const vec3 eye = vec3_add(shift, (vec3){offsets[i], 0, -1});
        g_autoptr(view) seen = view_of_wall(moved(tiny_camera(), eye), WALL_DEPTH);
        g_autoptr(sweep) swept = sweep_of_points(eye, &(vec3){0, 0, 1}, 1);
        const svx_frame frame = frame_of(seen);
        const svx_cloud cloud = cloud_of(swept);
        assert_refused(api->integrate(surveyed, &frame, NULL, &last_error), "origin");
        assert_refused(sensor_api->integrate_cloud(surveyed, &cloud, NULL, &last_error), "origin");

        const vec3 on_sphere = vec3_add(eye, (vec3){0, 0, 0.75});
        g_auto(samples) taken = sample_doubles(surveyed, &on_sphere, 1, (placement){0});
        g_auto(hits) found = cast_doubles(surveyed, &(ray){eye, {0, 0, 1}}, 1, (placement){0});
        assert_int_equal(*(uint8_t *)taken.known.data, 0);
        assert_near(*(float *)found.depth.data, 0, 0);
    }
    assert_int_equal(digest_of(surveyed), digest_of(at_zero));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_voxels_and_the_mesh_are_those_at_zero),
        cmocka_unit_test(every_output_in_floats_carries_the_origin),
        cmocka_unit_test(bounds_and_boxes_are_in_the_world),
        cmocka_unit_test(cameras_are_in_the_world),
        cmocka_unit_test(rays_and_hits_are_in_the_world_as_doubles_and_from_the_origin_as_floats),
        cmocka_unit_test(samples_are_likewise),
        cmocka_unit_test(doubles_lose_nothing_kilometres_from_the_origin),
        cmocka_unit_test(clouds_and_comparisons_are_in_the_world),
        cmocka_unit_test(what_is_out_of_range_is_refused_or_unknown_and_never_wrapped),
    };
    return SUITE_RUN(argc, argv, tests, fuse_spheres, free_spheres);
}
