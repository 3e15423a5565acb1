/* The kernel behind merge.c for grids that do not line up: each voxel of the target's selected rows
 * gains what the source's field is at its place. */
#ifndef VOXELGRID_RESAMPLE_H
#define VOXELGRID_RESAMPLE_H

#include "plugin/voxelgrid/merge_kernels.h"
#include "plugin/voxelgrid/source_cell.h"

/* Only corners that have colour are mixed, so that the others darken nothing. */
HC_FN uint64_t vg_mix_colors(const vg_source_cell *cell, uint32_t weight)
{
    float colored[8];
    float counts[8];
    float channels[3][8];
    HC_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        const uint64_t color = cell->corners[corner].color;
        counts[corner] = (float)(int32_t)vg_color_count(color);
        colored[corner] = hc_min(counts[corner], 1.0F);
        HC_UNROLL
        for (int i = 0; i < 3; i++) {
            channels[i][corner] = vg_color_mean(color, i);
        }
    }
    const float share = vg_interpolate(colored, cell->place);
    if (share < 1e-3F) {
        return 0;
    }
    const float means[3] = {vg_interpolate(channels[0], cell->place) / share,
                            vg_interpolate(channels[1], cell->place) / share,
                            vg_interpolate(channels[2], cell->place) / share};
    const uint32_t count = HC_MAX(vg_round(vg_interpolate(counts, cell->place)), 1U);
    return vg_color_with_means(means, HC_MIN(count, weight));
}

HC_FN vg_voxel vg_mix_corners(const vg_merge_args *args, const vg_source_cell *cell)
{
    float distances[8];
    float weights[8];
    HC_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        distances[corner] = cell->corners[corner].distance;
        weights[corner] = (float)(int32_t)cell->corners[corner].weight;
    }
    const float mean = vg_interpolate(distances, cell->place) *
                       (args->source.truncation / args->target.truncation);
    const uint32_t weight = vg_round(vg_interpolate(weights, cell->place));
    const vg_voxel mixed = {vg_sum_with_mean(mean, weight, VG_TRUNCATION_UNITS), weight,
                            args->source.color ? vg_mix_colors(cell, weight) : 0};
    return mixed;
}

HC_FN void vg_resample_block(const vg_merge_args *args, uint32_t group)
{
    HC_SCRATCH uint32_t rows[VG_SOURCE_ROWS];
    const uint32_t row = args->target.work[group];
    const vg_surroundings around =
        vg_survey_source(&args->source, &args->placement, vg_key_at(&args->target, row), rows);
    vg_voxel added[VG_VOXEL_SLOTS] = HC_ZEROED;
    HC_ROLLED
    for (int slot = 0; slot < VG_VOXEL_SLOTS; slot++) {
        vg_source_cell cell;
        vg_place_voxel(&around, hc_slot_item(slot), &cell);
        if (vg_read_cell(&around, &cell)) {
            added[slot] = vg_mix_corners(args, &cell);
        }
    }
    vg_add_voxels(args, row, added);
}
HC_KERNEL(vg_resample_block, vg_merge_args)

#endif
