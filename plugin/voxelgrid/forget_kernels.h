/* The kernel behind forget.c. */
#ifndef VOXELGRID_FORGET_KERNELS_H
#define VOXELGRID_FORGET_KERNELS_H

#include "plugin/voxelgrid/voxel.h"

typedef struct vg_forget_args {
    vg_blocks blocks;
    uint64_t factor; /* 2^32 stands for 1 */
    uint64_t revision;
} vg_forget_args;

HC_FN void vg_forget_block(const vg_forget_args *args, uint32_t row)
{
    const vg_blocks *blocks = &args->blocks;
    if (!blocks->states[row].active) {
        return;
    }
    uint32_t inexact = 0;
    uint32_t weight_left = 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        const vg_voxel voxel = vg_load_voxel(blocks, row, hc_slot_item(slot));
        const uint32_t weight =
            HC_MIN((uint32_t)(voxel.weight * args->factor >> 32), blocks->max_weight);
        /* A voxel that keeps some weight keeps its colour. */
        const uint32_t count =
            HC_MAX((uint32_t)(vg_color_count(voxel.color) * args->factor >> 32), 1U);
        const vg_voxel thinner = vg_thin(voxel, weight, HC_MIN(count, weight));
        vg_store_voxel(blocks, row, hc_slot_item(slot), thinner);
        inexact |= vg_losses(voxel, thinner);
        weight_left |= weight;
    }
    vg_conclude_thinning(blocks, row, inexact, weight_left, args->revision);
}
HC_KERNEL(vg_forget_block, vg_forget_args)

#endif
