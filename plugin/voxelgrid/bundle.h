/* Follows a cloud's rays through one block, and sums what they say of its voxels. */
#ifndef VOXELGRID_BUNDLE_H
#define VOXELGRID_BUNDLE_H

#include "hashcore/lanes.h"
#include "plugin/voxelgrid/cloud_ray.h"

enum { VG_FULL_SHARE = 63 }; /* so that the shares of the largest cloud fit in 32 bits */

/* Sums of share * value, in two words. */
typedef struct vg_wide_sums {
    uint32_t low[VG_VOXELS], high[VG_VOXELS];
} vg_wide_sums;

HC_FN void vg_add_wide(vg_wide_sums *sums, int voxel, uint32_t value)
{
    if (hc_scratch_add(&sums->low[voxel], value) > UINT32_MAX - value) {
        hc_scratch_add(&sums->high[voxel], 1);
    }
}

HC_FN uint32_t vg_wide_mean(const vg_wide_sums *sums, int voxel, float per_share)
{
    return vg_round(((float)(int32_t)sums->high[voxel] * 4294967296.0F + (float)sums->low[voxel]) *
                    per_share);
}

/* A ray for each lane, with its layers cut down to one block's. Starts zeroed. */
typedef struct vg_bundle {
    float end[3][HC_LANES], heading[HC_LANES], slopes[2][HC_LANES];
    int layer[HC_LANES], last_layer[HC_LANES];
    int corner[3][HC_LANES]; /* the block's, in the ray's order of axes */
    int axis[HC_LANES];
    uint32_t color[HC_LANES];
} vg_bundle;

/* `start` is the block's corner. */
HC_FN void vg_load_bundle(const vg_cloud_ray *rays, const uint32_t *indices, uint32_t lanes,
                          const int start[3], vg_bundle *bundle)
{
    HC_FOR_LANES_IN (lane, lanes) {
        const vg_cloud_ray ray = rays[indices[lane]];
        HC_UNROLL
        for (int i = 0; i < 3; i++) {
            bundle->end[i][lane] = ray.end[i];
        }
        bundle->heading[lane] = ray.heading;
        bundle->slopes[0][lane] = ray.slopes[0];
        bundle->slopes[1][lane] = ray.slopes[1];
        bundle->layer[lane] = ray.layers[0];
        bundle->last_layer[lane] = ray.layers[1];
        bundle->axis[lane] = ray.axis;
        bundle->color[lane] = ray.color;
    }
    const int corner[3] = {start[0], start[1], start[2]};
    HC_FOR_LANES (lane) {
        HC_UNROLL
        for (int i = 0; i < 3; i++) {
            bundle->corner[i][lane] = VG_TURNED(corner, bundle->axis[lane], i);
        }
        bundle->layer[lane] = HC_MAX(bundle->layer[lane], bundle->corner[0][lane]);
        bundle->last_layer[lane] =
            HC_MIN(bundle->last_layer[lane], bundle->corner[0][lane] + VG_EDGE - 1);
    }
}

/* What the rays say of the four voxels around them in one layer. */
typedef struct vg_layer {
    int voxels[4][HC_LANES], shares[4][HC_LANES], distances[4][HC_LANES];
} vg_layer;

/* Moves the rays on by a layer. Gives the lanes that observe each of the four voxels, and returns
 * those that have more layers. */
HC_FN uint32_t vg_cross_layer(vg_bundle *rays, float units_per_voxel, vg_layer *seen,
                              uint32_t observers[4])
{
    const float limit = (float)VG_TRUNCATION_UNITS;
    uint32_t pairs[2] = {0, 0}; /* of masks */
    uint32_t unfinished = 0;
    HC_FOR_LANES (lane) {
        const int layer = rays->layer[lane]++;
        int places[2][2];
        int usable[2][2];
        float nearness[2][2];
        float ahead[2][2];
        HC_UNROLL
        for (int i = 0; i < 4; i++) {
            const int side = i / 2;
            const float slope = rays->slopes[side][lane];
            const float cut =
                vg_cut_at(rays->end[0][lane], rays->end[1 + side][lane], slope, layer);
            const int place = vg_first_in_reach(cut) + i % 2;
            places[side][i % 2] = (place & 7) << (3 + 3 * side);
            usable[side][i % 2] = (place <= vg_last_in_reach(cut)) &
                                  ((uint32_t)(place - rays->corner[1 + side][lane]) < VG_EDGE);
            nearness[side][i % 2] = 1.0F - fabsf(cut - (float)place);
            ahead[side][i % 2] = (rays->end[1 + side][lane] - (float)place) * slope;
        }
        HC_UNROLL
        for (int i = 0; i < 4; i++) {
            const int turned = (layer & 7) | places[0][i % 2] | places[1][i / 2];
            const int shift = 3 * rays->axis[lane];
            const float way = rays->end[0][lane] - (float)layer + ahead[0][i % 2] + ahead[1][i / 2];
            const float distance =
                hc_min(hc_max(way * (rays->heading[lane] * units_per_voxel), -limit), limit);
            seen->voxels[i][lane] = (turned << shift | turned >> (9 - shift)) & (VG_VOXELS - 1);
            seen->shares[i][lane] =
                (int)(nearness[0][i % 2] * nearness[1][i / 2] * (float)VG_FULL_SHARE);
            seen->distances[i][lane] = seen->shares[i][lane] * (int)vg_round(distance + limit);
            pairs[i / 2] |= (uint32_t)(usable[0][i % 2] & usable[1][i / 2]) << (lane + i % 2 * 16);
        }
        unfinished |= hc_lane_bit(layer < rays->last_layer[lane], lane);
    }
    HC_UNROLL
    for (int i = 0; i < 4; i++) {
        observers[i] = pairs[i / 2] >> i % 2 * 16;
    }
    return unfinished;
}

/* A block's corner, in voxels from the anchor's. */
HC_FN void vg_corner_from(hc_key anchor, hc_key key, int start[3])
{
    start[0] = (key.x - anchor.x) * VG_EDGE;
    start[1] = (key.y - anchor.y) * VG_EDGE;
    start[2] = (key.z - anchor.z) * VG_EDGE;
}

#endif
