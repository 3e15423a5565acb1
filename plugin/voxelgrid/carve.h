/* Before fusing, for a frame of a map that carves: wear away the blocks that the frame sees
 * through. Those that it touches are left to fusing, which records their free space.
 *
 * A voxel in front of a surface is seen through whenever that surface is viewed edge on, and the
 * mesh needs it. So it goes only if all around its block is free. */
#ifndef VOXELGRID_CARVE_H
#define VOXELGRID_CARVE_H

#include "hashcore/each.h"
#include "plugin/voxelgrid/claims.h"
#include "plugin/voxelgrid/frustum.h"
#include "plugin/voxelgrid/fuse.h"

/* The blocks in view are listed after the touched ones. */
typedef struct vg_carve_args {
    hc_extent extent; /* the rows */
    vg_blocks blocks;
    const vg_frame *frame;
    float max_depth; /* metres */
    vg_step_of_batch step;
} vg_carve_args;

HC_FN void vg_list_in_view(const vg_carve_args *args, hc_index row)
{
    const vg_blocks *blocks = &args->blocks;
    const vg_block_state *state = &blocks->states[row.flat];
    if (!state->active || state->marks || blocks->table.counters->shortage) {
        return;
    }
    const vg_frustum frustum = vg_frustum_of(args->frame, args->max_depth, blocks->voxel_size);
    if (vg_block_in_view(&frustum, vg_key_at(blocks, row.flat))) {
        vg_counters *counters = blocks->counters;
        blocks->work[counters->work_count + hc_atomic_add(&counters->in_view, 1)] =
            (uint32_t)row.flat;
    }
}
HC_EACH_KERNEL(vg_list_in_view, vg_carve_args)

/* Gives the weight with which the frame sees through each of this thread's points, or 0, and
 * returns how many it does. */
HC_FN int vg_see_through(const vg_carve_args *args, hc_key key, vg_lattice lattice,
                         uint32_t weights[VG_VOXEL_SLOTS])
{
    vg_projections points;
    vg_look_at(args->frame, false, key, lattice, &points);
    vg_pixel pixels[VG_VOXEL_SLOTS];
    vg_fetch_pixels(args->frame, &points, pixels);
    int count = 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        const vg_pixel pixel = pixels[slot];
        const bool through = pixel.depth - points.depths[slot] > args->blocks.truncation;
        weights[slot] = through ? vg_weight_of(pixel) : 0;
        count += through;
    }
    return count;
}

HC_FN void vg_carve(const vg_carve_args *args, uint32_t group)
{
    const vg_blocks *blocks = &args->blocks;
    const uint32_t row = blocks->work[blocks->counters->work_count + group];
    const hc_key key = vg_key_at(blocks, row);
    const vg_lattice with_rim = {-1.0F, (VG_EDGE + 1.0F) / (VG_EDGE - 1.0F)};
    uint32_t weights[VG_VOXEL_SLOTS];
    uint32_t around[VG_VOXEL_SLOTS];
    if (!hc_group_any(vg_see_through(args, key, vg_voxel_lattice(), weights) > 0)) {
        return;
    }
    const bool all_free =
        !hc_group_any(vg_see_through(args, key, with_rim, around) < VG_VOXEL_SLOTS);

    uint32_t inexact = 0;
    uint32_t weight_left = 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        vg_voxel voxel = vg_load_voxel(blocks, row, hc_slot_item(slot));
        /* Inexact colour that a removal has left must not outlast the block. */
        if (voxel.weight ? weights[slot] && (all_free || voxel.tsdf < 0) : voxel.color != 0) {
            /* Losing a share as well, even the heaviest voxel is gone within 35 frames. */
            const uint32_t loss = HC_MIN(voxel.weight / 4 + weights[slot], voxel.weight);
            const uint32_t weight = voxel.weight - loss;
            const vg_voxel worn =
                vg_thin(voxel, weight, HC_MIN(weight, (uint32_t)VG_MAX_COLOR_COUNT));
            inexact |= vg_losses(voxel, worn);
            vg_store_voxel(blocks, row, hc_slot_item(slot), worn);
            voxel = worn;
        }
        weight_left |= voxel.weight;
    }
    if (vg_conclude_thinning(blocks, row, inexact, weight_left, args->step.revision)) {
        hc_atomic_add(&args->step.tally->figures[VG_BLOCKS_EMPTIED], 1);
    }
}
HC_KERNEL(vg_carve, vg_carve_args)

#endif
