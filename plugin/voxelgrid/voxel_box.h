/* A box of voxels, which kernels take block by block. */
#ifndef VOXELGRID_VOXEL_BOX_H
#define VOXELGRID_VOXEL_BOX_H

#include "hashcore/each.h"
#include "plugin/voxelgrid/blocks.h"

typedef struct vg_voxel_box {
    int32_t first[3];
    uint32_t size[3];
} vg_voxel_box;

HC_ANYWHERE hc_extent vg_blocks_of_box(const vg_voxel_box *box)
{
    hc_extent blocks = HC_EXTENT(1);
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t size = box->size[axis];
        blocks.size[axis] = size ? hc_divide_up((box->first[axis] & 7) + size, VG_EDGE) : 0;
    }
    return blocks;
}

HC_FN hc_key vg_key_in_box(const vg_voxel_box *box, hc_index block)
{
    const hc_key key = {(box->first[0] >> 3) + (int32_t)block.at[0],
                        (box->first[1] >> 3) + (int32_t)block.at[1],
                        (box->first[2] >> 3) + (int32_t)block.at[2]};
    return key;
}

/* Gives the element for a voxel of one of those blocks. False if it is outside the box. */
HC_FN bool vg_index_in_box(const vg_voxel_box *box, hc_index block, int voxel, uint64_t *index)
{
    bool inside = true;
    *index = 0;
    HC_UNROLL
    for (int axis = 2; axis >= 0; axis--) { /* a place before the box wraps to one beyond it */
        const uint32_t place =
            block.at[axis] * VG_EDGE + (uint32_t)((voxel >> 3 * axis & 7) - (box->first[axis] & 7));
        inside &= place < box->size[axis];
        *index = *index * box->size[axis] + place;
    }
    return inside;
}

#endif
