/* The third step for a batch: add its frames to the touched blocks. A group gathers all that the
 * batch says about one block, then reads and writes the block once. */
#ifndef VOXELGRID_FUSE_H
#define VOXELGRID_FUSE_H

#include "plugin/voxelgrid/gains.h"
#include "plugin/voxelgrid/projection.h"

typedef struct vg_fuse_args {
    vg_blocks blocks;
    vg_batch batch;
    vg_step_of_batch step;
} vg_fuse_args;

/* What a kernel is compiled for, so that it pays for nothing else. */
typedef struct vg_needs {
    bool color;
    bool all_plain;
} vg_needs;

/* Adds one frame's observations to `gains`, and returns whether there were any. Projecting,
 * fetching and adding are separate loops, since a compiler cannot widen them as one. */
HC_FN bool vg_observe(const vg_frame *frame, hc_key key, const vg_blocks *blocks, vg_needs needs,
                      vg_gains *gains)
{
    const float truncation = blocks->truncation;
    const float units = blocks->units_per_metre;
    const float slope_step = frame->sampler.slope_step;
    vg_projections voxels;
    vg_look_at(frame, needs.all_plain, key, vg_voxel_lattice(), &voxels);

    vg_pixel pixels[VG_VOXEL_SLOTS];
    vg_fetch_pixels(frame, &voxels, pixels);

    uint32_t any = 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        float distance = vg_distance_seen(&voxels, slot, pixels[slot], slope_step);
        uint32_t seen = distance >= -truncation;
        float clamped = hc_min(seen ? distance : 0.0F, truncation);
        uint32_t weight = needs.all_plain ? 1 : vg_weight_of(pixels[slot]);
        /* Made positive first, so that truncating rounds to the nearest. */
        gains->tsdf[slot] += ((int32_t)(clamped * units + 32768.5F) - 32768) * (int32_t)weight;
        gains->weight[slot] += seen * weight;
        any |= seen;
        if (needs.color) {
            /* A voxel far in front of the surface is not of the surface's colour. */
            uint32_t color = pixels[slot].color & (fabsf(distance) <= truncation ? UINT32_MAX : 0);
            gains->low_color[slot] += vg_low_color_gain(color);
            gains->high_color[slot] += vg_high_color_gain(color);
        }
    }
    return any;
}

/* Sets `gains` to the sum over `frames`, and returns those frames that observed anything. */
HC_FN uint32_t vg_gather(const vg_fuse_args *args, hc_key key, uint32_t frames, vg_needs needs,
                         vg_gains *gains)
{
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        gains->tsdf[slot] = 0;
        gains->weight[slot] = gains->low_color[slot] = gains->high_color[slot] = 0;
    }
    uint32_t observers = 0;
    HC_FOR_BITS (index, frames) {
        const vg_frame *frame = &args->batch.frames[vg_batch_slot(&args->batch, (uint32_t)index)];
        observers |= (uint32_t)vg_observe(frame, key, &args->blocks, needs, gains) << index;
    }
    return observers;
}

/* Takes back frames whose sum overflowed, and adds them one by one, so that batches never show in
 * the result. */
HC_FN void vg_fuse_singly(const vg_fuse_args *args, uint32_t row, uint32_t frames, bool all_plain)
{
    const vg_blocks *blocks = &args->blocks;
    const bool with_color = blocks->color != NULL;
    const vg_needs needs = {true, all_plain};
    vg_gains gains;
    vg_gather(args, vg_key_at(blocks, row), frames, needs, &gains);
    vg_add_gains(blocks, row, with_color, &gains, -1);
    HC_FOR_BITS (index, frames) {
        vg_gather(args, vg_key_at(blocks, row), 1U << index, needs, &gains);
        vg_make_room(blocks, row, with_color, &gains);
        vg_add_gains(blocks, row, with_color, &gains, 1);
    }
}

/* Returns the frames that observed any of this thread's voxels, and gives whether a sum wrapped.
 * Called with constant `needs`. */
HC_FN uint32_t vg_fuse_frames(const vg_fuse_args *args, uint32_t row, hc_key key, uint32_t frames,
                              vg_needs needs, bool *wrapped)
{
    vg_gains gains;
    const uint32_t observers = vg_gather(args, key, frames, needs, &gains);
    *wrapped = observers && vg_add_gains(&args->blocks, row, needs.color, &gains, 1);
    return observers;
}

HC_FN void vg_end_fusing(const vg_fuse_args *args, uint32_t row, bool was_active,
                         uint32_t observers)
{
    if (!was_active) {
        observers = hc_group_or(observers);
    }
    const bool observed = hc_group_any(observers != 0);
    if (hc_is_leader()) {
        const uint32_t first = observers ? (uint32_t)hc_lowest_bit(observers) : 0;
        vg_receipt *tally = &args->batch.tallies[vg_batch_slot(&args->batch, first)];
        vg_close_block(&args->blocks, row, observed, args->step.revision,
                       was_active ? NULL : tally);
    }
}

HC_FN void vg_fuse_block(const vg_fuse_args *args, uint32_t group, bool all_plain)
{
    const vg_blocks *blocks = &args->blocks;
    const uint32_t row = blocks->work[group];
    const hc_key key = vg_key_at(blocks, row);
    const uint32_t marks = blocks->states[row].marks;
    const bool was_active = blocks->states[row].active;

    vg_expect_block(blocks, row);

    /* A batch that ran short of rows changes no voxel; it only takes its marks back. */
    const uint32_t frames = blocks->table.counters->shortage ? 0 : marks;
    const vg_needs with_color = {true, all_plain};
    const vg_needs without = {false, all_plain};
    bool wrapped = false;
    uint32_t observers = blocks->color
                             ? vg_fuse_frames(args, row, key, frames, with_color, &wrapped)
                             : vg_fuse_frames(args, row, key, frames, without, &wrapped);
    if (__builtin_expect(wrapped, false)) {
        vg_fuse_singly(args, row, frames, all_plain);
    }
    vg_end_fusing(args, row, was_active, observers);
}

HC_FN void vg_fuse_plain(const vg_fuse_args *args, uint32_t group)
{
    vg_fuse_block(args, group, true);
}
HC_DENSE_KERNEL(vg_fuse_plain, vg_fuse_args, 8)

HC_FN void vg_fuse(const vg_fuse_args *args, uint32_t group)
{
    vg_fuse_block(args, group, false);
}
HC_KERNEL(vg_fuse, vg_fuse_args)

/* A cap applies after each frame, so that batches never show in the result. */
HC_FN void vg_fuse_capped(const vg_fuse_args *args, uint32_t group)
{
    const vg_blocks *blocks = &args->blocks;
    const uint32_t row = blocks->work[group];
    const uint32_t marks = blocks->states[row].marks;
    const bool was_active = blocks->states[row].active;
    const vg_needs needs = {true, false};
    uint32_t observers = 0;
    vg_expect_block(blocks, row);
    HC_FOR_BITS (index, blocks->table.counters->shortage ? 0 : marks) {
        vg_gains gains;
        const uint32_t observer =
            vg_gather(args, vg_key_at(blocks, row), 1U << index, needs, &gains);
        if (observer) {
            vg_add_observation(blocks, row, blocks->color != NULL, &gains);
            vg_cap_block(blocks, row);
        }
        observers |= observer;
    }
    vg_end_fusing(args, row, was_active, observers);
}
HC_KERNEL(vg_fuse_capped, vg_fuse_args)

#endif
