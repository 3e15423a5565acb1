/* Adding one map to another. */
#include "tests/plugin/edits.h"
#include "tests/plugin/meshes.h"
#include "tests/plugin/replica.h"

#include <string.h>

TEST(odd_and_even_views_merge_into_the_map_of_all)
{
    g_autoptr(GPtrArray) views = room_views(10);
    AUTO_MAP all = NEW_ROOM_MAP(PLAINEST);
    submit_all(all, views);
    const svx_device devices[] = {tested_device(), SVX_DEVICE_CPU};
    for (int pair = 0; pair < (suite_uses_cuda() ? 3 : 1); pair++) {
        AUTO_MAP even = NEW_ROOM_MAP(.device = devices[pair & 1], .initial_blocks = 16);
        AUTO_MAP odd = NEW_ROOM_MAP(.device = devices[pair >> 1]);
        g_autoptr(replica) viewer = replica_new(1, SVX_MEMORY_HOST);
        submit_some(even, views, 0, 2);
        replica_catch_up(viewer, even);
        submit_some(odd, views, 1, 2); /* still queued */
        merge(even, odd, NULL);
        assert_maps_equal(even, all);
        assert_exactness(even, true, true);
        replica_catch_up(viewer, even);
        assert_replica_matches(viewer, all);

        for (uint32_t i = 0; i < views->len; i += 2) {
            remove_frame(even, frame_of(views->pdata[i]));
        }
        assert_maps_equal(even, odd);
    }
}

TEST(blocks_that_line_up_merge_exactly_whatever_the_origins)
{
    const double block = 8 * ROOM_VOXEL;
    g_autoptr(GPtrArray) views = room_views(3);
    AUTO_MAP source = NEW_ROOM_MAP();
    AUTO_MAP far = NEW_ROOM_MAP(.origin = {500000, 5000000 - 3 * block, 100});
    AUTO_MAP back = NEW_ROOM_MAP();
    submit_all(source, views);
    const double there[16] = {1, 0, 0, 500000, 0, 1, 0, 5000000, 0, 0, 1, 100, 0, 0, 0, 1};
    const double home[16] = {1, 1e-19, 0, -500000, 0, 1, 0, -5000000, 0, 0, 1, -100, 0, 0, 0, 1};
    merge(far, source, there);
    assert_near(info_of(far).bounds.min[1], info_of(source).bounds.min[1] + 5000000, 1e-6);
    merge(back, far, home);
    assert_maps_equal(back, source);
    assert_exactness(back, true, true);
}

/* Turns about an oblique axis, and shifts by no whole number of voxels. */
static void make_turn(double degrees, double pose[16])
{
    const vec3 axis = vec3_unit((vec3){1, 3, 2});
    const double angle = degrees * G_PI / 180;
    const double rigid[16] = {[3] = 0.123, [7] = -0.457, [11] = 0.071, [15] = 1};
    memcpy(pose, rigid, sizeof rigid);
    for (int column = 0; column < 3; column++) {
        const vec3 unit = {column == 0, column == 1, column == 2};
        const vec3 turned = vec3_add(
            vec3_add(vec3_scale(unit, cos(angle)), vec3_scale(vec3_cross(axis, unit), sin(angle))),
            vec3_scale(axis, vec3_dot(axis, unit) * (1 - cos(angle))));
        for (int row = 0; row < 3; row++) {
            pose[4 * row + column] = vec3_at(turned, row);
        }
    }
}

/* The frame in the world that `pose` leads from. */
static svx_frame seen_from(const double pose[16], svx_frame frame)
{
    const svx_frame given = frame;
    for (int i = 0; i < 12; i++) {
        frame.pose[i] = 0;
        for (int k = 0; k < 3; k++) {
            const double shift = i % 4 == 3 ? pose[4 * k + 3] : 0;
            frame.pose[i] += pose[4 * k + i / 4] * (given.pose[4 * k + i % 4] - shift);
        }
    }
    return frame;
}

static void submit_turned(svx_map *map, const GPtrArray *views, const double pose[16],
                          uint32_t step)
{
    for (uint32_t i = step - 1; i < views->len; i += step) {
        submit(map, seen_from(pose, frame_of(views->pdata[i])));
    }
}

