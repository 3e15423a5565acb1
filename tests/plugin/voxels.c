#include "tests/plugin/voxels.h"

#include "tests/plugin/buffers.h"
#include "tests/plugin/meshes.h"
#include "tests/plugin/views.h"

#include <stdlib.h>
#include <string.h>

svx_voxel_arrays voxel_arrays_new(svx_memory memory, size_t count, size_t gaps)
{
    return (svx_voxel_arrays){.struct_size = sizeof(svx_voxel_arrays),
                              .distance = array_new(memory, SVX_FORMAT_F32, NULL, count, 4 * gaps),
                              .weight = array_new(memory, SVX_FORMAT_U16, NULL, count, 2 * gaps),
                              .color = array_new(memory, SVX_FORMAT_RGB8, NULL, count, 3 * gaps)};
}

void voxel_arrays_free(svx_voxel_arrays voxels)
{
    array_free(voxels.distance);
    array_free(voxels.weight);
    array_free(voxels.color);
}

void assert_voxel_arrays_equal(svx_voxel_arrays a, svx_voxel_arrays b)
{
    assert_arrays_equal(a.distance, b.distance);
    assert_arrays_equal(a.weight, b.weight);
    assert_arrays_equal(a.color, b.color);
}

snapshot *snapshot_of(svx_map *map)
{
    AUTO_LIST list = blocks_of(map, NULL, SVX_MEMORY_HOST);
    size_t blocks = list->keys.count;
    snapshot copy = {info_of(map).voxel_size, blocks * SVX_BLOCK_VOXELS,
                     array_new(SVX_MEMORY_HOST, SVX_FORMAT_I32X3, list->keys.data, blocks, 0),
                     voxel_arrays_new(SVX_MEMORY_HOST, blocks * SVX_BLOCK_VOXELS, 0)};
    assert_ok(api->read_blocks(map, &copy.keys, &copy.voxels, &last_error));
    return g_memdup2(&copy, sizeof copy);
}

void snapshot_free(snapshot *copy)
{
    array_free(copy->keys);
    voxel_arrays_free(copy->voxels);
    g_free(copy);
}

coord voxel_in_block(coord key, int index)
{
    return (coord){8 * key.x + index % 8, 8 * key.y + index / 8 % 8, 8 * key.z + index / 64};
}

voxel snapshot_voxel(const snapshot *copy, size_t index)
{
    coord key = ((const coord *)copy->keys.data)[index / SVX_BLOCK_VOXELS];
    coord at = voxel_in_block(key, (int)(index % SVX_BLOCK_VOXELS));
    voxel found = {.position = vec3_scale((vec3){at.x, at.y, at.z}, copy->voxel_size),
                   .distance = ((const float *)copy->voxels.distance.data)[index],
                   .weight = ((const uint16_t *)copy->voxels.weight.data)[index]};
    memcpy(found.rgb, (const uint8_t *)copy->voxels.color.data + 3 * index, 3);
    return found;
}

int compare_keys(const void *first, const void *second)
{
    const coord *a = first;
    const coord *b = second;
    if (a->z != b->z) {
        return a->z - b->z;
    }
    return a->y != b->y ? a->y - b->y : a->x - b->x;
}

voxel snapshot_find(const snapshot *copy, coord coordinates)
{
    const coord *keys = copy->keys.data;
    coord key = {coordinates.x >> 3, coordinates.y >> 3, coordinates.z >> 3};
    const coord *found = bsearch(&key, keys, copy->keys.count, sizeof key, compare_keys);
    if (!found) {
        return (voxel){0};
    }
    int within = (coordinates.x & 7) + 8 * (coordinates.y & 7) + 64 * (coordinates.z & 7);
    return snapshot_voxel(copy, (size_t)((found - keys) * SVX_BLOCK_VOXELS + within));
}

void assert_weight_near(voxel found, double formula)
{
    assert_near(found.weight, CLAMP(formula, 1, SVX_MAX_OBSERVATION_WEIGHT), 0.99);
}

bool has_key(svx_array keys, coord key)
{
    return keys.count > 0 && bsearch(&key, keys.data, keys.count, sizeof key, compare_keys);
}

svx_array keys_in(const GArray *keys)
{
    return host_array(keys->data, SVX_FORMAT_I32X3, keys->len);
}

coord *mix_with_absent_keys(svx_array list)
{
    coord *mixed = g_new(coord, 2 * list.count);
    for (size_t i = 0; i < list.count; i++) {
        coord key = ((const coord *)list.data)[i];
        const coord absent[] = {{key.x + (1 << 18), key.y, key.z},
                                {key.x, key.y - (1 << 21), key.z},
                                {key.x, key.y, key.z + 100},
                                {INT32_MIN, INT32_MAX, -1}};
        mixed[2 * i] = key;
        mixed[2 * i + 1] = absent[i % G_N_ELEMENTS(absent)];
    }
    return mixed;
}

uint64_t erase_block(svx_map *map, coord key)
{
    return erase_keys(map, host_array(&key, SVX_FORMAT_I32X3, 1));
}

uint64_t erase_within(svx_map *map, const svx_box *box)
{
    AUTO_LIST list = blocks_of(map, box, last_memory());
    return erase_keys(map, list->keys);
}

void assert_maps_equal(svx_map *a, svx_map *b)
{
    g_autoptr(snapshot) copy_a = snapshot_of(a);
    g_autoptr(snapshot) copy_b = snapshot_of(b);
    assert_arrays_equal(copy_a->keys, copy_b->keys);
    assert_voxel_arrays_equal(copy_a->voxels, copy_b->voxels);
    assert_int_equal(digest_of(a), digest_of(b));
    AUTO_MESH mesh_a = mesh_of(a);
    AUTO_MESH mesh_b = mesh_of(b);
    assert_meshes_equal(mesh_a, mesh_b);
}

svx_map *new_sketch_map(void)
{
    return NEW_MAP(.voxel_size = 1, .truncation = 1);
}

/* One narrow pixel looks at the voxel from half a metre, along a ray that meets no other. */
void observe_voxel(svx_map *sketch, coord coordinates, double distance, const uint8_t rgb[3])
{
    vec3 target = {coordinates.x, coordinates.y, coordinates.z};
    vec3 eye = vec3_sub(target, vec3_scale(vec3_unit((vec3){2, 3, 6}), 0.5));
    scene_camera camera = camera_at(scene_camera_of_size(1, 1), eye, target);
    camera.fx = camera.fy = 100;
    g_autoptr(view) seen = view_of_wall(camera, 0.5 + distance);
    memcpy(seen->rgb, rgb, 3);
    submit(sketch, frame_of(seen));
}
