#include "plugin/blocks.h"

#include "plugin/arguments.h"
#include "plugin/channel.h"
#include "plugin/result.h"
#include "plugin/slots.h"

#include <glib.h>

static double block_start(const svx_map *map, int axis, int32_t key)
{
    return map->grid.desc.origin[axis] + (double)key * VG_EDGE * map->grid.desc.voxel_size;
}

/* The key of the block that covers a coordinate, or one just outside the map. It agrees with
 * block_start even where dividing rounds the other way. */
static int32_t key_at(const svx_map *map, int axis, double metres)
{
    const vg_grid_desc *grid = &map->grid.desc;
    double blocks = floor((metres - grid->origin[axis]) / (VG_EDGE * grid->voxel_size));
    int32_t key = (int32_t)CLAMP(blocks, -VG_MAX_KEY - 2, VG_MAX_KEY + 2);
    return key + (block_start(map, axis, key + 1) <= metres) -
           (block_start(map, axis, key) > metres);
}

bool map_check_box(svx_map *map, const svx_box *box, vg_filter *filter)
{
    *filter = (vg_filter){0};
    if (!CHECK_OPTIONAL(map_error(map), box, "box")) {
        return false;
    }
    for (int axis = 0; axis < 3; axis++) {
        const double min = box ? box->min[axis] : -INFINITY;
        const double max = box ? box->max[axis] : INFINITY;
        if (!(min <= max)) {
            return hc_fail(map_error(map), HC_BAD_ARGUMENT,
                           "the box runs from %g to %g along %c; min must not exceed max, and "
                           "neither may be NaN",
                           min, max, 'x' + axis);
        }
        filter->range.low[axis] = key_at(map, axis, min);
        filter->range.high[axis] = key_at(map, axis, max);
    }
    return true;
}

bool map_survey(svx_map *map, const svx_box *box, uint64_t *count, svx_box *bounds)
{
    vg_filter filter;
    vg_key_range extent;
    uint32_t found = 0;
    if (!map_check_box(map, box, &filter) || !map_settle(map) ||
        !vg_survey(&map->grid, &filter, &found, &extent)) {
        return false;
    }
    *count = found;
    for (int axis = 0; found > 0 && axis < 3; axis++) {
        bounds->min[axis] = block_start(map, axis, extent.low[axis]);
        bounds->max[axis] = block_start(map, axis, extent.high[axis] + 1);
    }
    return true;
}

svx_status slot_count_blocks(svx_map *map, const svx_box *box, uint64_t *count, svx_error *error)
{
    svx_box bounds;
    bool done = map_begin(map) && CHECK_POINTER(map_error(map), count, "count") &&
                map_survey(map, box, count, &bounds);
    return map_end(map, done, error);
}

bool map_list_blocks(svx_map *map, const vg_filter *filter, svx_memory memory,
                     const svx_block_list **list)
{
    hc_buffer arrays[RESULT_ARRAYS] = {0};
    bool filled = CHECK_POINTER(map_error(map), list, "list") &&
                  check_memory(map->base.device, memory, "the list") && map_settle(map) &&
                  vg_list(&map->grid, filter, &arrays[0]);
    result *made = result_make(&map->base, filled, arrays, memory);
    if (!made) {
        return false;
    }
    made->list = (svx_block_list){.struct_size = sizeof made->list,
                                  .keys = result_view(made, 0, SVX_FORMAT_I32X3)};
    *list = &made->list;
    return true;
}

svx_status slot_list_blocks(svx_map *map, const svx_box *box, svx_memory memory,
                            const svx_block_list **list, svx_error *error)
{
    SET_OUTPUT(list, NULL);
    vg_filter filter;
    const bool done = map_begin(map) && map_check_box(map, box, &filter) &&
                      map_list_blocks(map, &filter, memory, list);
    return map_end(map, done, error);
}

static bool check_keys(svx_map *map, const svx_array *keys, hc_rows arrays[VG_LOOKUP_ARRAYS])
{
    return check_whole_array(map->base.device, keys, SVX_FORMAT_I32X3, "keys", &arrays[VG_KEYS]);
}

