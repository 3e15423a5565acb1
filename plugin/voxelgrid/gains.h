/* Adds observations to a block's sums, which never wrap. */
#ifndef VOXELGRID_GAINS_H
#define VOXELGRID_GAINS_H

#include "plugin/voxelgrid/frame.h"
#include "plugin/voxelgrid/voxel.h"

enum { VG_RUN_SLOTS = HC_MIN(VG_VOXEL_SLOTS, 32) }; /* as many as registers hold */

/* What some frames add to this thread's voxels. A batch carries nothing from the low half of a
 * colour word into the high one. */
typedef struct vg_gains {
    int32_t tsdf[VG_VOXEL_SLOTS];
    uint32_t weight[VG_VOXEL_SLOTS];
    uint32_t low_color[VG_VOXEL_SLOTS], high_color[VG_VOXEL_SLOTS];
} vg_gains;

HC_FN uint64_t vg_color_gain(const vg_gains *gains, int slot)
{
    return (uint64_t)gains->high_color[slot] << 32 | gains->low_color[slot];
}

HC_FN bool vg_weight_overflows(uint32_t weight, const vg_gains *gains, int slot)
{
    return weight + gains->weight[slot] > VG_MAX_WEIGHT;
}

HC_FN bool vg_color_overflows(uint64_t color, const vg_gains *gains, int slot)
{
    return vg_color_count(color) + vg_color_count(vg_color_gain(gains, slot)) > VG_MAX_COLOR_COUNT;
}

/* For a block that is about to gain. A GPU will leave most of its colour alone. */
HC_FN void vg_expect_block(const vg_blocks *blocks, uint32_t row)
{
    hc_prefetch_range(&blocks->tsdf[row], sizeof(vg_tsdf_block));
    hc_prefetch_range(&blocks->weight[row], sizeof(vg_weight_block));
    if (blocks->color) {
        hc_group_prefetch(&blocks->color[row], sizeof(vg_color_block));
    }
}

/* A GPU saves memory traffic on the voxels that gain nothing. A CPU would lose its SIMD. */
HC_FN bool vg_must_write(uint32_t gain)
{
    return HC_GROUP_THREADS == 1 || gain != 0;
}

/* Adds the gains (`sign` 1) or takes them back (-1), and returns whether adding made a sum wrap. */
HC_FN bool vg_add_gains(const vg_blocks *blocks, uint32_t row, bool with_color,
                        const vg_gains *gains, int sign)
{
    int32_t *tsdf = blocks->tsdf[row].voxels;
    uint16_t *weight = blocks->weight[row].voxels;
    uint64_t *color = with_color ? blocks->color[row].voxels : NULL;
    uint32_t wrapped = 0;
    /* Each run is loaded whole before its first store, behind which a load would have to wait. */
    for (int first = 0; first < VG_VOXEL_SLOTS; first += VG_RUN_SLOTS) {
        int32_t old_tsdf[VG_RUN_SLOTS];
        uint16_t old_weight[VG_RUN_SLOTS];
        uint64_t old_color[VG_RUN_SLOTS];
        HC_FOR_SLOTS (i, VG_RUN_SLOTS * HC_GROUP_THREADS) {
            const int voxel = hc_slot_item(first + i);
            const bool seen = vg_must_write(gains->weight[first + i]);
            const bool colored = with_color && vg_must_write(gains->high_color[first + i]);
            old_tsdf[i] = seen ? tsdf[voxel] : 0;
            old_weight[i] = seen ? weight[voxel] : 0;
            old_color[i] = colored ? color[voxel] : 0;
        }
        HC_FOR_SLOTS (i, VG_RUN_SLOTS * HC_GROUP_THREADS) {
            const int slot = first + i;
            const int voxel = hc_slot_item(slot);
            wrapped |= vg_weight_overflows(old_weight[i], gains, slot);
            if (vg_must_write(gains->weight[slot])) {
                tsdf[voxel] =
                    (int32_t)((uint32_t)old_tsdf[i] + (uint32_t)(sign * gains->tsdf[slot]));
                weight[voxel] = (uint16_t)(old_weight[i] + (uint32_t)sign * gains->weight[slot]);
            }
            if (with_color && vg_must_write(gains->high_color[slot])) {
                wrapped |= vg_color_overflows(old_color[i], gains, slot);
                color[voxel] = old_color[i] + (uint64_t)sign * vg_color_gain(gains, slot);
            }
        }
    }
    return wrapped;
}

/* A sum of `count` values as the sum of half as many, rounded up, with the same mean. */
HC_FN int32_t vg_halve(int32_t sum, int32_t count)
{
    return (int32_t)(((int64_t)sum + (count % 2 ? sum / count : 0)) / 2);
}

/* Halves the voxels that are full and that the one observation in `gains` adds to. */
HC_FN void vg_make_room(const vg_blocks *blocks, uint32_t row, bool with_color,
                        const vg_gains *gains)
{
    uint32_t inexact = 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        int voxel = hc_slot_item(slot);
        if (vg_weight_overflows(blocks->weight[row].voxels[voxel], gains, slot)) {
            int32_t *tsdf = &blocks->tsdf[row].voxels[voxel];
            uint16_t *weight = &blocks->weight[row].voxels[voxel];
            *tsdf = vg_halve(*tsdf, *weight);
            *weight = (uint16_t)((*weight + 1) / 2);
            inexact |= VG_INEXACT_GEOMETRY;
        }
        if (with_color && vg_color_overflows(blocks->color[row].voxels[voxel], gains, slot)) {
            uint64_t *color = &blocks->color[row].voxels[voxel];
            uint32_t sums[3];
            for (int channel = 0; channel < 3; channel++) {
                sums[channel] =
                    (uint32_t)vg_halve((int32_t)vg_color_sum(*color, channel), VG_MAX_COLOR_COUNT);
            }
            *color = vg_pack_color(sums[0], sums[1], sums[2], (VG_MAX_COLOR_COUNT + 1) / 2);
            inexact |= VG_INEXACT_COLOR;
        }
    }
    vg_note_inexact(blocks, inexact);
}

HC_FN void vg_add_observation(const vg_blocks *blocks, uint32_t row, bool with_color,
                              const vg_gains *gains)
{
    if (vg_add_gains(blocks, row, with_color, gains, 1)) {
        vg_add_gains(blocks, row, with_color, gains, -1);
        vg_make_room(blocks, row, with_color, gains);
        vg_add_gains(blocks, row, with_color, gains, 1);
    }
}

/* For one thread, once the group is done with a touched block. For a block that is not yet active,
 * `tally` is that of the frame that observed it first; else it is NULL. */
HC_FN void vg_close_block(const vg_blocks *blocks, uint32_t row, bool observed, uint64_t revision,
                          vg_receipt *tally)
{
    blocks->states[row].marks = 0;
    if (observed) {
        vg_note_change(blocks, row, revision);
    }
    if (observed && tally) {
        hc_atomic_add(&tally->figures[VG_BLOCKS_NEW], 1);
        vg_activate(blocks, row, revision);
    }
}

#endif
