#include "plugin/voxelgrid/erase.h"

#include "plugin/voxelgrid/distance/air.h"
#include "plugin/voxelgrid/erase_kernels.h"
#include "plugin/voxelgrid/selection.h"

enum { TIDYING_DIVISOR = 16 }; /* erasing this share of the rows pays for a pass over all */

bool vg_free_inactive_rows(vg_grid *grid)
{
    const vg_drop_args args = {HC_EXTENT(grid->table.view.capacity), vg_grid_blocks(grid), NULL};
    grid->rows_dropped = 0;
    return HC_LAUNCH_EACH(grid->device, vg_drop_inactive, &args) && hc_table_sweep(&grid->table);
}

static bool free_selected_rows(vg_grid *grid, uint32_t count)
{
    grid->rows_dropped += count;
    if (grid->rows_dropped > grid->table.view.capacity / TIDYING_DIVISOR) {
        return vg_free_inactive_rows(grid);
    }
    const vg_blocks blocks = vg_grid_blocks(grid);
    const vg_drop_args args = {HC_EXTENT(count), blocks, blocks.work};
    return HC_LAUNCH_EACH(grid->device, vg_drop_inactive, &args);
}

/* Erases the rows of the latest selection, and waits. */
static bool erase_selected(vg_grid *grid, uint32_t *count)
{
    if (!vg_count_selection(grid, count)) {
        return false;
    }
    if (*count == 0) {
        return true;
    }
    if (!vg_removals_prepare(grid->device, &grid->removals)) {
        return false;
    }
    const uint64_t revision = ++grid->revision;
    const bool logged = vg_removals_make_room(&grid->removals, *count, revision);
    const vg_wipe_args args = {vg_grid_blocks(grid), revision,
                               logged ? grid->removals.latest.data : NULL};
    return HC_LAUNCH(grid->device, vg_wipe, &args, *count) && free_selected_rows(grid, *count) &&
           vg_removals_add(grid->device, &grid->removals, logged ? *count : 0);
}

static bool edit_out_selected(vg_grid *grid, uint32_t *erased)
{
    return erase_selected(grid, erased) && (*erased == 0 || vg_write_inexact(grid, VG_ALL_INEXACT));
}

static bool pick(vg_grid *grid, vg_pick_rows_args args)
{
    args.blocks = vg_grid_blocks(grid);
    return vg_start_selection(grid) &&
           HC_LAUNCH(grid->device, vg_pick_rows, &args,
                     hc_divide_up(args.blocks.table.capacity, VG_PAGE_ROWS));
}

bool vg_erase_keys(vg_grid *grid, const hc_rows *keys, uint32_t *erased)
{
    hc_stand_ins stand_ins = {0};
    hc_rows reached = *keys;
    vg_selection selection;
    const bool done = hc_reach(grid->device, &stand_ins, &reached, HC_INPUT) &&
                      vg_select_keys(grid, &reached, UINT64_MAX, &selection) &&
                      edit_out_selected(grid, erased) && vg_air_erase(grid, &reached);
    return hc_stand_ins_finish(grid->device, &stand_ins, done);
}

bool vg_erase_where(vg_grid *grid, const vg_filter *filter, uint32_t *erased)
{
    return pick(grid, (vg_pick_rows_args){.kind = VG_PICK_FILTERED, .filter = *filter}) &&
           edit_out_selected(grid, erased) && vg_air_thin(grid, filter, 0);
}

bool vg_prune(vg_grid *grid, uint32_t min_weight, uint32_t *erased)
{
    const vg_prune_args args = {vg_grid_blocks(grid), min_weight};
    return HC_LAUNCH(grid->device, vg_mark_needed, &args, args.blocks.table.capacity) &&
           pick(grid, (vg_pick_rows_args){.kind = VG_PICK_UNMARKED}) &&
           edit_out_selected(grid, erased);
}

bool vg_clear(vg_grid *grid)
{
    const vg_filter everywhere = vg_every_block();
    uint32_t count = 0;
    return pick(grid, (vg_pick_rows_args){.kind = VG_PICK_UNMARKED}) &&
           erase_selected(grid, &count) && vg_air_thin(grid, &everywhere, 0) &&
           vg_write_inexact(grid, 0);
}

bool vg_erase_emptied(vg_grid *grid, uint64_t since)
{
    uint32_t count = 0;
    return pick(grid, (vg_pick_rows_args){.kind = VG_PICK_EMPTIED, .since = since}) &&
           erase_selected(grid, &count);
}
