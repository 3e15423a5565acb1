#include "plugin/voxelgrid/channels/upkeep.h"

#include "plugin/voxelgrid/channels/upkeep_kernels.h"

static bool has_none(const vg_grid *grid)
{
    return grid->desc.channels.count == 0;
}

static vg_upkeep_args args_for(const vg_grid *grid)
{
    return (vg_upkeep_args){.blocks = vg_grid_blocks(grid),
                            .channels = vg_channels_of(&grid->desc.channels)};
}

bool vg_forget_channels(const vg_grid *grid, uint64_t factor, uint64_t revision)
{
    const vg_follow_args args = {args_for(grid), factor, revision, false};
    return has_none(grid) ||
           HC_LAUNCH(grid->device, vg_follow_weights, &args, grid->table.view.capacity);
}

bool vg_carve_channels(const vg_grid *grid, uint64_t revision)
{
    const vg_follow_args args = {args_for(grid), VG_KEEP_ALL, revision, true};
    return has_none(grid) ||
           HC_LAUNCH_COUNTED(grid->device, vg_follow_weights, &args,
                             &args.grid.blocks.counters->in_view, grid->table.view.capacity);
}

bool vg_write_channels(const vg_grid *grid, const hc_rows *keys, const vg_value_set *values)
{
    const vg_replace_args args = {args_for(grid), *keys, values};
    return has_none(grid) ||
           HC_LAUNCH(grid->device, vg_replace_channels, &args, (uint32_t)keys->count);
}

bool vg_check_channel_rows(const vg_grid *grid, uint32_t count, uint32_t *faults, uint32_t fault)
{
    const vg_inspect_args args = {args_for(grid), faults, fault};
    return has_none(grid) || HC_LAUNCH(grid->device, vg_inspect_channels, &args, count);
}

bool vg_digest_channels(const vg_grid *grid, uint64_t *digest)
{
    const vg_sum_up_args args = {vg_grid_blocks(grid), digest};
    return has_none(grid) ||
           HC_LAUNCH(grid->device, vg_sum_up_channels, &args, grid->table.view.capacity);
}
