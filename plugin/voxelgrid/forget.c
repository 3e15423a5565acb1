#include "plugin/voxelgrid/forget.h"

#include "plugin/voxelgrid/channels/upkeep.h"
#include "plugin/voxelgrid/distance/air.h"
#include "plugin/voxelgrid/erase.h"
#include "plugin/voxelgrid/forget_kernels.h"

bool vg_forget(vg_grid *grid, double factor)
{
    const bool may_empty_blocks = factor < 1;
    if (may_empty_blocks && !vg_removals_prepare(grid->device, &grid->removals)) {
        return false;
    }
    const vg_filter everywhere = vg_every_block();
    const vg_forget_args args = {vg_grid_blocks(grid), vg_fixed_factor(factor), ++grid->revision};
    return HC_LAUNCH(grid->device, vg_forget_block, &args, args.blocks.table.capacity) &&
           vg_forget_channels(grid, args.factor, args.revision) &&
           vg_air_thin(grid, &everywhere, factor) &&
           (may_empty_blocks ? vg_erase_emptied(grid, args.revision - 1) : hc_finish(grid->device));
}
