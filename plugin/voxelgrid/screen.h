/* Steps before prepare.h for frames that need them: find the rays of a lens, and blank the depth of
 * pixels that are masked or have no ray. */
#ifndef VOXELGRID_SCREEN_H
#define VOXELGRID_SCREEN_H

#include "hashcore/lanes.h"
#include "plugin/voxelgrid/input.h"

HC_FN void vg_find_corners(const vg_frame *frame, uint32_t group)
{
    const uint32_t across = (uint32_t)vg_corners_across(frame);
    HC_FOR_PACKETS (item, HC_CUDA_GROUP_THREADS) {
        const uint32_t first = group * HC_CUDA_GROUP_THREADS + (uint32_t)item;
        float x[HC_LANES];
        float y[HC_LANES];
        HC_FOR_LANES (lane) {
            const uint32_t row = (first + (uint32_t)lane) / across;
            x[lane] = (float)(VG_CELL_SIDE * (first + (uint32_t)lane - row * across));
            y[lane] = (float)(VG_CELL_SIDE * row);
        }
        vg_find_rays(&frame->lens, x, y);
        HC_FOR_LANES_IN (lane, hc_lanes_below(first, vg_corner_count(frame))) {
            const vg_xy ray = {x[lane], y[lane]};
            frame->corners[first + (uint32_t)lane] = ray;
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_find_corners, vg_frame)

typedef struct vg_screen_args {
    vg_frame frame;
    hc_rows images[VG_INPUTS];
    hc_rows screened; /* like the depth image */
} vg_screen_args;

HC_FN bool vg_has_rays(const vg_frame *frame, int u, int v)
{
    const vg_xy *upper = vg_corner_at(frame, u, v);
    const vg_xy *lower = upper + vg_corners_across(frame);
    return hc_max(hc_max(upper[0].x, upper[1].x), hc_max(lower[0].x, lower[1].x)) < VG_NO_RAY;
}

/* A group takes a tile's width of one row. */
HC_FN void vg_screen(const vg_screen_args *args, uint32_t group)
{
    const vg_frame *frame = &args->frame;
    const int left = (int)(group % ((uint32_t)frame->pitch / VG_TILE_WIDTH)) * VG_TILE_WIDTH;
    const int v = (int)(group / ((uint32_t)frame->pitch / VG_TILE_WIDTH));
    const int columns = frame->width - left;
    uint32_t kept[HC_SLOTS(VG_TILE_WIDTH)];
    HC_FOR_SLOTS (slot, VG_TILE_WIDTH) {
        kept[slot] = UINT32_MAX;
    }
    for (int image = VG_MASK_INPUT; image <= VG_WEIGHT_INPUT; image++) {
        const hc_rows *rows = &args->images[image];
        const uint8_t *line =
            rows->count ? (const uint8_t *)hc_piece_at(rows, (uint64_t)v) + left : NULL;
        if (line) {
            HC_FOR_SLOTS_IN (slot, VG_TILE_WIDTH, 0, columns) {
                kept[slot] &= line[hc_slot_item(slot)] ? UINT32_MAX : 0;
            }
        }
    }
    if (frame->corners) {
        HC_FOR_SLOTS_IN (slot, VG_TILE_WIDTH, 0, columns) {
            kept[slot] &= vg_has_rays(frame, left + hc_slot_item(slot), v) ? UINT32_MAX : 0;
        }
    }
    const void *from = hc_piece_at(&args->images[VG_DEPTH_INPUT], (uint64_t)v);
    void *to = hc_piece_at(&args->screened, (uint64_t)v);
    const bool is_whole = args->screened.bytes == (size_t)frame->width * sizeof(uint16_t);
    if (is_whole) {
        HC_FOR_SLOTS_IN (slot, VG_TILE_WIDTH, 0, columns) {
            const int u = left + hc_slot_item(slot);
            ((uint16_t *)to)[u] = (uint16_t)(((const uint16_t *)from)[u] & kept[slot]);
        }
    } else {
        HC_FOR_SLOTS_IN (slot, VG_TILE_WIDTH, 0, columns) {
            const int u = left + hc_slot_item(slot);
            ((uint32_t *)to)[u] = ((const uint32_t *)from)[u] & kept[slot];
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_screen, vg_screen_args)

#endif
