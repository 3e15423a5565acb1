/* Takes frames in, fuses them in batches, and makes sure that each ends up wholly in or out.
 *
 * A frame waits in a ring until it is known to be fused. When a batch runs short of rows, it and
 * all later ones change nothing; the grid is then grown and they are replayed in order. */
#ifndef VOXELGRID_QUEUE_H
#define VOXELGRID_QUEUE_H

#include "plugin/voxelgrid/cloud.h"
#include "plugin/voxelgrid/ring.h"

enum {
    VG_HISTORY = 1024, /* frames whose outcome is remembered; more than the ring holds */
    VG_MAX_FRAME_BLOCKS = 1 << 22
};

typedef struct vg_outcome {
    vg_receipt receipt;
    bool is_cloud, is_plain;
    bool may_be_huge; /* it has yet to be shown to touch few enough blocks */
    bool is_huge;
    uint32_t area;                           /* pixels or points */
    float depth_scale, min_depth, max_depth; /* as submitted, to explain the counts */
} vg_outcome;

typedef struct vg_queue {
    vg_grid *grid;
    uint32_t requested_batch; /* 0 to choose by image size */

    vg_ring ring;
    vg_cloud cloud;     /* the latest; it is a batch by itself, and uses only its slot's receipt */
    uint64_t cloud_end; /* frames submitted up to and with it */

    uint64_t submitted, launched, settled; /* frames that have got this far */
    uint64_t refused;
    hc_error refusal; /* why the grid last failed to grow */
    uint64_t fused_pixels[VG_PIXEL_KINDS], fused_area;
    vg_outcome outcomes[VG_HISTORY];
} vg_queue;

/* `queue` must be zeroed. It takes memory only with the first frame. */
void vg_queue_init(vg_queue *queue, vg_grid *grid, uint32_t batch_size);
void vg_queue_destroy(vg_queue *queue);

/* Queues a frame as number queue->submitted. Waits only if the ring is full or must be enlarged,
 * and with a cloud for the cloud before. */
bool vg_queue_submit(vg_queue *queue, const vg_input *input);

/* Waits until the first `count` frames are fused or refused. */
bool vg_queue_settle(vg_queue *queue, uint64_t count);

static inline vg_outcome *vg_queue_outcome(vg_queue *queue, uint64_t frame)
{
    return &queue->outcomes[frame % VG_HISTORY];
}

#endif
