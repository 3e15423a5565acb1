/* One channel of one block, and the steps that do more with its sums than add. */
#ifndef VOXELGRID_CHANNELS_SUMS_H
#define VOXELGRID_CHANNELS_SUMS_H

#include "plugin/voxelgrid/channels/ballot.h"
#include "plugin/voxelgrid/channels/teams.h"
#include "plugin/voxelgrid/voxel.h"

#define VG_KEEP_ALL ((uint64_t)1 << 32) /* as a factor, 1 */

typedef struct vg_part {
    const vg_blocks *blocks;
    const vg_channel *channel;
    uint32_t row;
} vg_part;

HC_FN int32_t *vg_counts_in(vg_part part)
{
    return vg_counts_of(part.blocks, part.channel, part.row);
}

HC_FN int32_t *vg_sums_in(vg_part part, int voxel)
{
    return vg_sums_of(part.blocks, part.channel, part.row, voxel);
}

HC_FN vg_ballot *vg_ballots_in(vg_part part)
{
    return vg_ballots_of(part.blocks, part.channel, part.row);
}

/* A voxel's observations, of either kind. */
HC_FN uint32_t vg_count_in(vg_part part, int voxel)
{
    return part.channel->is_label ? vg_total_votes(vg_ballots_in(part)[voxel])
                                  : (uint32_t)vg_counts_in(part)[voxel];
}

HC_FN uint32_t vg_weight_in(vg_part part, int voxel)
{
    return part.blocks->weight[part.row].voxels[voxel];
}

HC_FN bool vg_is_sound_sum(int32_t sum, uint32_t count)
{
    static_assert((int)VG_HALF_SPAN == (int)VG_TRUNCATION_UNITS, "both sums have the same bounds");
    return vg_is_sound_geometry(sum, count);
}

/* A float would lose the small steps by which a heavy voxel follows a change. */
HC_FN int32_t vg_scale_sum(double sum, double ratio)
{
    return (int32_t)(sum * ratio + (sum < 0 ? -0.5 : 0.5));
}

HC_FN void vg_note_loss(vg_part part, bool lost)
{
    vg_note_inexact(part.blocks, lost ? part.channel->inexact : 0);
}

typedef struct vg_thinning {
    uint64_t factor;     /* of the counts, though it leaves at least 1 */
    bool follows_weight; /* no count stays above its voxel's weight; else above the cap */
} vg_thinning;

HC_FN uint32_t vg_count_left(vg_part part, vg_thinning how, int voxel, uint32_t count)
{
    const uint32_t share = HC_MAX((uint32_t)(count * how.factor >> 32), 1U);
    return HC_MIN(share, how.follows_weight ? vg_weight_in(part, voxel) : part.blocks->max_weight);
}

/* For the whole group: lowers the counts, and keeps means and winners. Returns whether any fell. */
HC_FN bool vg_thin_part(vg_part part, vg_thinning how)
{
    const int size = part.channel->size;
    const int team = vg_team_for(size);
    VG_FOR_ELEMENTS (voxel, part.channel->is_label ? 0 : VG_VOXELS, team) {
        const uint32_t count = (uint32_t)vg_counts_in(part)[voxel];
        const uint32_t left = vg_count_left(part, how, voxel, count);
        if (left < count) {
            const double ratio = (double)left / count;
            int32_t *sums = vg_sums_in(part, voxel);
            VG_FOR_COMPONENTS (i, size, team) {
                sums[i] = vg_scale_sum(sums[i], ratio);
            }
        }
    }
    hc_barrier();
    bool lost = false;
    HC_FOR_ITEMS (voxel, VG_VOXELS) {
        const uint32_t count = vg_count_in(part, voxel);
        const uint32_t left = vg_count_left(part, how, voxel, count);
        if (left < count && part.channel->is_label) {
            vg_ballots_in(part)[voxel] = vg_thin_ballot(vg_ballots_in(part)[voxel], left);
        } else if (left < count) {
            vg_counts_in(part)[voxel] = (int32_t)left;
        }
        lost |= left < count;
    }
    vg_note_loss(part, lost);
    return hc_group_any(lost);
}

#endif
