#include "plugin/voxelgrid/ring.h"

#include <glib.h>

/* A batch whose pixels fit in the last cache level fuses fastest. */
#define BATCH_BYTES ((size_t)20 << 20)
#define MOST_BATCH_VALUE_BYTES ((size_t)128 << 20) /* whatever batch the host asks for */

enum {
    TRAILING_PIXELS = 16, /* after a slot's image: a cache line, for the one outside it */
    CORNERS_PER_CELL = 2  /* at most */
};

void vg_ring_clear(hc_device *device, vg_ring *ring)
{
    hc_buffer *buffers[] = {&ring->pixels,   &ring->cells,   &ring->frames, &ring->tallies,
                            &ring->receipts, &ring->corners, &ring->values};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++) {
        hc_release(device, buffers[i]);
    }
    for (uint32_t slot = 0; slot < ring->slots; slot++) {
        hc_release(device, &ring->sightings[slot]);
    }
    *ring = (vg_ring){0};
}

static size_t slot_pixels(uint32_t patches)
{
    return (size_t)patches * VG_PATCH_WIDTH * VG_PATCH_HEIGHT + TRAILING_PIXELS;
}

size_t vg_ring_slot_bytes(const vg_ring *ring)
{
    return slot_pixels(ring->patches_per_slot) * sizeof(vg_pixel);
}

bool vg_ring_resize(hc_device *device, vg_ring *ring, uint32_t patches_per_slot, size_t value_bytes,
                    uint32_t batch_size)
{
    vg_ring_clear(device, ring);
    const size_t pixels = slot_pixels(patches_per_slot);
    const size_t fitting = CLAMP(BATCH_BYTES / (pixels * sizeof(vg_pixel)), 1, VG_MAX_BATCH);
    const size_t most = MAX(MOST_BATCH_VALUE_BYTES / MAX(value_bytes, 1), 1);
    ring->batch_size = (uint32_t)MIN(batch_size ? batch_size : fitting, most);
    /* While a GPU fuses one batch, the host fills the next. Re-posing holds two frames. */
    ring->slots = device->target == HC_CUDA ? 2 * ring->batch_size : MAX(ring->batch_size, 2);
    ring->patches_per_slot = patches_per_slot;
    ring->value_bytes = value_bytes;
    const size_t slots = ring->slots;
    if (!vg_allocate_values(device, &ring->values, slots * value_bytes) ||
        !hc_allocate(device, &ring->pixels, HC_DEVICE, slots * pixels * sizeof(vg_pixel)) ||
        !hc_allocate(device, &ring->cells, HC_DEVICE,
                     slots * patches_per_slot * VG_PATCH_CELLS * sizeof(vg_cell)) ||
        !hc_allocate(device, &ring->frames, HC_DEVICE, slots * sizeof(vg_frame)) ||
        !hc_allocate_zeroed(device, &ring->tallies, slots * sizeof(vg_receipt)) ||
        !hc_allocate(device, &ring->receipts, HC_PINNED, slots * sizeof(vg_receipt))) {
        vg_ring_clear(device, ring);
        return false;
    }
    return true;
}

/* A slot's corners need not be found again for the same lens. */
static bool lend_corners(hc_device *device, vg_ring *ring, size_t slot, vg_intake *intake)
{
    const size_t per_slot = (size_t)ring->patches_per_slot * VG_PATCH_CELLS * CORNERS_PER_CELL;
    if (!ring->corners.data &&
        !hc_allocate(device, &ring->corners, HC_DEVICE, ring->slots * per_slot * sizeof(vg_xy))) {
        return false;
    }
    vg_frame *frame = &intake->frame;
    vg_frame *before = &ring->cornered[slot];
    frame->corners = (vg_xy *)ring->corners.data + slot * per_slot;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): bits count
    const bool same_lens = memcmp(&before->lens, &frame->lens, sizeof frame->lens) == 0;
    intake->corners_known =
        same_lens && before->pitch == frame->pitch && before->rows == frame->rows;
    before->pitch = 0; /* until they are found */
    return true;
}

bool vg_ring_fill(vg_grid *grid, vg_ring *ring, uint64_t number, const vg_input *input,
                  vg_intake *intake)
{
    const size_t slot = vg_ring_slot(ring, number);
    vg_frame *frame = &intake->frame;
    const bool has_lens = frame->lens.model != VG_PINHOLE;
    frame->pixels = (vg_pixel *)ring->pixels.data + slot * slot_pixels(ring->patches_per_slot);
    frame->cells = (vg_cell *)ring->cells.data + slot * ring->patches_per_slot * VG_PATCH_CELLS;
    const bool filled = (!has_lens || lend_corners(grid->device, ring, slot, intake)) &&
                        vg_run_intake(grid, input, intake, (vg_frame *)ring->frames.data + slot);
    if (filled && has_lens) {
        ring->cornered[slot] = *frame;
    }
    return filled &&
           (!input->channels.present ||
            vg_copy_values(grid, &input->channels,
                           (void *)((char *)ring->values.data + slot * ring->value_bytes)));
}
