#include "plugin/voxelgrid/distance/slice_kernels.h"

enum { STRIP_ROWS = 2048 };

static_assert(STRIP_ROWS + 2 + 2 * VG_MAX_RANGE + VG_EDGE <= VG_MAX_LINE,
              "a line holds a strip and all within range of it");

/* A strip is placed like a grid whose origin is the foot of its first column. */
static vg_placement place_strip(const vg_grid_desc *grid, const vg_slice *slice, int top)
{
    vg_grid_desc strip = *grid;
    strip.origin[0] = 0;
    strip.origin[1] = top * grid->voxel_size;
    strip.origin[2] = slice->low;
    return vg_place(grid, &strip, slice->pose);
}

static bool read_strip(vg_grid *grid, const vg_slice *slice, int top, int reach,
                       vg_slice_args *args)
{
    hc_device *device = grid->device;
    const int rows = HC_MIN(slice->height - top, STRIP_ROWS);
    const int columns = (int)hc_divide_up((uint32_t)slice->width + 2, VG_TILE_EDGE);
    const int margin = (int)hc_divide_up((uint32_t)reach, VG_TILE_EDGE);
    const int length = (int)hc_divide_up((uint32_t)(rows + 2 + 2 * reach), VG_EDGE) * VG_EDGE;
    args->extent = (hc_extent)HC_EXTENT((uint32_t)slice->width, (uint32_t)rows);
    args->placement = place_strip(&grid->desc, slice, top);
    args->first_element = (uint64_t)top * (uint64_t)slice->width;
    args->sheets = (vg_sheets){.words_size = {columns + 2 * margin, length, 1},
                               .first = {margin, reach},
                               .size = {columns, rows + 2},
                               .range = reach};
    vg_sheet_memory memory;
    const bool launched = vg_sheets_allocate(device, &args->sheets, &memory) &&
                          HC_LAUNCH(device, vg_drop_sites, args, grid->table.view.capacity) &&
                          vg_sheets_sweep(device, &args->sheets) &&
                          HC_LAUNCH_EACH(device, vg_read_slice_cell, args);
    vg_sheets_release(device, &memory);
    return launched;
}

bool vg_distances_in_slice(vg_grid *grid, vg_distance_desc desc, const vg_slice *slice,
                           const hc_rows arrays[VG_READ_ARRAYS])
{
    vg_slice_args args = {.space = {vg_grid_blocks(grid), grid->air.view, desc.min_weight},
                          .layers = slice->layers,
                          .range = (float)desc.range};
    hc_stand_ins stand_ins = {0};
    bool launched = hc_reach_all(grid->device, &stand_ins, arrays, args.arrays, VG_READ_ARRAYS, 0);
    for (int top = 0; launched && top < slice->height; top += STRIP_ROWS) {
        launched = read_strip(grid, slice, top, vg_reach(&desc), &args);
    }
    return hc_stand_ins_finish(grid->device, &stand_ins, launched);
}
