/* The kernel behind fusion.c for frames. They come one by one, so that batches never show in the
 * result, and the block stays in the cache meanwhile. */
#ifndef VOXELGRID_CHANNELS_FRAME_KERNELS_H
#define VOXELGRID_CHANNELS_FRAME_KERNELS_H

#include "plugin/voxelgrid/channels/observe.h"
#include "plugin/voxelgrid/projection.h"

typedef struct vg_frame_scratch {
    vg_observed observed;
    int pixels[VG_VOXELS];            /* of depth, for each listed voxel */
    float u[VG_VOXELS], v[VG_VOXELS]; /* their centres, from the image's corner */
} vg_frame_scratch;

/* Lists the voxels that would get the frame's colour. */
HC_FN void vg_list_near_surface(const vg_frame *frame, const vg_blocks *blocks, uint32_t row,
                                vg_frame_scratch *scratch)
{
    const float truncation = blocks->truncation;
    vg_projections voxels;
    vg_pixel pixels[VG_VOXEL_SLOTS];
    uint32_t near[VG_VOXEL_SLOTS];
    vg_look_at(frame, false, vg_key_at(blocks, row), vg_voxel_lattice(), &voxels);
    vg_fetch_pixels(frame, &voxels, pixels);
    const float slope_step = frame->sampler.slope_step;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        near[slot] = fabsf(vg_distance_seen(&voxels, slot, pixels[slot], slope_step)) <= truncation;
    }
    vg_start_list(&scratch->observed);
    HC_UNROLL
    for (int slot = 0; slot < VG_VOXEL_SLOTS; slot++) {
        if (near[slot]) {
            scratch->pixels[vg_list_voxel(&scratch->observed, hc_slot_item(slot))] =
                (int)voxels.indices[slot];
        }
    }
    hc_barrier();
    const int count = (int)scratch->observed.count;
    const int pitch = frame->pitch;
    const double per_pitch = 1.0 / pitch; /* SIMD cannot divide whole numbers */
    HC_FOR_ITEMS (i, count) {
        const int v = (int)((scratch->pixels[i] + 0.5) * per_pitch);
        scratch->u[i] = (float)(scratch->pixels[i] - v * pitch) + 0.5F;
        scratch->v[i] = (float)v + 0.5F;
    }
}

/* Returns whether any of this thread's elements was cut off. */
HC_FN bool vg_find_elements(const vg_frame *frame, vg_values values, vg_frame_scratch *scratch)
{
    const float across = (float)values.width / (float)frame->width;
    const float down = (float)values.height / (float)frame->height;
    const int count = (int)scratch->observed.count;
    int *elements = scratch->observed.elements;
    HC_FOR_ITEMS (i, count) {
        elements[i] = (int)(scratch->v[i] * down) * values.width + (int)(scratch->u[i] * across);
    }
    uint32_t states = 0;
    HC_FOR_ITEMS (i, count) {
        const uint32_t state = values.states ? values.states[elements[i]] : (uint32_t)VG_ABSENT;
        elements[i] = state == VG_ABSENT ? VG_NO_ELEMENT : elements[i];
        states |= state;
    }
    return states & VG_CUT_OFF;
}

HC_FN void vg_observe_frame(const vg_observe_args *args, uint32_t row, int index,
                            vg_frame_scratch *scratch)
{
    const vg_frame *frame = &args->batch.frames[vg_batch_slot(&args->batch, (uint32_t)index)];
    vg_list_near_surface(frame, &args->blocks, row, scratch);
    HC_ROLLED
    for (int i = 0; i < args->channels.count && scratch->observed.count > 0; i++) {
        const vg_part part = {&args->blocks, &args->channels.items[i], row};
        const vg_values values = vg_values_of(args, index, i);
        if (!vg_takes_part(args, part.channel, &values)) {
            continue;
        }
        vg_note_cut(args, index, i, vg_find_elements(frame, values, scratch));
        hc_barrier();
        const vg_components given = {values.steps, part.channel->size, 0, part.channel->size};
        if (!part.channel->is_label) {
            vg_change_sums(part, args->change, &scratch->observed, given);
        }
        vg_change_counts(part, args->change, &scratch->observed, given);
        hc_barrier();
    }
}

/* All of a narrow channel, and the counts of a wide one. */
HC_FN void vg_prefetch_channels(const vg_observe_args *args, uint32_t row)
{
    for (int i = 0; i < args->channels.count; i++) {
        const vg_channel *channel = &args->channels.items[i];
        const int words = channel->is_label ? VG_BALLOT_SLOTS : channel->size == 1 ? 2 : 1;
        hc_group_prefetch(vg_counts_of(&args->blocks, channel, row), words * VG_VOXELS * 4);
    }
}

HC_FN void vg_observe_frames(const vg_observe_args *args, uint32_t group)
{
    HC_SCRATCH vg_frame_scratch scratch;
    const uint32_t row = args->blocks.work[group];
    const uint32_t frames = args->change == VG_TRY_TAKING ? UINT32_MAX : args->with_values;
    vg_prefetch_channels(args, row);
    HC_FOR_BITS (index, vg_change_applies(args) ? args->blocks.states[row].marks & frames : 0) {
        vg_observe_frame(args, row, index, &scratch);
    }
}
HC_KERNEL(vg_observe_frames, vg_observe_args)

#endif
