/* Colour: its formats, its edges, and maps and frames without it. */
#include "tests/plugin/casts.h"
#include "tests/plugin/meshes.h"
#include "tests/plugin/voxels.h"

TEST(every_pixel_format_gives_the_same_map)
{
    const svx_format formats[] = {SVX_FORMAT_RGB8, SVX_FORMAT_BGR8, SVX_FORMAT_RGBA8,
                                  SVX_FORMAT_BGRA8};
    g_autoptr(GPtrArray) views = views_of_tour("room", 161, 119, 1);
    AUTO_MAP expected = NEW_MAP(.voxel_size = 0.02);
    submit_all(expected, views);
    for (svx_memory memory = SVX_MEMORY_HOST; memory <= last_memory(); memory++) {
        for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
            for (size_t padding = 0; padding <= 5; padding += 5) {
                layout form = {
                    .color_format = formats[i], .color_memory = memory, .padding = padding};
                AUTO_MAP map = NEW_MAP(.voxel_size = 0.02);
                submit_as(map, views->pdata[0], form);
                assert_int_equal(digest_of(map), digest_of(expected));
            }
        }
    }
}

/* The first shape is the box, and the second the wall. */
static void check_raycast_of_box(svx_map *map, const scene_shape shapes[2], vec3 eye)
{
    g_auto(hits) found =
        raycast_of(map, camera_at(scene_camera_of_size(200, 150), eye, shapes[0].center));
    size_t counts[2] = {0};
    for (size_t i = 0; i < found.depth.count; i++) {
        hit one = hit_at(&found, i);
        if (one.found) {
            assert_memory_equal(one.rgb, shapes[one.position.z >= 1.45].color, 3);
            counts[one.position.z >= 1.45]++;
        }
    }
    assert_true(counts[0] > 1000 && counts[1] > 1000);
}

TEST(a_red_box_before_a_blue_wall_keeps_both_pure)
{
    const scene_shape shapes[] = {
        {SHAPE_BOX, {255, 0, 0}, {0.004, -0.003, 1.153}, .half_size = {0.15, 0.15, 0.15}},
        {SHAPE_PLANE, {0, 0, 255}, {0, 0, 1.603}, .normal = {0, 0, -1}}};
    const vec3 eyes[] = {{0, 0, 0}, {0.5, 0, 0}, {-0.5, 0.1, 0}, {0, 0.5, 0}, {0.1, -0.5, 0}};
    const scene world = {shapes, 2};
    AUTO_MAP map = NEW_MAP();
    for (size_t frame = 0; frame < G_N_ELEMENTS(eyes); frame++) {
        scene_camera camera = camera_at(vga_camera(), eyes[frame], shapes[0].center);
        g_autoptr(view) seen = view_of(&world, camera);
        submit(map, frame_of(seen));
        AUTO_MESH mesh = mesh_of(map);
        size_t on_box = 0;
        for (size_t i = 0; i < mesh->positions.count; i++) {
            bool is_box = mesh_position(mesh, i).z < 1.45;
            assert_memory_equal(mesh_color(mesh, i), shapes[is_box ? 0 : 1].color, 3);
            on_box += is_box;
        }
        assert_between((double)on_box, 800, (double)mesh->positions.count / 2);
        check_raycast_of_box(map, shapes, eyes[frame]);
        check_raycast_of_box(map, shapes, (vec3){0.45, 0.3, 0.4});
    }
}

static void assert_ray_finds_color(svx_map *map, vec3 origin, const uint8_t rgb[3])
{
    const ray forward = {origin, {0, 0, 1}};
    g_auto(hits) found = CAST(map, &forward, 1, 0);
    assert_memory_equal(hit_at(&found, 0).rgb, rgb, 3);
}

