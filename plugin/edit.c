/* The slots of the edit table, but for those that take frames. */
#include "plugin/arguments.h"
#include "plugin/blocks.h"
#include "plugin/channel.h"
#include "plugin/slots.h"
#include "plugin/voxelgrid/deposit.h"
#include "plugin/voxelgrid/erase.h"
#include "plugin/voxelgrid/forget.h"
#include "plugin/voxelgrid/merge.h"

static bool make_ready(svx_map *map)
{
    return map_await_views(map) && map_settle(map);
}

/* ---- Erasing ---- */

static bool begin_erasing(svx_map *map, const uint64_t *erased)
{
    return map_begin(map) && CHECK_OPTIONAL(map_error(map), erased, "erased");
}

static svx_status end_erasing(svx_map *map, bool done, const uint32_t *count, uint64_t *erased,
                              svx_error *error)
{
    SET_OUTPUT(erased, done ? *count : 0);
    return map_end(map, done, error);
}

static svx_status erase_blocks(svx_map *map, const svx_array *keys, uint64_t *erased,
                               svx_error *error)
{
    hc_rows rows;
    uint32_t count = 0;
    const bool done = begin_erasing(map, erased) &&
                      check_whole_array(map->base.device, keys, SVX_FORMAT_I32X3, "keys", &rows) &&
                      make_ready(map) && vg_erase_keys(&map->grid, &rows, &count);
    return end_erasing(map, done, &count, erased, error);
}

static bool erase_side(svx_map *map, vg_filter *filter, svx_side side, uint32_t *count)
{
    filter->inverted = side == SVX_SIDE_OUTSIDE;
    return check_at_most(map_error(map), side, SVX_SIDE_OUTSIDE, "side") && make_ready(map) &&
           vg_erase_where(&map->grid, filter, count);
}

static svx_status erase_box(svx_map *map, const svx_box *box, svx_side side, uint64_t *erased,
                            svx_error *error)
{
    vg_filter filter;
    uint32_t count = 0;
    const bool done = begin_erasing(map, erased) && CHECK_POINTER(map_error(map), box, "box") &&
                      map_check_box(map, box, &filter) && erase_side(map, &filter, side, &count);
    return end_erasing(map, done, &count, erased, error);
}

static bool check_ball(svx_map *map, const svx_ball *given, vg_filter *filter)
{
    hc_error *error = map_error(map);
    if (!CHECK_POINTER(error, given, "ball")) {
        return false;
    }
    const vg_grid_desc *grid = &map->grid.desc;
    const double block = VG_EDGE * grid->voxel_size;
    svx_ball ball = *given;
    *filter = vg_every_block();
    filter->has_ball = true;
    filter->radius = ball.radius / block;
    bool sound = check_number(error, &ball.radius, 0, 0, INFINITY, "radius");
    for (int axis = 0; sound && axis < 3; axis++) {
        filter->centre[axis] = (ball.center[axis] - grid->origin[axis]) / block;
        sound = check_number(error, &ball.center[axis], 0, -1e12, 1e12, "a coordinate of center");
    }
    return sound;
}

static svx_status erase_ball(svx_map *map, const svx_ball *ball, svx_side side, uint64_t *erased,
                             svx_error *error)
{
    vg_filter filter;
    uint32_t count = 0;
    const bool done = begin_erasing(map, erased) && check_ball(map, ball, &filter) &&
                      erase_side(map, &filter, side, &count);
    return end_erasing(map, done, &count, erased, error);
}

static svx_status prune(svx_map *map, uint32_t min_weight, uint64_t *erased, svx_error *error)
{
    uint32_t count = 0;
    const bool done = begin_erasing(map, erased) &&
                      map_check_weight(map, min_weight, &min_weight) && make_ready(map) &&
                      vg_prune(&map->grid, min_weight, &count);
    return end_erasing(map, done, &count, erased, error);
}

static svx_status clear(svx_map *map, svx_error *error)
{
    return map_end(map, map_begin(map) && make_ready(map) && vg_clear(&map->grid), error);
}

/* ---- Changing voxels ---- */

static bool check_written(svx_map *map, const svx_voxel_arrays *voxels, uint64_t count)
{
    hc_error *error = map_error(map);
    return count == 0 || (CHECK_POINTER(error, voxels->distance.data, "distance.data") &&
                          CHECK_POINTER(error, voxels->weight.data, "weight.data") &&
                          (!voxels->color.data || map->grid.desc.has_color ||
                           hc_fail(error, HC_BAD_ARGUMENT,
                                   "color is given, but the map was made with SVX_MAP_NO_COLOR")));
}

