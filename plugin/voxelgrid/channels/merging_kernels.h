/* The kernels behind merging.c. */
#ifndef VOXELGRID_CHANNELS_MERGING_KERNELS_H
#define VOXELGRID_CHANNELS_MERGING_KERNELS_H

#include "plugin/voxelgrid/channels/blend.h"
#include "plugin/voxelgrid/source_cell.h"

typedef struct vg_pool_args {
    vg_blocks target, source;
    vg_channels from;
    vg_channel to[VG_MAX_CHANNELS]; /* the target's, for each of those */
    vg_placement placement;
} vg_pool_args;

/* What a voxel's sums are scaled by once it has gained so many observations. */
HC_FN double vg_pooling_ratio(vg_part part, int voxel, uint32_t added)
{
    const uint32_t total = vg_count_in(part, voxel) + added;
    return total > part.blocks->max_weight ? (double)part.blocks->max_weight / total : 1;
}

/* For one thread, once the group is done with the voxel's sums. */
HC_FN void vg_pool_count(vg_part part, int voxel, uint32_t added)
{
    const uint32_t total = vg_count_in(part, voxel) + added;
    vg_counts_in(part)[voxel] = (int32_t)HC_MIN(total, part.blocks->max_weight);
    if (total > part.blocks->max_weight) {
        vg_note_loss(part, true);
    }
}

HC_FN void vg_pool_votes(vg_part part, int voxel, vg_ballot added)
{
    bool lost = false;
    vg_ballot *ballot = &vg_ballots_in(part)[voxel];
    if (added.slots[0] != 0) {
        *ballot = vg_pool_ballots(*ballot, added, part.blocks->max_weight, &lost);
        vg_note_loss(part, lost);
    }
}

/* ---- Grids that line up ---- */

HC_FN void vg_add_vectors(vg_part to, vg_part from)
{
    const int size = to.channel->size;
    const int team = vg_team_for(size);
    VG_FOR_ELEMENTS (voxel, VG_VOXELS, team) {
        const uint32_t count = vg_count_in(from, voxel);
        const double ratio = vg_pooling_ratio(to, voxel, count);
        int32_t *sums = vg_sums_in(to, voxel);
        const int32_t *added = vg_sums_in(from, voxel);
        VG_FOR_COMPONENTS (i, count ? size : 0, team) {
            sums[i] = vg_scale_sum((double)sums[i] + added[i], ratio);
        }
    }
    hc_barrier();
    HC_FOR_ITEMS (voxel, VG_VOXELS) {
        vg_pool_count(to, voxel, vg_count_in(from, voxel));
    }
}

HC_FN void vg_add_channels(const vg_pool_args *args, uint32_t group)
{
    const uint32_t row = args->target.work[group];
    const uint32_t source_row =
        vg_find(&args->source, vg_source_key(&args->placement, vg_key_at(&args->target, row)));
    HC_ROLLED
    for (int i = 0; i < args->from.count; i++) {
        const vg_part to = {&args->target, &args->to[i], row};
        const vg_part from = {&args->source, &args->from.items[i], source_row};
        if (!to.channel->is_label) {
            vg_add_vectors(to, from);
            continue;
        }
        HC_FOR_ITEMS (voxel, VG_VOXELS) {
            vg_pool_votes(to, voxel, vg_ballots_in(from)[voxel]);
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_add_channels, vg_pool_args)

/* ---- Others ---- */

/* Leaves the spot without corners where the voxel gains no geometry. */
HC_FN void vg_spot_source(const vg_surroundings *around, int voxel, vg_spot *spot)
{
    vg_source_cell cell;
    vg_place_voxel(around, voxel, &cell);
    spot->corners = 0;
    const bool known = vg_read_cell(around, &cell);
    HC_ROLLED
    for (int corner = 0; known && corner < 8; corner++) {
        const vg_point point = vg_corner_of(&cell, corner);
        if (!(corner & ~cell.spread) && vg_read_source(around, point).weight > 0) {
            vg_add_corner(spot, vg_source_row(around, point), vg_voxel_at(point), corner,
                          cell.place);
        }
    }
}

HC_FN uint32_t vg_blend_count(const vg_blend *blend)
{
    return blend->terms ? HC_MIN(HC_MAX(vg_round(blend->count), 1U), (uint32_t)VG_MAX_WEIGHT) : 0;
}

/* For the voxels from `first` on. */
HC_FN void vg_add_blends(vg_part to, int first, const vg_blend *blends)
{
    const int size = to.channel->size;
    const int team = vg_team_for(size);
    VG_FOR_ELEMENTS (i, VG_BLENDS, team) {
        const uint32_t count = vg_blend_count(&blends[i]);
        const double ratio = vg_pooling_ratio(to, first + i, count);
        int32_t *__restrict__ sums = vg_sums_in(to, first + i);
        VG_FOR_COMPONENTS (c, count ? size : 0, team) {
            const int32_t added =
                vg_sum_with_mean(vg_blended(&blends[i], 8, c), count, VG_HALF_SPAN);
            sums[c] = vg_scale_sum((double)sums[c] + added, ratio);
        }
    }
    hc_barrier();
    HC_FOR_ITEMS (i, VG_BLENDS) {
        vg_pool_count(to, first + i, vg_blend_count(&blends[i]));
    }
}

HC_FN void vg_add_spots(const vg_pool_args *args, vg_part to, const vg_channel *from, int first,
                        const vg_spot *spots, vg_blend *blends)
{
    HC_FOR_ITEMS (i, VG_BLENDS) {
        if (from->is_label) {
            vg_pool_votes(to, first + i, vg_nearest_ballot(&args->source, from, &spots[i]));
        } else {
            vg_make_blend(&args->source, from, &spots[i], &blends[i]);
        }
    }
    if (!from->is_label) {
        hc_barrier();
        vg_add_blends(to, first, blends);
    }
}

HC_FN void vg_resample_channels(const vg_pool_args *args, uint32_t group)
{
    HC_SCRATCH uint32_t rows[VG_SOURCE_ROWS];
    HC_SCRATCH vg_spot spots[VG_BLENDS];
    HC_SCRATCH vg_blend blends[VG_BLENDS];
    const uint32_t row = args->target.work[group];
    const vg_surroundings around =
        vg_survey_source(&args->source, &args->placement, vg_key_at(&args->target, row), rows);
    HC_ROLLED
    for (int first = 0; first < VG_VOXELS; first += VG_BLENDS) {
        HC_FOR_ITEMS (i, VG_BLENDS) {
            vg_spot_source(&around, first + i, &spots[i]);
        }
        HC_ROLLED
        for (int i = 0; i < args->from.count; i++) {
            const vg_part to = {&args->target, &args->to[i], row};
            vg_add_spots(args, to, &args->from.items[i], first, spots, blends);
        }
    }
}
HC_KERNEL(vg_resample_channels, vg_pool_args)

#endif
