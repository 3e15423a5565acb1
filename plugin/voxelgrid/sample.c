#include "plugin/voxelgrid/sample.h"

#include "plugin/voxelgrid/sample_kernels.h"

bool vg_sample_points(vg_grid *grid, uint32_t min_weight, const hc_rows arrays[VG_SAMPLE_ARRAYS])
{
    hc_device *device = grid->device;
    const uint32_t groups =
        hc_divide_up((uint32_t)arrays[VG_SAMPLE_POINTS].count, HC_CUDA_GROUP_THREADS);
    vg_sample_args args = {.blocks = vg_grid_blocks(grid), .min_weight = min_weight};
    hc_stand_ins stand_ins = {0};
    const bool launched =
        hc_reach_all(device, &stand_ins, arrays, args.arrays, VG_SAMPLE_ARRAYS, 1) &&
        HC_LAUNCH(device, vg_sample_group, &args, groups);
    return hc_stand_ins_finish(device, &stand_ins, launched);
}