static svx_status write_blocks(svx_map *map, const svx_array *keys, const svx_voxel_arrays *voxels,
                               svx_error *error)
{
    hc_rows arrays[VG_LOOKUP_ARRAYS] = {0};
    vg_given_channels channels = {0};
    const bool done =
        map_begin(map) && map_check_blocks(map, keys, voxels, arrays) &&
        check_channel_inputs(map, voxels->channels, keys->count * VG_VOXELS, &channels) &&
        check_written(map, voxels, keys->count) && make_ready(map) &&
        vg_write_blocks(&map->grid, arrays, &channels);
    return map_end(map, done, error);
}

static svx_status decay(svx_map *map, double factor, svx_error *error)
{
    const bool done = map_begin(map) && check_number(map_error(map), &factor, 0, 0, 1, "factor") &&
                      make_ready(map) && (factor == 1 || vg_forget(&map->grid, factor));
    return map_end(map, done, error);
}

static bool change_settings(vg_grid *grid, uint32_t max_weight, bool carves)
{
    const uint32_t before = grid->desc.max_weight;
    grid->desc.max_weight = map_cap(max_weight);
    grid->desc.carves = carves;
    return grid->desc.max_weight == 0 || grid->desc.max_weight == before || vg_forget(grid, 1);
}

static svx_status set_forgetting(svx_map *map, uint32_t max_weight, uint32_t carve,
                                 svx_error *error)
{
    const bool done = map_begin(map) &&
                      check_at_most(map_error(map), max_weight, VG_MAX_WEIGHT, "max_weight") &&
                      check_at_most(map_error(map), carve, 1, "carve") && make_ready(map) &&
                      change_settings(&map->grid, max_weight, carve);
    return map_end(map, done, error);
}

/* ---- Merging ---- */

static bool settle_source(svx_map *source, hc_error *error)
{
    const bool settled = hc_enter(source->base.device) && map_settle(source);
    if (!settled) {
        *error = *map_error(source);
    }
    hc_leave(source->base.device);
    return settled;
}

/* Within a call on `map`, takes the source's turn too. Two turns are always taken in the order of
 * their addresses, and a view is waited for with neither, so no two calls wait for each other. */
static bool take_both_turns(svx_map *map, svx_map *source)
{
    for (;;) {
        if (!map_await_views(map)) {
            return false;
        }
        if ((uintptr_t)map < (uintptr_t)source) {
            turns_take(&source->base.line);
            return true;
        }
        (void)map_end(map, true, NULL);
        turns_take(&source->base.line);
        const bool entered = map_begin(map);
        if (entered && !map->views.first) {
            return true;
        }
        turns_pass(&source->base.line);
        if (!entered) {
            return false;
        }
    }
}

static bool merge_into(svx_map *map, svx_map *source, const double pose[16], bool *resamples)
{
    static const double identity[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    hc_error *error = map_error(map);
    pose = pose ? pose : identity;
    if (source == map) {
        return hc_fail(error, HC_BAD_ARGUMENT, "a map cannot be merged into itself");
    }
    if (!handle_check(error, (handle *)source, &map_kind, "source") ||
        !CHECK_POINTER(error, pose, "pose") || !vg_check_pose(pose, error) ||
        !take_both_turns(map, source)) {
        return false;
    }
    const bool done = map_settle(map) && settle_source(source, error) &&
                      vg_merge(&map->grid, &source->grid, pose, resamples);
    turns_pass(&source->base.line);
    return done;
}

static svx_status merge(svx_map *map, svx_map *source, const double pose[16], uint32_t *resampled,
                        svx_error *error)
{
    bool resamples = false;
    const bool done = map_begin(map) && CHECK_OPTIONAL(map_error(map), resampled, "resampled") &&
                      merge_into(map, source, pose, &resamples);
    SET_OUTPUT(resampled, done && resamples);
    return map_end(map, done, error);
}

const svx_edit_api edit_table = {
    TABLE_HEAD(svx_edit_api),
    .erase_blocks = erase_blocks,
    .erase_box = erase_box,
    .erase_ball = erase_ball,
    .prune = prune,
    .clear = clear,
    .write_blocks = write_blocks,
    .decay = decay,
    .set_forgetting = set_forgetting,
    .remove_frame = slot_remove_frame,
    .remove_cloud = slot_remove_cloud,
    .repose_frame = slot_repose_frame,
    .repose_cloud = slot_repose_cloud,
    .merge = merge,
};
