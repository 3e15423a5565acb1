/* The kernels behind erase.c. */
#ifndef VOXELGRID_ERASE_KERNELS_H
#define VOXELGRID_ERASE_KERNELS_H

#include "hashcore/each.h"
#include "plugin/voxelgrid/removals.h"

typedef struct vg_wipe_args {
    vg_blocks blocks; /* `work` lists the rows */
    uint64_t revision;
    vg_removal *removals;
} vg_wipe_args;

/* Leaves a block as if it had been touched, but never observed. */
HC_FN void vg_wipe(const vg_wipe_args *args, uint32_t index)
{
    const vg_blocks *blocks = &args->blocks;
    const uint32_t row = blocks->work[index];
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        const int voxel = hc_slot_item(slot);
        blocks->tsdf[row].voxels[voxel] = 0;
        blocks->weight[row].voxels[voxel] = 0;
        if (blocks->color) {
            blocks->color[row].voxels[voxel] = 0;
        }
    }
    if (hc_is_leader()) {
        vg_block_state *state = &blocks->states[row];
        const vg_removal removal = {vg_key_at(blocks, row), state->has_had_piece, state->born,
                                    args->revision};
        args->removals[index] = removal;
        state->active = state->has_had_piece = 0;
    }
}
HC_SCRATCHLESS_KERNEL(vg_wipe, vg_wipe_args)

typedef struct vg_drop_args {
    hc_extent extent; /* the rows */
    vg_blocks blocks;
} vg_drop_args;

/* Frees the row of a block that is not active. Its voxels are all zero. */
HC_FN void vg_drop_inactive(const vg_drop_args *args, hc_index row)
{
    const hc_table_view *table = &args->blocks.table;
    /* A free row's stale key may since have been given another row. */
    const int32_t *key = hc_key_at(table, (uint32_t)row.flat);
    if (!args->blocks.states[row.flat].active && hc_find(table, key) == row.flat) {
        hc_erase(table, key);
    }
}
HC_EACH_KERNEL(vg_drop_inactive, vg_drop_args)

#endif
