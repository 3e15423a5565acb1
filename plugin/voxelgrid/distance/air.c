#include "plugin/voxelgrid/distance/air.h"

#include "plugin/voxelgrid/distance/air_kernels.h"

bool vg_air_create(hc_table *air, hc_device *device)
{
    const hc_table_desc desc = {.value_bytes = {[VG_AIR_COUNTS] = sizeof(vg_air_tile),
                                                [VG_AIR_MARKS] = sizeof(vg_tile_marks),
                                                [VG_AIR_LIST] = sizeof(uint32_t)}};
    return hc_table_create(air, device, &desc) && hc_table_expose(air);
}

bool vg_air_thin(vg_grid *grid, const vg_filter *filter, double factor)
{
    const vg_air_thin_args args = {vg_grid_blocks(grid), grid->air.view, *filter,
                                   vg_fixed_factor(factor)};
    return !grid->desc.records_air ||
           (HC_LAUNCH(grid->device, vg_thin_air_tile, &args, args.air.capacity) &&
            hc_table_sweep(&grid->air));
}

bool vg_air_erase(vg_grid *grid, const hc_rows *keys)
{
    const vg_air_erase_args args = {HC_EXTENT((uint32_t)keys->count), vg_grid_blocks(grid),
                                    grid->air.view, *keys};
    const vg_filter nowhere = {.range = vg_no_range()}; /* only frees the tiles left empty */
    return !grid->desc.records_air || (HC_LAUNCH_EACH(grid->device, vg_erase_air_of_block, &args) &&
                                       vg_air_thin(grid, &nowhere, 1));
}

bool vg_air_digest(vg_grid *grid, uint64_t *digest)
{
    const vg_air_digest_args args = {grid->air.view, digest};
    return HC_LAUNCH(grid->device, vg_digest_air_tile, &args, args.air.capacity);
}
