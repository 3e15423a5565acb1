/* A channel at a place between voxels. A vector is mixed from the corners that have one. A label is
 * that of the nearest corner that has one. */
#ifndef VOXELGRID_CHANNELS_BLEND_H
#define VOXELGRID_CHANNELS_BLEND_H

#include "plugin/voxelgrid/channels/sums.h"
#include "plugin/voxelgrid/cube.h"

enum { VG_BLENDS = HC_CUDA_GROUP_THREADS }; /* that a group makes at a time */

/* Below this share of the nearest corner's, one is left out: it is mostly there only because the
 * position of a vertex was rounded. */
#define VG_LEAST_SHARE 0x1p-12F

/* The corners of a cell that have weight. */
typedef struct vg_spot {
    int corners;
    uint32_t rows[8];
    uint16_t voxels[8];
    float shares[8];
} vg_spot;

HC_FN void vg_add_corner(vg_spot *spot, uint32_t row, int voxel, int corner, const float place[3])
{
    float share = 1.0F;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        share *= corner >> axis & 1 ? place[axis] : 1.0F - place[axis];
    }
    spot->rows[spot->corners] = row;
    spot->voxels[spot->corners] = (uint16_t)voxel;
    spot->shares[spot->corners++] = share + 1e-9F; /* a far corner's value is better than none */
}

HC_FN vg_ballot vg_nearest_ballot(const vg_blocks *blocks, const vg_channel *channel,
                                  const vg_spot *spot)
{
    vg_ballot nearest = HC_ZEROED;
    uint32_t untried = (1U << spot->corners) - 1;
    for (int turn = 0; turn < spot->corners && nearest.slots[0] == 0; turn++) { /* mostly one */
        int chosen = 0;
        float best = 0.0F;
        for (int i = 0; i < spot->corners; i++) {
            const float share = untried >> i & 1 ? spot->shares[i] : 0.0F;
            chosen = share > best ? i : chosen;
            best = hc_max(best, share);
        }
        untried &= ~(1U << chosen);
        nearest = vg_ballots_of(blocks, channel, spot->rows[chosen])[spot->voxels[chosen]];
    }
    return nearest;
}

/* A mean is the sum of these sums times their factors. Unused terms have a factor of 0. */
typedef struct vg_blend {
    int terms;
    float count; /* observations, interpolated */
    const int32_t *sums[8];
    float factors[8];
} vg_blend;

HC_FN void vg_make_blend(const vg_blocks *blocks, const vg_channel *channel, const vg_spot *spot,
                         vg_blend *blend)
{
    float counts[8];
    float best = 0.0F;
    HC_UNROLL
    for (int i = 0; i < 8; i++) {
        counts[i] = i < spot->corners
                        ? (float)vg_counts_of(blocks, channel, spot->rows[i])[spot->voxels[i]]
                        : 0.0F;
        best = counts[i] > 0.0F ? hc_max(best, spot->shares[i]) : best;
    }
    int terms = 0;
    float total = 0.0F;
    float count = 0.0F;
    HC_UNROLL
    for (int i = 0; i < 8; i++) {
        if (counts[i] > 0.0F && spot->shares[i] >= best * VG_LEAST_SHARE) {
            blend->sums[terms] = vg_sums_of(blocks, channel, spot->rows[i], spot->voxels[i]);
            blend->factors[terms++] = spot->shares[i] / counts[i];
            total += spot->shares[i];
            count += spot->shares[i] * counts[i];
        }
    }
    blend->terms = terms;
    blend->count = count;
    const float scale = terms > 0 ? 1.0F / total : 0.0F;
    for (int i = 0; terms > 0 && i < 8; i++) {
        blend->sums[i] = blend->sums[i < terms ? i : 0];
        blend->factors[i] = i < terms ? blend->factors[i] * scale : 0.0F;
    }
}

/* In the channel's steps. Called with a constant number of `terms`, no fewer than the blend has. */
HC_FN float vg_blended(const vg_blend *blend, int terms, int component)
{
    float mean = 0.0F;
    HC_UNROLL
    for (int i = 0; i < terms; i++) {
        mean += blend->factors[i] * (float)blend->sums[i][component];
    }
    return mean;
}

#endif
