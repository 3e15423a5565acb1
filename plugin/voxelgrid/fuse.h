/* The third step for a batch: add its frames to the touched blocks. A group gathers all that the
 * batch says about one block, then reads and writes the block once. */
#ifndef VOXELGRID_FUSE_H
#define VOXELGRID_FUSE_H

#include "plugin/voxelgrid/frame.h"

enum {
    VG_VOXEL_SLOTS = HC_SLOTS(VG_VOXELS),
    VG_RUN_SLOTS = HC_MIN(VG_VOXEL_SLOTS, 32) /* as many as registers hold */
};

typedef struct vg_fuse_args {
    vg_blocks blocks;
    vg_batch batch;
    uint64_t revision; /* of the map once the batch is in */
} vg_fuse_args;

/* What some frames add to this thread's voxels. A batch's colour sums fit in 16 bits each. */
typedef struct vg_gains {
    int32_t tsdf[VG_VOXEL_SLOTS];
    uint32_t weight[VG_VOXEL_SLOTS];
    uint32_t red_blue[VG_VOXEL_SLOTS];
    uint32_t green_count[VG_VOXEL_SLOTS];
} vg_gains;

/* One row of the camera's projection, for voxels numbered from a block's corner. */
typedef struct vg_projector {
    float per_x, per_y, per_z, corner;
} vg_projector;

HC_FN vg_projector vg_make_projector(const vg_camera *camera, int row, hc_key key)
{
    const float *m = camera->to_image[row];
    float corner = m[0] * (float)((key.x - camera->anchor.x) * VG_EDGE) +
                   m[1] * (float)((key.y - camera->anchor.y) * VG_EDGE) +
                   m[2] * (float)((key.z - camera->anchor.z) * VG_EDGE) + m[3];
    vg_projector projector = {m[0], m[1], m[2], corner};
    return projector;
}

HC_FN float vg_project(vg_projector row, int voxel)
{
    return row.corner + row.per_x * (float)(voxel & 7) + row.per_y * (float)(voxel >> 3 & 7) +
           row.per_z * (float)(voxel >> 6);
}

/* Adds one frame's observations to `gains`, and returns whether there were any. Projecting,
 * fetching and adding are separate loops, since a compiler cannot widen them as one. */
HC_FN bool vg_observe(const vg_frame *frame, hc_key key, const vg_blocks *blocks, bool with_color,
                      vg_gains *gains)
{
    const float truncation = blocks->truncation;
    const float units = blocks->units_per_metre;
    const vg_projector to_u = vg_make_projector(&frame->camera, 0, key);
    const vg_projector to_v = vg_make_projector(&frame->camera, 1, key);
    const vg_projector to_depth = vg_make_projector(&frame->camera, 2, key);
    const int width = frame->width;
    const int height = frame->height;
    const int pitch = frame->pitch;
    float depths[VG_VOXEL_SLOTS];
    int indices[VG_VOXEL_SLOTS];
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        int voxel = hc_slot_item(slot);
        float depth = vg_project(to_depth, voxel);
        float inverse = 1.0F / depth;
        float u = vg_project(to_u, voxel) * inverse;
        float v = vg_project(to_v, voxel) * inverse;
        bool inside =
            (depth > 0.0F) & (u >= 0.0F) & (u < (float)width) & (v >= 0.0F) & (v < (float)height);
        depths[slot] = depth;
        indices[slot] = (int)(inside ? v : 0.0F) * pitch + (int)(inside ? u : (float)VG_OUTSIDE);
    }

    const vg_pixel *image = frame->pixels;
    vg_pixel pixels[VG_VOXEL_SLOTS];
    HC_UNROLL
    for (int slot = 0; slot < VG_VOXEL_SLOTS; slot += 3) { /* neighbours mostly share a line */
        hc_prefetch(&image[indices[slot]]);
    }
    HC_UNROLL
    for (int slot = 0; slot < VG_VOXEL_SLOTS; slot++) {
        pixels[slot] = image[indices[slot]];
    }

    uint32_t any = 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        float distance = pixels[slot].depth - depths[slot];
        uint32_t seen = distance >= -truncation;
        float clamped = seen ? hc_min(distance, truncation) : 0.0F;
        /* Made positive first, so that truncating rounds to the nearest. */
        gains->tsdf[slot] += (int32_t)(clamped * units + 32768.5F) - 32768;
        gains->weight[slot] += seen;
        any |= seen;
        if (with_color) {
            /* A voxel far in front of the surface is not of the surface's colour. */
            uint32_t color = pixels[slot].color & (fabsf(distance) <= truncation ? UINT32_MAX : 0);
            gains->red_blue[slot] += color & 0x00FF00FF;
            gains->green_count[slot] += color >> 8 & 0x00FF00FF;
        }
    }
    return any;
}

