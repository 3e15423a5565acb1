/* The last step for a cloud: reduce a block's rays to one observation of each voxel, and add that.
 */
#ifndef VOXELGRID_CLOUD_FUSE_H
#define VOXELGRID_CLOUD_FUSE_H

#include "hashcore/lanes.h"
#include "plugin/voxelgrid/cloud_touch.h"
#include "plugin/voxelgrid/gains.h"

enum { VG_FULL_SHARE = 63 }; /* so that the shares of the largest cloud fit in 32 bits */

/* Sums of share * value, in two words. */
typedef struct vg_wide_sums {
    uint32_t low[VG_VOXELS], high[VG_VOXELS];
} vg_wide_sums;

typedef struct vg_cloud_sums {
    alignas(64) uint32_t shares[VG_VOXELS];
    vg_wide_sums distances; /* raised by VG_TRUNCATION_UNITS */
    vg_wide_sums channels[3];
} vg_cloud_sums;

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

HC_FN void vg_sum_bundle(vg_bundle *rays, uint32_t lanes, float units_per_voxel, int channels,
                         vg_cloud_sums *sums)
{
    while (lanes) {
        vg_layer seen;
        uint32_t observers[4];
        const uint32_t unfinished = vg_cross_layer(rays, units_per_voxel, &seen, observers);
        HC_UNROLL
        for (int i = 0; i < 4; i++) {
            HC_FOR_LANES_IN (lane, observers[i] & lanes) {
                const int voxel = seen.voxels[i][lane];
                const uint32_t share = (uint32_t)seen.shares[i][lane];
                hc_scratch_add(&sums->shares[voxel], share);
                vg_add_wide(&sums->distances, voxel, (uint32_t)seen.distances[i][lane]);
                HC_UNROLL
                for (int channel = 0; channel < channels; channel++) {
                    vg_add_wide(&sums->channels[channel], voxel,
                                share * (rays->color[lane] >> 8 * channel & 0xFF));
                }
            }
        }
        lanes &= unfinished;
    }
}

HC_FN void vg_sum_rays(const vg_cloud_args *args, const uint32_t *sorted, uint32_t count,
                       const int start[3], bool with_color, vg_cloud_sums *sums)
{
    const vg_blocks *blocks = &args->claims.blocks;
    const int channels = with_color ? 3 : 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        const int voxel = hc_slot_item(slot);
        sums->shares[voxel] = sums->distances.low[voxel] = sums->distances.high[voxel] = 0;
        HC_UNROLL
        for (int channel = 0; channel < channels; channel++) {
            sums->channels[channel].low[voxel] = sums->channels[channel].high[voxel] = 0;
        }
    }
    hc_barrier();
    HC_FOR_PACKETS (first, count) {
        const uint32_t lanes = hc_lanes_below((uint64_t)first, count);
        vg_bundle bundle = HC_ZEROED;
        vg_load_bundle(args->rays, sorted + first, lanes, start, &bundle);
        vg_sum_bundle(&bundle, lanes, blocks->units_per_metre * blocks->voxel_size, channels, sums);
    }
    hc_barrier();
}

/* Returns whether any of this thread's voxels was observed. */
HC_FN bool vg_reduce_sums(const vg_cloud_args *args, const vg_cloud_sums *sums, const int start[3],
                          bool with_color, vg_gains *gains)
{
    const float most = args->full_weight_range > 0.0F ? (float)VG_MAX_OBSERVATION_WEIGHT : 1.0F;
    uint32_t any = 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        const int voxel = hc_slot_item(slot);
        const uint32_t seen = sums->shares[voxel] != 0;
        const float per_share = 1.0F / hc_max((float)sums->shares[voxel], 1.0F);
        float way[3];
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            way[axis] =
                (float)(start[axis] + (voxel >> 3 * axis & 7)) - args->sensor.to_point[axis][3];
        }
        const uint32_t weight = seen * vg_whole_weight(most * vg_share_at(args->full_weight_range,
                                                                          vg_squared_length(way)));
        gains->weight[slot] = weight;
        gains->tsdf[slot] =
            (int32_t)weight *
            ((int32_t)vg_wide_mean(&sums->distances, voxel, per_share) - VG_TRUNCATION_UNITS);
        gains->red_blue[slot] = gains->green_count[slot] = 0;
        if (with_color) {
            gains->red_blue[slot] = vg_wide_mean(&sums->channels[0], voxel, per_share) |
                                    vg_wide_mean(&sums->channels[2], voxel, per_share) << 16;
            gains->green_count[slot] =
                vg_wide_mean(&sums->channels[1], voxel, per_share) | seen << 16;
        }
        any |= seen;
    }
    return any;
}

/* Sets `gains` to what a block's rays observe, and returns whether that is any of this thread's
 * voxels. Called with a constant `with_color`, like the next. */
HC_FN bool vg_gather_rays(const vg_cloud_args *args, uint32_t row, uint32_t rays, bool with_color,
                          vg_cloud_sums *sums, vg_gains *gains)
{
    const vg_blocks *blocks = &args->claims.blocks;
    const hc_key key = vg_key_at(blocks, row);
    const hc_key anchor = args->sensor.anchor;
    const int start[3] = {(key.x - anchor.x) * VG_EDGE, (key.y - anchor.y) * VG_EDGE,
                          (key.z - anchor.z) * VG_EDGE};
    if (with_color) {
        vg_prefetch_block(blocks, row);
    } else {
        vg_prefetch_geometry(blocks, row);
    }
    vg_sum_rays(args, &args->sorted_rays[blocks->states[row].place], rays, start, with_color, sums);
    return vg_reduce_sums(args, sums, start, with_color, gains);
}

HC_FN bool vg_fuse_block_of_cloud(const vg_cloud_args *args, uint32_t row, uint32_t rays,
                                  bool with_color, vg_cloud_sums *sums)
{
    vg_gains gains;
    const bool observed = vg_gather_rays(args, row, rays, with_color, sums, &gains);
    if (observed) {
        vg_add_observation(&args->claims.blocks, row, with_color, &gains);
    }
    return observed;
}

HC_FN void vg_fuse_cloud(const vg_cloud_args *args, uint32_t group)
{
    HC_SCRATCH vg_cloud_sums sums;
    const vg_blocks *blocks = &args->claims.blocks;
    const uint32_t row = blocks->work[group];
    const uint32_t rays = blocks->states[row].marks;
    bool observed = false;
    if (!blocks->table.counters->shortage) { /* otherwise it only takes its marks back */
        observed = args->has_color ? vg_fuse_block_of_cloud(args, row, rays, true, &sums)
                                   : vg_fuse_block_of_cloud(args, row, rays, false, &sums);
    }
    if (observed && blocks->max_weight < VG_MAX_WEIGHT) {
        vg_cap_block(blocks, row);
    }
    observed = hc_group_any(observed);
    if (hc_is_leader()) {
        vg_close_block(blocks, row, observed, args->step.revision,
                       blocks->states[row].active ? NULL : args->step.tally);
    }
}
HC_KERNEL(vg_fuse_cloud, vg_cloud_args)

#endif
