/* A queued frame as kernels see it: checked, in metres, and independent of the host's memory. */
#ifndef VOXELGRID_FRAME_H
#define VOXELGRID_FRAME_H

#include "plugin/voxelgrid/blocks.h"
#include "plugin/voxelgrid/lens.h"
#include "plugin/voxelgrid/pixel.h"

enum {
    VG_MAX_BATCH = 32, /* the bits of vg_block_state.marks */
    VG_CELL_SIDE = 4,  /* pixels */

    /* Images are padded to whole tiles, the prepare step's unit, and to whole patches, the touch
     * step's. */
    VG_TILE_WIDTH = 128,
    VG_PATCH_WIDTH = 64,
    VG_PATCH_HEIGHT = 32,
    VG_PATCH_CELLS_X = VG_PATCH_WIDTH / VG_CELL_SIDE,
    VG_PATCH_CELLS = VG_PATCH_CELLS_X * VG_PATCH_HEIGHT / VG_CELL_SIDE
};

/* A power of two, which a pixel holds exactly. */
#define VG_FAR_AWAY 0x1p100F

/* Every voxel lies far behind such a pixel, and is left alone. */
#define VG_NO_DEPTH (-VG_FAR_AWAY)

/* The kinds of pixel that are counted; the rest are invalid. */
enum { VG_USED, VG_TOO_NEAR, VG_TOO_FAR, VG_FLYING, VG_PIXEL_KINDS };

/* A summary of a square of pixels. */
typedef struct vg_cell {
    float near, far; /* metres: the range of the usable depths; far is negative if there are none */
    uint32_t counts; /* a byte for each kind of pixel */
} vg_cell;

/* Points are in voxels from the corner of the anchor block, which holds the camera, so that float
 * is as precise anywhere in the map. Image positions (u, v) are in pixels from the image's corner,
 * so that truncating one gives its pixel; with a lens, (u, v) stands for a ray's (x, y). */
typedef struct vg_camera {
    alignas(16) float to_image[3][4]; /* (point, 1) to (u * depth, v * depth, depth) */
    float to_point[3][4];             /* (u * depth, v * depth, depth, 1) to point */
    hc_key anchor;
    float slack; /* voxels for each metre of depth: more than rounding sets the transforms apart */
} vg_camera;

/* What follows from a frame's other fields, and would else be worked out for every block. */
typedef struct vg_sampler {
    alignas(16) vg_xy size; /* pixels */
    float slope_step;       /* as for vg_depth_within */
    uint32_t outside;  /* a pixel without depth, after the image, that stands for all outside it */
    uint32_t rounding; /* the index that two sums with VG_ROUNDER give the first pixel */
} vg_sampler;

typedef struct vg_frame {
    vg_camera camera;
    vg_sampler sampler;
    vg_lens lens;
    int width, height;  /* pixels */
    int pitch, rows;    /* pixels, with the padding */
    vg_pixel *pixels;   /* row by row */
    vg_cell *cells;     /* row by row */
    vg_xy *corners;     /* the rays through the cells' corners, row by row; NULL for a pinhole */
    bool is_plain;      /* it has no lens and no weights */
    float pixel_angle;  /* a pixel's width in metres, at a depth of one metre */
    float coarse_depth; /* metres; beyond it, a cell is wider than a block */
} vg_frame;

HC_ANYWHERE vg_sampler vg_make_sampler(const vg_frame *frame)
{
    const uint32_t pitch = (uint32_t)frame->pitch;
    const vg_sampler sampler = {{(float)frame->width, (float)frame->height},
                                frame->pixel_angle / VG_SLOPE_STEPS,
                                pitch * (uint32_t)frame->rows,
                                VG_ROUNDER_BITS * (pitch + 1)};
    return sampler;
}

HC_FN vg_cell *vg_cell_at(const vg_frame *frame, int left, int top)
{
    return &frame->cells[((top >> 2) * frame->pitch + left) >> 2];
}

HC_ANYWHERE int vg_corners_across(const vg_frame *frame)
{
    return frame->pitch / VG_CELL_SIDE + 1;
}

HC_ANYWHERE uint32_t vg_corner_count(const vg_frame *frame)
{
    return (uint32_t)(vg_corners_across(frame) * (frame->rows / VG_CELL_SIDE + 1));
}

/* The upper left corner of the cell that holds a pixel. */
HC_FN const vg_xy *vg_corner_at(const vg_frame *frame, int u, int v)
{
    return &frame->corners[(v >> 2) * vg_corners_across(frame) + (u >> 2)];
}

/* The ray through the middle of a square of pixels within one cell. */
HC_FN vg_xy vg_bent_ray(const vg_frame *frame, int left, int top, int side)
{
    const vg_xy *upper = vg_corner_at(frame, left, top);
    const vg_xy *lower = upper + vg_corners_across(frame);
    const float across = (float)(2 * (left & 3) + side) / (2 * VG_CELL_SIDE);
    const float down = (float)(2 * (top & 3) + side) / (2 * VG_CELL_SIDE);
    const vg_xy ray = {vg_mix(vg_mix(upper[0].x, upper[1].x, across),
                              vg_mix(lower[0].x, lower[1].x, across), down),
                       vg_mix(vg_mix(upper[0].y, upper[1].y, across),
                              vg_mix(lower[0].y, lower[1].y, across), down)};
    return ray;
}

/* What is known of a frame once its batch has run: the kinds of pixel, then these. */
enum {
    VG_BLOCKS_TOUCHED = VG_PIXEL_KINDS,
    VG_BLOCKS_NEW,
    VG_BLOCKS_EMPTIED, /* by the whole batch, counted for its first frame */
    VG_CHANNELS_CUT,   /* a bit for each that was given a value beyond its range */
    VG_IDLE_ROWS,      /* of the grid: in use, but not active */
    VG_INEXACT,        /* the grid's VG_INEXACT_* bits */
    VG_SHORTAGE,       /* the table's; if it is not zero, the frame changed nothing */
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

typedef enum vg_pass { VG_SUBTRACT, VG_UNDO_MISFIT, VG_UNDO } vg_pass; /* see withdraw.h */

/* What the kernels that change voxels need to know of a batch of any kind. */
typedef struct vg_step_of_batch {
    uint64_t revision; /* of the map once the batch is in */
    vg_receipt *tally; /* of its first frame */
    vg_pass pass;
} vg_step_of_batch;

HC_ANYWHERE uint32_t vg_batch_slot(const vg_batch *batch, uint32_t index)
{
    uint32_t slot = batch->first_slot + index;
    return slot < batch->slots ? slot : slot - batch->slots;
}

#endif
