/* The last step for a cloud: reduce a block's rays to one observation of each voxel, and add that.
 */
#ifndef VOXELGRID_CLOUD_FUSE_H
#define VOXELGRID_CLOUD_FUSE_H

#include "hashcore/lanes.h"
#include "plugin/voxelgrid/cloud_touch.h"
#include "plugin/voxelgrid/gains.h"

enum {
    VG_RAY_VOXELS = 4 * VG_EDGE, /* that a ray can observe in one block */
    VG_FULL_SHARE = 63,          /* so that the shares of the largest cloud fit in 32 bits */
    VG_RAYS_AT_ONCE = HC_CUDA_GROUP_THREADS
};

/* Sums of share * value, in two words. */
typedef struct vg_wide_sums {
    uint32_t low[VG_VOXELS], high[VG_VOXELS];
} vg_wide_sums;

typedef struct vg_cloud_sums {
    alignas(64) uint32_t shares[VG_VOXELS];
    vg_wide_sums distances; /* raised by VG_TRUNCATION_UNITS */
    vg_wide_sums channels[3];
    vg_cloud_ray rays[VG_RAYS_AT_ONCE]; /* that are being added */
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

/* Adds what a ray says of its voxels from number `first` on, in the block whose corner is `start`.
 */
HC_FN void vg_spread_ray(const vg_cloud_ray *ray, const int start[3], int first,
                         float units_per_voxel, bool with_color, vg_cloud_sums *sums)
{
    const int corner[3] = {VG_TURNED(start, ray->axis, 0), VG_TURNED(start, ray->axis, 1),
                           VG_TURNED(start, ray->axis, 2)};
    int voxels[HC_LANES];
    int shares[HC_LANES];
    int distances[HC_LANES];
    uint32_t lanes = 0;
    HC_FOR_LANES (lane) {
        const int item = first + lane;
        const int layer = corner[0] + (item >> 2);
        int inside = (layer >= ray->layers[0]) & (layer <= ray->layers[1]);
        int turned = item >> 2;
        float share = (float)(VG_FULL_SHARE - 1);
        float ahead = ray->end[0] - (float)layer;
        HC_UNROLL
        for (int side = 0; side < 2; side++) {
            const float cut = vg_cut_at(ray, side, layer);
            const int place = vg_floor(cut) + (item >> side & 1);
            inside &= (uint32_t)(place - corner[1 + side]) < VG_EDGE;
            turned |= (place & 7) << (3 + 3 * side);
            share *= 1.0F - fabsf(cut - (float)place);
            ahead += (ray->end[1 + side] - (float)place) * ray->slopes[side];
        }
        const float limit = (float)VG_TRUNCATION_UNITS;
        const float distance =
            hc_min(hc_max(ahead * ray->heading * units_per_voxel, -limit), limit);
        voxels[lane] = (turned << 3 * ray->axis | turned >> (9 - 3 * ray->axis)) & (VG_VOXELS - 1);
        shares[lane] = (int)share + 1;
        distances[lane] = shares[lane] * (int)vg_round(distance + limit);
        lanes |= (uint32_t)inside << lane;
    }
    const int channels = with_color ? 3 : 0;
    HC_FOR_LANES_IN (lane, lanes) {
        hc_scratch_add(&sums->shares[voxels[lane]], (uint32_t)shares[lane]);
        vg_add_wide(&sums->distances, voxels[lane], (uint32_t)distances[lane]);
        HC_UNROLL
        for (int channel = 0; channel < channels; channel++) {
            vg_add_wide(&sums->channels[channel], voxels[lane],
                        (uint32_t)shares[lane] * (ray->color >> 8 * channel & 0xFF));
        }
    }
}

HC_FN void vg_sum_rays(const vg_cloud_args *args, const uint32_t *sorted, uint32_t count,
                       const int start[3], bool with_color, vg_cloud_sums *sums)
{
    vg_cloud_ray *rays = sums->rays;
    const int channels = with_color ? 3 : 0;
    const vg_blocks *blocks = &args->claims.blocks;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        const int voxel = hc_slot_item(slot);
        sums->shares[voxel] = sums->distances.low[voxel] = sums->distances.high[voxel] = 0;
        HC_UNROLL
        for (int channel = 0; channel < channels; channel++) {
            sums->channels[channel].low[voxel] = sums->channels[channel].high[voxel] = 0;
        }
    }
    for (uint32_t done = 0; done < count; done += VG_RAYS_AT_ONCE) {
        const uint32_t taken = HC_MIN(count - done, (uint32_t)VG_RAYS_AT_ONCE);
        HC_FOR_ITEMS (i, taken) { /* fetched together, so that the cache misses overlap */
            rays[i] = args->rays[sorted[done + (uint32_t)i]];
        }
        hc_barrier();
        HC_FOR_PACKETS (item, taken * VG_RAY_VOXELS) {
            vg_spread_ray(&rays[item / VG_RAY_VOXELS], start, item % VG_RAY_VOXELS,
                          blocks->units_per_metre * blocks->voxel_size, with_color, sums);
        }
        hc_barrier();
    }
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

/* Called with a constant `with_color`. */
HC_FN bool vg_fuse_block_of_cloud(const vg_cloud_args *args, uint32_t row, uint32_t rays,
                                  bool with_color, vg_cloud_sums *sums)
{
    const vg_blocks *blocks = &args->claims.blocks;
    const hc_key key = vg_key_at(blocks, row);
    const hc_key anchor = args->sensor.anchor;
    const int start[3] = {(key.x - anchor.x) * VG_EDGE, (key.y - anchor.y) * VG_EDGE,
                          (key.z - anchor.z) * VG_EDGE};
    vg_gains gains;
    if (with_color) {
        vg_prefetch_block(blocks, row);
    } else {
        vg_prefetch_geometry(blocks, row);
    }
    vg_sum_rays(args, &args->sorted_rays[blocks->states[row].first_ray], rays, start, with_color,
                sums);
    const bool observed = vg_reduce_sums(args, sums, start, with_color, &gains);
    if (observed && vg_add_gains(blocks, row, with_color, &gains, 1)) {
        vg_add_gains(blocks, row, with_color, &gains, -1);
        vg_add_observation(blocks, row, with_color, &gains);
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
    observed = hc_group_any(observed);
    if (hc_is_leader()) {
        vg_close_block(blocks, row, observed, args->revision,
                       blocks->states[row].active ? NULL : args->tally);
    }
}
HC_KERNEL(vg_fuse_cloud, vg_cloud_args)

#endif
