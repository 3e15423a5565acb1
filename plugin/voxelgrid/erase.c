#include "plugin/voxelgrid/erase.h"

#include "plugin/voxelgrid/erase_kernels.h"
#include "plugin/voxelgrid/selection.h"

bool vg_free_inactive_rows(vg_grid *grid)
{
    const vg_drop_args args = {HC_EXTENT(grid->table.view.capacity), vg_grid_blocks(grid)};
    return HC_LAUNCH_EACH(grid->device, vg_drop_inactive, &args) && hc_table_sweep(&grid->table);
}

/* All memory is taken first, so that running out of it changes nothing. */
static bool erase_selected(vg_grid *grid, uint32_t count)
{
    hc_device *device = grid->device;
    hc_buffer removals;
    if (!vg_removals_prepare(device, &grid->removals) ||
        !hc_allocate(device, &removals, HC_DEVICE, count * sizeof(vg_removal))) {
        return false;
    }
    const vg_wipe_args args = {vg_grid_blocks(grid), ++grid->revision, removals.data};
    const bool done =
        HC_LAUNCH(device, vg_wipe, &args, count) &&
        vg_removals_add(device, &grid->removals, removals.data, count, args.revision) &&
        vg_free_inactive_rows(grid);
    hc_release(device, &removals);
    return done;
}

bool vg_erase(vg_grid *grid, const hc_rows *keys, uint32_t *erased)
{
    hc_stand_ins stand_ins = {0};
    hc_rows reached = *keys;
    vg_selection selection;
    const bool done = hc_reach(grid->device, &stand_ins, &reached, HC_INPUT) &&
                      vg_select_keys(grid, &reached, UINT64_MAX, &selection) &&
                      vg_count_selection(grid, &selection, erased) &&
                      (*erased == 0 || erase_selected(grid, *erased));
    return hc_stand_ins_finish(grid->device, &stand_ins, done);
}
