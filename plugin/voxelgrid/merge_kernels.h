/* The kernel behind merge.c for grids that line up. It runs for the target's selected rows. */
#ifndef VOXELGRID_MERGE_KERNELS_H
#define VOXELGRID_MERGE_KERNELS_H

#include "plugin/voxelgrid/placement.h"
#include "plugin/voxelgrid/voxel.h"

typedef struct vg_merge_args {
    vg_blocks target, source;
    vg_placement placement;
    uint64_t revision;
} vg_merge_args;

/* The sum of two voxels; or where that would pass a limit, its means at the limit. */
HC_FN vg_voxel vg_combine(vg_voxel a, vg_voxel b, uint32_t max_weight, uint32_t *inexact)
{
    const uint32_t max_count = HC_MIN(max_weight, (uint32_t)VG_MAX_COLOR_COUNT);
    const uint32_t weight = a.weight + b.weight;
    const uint32_t count = vg_color_count(a.color) + vg_color_count(b.color);
    vg_voxel sum = {(int32_t)((uint32_t)a.tsdf + (uint32_t)b.tsdf), weight, a.color + b.color};
    if (weight > max_weight) {
        const float mean = ((float)a.tsdf + (float)b.tsdf) / (float)(int32_t)weight;
        sum.tsdf = vg_sum_with_mean(mean, max_weight, VG_TRUNCATION_UNITS);
        sum.weight = max_weight;
        *inexact |= VG_INEXACT_GEOMETRY;
    }
    if (count > max_count) {
        float means[3];
        HC_UNROLL
        for (int i = 0; i < 3; i++) {
            means[i] = (float)(int32_t)(vg_color_sum(a.color, i) + vg_color_sum(b.color, i)) /
                       (float)(int32_t)count;
        }
        sum.color = vg_color_with_means(means, max_count);
        *inexact |= VG_INEXACT_COLOR;
    }
    return sum;
}

HC_FN void vg_add_voxels(const vg_merge_args *args, uint32_t row,
                         const vg_voxel added[VG_VOXEL_SLOTS])
{
    const vg_blocks *target = &args->target;
    uint32_t inexact = 0;
    uint32_t weights = 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        const vg_voxel voxel = vg_load_voxel(target, row, hc_slot_item(slot));
        vg_store_voxel(target, row, hc_slot_item(slot),
                       vg_combine(voxel, added[slot], target->max_weight, &inexact));
        weights |= added[slot].weight;
    }
    vg_note_inexact(target, inexact);
    if (hc_group_any(weights != 0)) {
        vg_conclude_change(target, row, true, args->revision);
    }
}

HC_FN void vg_add_block(const vg_merge_args *args, uint32_t group)
{
    const uint32_t row = args->target.work[group];
    const uint32_t source_row =
        vg_find(&args->source, vg_source_key(&args->placement, vg_key_at(&args->target, row)));
    vg_voxel added[VG_VOXEL_SLOTS];
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        added[slot] = vg_load_voxel(&args->source, source_row, hc_slot_item(slot));
    }
    vg_add_voxels(args, row, added);
}
HC_KERNEL(vg_add_block, vg_merge_args)

#endif
