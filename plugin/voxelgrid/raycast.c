#include "plugin/voxelgrid/raycast.h"

#include "plugin/voxelgrid/raycast_kernels.h"
#include "plugin/voxelgrid/selection.h"

void vg_raycaster_destroy(vg_raycaster *caster)
{
    hc_region_free(caster->grid->device, &caster->outlines);
}

static bool refresh_outlines(vg_raycaster *caster, uint32_t min_weight)
{
    vg_grid *grid = caster->grid;
    hc_device *device = grid->device;
    if (caster->min_weight != min_weight) {
        caster->revision = 0;
    } else if (caster->revision == grid->revision) {
        return true;
    }
    caster->min_weight = 0; /* no caller's, so that a failure is followed by a fresh start */
    hc_region *outlines = &caster->outlines;
    vg_selection selection;
    if ((!outlines->data &&
         !hc_region_reserve(device, outlines,
                            grid->table.desc.max_capacity * sizeof(vg_outline))) ||
        !hc_region_grow(device, outlines, grid->table.view.capacity * sizeof(vg_outline)) ||
        !vg_select_affected(grid, caster->revision, &selection)) {
        return false;
    }
    const vg_outline_args args = {vg_grid_blocks(grid), selection.rows, min_weight, outlines->data};
    const vg_filter filter = vg_every_block();
    if (!HC_LAUNCH_AS(device, vg_trace_outline, &args, selection.groups) ||
        !vg_survey(grid, &filter, &caster->blocks, &caster->bounds)) {
        return false;
    }
    if (caster->blocks == 0) {
        caster->bounds = (vg_key_range){0};
    }
    caster->revision = grid->revision;
    caster->min_weight = min_weight;
    return true;
}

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
static bool fill_bins(const vg_raycaster *caster, vg_depth_bins *bins, hc_buffer *tiles)
{
    hc_device *device = caster->grid->device;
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
    fit_depth_range(&caster->bounds, frustum);
    bins->bin_depth = (frustum->far - frustum->near) / VG_BINS;
    bins->tiles = tiles->data;
    const vg_blocks blocks = vg_grid_blocks(caster->grid);
    const vg_bin_args args = {HC_EXTENT(blocks.table.capacity), blocks, caster->outlines.data,
                              *bins};
    return !(bins->bin_depth > 0) || HC_LAUNCH_EACH(device, vg_bin_outline, &args);
}

static bool start_cast(vg_raycaster *caster, uint32_t min_weight, const hc_rows *arrays,
                       hc_stand_ins *stand_ins, vg_cast_args *args)
{
    const bool started = refresh_outlines(caster, min_weight) &&
                         hc_reach_all(caster->grid->device, stand_ins, arrays, args->arrays,
                                      VG_RAY_ARRAYS, VG_HIT_DEPTH);
    args->blocks = vg_grid_blocks(caster->grid);
    args->outlines = caster->outlines.data;
    args->bounds = caster->bounds;
    return started;
}

bool vg_cast_image(vg_raycaster *caster, const vg_frustum *frustum, uint32_t min_weight,
                   const hc_rows arrays[VG_RAY_ARRAYS])
{
    hc_device *device = caster->grid->device;
    vg_cast_args args = {.bins = {.frustum = *frustum}};
    const int count = vg_tiles_across(frustum->width, 0) * vg_tiles_across(frustum->height, 0);
    const uint32_t groups = hc_divide_up((uint32_t)count, VG_TILES_PER_GROUP);
    hc_stand_ins stand_ins = {0};
    hc_buffer tiles = {0};
    const bool launched = start_cast(caster, min_weight, arrays, &stand_ins, &args) &&
                          fill_bins(caster, &args.bins, &tiles) &&
                          HC_LAUNCH(device, vg_cast_tiles, &args, groups);
    hc_release(device, &tiles);
    return hc_stand_ins_finish(device, &stand_ins, launched);
}

bool vg_cast_rays(vg_raycaster *caster, float max_distance, uint32_t min_weight,
                  const hc_rows arrays[VG_RAY_ARRAYS])
{
    hc_device *device = caster->grid->device;
    vg_cast_args args = {.max_distance = max_distance};
    const uint32_t groups =
        hc_divide_up((uint32_t)arrays[VG_RAY_ORIGINS].count, HC_CUDA_GROUP_THREADS);
    hc_stand_ins stand_ins = {0};
    const bool launched = start_cast(caster, min_weight, arrays, &stand_ins, &args) &&
                          HC_LAUNCH(device, vg_cast_given, &args, groups);
    return hc_stand_ins_finish(device, &stand_ins, launched);
}
