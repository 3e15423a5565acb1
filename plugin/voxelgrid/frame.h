/* A queued frame as kernels see it: checked, in metres, and independent of the host's memory. */
#ifndef VOXELGRID_FRAME_H
#define VOXELGRID_FRAME_H

#include "plugin/voxelgrid/blocks.h"

enum {
    VG_MAX_BATCH = 32, /* the bits of vg_block_state.marks */
    VG_CELL_SIDE = 4,  /* pixels */

    /* Images are padded to whole tiles, the prepare step's unit, and to whole patches, the touch
     * step's. */
    VG_TILE_WIDTH = 128,
    VG_PATCH_WIDTH = 64,
    VG_PATCH_HEIGHT = 32,
    VG_PATCH_CELLS_X = VG_PATCH_WIDTH / VG_CELL_SIDE,
    VG_PATCH_CELLS = VG_PATCH_CELLS_X * VG_PATCH_HEIGHT / VG_CELL_SIDE,

    VG_OUTSIDE = -1 /* the index of a pixel without depth that stands for all outside the image */
};

#define VG_NO_DEPTH (-1e30F) /* every voxel lies far behind such a pixel, and is left alone */
#define VG_FAR_AWAY 1e30F

typedef struct vg_pixel {
    alignas(8) float depth; /* metres; VG_NO_DEPTH or less for none */
    uint32_t color;         /* bytes from the low end: red, green, blue, 1; or 0 for none */
} vg_pixel;

/* The kinds of pixel that are counted; the rest are invalid. */
enum { VG_USED, VG_TOO_NEAR, VG_TOO_FAR, VG_FLYING, VG_PIXEL_KINDS };

/* A summary of a square of pixels. */
typedef struct vg_cell {
    float near, far; /* metres: the range of the usable depths; far is negative if there are none */
    uint32_t counts; /* a byte for each kind of pixel */
} vg_cell;

/* Points are in voxels from the corner of the anchor block, which holds the camera, so that float
 * is as precise anywhere in the map. Image positions (u, v) are in pixels from the image's corner,
 * so that truncating one gives its pixel. */
typedef struct vg_camera {
    float to_image[3][4]; /* (point, 1) to (u * depth, v * depth, depth) */
    float to_point[3][4]; /* (u * depth, v * depth, depth, 1) to point */
    hc_key anchor;
    float slack; /* voxels for each metre of depth: more than rounding sets the transforms apart */
} vg_camera;

typedef struct vg_frame {
    vg_camera camera;
    int width, height;  /* pixels */
    int pitch, rows;    /* pixels, with the padding */
    vg_pixel *pixels;   /* row by row */
    vg_cell *cells;     /* row by row */
    float coarse_depth; /* metres; beyond it, a cell is wider than a block */
} vg_frame;

HC_FN vg_cell *vg_cell_at(const vg_frame *frame, int left, int top)
{
    return &frame->cells[((top >> 2) * frame->pitch + left) >> 2];
}

/* What is known of a frame once its batch has run: the kinds of pixel, then these. */
enum {
    VG_BLOCKS_TOUCHED = VG_PIXEL_KINDS,
    VG_BLOCKS_NEW,
    VG_SHORTAGE, /* the table's; if it is not zero, the frame was not fused */
    VG_FIGURES
};

typedef struct vg_receipt {
    uint32_t figures[VG_FIGURES];
} vg_receipt;

/* Consecutive slots of the ring of queued frames. */
typedef struct vg_batch {
    const vg_frame *frames; /* by slot */
    vg_receipt *tallies;    /* by slot; zero between batches */
    uint32_t slots, first_slot, size;
} vg_batch;

HC_ANYWHERE uint32_t vg_batch_slot(const vg_batch *batch, uint32_t index)
{
    uint32_t slot = batch->first_slot + index;
    return slot < batch->slots ? slot : slot - batch->slots;
}

#endif