static void assert_is_the_sphere(svx_map *map)
{
    const scene *world = &scene_find_tour("sphere")->world;
    const double size = info_of(map).voxel_size;
    AUTO_MESH mesh = mesh_of(map);
    const mesh_shape shape = check_mesh(mesh);
    assert_int_equal(shape.open_edges, 0);
    assert_int_equal(shape.euler, 2);
    assert_between(measure_error(mesh, world).worst, 0, 0.5 * fmax(size, 0.01));
    assert_one_color(mesh, world->shapes[0].color);
}

TEST(a_map_turned_by_30_degrees_merges_within_half_a_voxel)
{
    g_autoptr(GPtrArray) views = views_of_tour("sphere", 160, 120, 26);
    double pose[16];
    make_turn(30, pose);
    AUTO_MAP even = NEW_MAP();
    AUTO_MAP odd = NEW_MAP();
    AUTO_MAP plainest = NEW_MAP(PLAINEST);
    submit_some(even, views, 0, 2);
    submit_some(plainest, views, 0, 2);
    submit_turned(odd, views, pose, 2);
    merge(even, odd, pose);
    merge(plainest, odd, pose);
    assert_is_the_sphere(even);
    assert_maps_equal(even, plainest);
    assert_exactness(even, false, false);
}

TEST(resampling_keeps_the_surface_at_other_voxel_sizes_and_truncations)
{
    g_autoptr(GPtrArray) views = views_of_tour("sphere", 160, 120, 26);
    double pose[16];
    make_turn(-70, pose);
    AUTO_MAP usual = NEW_MAP();
    AUTO_MAP thick = NEW_MAP(.truncation = 8);
    submit_turned(usual, views, pose, 1);
    submit_turned(thick, views, pose, 1);
    const double settings[][2] = {{0.01, 3}, {0.01, 12}, {0.02, 4}, {0.04, 4}, {0.006, 4}};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        AUTO_MAP map = NEW_MAP(.voxel_size = settings[i][0], .truncation = settings[i][1]);
        merge(map, settings[i][0] > 0.02 ? thick : usual, pose);
        assert_is_the_sphere(map);
    }
}

TEST(resampling_hangs_no_skirt_from_a_depth_edge)
{
    g_autoptr(view) seen = view_of_wall(zoomed_camera(96, 64, 200), WALL_DEPTH);
    for (size_t i = 0; i < seen->pixels; i++) {
        seen->depth[i] += i % 96 < 40 ? 0.5F : 0;
    }
    double pose[16];
    make_turn(30, pose);
    AUTO_MAP source = NEW_MAP();
    AUTO_MAP map = NEW_MAP();
    submit(source, seen_from(pose, frame_of(seen)));
    merge(map, source, pose);
    AUTO_MESH mesh = mesh_of(map);
    AUTO_MESH original = mesh_of(source);
    assert_true(check_mesh(mesh).area > 0.8 * check_mesh(original).area);
    for (size_t i = 0; i < mesh->positions.count; i++) {
        const double beyond = mesh_position(mesh, i).z - WALL_DEPTH;
        assert_near(beyond, beyond > 0.25 ? 0.5 : 0, 0.005);
    }
}

TEST(sums_that_would_overflow_keep_their_means)
{
    g_autoptr(view) near = view_of_patch(1.00);
    g_autoptr(view) far = view_of_patch(1.02);
    memset(far->rgb, 55, 3 * far->pixels);
    AUTO_MAP first = NEW_MAP();
    AUTO_MAP second = NEW_MAP();
    submit(first, frame_of(near));
    submit(first, frame_of(far));
    uint64_t weights[2] = {2, 0};
    for (int round = 0; round < 26; round++) { /* the weights grow as Fibonacci's numbers do */
        svx_map *target = round % 2 ? first : second;
        merge(target, round % 2 ? second : first, NULL);
        const uint64_t weight = weights[!(round % 2)] += weights[round % 2];
        assert_exactness(target, weight <= UINT16_MAX, weight <= 1023);
        g_autoptr(snapshot) copy = snapshot_of(target);
        const voxel middle = snapshot_find(copy, (coord){3, 3, 100});
        assert_int_equal(middle.weight, MIN(weight, UINT16_MAX));
        assert_near(middle.distance, 0.01, 1e-4);
        assert_int_equal(middle.rgb[0], (wall_color[0] + 55) / 2);
    }
    assert_true(weights[0] > UINT16_MAX);
}

