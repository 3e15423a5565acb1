/* Takes frames in, fuses or removes them in batches, and makes sure that each ends up wholly done
 * or wholly refused.
 *
 * A frame waits in a ring until its outcome is known. When a batch cannot be done, it and all later
 * ones change nothing; the grid is then grown, or the batch made smaller, and they are replayed in
 * order. */
#ifndef VOXELGRID_QUEUE_H
#define VOXELGRID_QUEUE_H

#include "plugin/voxelgrid/launch.h"

enum {
    VG_HISTORY = 1024, /* frames whose outcome is remembered; more than the ring holds */
    VG_REPOSE_FRAMES = 2,
    VG_MAX_FRAME_BLOCKS = 1 << 22
};

typedef struct vg_outcome {
    vg_receipt receipt;
    vg_action action;
    const vg_cloud *cloud; /* NULL for a frame */
    uint32_t channels;     /* a bit for each that it has values for */
    bool is_plain;
    bool may_be_huge; /* it has yet to be shown to touch few enough blocks */
    bool is_huge;
    uint32_t batch_size;                     /* of the latest batch that began with it */
    uint64_t revision;                       /* likewise */
    uint32_t area;                           /* pixels or points */
    float depth_scale, min_depth, max_depth; /* as submitted, to explain the counts */
} vg_outcome;

typedef struct vg_refusals {
    uint64_t count;
    vg_receipt latest;
} vg_refusals;

typedef struct vg_queue {
    vg_grid *grid;
    uint32_t requested_batch; /* 0 to choose by image size */
    uint32_t batch_limit;     /* falls when a batch fails as a whole, and slowly recovers */
    uint32_t latest_blocks;   /* that the latest frame to be done touched */

    vg_ring ring;
    vg_preparation postponed; /* of the latest frame, within vg_queue_submit */
    /* The latest, and during a re-posing its twin. A cloud is a batch by itself, and uses only its
     * slot's receipt. */
    vg_cloud clouds[VG_REPOSE_FRAMES];
    uint64_t cloud_end; /* frames submitted up to and with the latest */

    uint64_t submitted, launched, settled; /* frames that have got this far */
    uint64_t fused, removed, refused;
    uint64_t emptied;       /* blocks that may have no weight left, and are not yet erased */
    uint64_t emptied_after; /* a revision before the first of them */
    bool wasteful;          /* many rows went to blocks that were touched, but never observed */
    bool removing;          /* the latest frame is to be removed */
    bool reposing;
    hc_error shortage;                 /* why the grid last failed to grow */
    vg_refusals lacking_room, misfits; /* since they were last reported */
    uint64_t fused_pixels[VG_PIXEL_KINDS], fused_area;
    vg_outcome outcomes[VG_HISTORY + VG_REPOSE_FRAMES];
} vg_queue;

/* `queue` must be zeroed. It takes memory only with the first frame. */
void vg_queue_init(vg_queue *queue, vg_grid *grid, uint32_t batch_size);
void vg_queue_destroy(vg_queue *queue);

/* Queues a frame as number queue->submitted. Waits only if the ring is full or must be enlarged,
 * with a cloud for the cloud before, and for emptied blocks to be erased. */
bool vg_queue_submit(vg_queue *queue, const vg_input *input, vg_action action);

/* Waits until the first `count` frames are done or refused. */
bool vg_queue_settle(vg_queue *queue, uint64_t count);

/* Settles all frames, erases the blocks that they have emptied, and frees idle rows if they are
 * many. */
bool vg_queue_drain(vg_queue *queue);

/* Removes `before` and fuses `after`, or does neither, and gives the two outcomes. They take no
 * numbers and count in no total. Fails if either is refused. */
bool vg_queue_repose(vg_queue *queue, const vg_input *before, const vg_input *after,
                     vg_outcome outcomes[VG_REPOSE_FRAMES]);

/* Records in the device's error why `count` frames were refused, the last with this receipt, and
 * returns false. */
bool vg_queue_explain(const vg_queue *queue, const vg_receipt *receipt, uint64_t count);

/* Fails if any frame was refused since the last call. Lack of room comes first. */
bool vg_queue_report_refusals(vg_queue *queue);

/* For submit.c: launches the frames that need wait for no more to join them. */
bool vg_queue_launch_full_batches(vg_queue *queue);

/* The most blocks that one frame may touch. */
uint32_t vg_queue_frame_limit(const vg_queue *queue);

static inline vg_outcome *vg_queue_outcome(vg_queue *queue, uint64_t frame)
{
    return &queue->outcomes[frame % (VG_HISTORY + VG_REPOSE_FRAMES)];
}

#endif
