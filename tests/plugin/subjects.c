#include "tests/plugin/subjects.h"

#include <string.h>

svx_map *new_two_walls(uint32_t flags)
{
    svx_map *map = NEW_MAP(.flags = flags, .voxel_size = 1.0 / 64);
    const scene_camera wide = zoomed_camera(80, 64, 56);
    submit_wall(map, wide, WALL_DEPTH);
    submit_wall(map, wide, BACK_WALL_DEPTH);
    submit_wall(map, wide, BACK_WALL_DEPTH);
    return map;
}

svx_map *new_checkerboard(int low, int high)
{
    svx_map *map = new_sketch_map();
    const int side = high - low + 1;
    for (int i = 0; i < side * side * side; i++) {
        coord at = {low + i % side, low + i / side % side, low + i / side / side};
        double size = 0.1 + 0.02 * (i % 11); /* uneven, so that normals do not cancel */
        observe_voxel(map, at, (at.x + at.y + at.z) & 1 ? size : -size, wall_color);
    }
    return map;
}

svx_map *new_sheet_map(void)
{
    return NEW_MAP(.flags = SVX_MAP_NO_COLOR, .voxel_size = 0.005, .truncation = 1);
}

void submit_sheet(svx_map *map, int number)
{
    scene_camera camera = scene_camera_of_size(320, 240);
    camera.pose[11] = 0.2 * number;
    submit_wall(map, camera, 4.98); /* in the middle of a layer of blocks */
}

vec3 random_point(GRand *random, double reach)
{
    double x = g_rand_double_range(random, -reach, reach);
    double y = g_rand_double_range(random, -reach, reach);
    return (vec3){x, y, g_rand_double_range(random, -reach, reach)};
}

view *random_patch(GRand *random)
{
    vec3 target = random_point(random, HISTORY_REACH / 2);
    vec3 eye = vec3_add(target, vec3_unit(random_point(random, 1)));
    view *seen = view_of_wall(camera_at(zoomed_camera(32, 24, 100), eye, target), 1);
    double step = g_rand_double_range(random, -0.12, 0.12);
    uint32_t color = g_rand_int(random) | 0x202020; /* never black, which stands for no colour */
    for (size_t i = 0; i < seen->pixels; i++) {
        seen->depth[i] += (float)(i % 32 < 10 ? step : 0);
        memcpy(seen->rgb + 3 * i, &color, 3);
    }
    return seen;
}

static void erase_some(svx_map *map, GRand *random, GArray *erased)
{
    AUTO_LIST list = blocks_of(map, NULL, SVX_MEMORY_HOST);
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(coord));
    double share = g_rand_boolean(random) ? 0.03 : 0.3;
    for (size_t i = 0; i < list->keys.count; i++) {
        if (g_rand_double(random) < share) {
            g_array_append_vals(chosen, (const coord *)list->keys.data + i, 1);
        }
    }
    assert_int_equal(erase_keys(map, keys_in(chosen)), chosen->len);
    if (erased) {
        g_array_append_vals(erased, chosen->data, chosen->len);
    }
}

void take_step(svx_map *map, uint32_t number, GArray *erased)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(number);
    int patches = g_rand_int_range(random, 0, 4);
    if (patches == 0) {
        erase_some(map, random, erased);
    }
    for (int i = 0; i < patches; i++) {
        g_autoptr(view) seen = random_patch(random);
        submit(map, frame_of(seen));
    }
}

svx_map *new_map_after_steps(uint32_t steps)
{
    svx_map *map = NEW_HISTORY_MAP();
    for (uint32_t step = 0; step < steps; step++) {
        take_step(map, step, NULL);
    }
    return map;
}

scene_camera history_camera(uint32_t number)
{
    scene_camera camera = scene_camera_of_size(83, 61); /* no multiple of any tile or vector */
    scene_find_tour("sphere")->place_camera(&camera, number % 7, 7);
    return camera;
}
