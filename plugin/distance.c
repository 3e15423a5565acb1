/* The slots of the distance table. */
#include "plugin/arguments.h"
#include "plugin/blocks.h"
#include "plugin/slots.h"
#include "plugin/voxelgrid/distance/answer.h"
#include "plugin/voxelgrid/distance/envelope.h"

enum { LEAST_RANGE = 2, USUAL_RANGE = 50 }; /* voxels */

#define MAP_REACH ((double)(VG_MAX_KEY + 1) * VG_EDGE) /* voxels */
#define MOST_SLICE_VOXELS 0x1p32

static_assert(SVX_MAX_DISTANCE_VOXELS == VG_MAX_RANGE && (int)SVX_STATE_FREE == (int)VG_FREE &&
                  (int)SVX_STATE_OCCUPIED == (int)VG_OCCUPIED,
              "the header states the field's limit and states");

static bool check_desc(svx_map *map, const svx_distance_desc *given, vg_distance_desc *desc)
{
    hc_error *error = map_error(map);
    if (given && !CHECK_INPUT_STRUCT(error, given, "desc")) {
        return false;
    }
    const svx_distance_desc asked = given ? *given : (svx_distance_desc){0};
    const double voxel_size = map->grid.desc.voxel_size;
    const double rounding = 1e-9;
    desc->range = asked.range == 0 ? USUAL_RANGE : asked.range / voxel_size;
    return map_check_weight(map, asked.min_weight, &desc->min_weight) &&
           ((desc->range >= LEAST_RANGE - rounding && desc->range <= VG_MAX_RANGE + rounding) ||
            hc_fail(error, HC_BAD_ARGUMENT,
                    "range is %g m, but must be %d to %d voxels: from %g to %g m", asked.range,
                    LEAST_RANGE, VG_MAX_RANGE, LEAST_RANGE * voxel_size,
                    VG_MAX_RANGE * voxel_size));
}

static bool check_arrays(svx_map *map, const svx_distance_arrays *given, uint64_t count,
                         hc_rows arrays[VG_READ_ARRAYS])
{
    if (!CHECK_INPUT_STRUCT(map_error(map), given, "arrays")) {
        return false;
    }
    const output_array outputs[] = {{&given->distance, SVX_FORMAT_F32, "distance"},
                                    {&given->gradient, SVX_FORMAT_F32X3, "gradient"},
                                    {&given->state, SVX_FORMAT_U8, "state"},
                                    {0}};
    return check_at_most(map_error(map), given->reserved, 0, "reserved") &&
           check_outputs(map->base.device, outputs, count, &arrays[VG_READ_DISTANCE]);
}

static svx_status update(svx_map *map, const svx_distance_desc *given, const svx_box *box,
                         svx_error *error)
{
    vg_distance_desc desc;
    vg_filter filter;
    const bool done =
        map_begin(map) && check_desc(map, given, &desc) && map_check_box(map, box, &filter) &&
        map_settle(map) && vg_distances_follow(&map->distances, desc) &&
        vg_distances_refresh(&map->distances, &filter.range) && hc_finish(map->base.device);
    return map_end(map, done, error);
}

static svx_status sample(svx_map *map, const svx_distance_desc *given, const svx_array *points,
                         const svx_distance_arrays *outputs, svx_error *error)
{
    vg_distance_desc desc;
    hc_rows arrays[VG_READ_ARRAYS] = {0};
    const bool done = map_begin(map) && check_desc(map, given, &desc) &&
                      CHECK_POINTER(map_error(map), points, "points") &&
                      check_whole_array(map->base.device, points, position_format(points), "points",
                                        &arrays[VG_READ_POINTS]) &&
                      check_arrays(map, outputs, points->count, arrays) && map_settle(map) &&
                      vg_distances_at_points(&map->distances, desc, arrays);
    return map_end(map, done, error);
}

static bool check_reach(svx_map *map, const vg_voxel_box *box)
{
    for (int axis = 0; axis < 3; axis++) {
        if (box->first[axis] < -MAP_REACH ||
            (double)box->first[axis] + box->size[axis] > MAP_REACH) {
            return hc_fail(map_error(map), HC_BAD_ARGUMENT,
                           "along %c the box goes beyond the map's range of %.0f voxels",
                           'x' + axis, MAP_REACH);
        }
    }
    return true;
}

static svx_status read_box(svx_map *map, const svx_distance_desc *given, const svx_voxel_box *box,
                           const svx_distance_arrays *outputs, svx_error *error)
{
    vg_distance_desc desc;
    vg_voxel_box checked;
    uint64_t count = 0;
    hc_rows arrays[VG_READ_ARRAYS] = {0};
    const bool done = map_begin(map) && check_desc(map, given, &desc) &&
                      map_check_voxel_box(map, box, &checked, &count) &&
                      check_reach(map, &checked) && check_arrays(map, outputs, count, arrays) &&
                      map_settle(map) &&
                      vg_distances_in_box(&map->distances, desc, &checked, arrays);
    return map_end(map, done, error);
}

static bool check_band(svx_map *map, const svx_slice *given, vg_slice *slice)
{
    const double voxel_size = map->grid.desc.voxel_size;
    const double layers = floor((given->high - given->low) / voxel_size + 1e-6) + 1;
    if (!(given->low <= given->high && layers <= SVX_MAX_IMAGE_SIDE + 1 &&
          layers * given->width * given->height <= MOST_SLICE_VOXELS)) {
        return hc_fail(map_error(map), HC_BAD_ARGUMENT,
                       "the slice runs from a low of %g to a high of %g m, but must have 1 to %d "
                       "layers of %g m, and at most %.0f voxels in all",
                       given->low, given->high, SVX_MAX_IMAGE_SIDE + 1, voxel_size,
                       MOST_SLICE_VOXELS);
    }
    slice->layers = (int)layers;
    return true;
}

static bool check_slice(svx_map *map, const svx_slice *given, vg_slice *slice)
{
    hc_error *error = map_error(map);
    if (!CHECK_INPUT_STRUCT(error, given, "slice")) {
        return false;
    }
    *slice =
        (vg_slice){.width = (int)given->width, .height = (int)given->height, .low = given->low};
    memcpy(slice->pose, given->pose, sizeof slice->pose);
    return check_at_most(error, given->reserved, 0, "reserved") &&
           check_image_size(error, given->width, given->height, "the slice") &&
           vg_check_pose(given->pose, error) && check_band(map, given, slice);
}

static svx_status read_slice(svx_map *map, const svx_distance_desc *given, const svx_slice *slice,
                             const svx_distance_arrays *outputs, svx_error *error)
{
    vg_distance_desc desc;
    vg_slice checked;
    hc_rows arrays[VG_READ_ARRAYS] = {0};
    const bool done = map_begin(map) && check_desc(map, given, &desc) &&
                      check_slice(map, slice, &checked) &&
                      check_arrays(map, outputs, (uint64_t)slice->width * slice->height, arrays) &&
                      map_settle(map) && vg_distances_in_slice(&map->grid, desc, &checked, arrays);
    return map_end(map, done, error);
}

static svx_status discard(svx_map *map, svx_error *error)
{
    const bool entered = map_begin(map);
    if (entered) {
        vg_distances_discard(&map->distances);
    }
    return map_end(map, entered, error);
}

const svx_distance_api distance_table = {
    TABLE_HEAD(svx_distance_api), .update = update,         .sample = sample,
    .read_box = read_box,         .read_slice = read_slice, .discard = discard,
};
