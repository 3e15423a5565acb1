/* Finds a frame's pose by point-to-plane ICP against a raycast of the map. */
#ifndef VOXELGRID_TRACKING_TRACKER_H
#define VOXELGRID_TRACKING_TRACKER_H

#include "plugin/voxelgrid/input.h"
#include "plugin/voxelgrid/outliner.h"

/* These are as in slabvox.h, with the defaults filled in. */
typedef enum vg_track_state {
    VG_TRACK_LOST,
    VG_TRACK_GOOD,
    VG_TRACK_UNDER_CONSTRAINED,
    VG_TRACK_STARTED
} vg_track_state;

typedef struct vg_track_desc {
    uint32_t min_weight;
    double max_distance; /* metres */
    double min_inlier_share;
} vg_track_desc;

typedef struct vg_tracking {
    vg_track_state state;
    double pose[4][4];
    double inlier_share;
    double residual; /* metres */
    uint32_t free_directions, iterations;
} vg_tracking;

/* Starts from the frame's pose. Keeps no memory but the outlines. */
bool vg_track(vg_outliner *outliner, const vg_input *input, const vg_track_desc *desc,
              vg_tracking *tracking);

#endif
