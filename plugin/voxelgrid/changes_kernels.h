/* The kernel behind changes.c. */
#ifndef VOXELGRID_CHANGES_KERNELS_H
#define VOXELGRID_CHANGES_KERNELS_H

#include "hashcore/each.h"
#include "plugin/voxelgrid/blocks.h"

typedef struct vg_change_args {
    hc_extent extent; /* the selection */
    vg_blocks blocks;
    uint64_t since;
    hc_pair *order; /* packed keys, with VG_KEY_FLAG unless the block was added */
    uint32_t *added;
} vg_change_args;

HC_FN void vg_label_change(const vg_change_args *args, hc_index index)
{
    const uint32_t row = args->blocks.work[index.flat];
    const bool added = args->blocks.states[row].born > args->since;
    const hc_pair entry = {vg_packed_key_at(&args->blocks, row) | (added ? 0 : VG_KEY_FLAG), row};
    args->order[index.flat] = entry;
    if (added) {
        hc_atomic_add(args->added, 1);
    }
}
HC_EACH_KERNEL(vg_label_change, vg_change_args)

#endif