TEST(a_vertex_blends_the_colors_of_its_two_voxels)
{
    AUTO_MAP map = new_sketch_map();
    for (int i = 0; i < 4; i++) {
        observe_voxel(map, (coord){i % 2, i / 2, 7}, 0.1, (uint8_t[]){200, 0, 40});
        observe_voxel(map, (coord){i % 2, i / 2, 8}, -0.3, (uint8_t[]){0, 100, 40});
    }
    AUTO_MESH mesh = mesh_of(map);
    assert_int_equal(mesh->positions.count, 4);
    assert_near(mesh_position(mesh, 0).z, 7.25, 1e-3);
    assert_one_color(mesh, (uint8_t[]){150, 25, 40});
    assert_ray_finds_color(map, (vec3){0.3, 0.6, 0}, (uint8_t[]){150, 25, 40});
}

TEST(frames_without_color_give_grey_and_darken_nothing)
{
    g_autoptr(view) seen = view_of_wall(tiny_camera(), WALL_DEPTH);
    AUTO_MAP map = NEW_MAP();
    submit(map, without_color(frame_of(seen)));
    AUTO_MESH plain = mesh_of(map);
    assert_true(plain->colors.count > 0);
    uint8_t grey = mesh_color(plain, 0)[0];
    assert_in_range(grey, 64, 224);
    assert_one_color(plain, (uint8_t[]){grey, grey, grey});
    assert_ray_finds_color(map, (vec3){0}, (uint8_t[]){grey, grey, grey});
    g_autoptr(snapshot) copy = snapshot_of(map);
    assert_memory_equal(snapshot_find(copy, (coord){0, 0, 100}).rgb, "\0\0\0", 3);

    submit(map, frame_of(seen));
    submit(map, without_color(frame_of(seen)));
    AUTO_MESH colored = mesh_of(map);
    assert_one_color(colored, wall_color);
    assert_ray_finds_color(map, (vec3){0}, wall_color);
}

TEST(a_map_without_color_has_the_same_geometry)
{
    g_autoptr(GPtrArray) views = views_of_tour("sphere", 160, 120, 4);
    AUTO_MAP colored = NEW_MAP();
    AUTO_MAP plain = NEW_MAP(.flags = SVX_MAP_NO_COLOR);
    submit_all(colored, views);
    for (uint32_t i = 0; i < views->len; i++) {
        svx_frame frame = frame_of(views->pdata[i]);
        assert_refused(api->integrate(plain, &frame, NULL, &last_error), "SVX_MAP_NO_COLOR");
        submit(plain, without_color(frame));
    }
    assert_int_equal(info_of(plain).flags, SVX_MAP_NO_COLOR);

    AUTO_MESH expected = mesh_of(colored);
    AUTO_MESH mesh = mesh_of(plain);
    assert_arrays_equal(mesh->positions, expected->positions);
    assert_arrays_equal(mesh->triangles, expected->triangles);
    assert_int_equal(mesh->colors.count, 0);
    g_autoptr(snapshot) copy = snapshot_of(plain);
    for (size_t i = 0; i < copy->count; i++) {
        assert_memory_equal(snapshot_voxel(copy, i).rgb, "\0\0\0", 3);
    }
}

TEST(a_map_without_color_is_raycast_in_grey)
{
    g_autoptr(view) seen = view_of_wall(tiny_camera(), WALL_DEPTH);
    AUTO_MAP uncolored = NEW_MAP();
    AUTO_MAP plain = NEW_MAP(.flags = SVX_MAP_NO_COLOR);
    submit(uncolored, without_color(frame_of(seen)));
    submit(plain, without_color(frame_of(seen)));
    g_auto(hits) expected = raycast_of(uncolored, seen->camera);
    g_auto(hits) found = raycast_of(plain, seen->camera);
    assert_true(count_hits(&found) > 100);
    assert_hits_equal(&found, &expected);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pixel_format_gives_the_same_map),
        cmocka_unit_test(a_red_box_before_a_blue_wall_keeps_both_pure),
        cmocka_unit_test(a_vertex_blends_the_colors_of_its_two_voxels),
        cmocka_unit_test(frames_without_color_give_grey_and_darken_nothing),
        cmocka_unit_test(a_map_without_color_has_the_same_geometry),
        cmocka_unit_test(a_map_without_color_is_raycast_in_grey),
    };
    return RIG_RUN(argc, argv, tests);
}
