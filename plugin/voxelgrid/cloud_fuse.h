/* The last step for a cloud: reduce a block's rays to one observation a voxel, and add that. */
#ifndef VOXELGRID_CLOUD_FUSE_H
#define VOXELGRID_CLOUD_FUSE_H

#include "plugin/voxelgrid/bundle.h"
#include "plugin/voxelgrid/cloud_touch.h"
#include "plugin/voxelgrid/gains.h"

typedef struct vg_cloud_sums {
    alignas(64) uint32_t shares[VG_VOXELS];
    vg_wide_sums distances; /* raised by VG_TRUNCATION_UNITS */
    vg_wide_sums channels[3];
} vg_cloud_sums;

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
                                share * vg_primary_in(rays->color[lane], channel));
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
        const uint64_t color =
            with_color ? vg_pack_color(vg_wide_mean(&sums->channels[0], voxel, per_share),
                                       vg_wide_mean(&sums->channels[1], voxel, per_share),
                                       vg_wide_mean(&sums->channels[2], voxel, per_share), seen)
                       : 0;
        gains->low_color[slot] = (uint32_t)color;
        gains->high_color[slot] = (uint32_t)(color >> 32);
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
    int start[3];
    vg_corner_from(args->sensor.anchor, vg_key_at(blocks, row), start);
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