/* Sets `gains` to the sum over `frames`, and returns those frames that observed anything. */
HC_FN uint32_t vg_gather(const vg_fuse_args *args, hc_key key, uint32_t frames, bool with_color,
                         vg_gains *gains)
{
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        gains->tsdf[slot] = 0;
        gains->weight[slot] = gains->red_blue[slot] = gains->green_count[slot] = 0;
    }
    uint32_t observers = 0;
    HC_FOR_BITS (index, frames) {
        const vg_frame *frame = &args->batch.frames[vg_batch_slot(&args->batch, (uint32_t)index)];
        observers |= (uint32_t)vg_observe(frame, key, &args->blocks, with_color, gains) << index;
    }
    return observers;
}

HC_FN uint64_t vg_color_gain(const vg_gains *gains, int slot)
{
    const uint32_t red_blue = gains->red_blue[slot];
    const uint32_t green_count = gains->green_count[slot];
    return vg_pack_color(red_blue & 0xFFFF, green_count & 0xFFFF, red_blue >> 16,
                         green_count >> 16);
}

HC_FN bool vg_weight_overflows(uint32_t weight, const vg_gains *gains, int slot)
{
    return weight + gains->weight[slot] > VG_MAX_WEIGHT;
}

HC_FN bool vg_color_overflows(uint64_t color, const vg_gains *gains, int slot)
{
    return vg_color_count(color) + (gains->green_count[slot] >> 16) > VG_MAX_COLOR_COUNT;
}

/* Adds the gains (`sign` 1) or takes them back (-1), and returns whether adding made a sum wrap. */
HC_FN bool vg_add_gains(const vg_blocks *blocks, uint32_t row, bool with_color,
                        const vg_gains *gains, int sign)
{
    int32_t *tsdf = blocks->tsdf[row].voxels;
    uint16_t *weight = blocks->weight[row].voxels;
    uint64_t *color = with_color ? blocks->color[row].voxels : NULL;
    uint32_t wrapped = 0;
    /* Each run is loaded whole before its first store, behind which a load would have to wait. */
    for (int first = 0; first < VG_VOXEL_SLOTS; first += VG_RUN_SLOTS) {
        int32_t old_tsdf[VG_RUN_SLOTS];
        uint16_t old_weight[VG_RUN_SLOTS];
        uint64_t old_color[VG_RUN_SLOTS];
        HC_FOR_SLOTS (i, VG_RUN_SLOTS * HC_GROUP_THREADS) {
            const int voxel = hc_slot_item(first + i);
            old_tsdf[i] = tsdf[voxel];
            old_weight[i] = weight[voxel];
            old_color[i] = with_color ? color[voxel] : 0;
        }
        HC_FOR_SLOTS (i, VG_RUN_SLOTS * HC_GROUP_THREADS) {
            const int slot = first + i;
            const int voxel = hc_slot_item(slot);
            wrapped |= vg_weight_overflows(old_weight[i], gains, slot);
            tsdf[voxel] = (int32_t)((uint32_t)old_tsdf[i] + (uint32_t)(sign * gains->tsdf[slot]));
            weight[voxel] = (uint16_t)(old_weight[i] + (uint32_t)sign * gains->weight[slot]);
            if (with_color) {
                wrapped |= vg_color_overflows(old_color[i], gains, slot);
                color[voxel] = old_color[i] + (uint64_t)sign * vg_color_gain(gains, slot);
            }
        }
    }
    return wrapped;
}

/* A sum of `count` values as the sum of half as many with the same mean; `count` is odd. */
HC_FN int32_t vg_halve(int32_t sum, int32_t count)
{
    return (int32_t)(((int64_t)sum + sum / count) / 2);
}

