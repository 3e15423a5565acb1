#include "plugin/voxelgrid/raycast.h"

#include "plugin/voxelgrid/raycast_kernels.h"

/* Cuts the frustum's depth range down to that of the map's bounds, with a block to spare. It
 * may come out empty. */
static void fit_depth_range(const vg_key_range *bounds, vg_frustum *frustum)
{
    const vg_camera *camera = &frustum->camera;
    const int32_t anchor[3] = {camera->anchor.x, camera->anchor.y, camera->anchor.z};
    double nearest = camera->to_image[2][3];
    double farthest = nearest;
    for (int axis = 0; axis < 3; axis++) {
        const double per_block = (double)camera->to_image[2][axis] * VG_EDGE;
        const double low = per_block * (bounds->low[axis] - 1 - anchor[axis]);
        const double high = per_block * (bounds->high[axis] + 2 - anchor[axis]);
        nearest += fmin(low, high);
        farthest += fmax(low, high);
    }
    frustum->near = fmaxf(frustum->near, (float)nearest);
    frustum->far = fminf(frustum->far, (float)farthest);
}

/* Allocates and fills the bins' tiles. Release them even on failure. */
static bool fill_bins(const vg_outliner *outliner, vg_depth_bins *bins, hc_buffer *tiles)
{
    hc_device *device = outliner->grid->device;
    vg_frustum *frustum = &bins->frustum;
    int count = 0;
    for (int across = INT32_MAX; across > VG_MAX_TILES_ACROSS; bins->levels++) {
        const int columns = vg_tiles_across(frustum->width, bins->levels);
        const int rows = vg_tiles_across(frustum->height, bins->levels);
        bins->level_starts[bins->levels] = count;
        count += columns * rows;
        across = HC_MAX(columns, rows);
    }
    if (!hc_allocate_zeroed(device, tiles, (size_t)count * sizeof(vg_bin_tile))) {
        return false;
    }
    fit_depth_range(&outliner->bounds, frustum);
    bins->bin_depth = (frustum->far - frustum->near) / VG_BINS;
    bins->tiles = tiles->data;
    const vg_bin_args args = {vg_outliner_view(outliner), *bins};
    return !(bins->bin_depth > 0) ||
           HC_LAUNCH(device, vg_bin_outlines, &args,
                     hc_divide_up(args.outlines.room, VG_BINNED_TOGETHER));
}

static bool start_cast(vg_outliner *outliner, uint32_t min_weight, const hc_rows *arrays,
                       hc_stand_ins *stand_ins, vg_cast_args *args)
{
    const bool started = vg_refresh_outlines(outliner, min_weight) &&
                         hc_reach_all(outliner->grid->device, stand_ins, arrays, args->arrays,
                                      VG_RAY_ARRAYS, VG_HIT_DEPTH);
    args->blocks = vg_grid_blocks(outliner->grid);
    args->outlines = vg_outliner_view(outliner);
    args->bounds = outliner->bounds;
    return started;
}

static bool launch_image(vg_outliner *outliner, const vg_frustum *frustum, uint32_t min_weight,
                         const hc_rows *arrays, hc_stand_ins *stand_ins)
{
    hc_device *device = outliner->grid->device;
    vg_cast_args args = {.bins = {.frustum = *frustum}};
    const int count = vg_tiles_across(frustum->width, 0) * vg_tiles_across(frustum->height, 0);
    const uint32_t groups = hc_divide_up((uint32_t)count, VG_TILES_PER_GROUP);
    hc_buffer tiles = {0};
    const bool launched = start_cast(outliner, min_weight, arrays, stand_ins, &args) &&
                          fill_bins(outliner, &args.bins, &tiles) &&
                          HC_LAUNCH(device, vg_cast_tiles, &args, groups);
    hc_release(device, &tiles);
    return launched;
}

bool vg_cast_image(vg_outliner *outliner, const vg_frustum *frustum, uint32_t min_weight,
                   const hc_rows arrays[VG_RAY_ARRAYS])
{
    hc_stand_ins stand_ins = {0};
    const bool launched = launch_image(outliner, frustum, min_weight, arrays, &stand_ins);
    return hc_stand_ins_finish(outliner->grid->device, &stand_ins, launched);
}

bool vg_queue_depth_cast(vg_outliner *outliner, const vg_frustum *frustum, uint32_t min_weight,
                         const hc_buffer *depth)
{
    const hc_rows arrays[VG_RAY_ARRAYS] = {[VG_HIT_DEPTH] = hc_packed_rows(depth, sizeof(float))};
    hc_stand_ins none = {0};
    return launch_image(outliner, frustum, min_weight, arrays, &none);
}

bool vg_cast_rays(vg_outliner *outliner, float max_range, uint32_t min_weight,
                  const hc_rows arrays[VG_RAY_ARRAYS])
{
    hc_device *device = outliner->grid->device;
    vg_cast_args args = {.max_range = max_range};
    const uint32_t groups =
        hc_divide_up((uint32_t)arrays[VG_RAY_ORIGINS].count, HC_CUDA_GROUP_THREADS);
    hc_stand_ins stand_ins = {0};
    const bool launched = start_cast(outliner, min_weight, arrays, &stand_ins, &args) &&
                          HC_LAUNCH(device, vg_cast_given, &args, groups);
    return hc_stand_ins_finish(device, &stand_ins, launched);
}
