/* The memory in which frames wait until they are known to be fused. */
#ifndef VOXELGRID_RING_H
#define VOXELGRID_RING_H

#include "plugin/voxelgrid/intake.h"

/* Starts zeroed. */
typedef struct vg_ring {
    uint32_t batch_size, slots;
    uint64_t start; /* a frame, counted from 0, that has the first slot */
    uint32_t patches_per_slot;
    hc_buffer pixels, cells, frames, tallies, receipts;
    size_t value_bytes;                    /* of a slot */
    hc_buffer values;                      /* for the channels */
    hc_buffer corners;                     /* allocated for the first frame with a lens */
    vg_frame cornered[2 * VG_MAX_BATCH];   /* the frame whose corners a slot holds */
    hc_buffer sightings[2 * VG_MAX_BATCH]; /* of air, in a grid that records it */
} vg_ring;

/* Forgets all frames. `batch_size` may be 0, to choose by the size of a slot. */
bool vg_ring_resize(hc_device *device, vg_ring *ring, uint32_t patches_per_slot, size_t value_bytes,
                    uint32_t batch_size);
void vg_ring_clear(hc_device *device, vg_ring *ring);

size_t vg_ring_slot_bytes(const vg_ring *ring); /* of pixels */

static inline uint32_t vg_ring_slot(const vg_ring *ring, uint64_t number)
{
    return (uint32_t)((number - ring->start) % ring->slots);
}

static inline hc_buffer *vg_ring_sighting(vg_ring *ring, uint64_t number)
{
    return &ring->sightings[vg_ring_slot(ring, number)];
}

/* Takes a frame into its slot, which is free and large enough. */
bool vg_ring_fill(vg_grid *grid, vg_ring *ring, uint64_t number, const vg_input *input,
                  vg_intake *intake);

#endif
