/* The kernels that make up a batch, in their order. */
#ifndef VOXELGRID_LAUNCH_H
#define VOXELGRID_LAUNCH_H

#include "plugin/voxelgrid/cloud.h"
#include "plugin/voxelgrid/ring.h"

typedef enum vg_action {
    VG_FUSE,
    VG_REMOVE,
    VG_RESTORE /* takes back a removal that nothing has followed */
} vg_action;

typedef struct vg_launch {
    vg_action action;
    const vg_cloud *cloud; /* NULL for frames */
    uint64_t first;        /* the number of the first frame, which gives its slot */
    uint32_t size;         /* frames; 1 for a cloud, and in a grid that carves */
    bool all_plain;
    uint32_t with_values; /* a bit for each frame that has any for the channels */
    float max_depth;      /* metres; of the first frame */
    uint64_t revision;    /* of the grid once the batch is in */
    vg_roll *roll;        /* these two as in vg_claims */
    uint32_t roll_limit;
    const vg_preparation *postponed; /* NULL unless that of its one frame is still to be done */
} vg_launch;

/* The batch's receipts arrive in the ring. */
bool vg_launch_batch(vg_grid *grid, const vg_ring *ring, const vg_launch *launch);

#endif