/* Halves the voxels that are full and that the one frame in `gains` observes. */
HC_FN void vg_make_room(const vg_blocks *blocks, uint32_t row, bool with_color,
                        const vg_gains *gains)
{
    uint32_t inexact = 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        int voxel = hc_slot_item(slot);
        if (vg_weight_overflows(blocks->weight[row].voxels[voxel], gains, slot)) {
            int32_t *tsdf = &blocks->tsdf[row].voxels[voxel];
            *tsdf = vg_halve(*tsdf, VG_MAX_WEIGHT);
            blocks->weight[row].voxels[voxel] = (VG_MAX_WEIGHT + 1) / 2;
            inexact |= VG_INEXACT_GEOMETRY;
        }
        if (with_color && vg_color_overflows(blocks->color[row].voxels[voxel], gains, slot)) {
            uint64_t *color = &blocks->color[row].voxels[voxel];
            uint32_t sums[3];
            for (int channel = 0; channel < 3; channel++) {
                sums[channel] =
                    (uint32_t)vg_halve((int32_t)vg_color_sum(*color, channel), VG_MAX_COLOR_COUNT);
            }
            *color = vg_pack_color(sums[0], sums[1], sums[2], (VG_MAX_COLOR_COUNT + 1) / 2);
            inexact |= VG_INEXACT_COLOR;
        }
    }
    if (inexact & ~hc_atomic_load(&blocks->counters->inexact)) {
        hc_atomic_or(&blocks->counters->inexact, inexact);
    }
}

/* Takes back frames whose sum overflowed, and adds them one by one, so that batches never show in
 * the result. */
HC_FN void vg_fuse_singly(const vg_fuse_args *args, uint32_t row, uint32_t frames)
{
    const vg_blocks *blocks = &args->blocks;
    const bool with_color = blocks->color != NULL;
    vg_gains gains;
    vg_gather(args, vg_key_at(blocks, row), frames, true, &gains);
    vg_add_gains(blocks, row, with_color, &gains, -1);
    HC_FOR_BITS (index, frames) {
        vg_gather(args, vg_key_at(blocks, row), 1U << index, true, &gains);
        vg_make_room(blocks, row, with_color, &gains);
        vg_add_gains(blocks, row, with_color, &gains, 1);
    }
}

/* Returns the frames that observed any of this thread's voxels. Called with a constant
 * `with_color`, so that a map without colour pays nothing for it. */
HC_FN uint32_t vg_fuse_frames(const vg_fuse_args *args, uint32_t row, hc_key key, uint32_t frames,
                              bool with_color)
{
    vg_gains gains;
    const uint32_t observers = vg_gather(args, key, frames, with_color, &gains);
    if (observers && vg_add_gains(&args->blocks, row, with_color, &gains, 1)) {
        vg_fuse_singly(args, row, frames);
    }
    return observers;
}

HC_FN void vg_fuse(const vg_fuse_args *args, uint32_t group)
{
    const vg_blocks *blocks = &args->blocks;
    const uint32_t row = blocks->work[group];
    const hc_key key = vg_key_at(blocks, row);
    vg_block_state *state = &blocks->states[row];
    const uint32_t marks = state->marks;
    const bool was_active = state->active;

    vg_prefetch_block(blocks, row);

    /* A batch that ran short of rows changes no voxel; it only takes its marks back. */
    const uint32_t frames = blocks->table.counters->shortage ? 0 : marks;
    uint32_t observers = blocks->color ? vg_fuse_frames(args, row, key, frames, true)
                                       : vg_fuse_frames(args, row, key, frames, false);
    if (!was_active) {
        observers = hc_group_or(observers);
    }
    const bool observed = hc_group_any(observers != 0);
    if (!hc_is_leader()) {
        return;
    }
    state->marks = 0;
    if (observed) {
        state->changed = args->revision;
        hc_atomic_store64(&blocks->page_revisions[row / VG_PAGE_ROWS], args->revision);
    }
    if (observed && !was_active) {
        uint32_t slot = vg_batch_slot(&args->batch, (uint32_t)hc_lowest_bit(observers));
        hc_atomic_add(&args->batch.tallies[slot].figures[VG_BLOCKS_NEW], 1);
        state->active = 1;
        state->born = args->revision;
    }
}
HC_KERNEL(vg_fuse, vg_fuse_args)

#endif