TEST(a_merge_that_cannot_be_done_changes_nothing)
{
    g_autoptr(GPtrArray) views = room_views(4);
    AUTO_MAP source = NEW_ROOM_MAP();
    submit_all(source, views);
    AUTO_MAP map = NEW_ROOM_MAP(.max_blocks = info_of(source).blocks - 1);
    submit(map, frame_of(views->pdata[0]));
    const uint64_t digest = digest_of(map);
    double pose[16];
    make_turn(30, pose);
    assert_fails(edit_api->merge(map, source, NULL, NULL, &last_error), SVX_ERROR_MEMORY,
                 "max_blocks");
    assert_fails(edit_api->merge(map, source, pose, NULL, &last_error), SVX_ERROR_MEMORY,
                 "max_blocks");
    pose[3] = 1e30;
    assert_refused(edit_api->merge(map, source, pose, NULL, &last_error), "out of the map's range");
    pose[0] = 2;
    assert_refused(edit_api->merge(map, source, pose, NULL, &last_error), "not rigid");
    assert_refused(edit_api->merge(map, map, NULL, NULL, &last_error), "itself");
    AUTO_MAP finer = NEW_MAP(.voxel_size = ROOM_VOXEL / 3);
    AUTO_MAP coarser = NEW_MAP(.voxel_size = ROOM_VOXEL * 5);
    AUTO_MAP colourless = NEW_ROOM_MAP(.flags = SVX_MAP_NO_COLOR);
    assert_refused(edit_api->merge(map, finer, NULL, NULL, &last_error), "less than two voxels");
    assert_refused(edit_api->merge(map, coarser, NULL, NULL, &last_error), "factor of 4");
    assert_refused(edit_api->merge(colourless, map, NULL, NULL, &last_error), "SVX_MAP_NO_COLOR");
    merge(map, colourless, NULL);
    assert_int_equal(digest_of(map), digest);
    assert_exactness(map, true, true);
    report_of(map, submit(map, frame_of(views->pdata[1]))); /* the rows are free again */
}

TEST(resampling_keeps_surfaces_that_were_seen_at_a_grazing_angle)
{
    double pose[16];
    make_turn(30, pose);
    for (int degrees = 0; degrees <= 75; degrees += 15) {
        const double angle = degrees * G_PI / 180;
        const scene_shape plane = {
            SHAPE_PLANE, {9, 9, 9}, {0, 0, 2}, .normal = {sin(angle), 0, -cos(angle)}};
        const scene world = {&plane, 1};
        g_autoptr(view) seen = view_of(&world, zoomed_camera(128, 128, 800));
        AUTO_MAP source = NEW_MAP();
        AUTO_MAP map = NEW_MAP();
        submit(source, seen_from(pose, frame_of(seen)));
        merge(map, source, pose);
        AUTO_MESH mesh = mesh_of(map);
        AUTO_MESH original = mesh_of(source);
        assert_between(check_mesh(mesh).area / check_mesh(original).area, degrees < 70 ? 0.85 : 0.7,
                       1);
        assert_between(measure_error(mesh, &world).worst, 0, 0.005);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(odd_and_even_views_merge_into_the_map_of_all),
        cmocka_unit_test(blocks_that_line_up_merge_exactly_whatever_the_origins),
        cmocka_unit_test(a_map_turned_by_30_degrees_merges_within_half_a_voxel),
        cmocka_unit_test(resampling_keeps_the_surface_at_other_voxel_sizes_and_truncations),
        cmocka_unit_test(resampling_hangs_no_skirt_from_a_depth_edge),
        cmocka_unit_test(sums_that_would_overflow_keep_their_means),
        cmocka_unit_test(a_merge_that_cannot_be_done_changes_nothing),
        cmocka_unit_test(resampling_keeps_surfaces_that_were_seen_at_a_grazing_angle),
    };
    return RIG_RUN(argc, argv, tests);
}