svx_status slot_find_blocks(svx_map *map, const svx_array *keys, const svx_array *found,
                            svx_error *error)
{
    hc_rows arrays[VG_LOOKUP_ARRAYS] = {0};
    bool done = map_begin(map) && check_keys(map, keys, arrays) &&
                check_array(map->base.device, found, SVX_FORMAT_U8, keys->count, "found",
                            &arrays[VG_FOUND]) &&
                map_settle(map) && vg_look_up_blocks(&map->grid, arrays);
    return map_end(map, done, error);
}

static bool check_voxel_arrays(svx_map *map, const svx_voxel_arrays *voxels, uint64_t count,
                               hc_rows arrays[VG_LOOKUP_ARRAYS])
{
    if (!CHECK_INPUT_STRUCT(map_error(map), voxels, "voxels")) {
        return false;
    }
    const output_array outputs[] = {{&voxels->distance, SVX_FORMAT_F32, "distance"},
                                    {&voxels->weight, SVX_FORMAT_U16, "weight"},
                                    {&voxels->color, SVX_FORMAT_RGB8, "color"},
                                    {0}};
    return check_at_most(map_error(map), voxels->reserved, 0, "reserved") &&
           check_outputs(map->base.device, outputs, count, &arrays[VG_DISTANCE]);
}

bool map_check_blocks(svx_map *map, const svx_array *keys, const svx_voxel_arrays *voxels,
                      hc_rows arrays[VG_LOOKUP_ARRAYS])
{
    return check_keys(map, keys, arrays) &&
           check_voxel_arrays(map, voxels, keys->count * VG_VOXELS, arrays);
}

svx_status slot_read_blocks(svx_map *map, const svx_array *keys, const svx_voxel_arrays *voxels,
                            svx_error *error)
{
    hc_rows arrays[VG_LOOKUP_ARRAYS] = {0};
    vg_channel_outputs channels = {0};
    bool done = map_begin(map) && map_check_blocks(map, keys, voxels, arrays) &&
                check_channel_outputs(map, voxels->channels, keys->count * VG_VOXELS, &channels) &&
                map_settle(map) && vg_look_up_blocks(&map->grid, arrays) &&
                vg_read_channels(&map->grid, &(vg_places){VG_IN_BLOCKS, .array = arrays[VG_KEYS]},
                                 &channels);
    return map_end(map, done, error);
}

bool map_check_voxel_box(svx_map *map, const svx_voxel_box *given, vg_voxel_box *box,
                         uint64_t *count)
{
    if (!CHECK_POINTER(map_error(map), given, "box")) {
        return false;
    }
    const uint32_t *size = given->size;
    if ((double)size[0] * size[1] * size[2] > INT32_MAX) {
        return hc_fail(map_error(map), HC_BAD_ARGUMENT,
                       "the box has a size of %ux%ux%u, but can hold at most %d voxels", size[0],
                       size[1], size[2], INT32_MAX);
    }
    *count = (uint64_t)size[0] * size[1] * size[2];
    memcpy(box->first, given->first, sizeof box->first);
    memcpy(box->size, size, sizeof box->size);
    return true;
}

svx_status slot_read_box(svx_map *map, const svx_voxel_box *box, const svx_voxel_arrays *voxels,
                         svx_error *error)
{
    hc_rows arrays[VG_LOOKUP_ARRAYS] = {0};
    vg_channel_outputs channels = {0};
    vg_places places = {.kind = VG_IN_BOX};
    uint64_t count = 0;
    bool done = map_begin(map) && map_check_voxel_box(map, box, &places.box, &count) &&
                check_voxel_arrays(map, voxels, count, arrays) &&
                check_channel_outputs(map, voxels->channels, count, &channels) && map_settle(map) &&
                vg_read_box(&map->grid, &places.box, arrays) &&
                vg_read_channels(&map->grid, &places, &channels);
    return map_end(map, done, error);
}
