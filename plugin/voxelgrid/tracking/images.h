/* Builds the pyramids of a frame and of the map's surface in front of it. */
#ifndef VOXELGRID_TRACKING_IMAGES_H
#define VOXELGRID_TRACKING_IMAGES_H

#include "plugin/voxelgrid/input.h"
#include "plugin/voxelgrid/outliner.h"
#include "plugin/voxelgrid/tracking/pyramid.h"

/* Starts zeroed. Release `memory` even on failure. */
typedef struct vg_images {
    vg_pyramids pyramids;
    float reach; /* metres from the camera within which all of the frame's points lie */
    hc_buffer memory;
} vg_images;

/* Queues the work. The map is seen from the frame's pose, up to `slack` metres beyond its depth
 * range. */
bool vg_build_images(vg_outliner *outliner, const vg_input *input, const vg_lens *lens,
                     uint32_t min_weight, double slack, vg_images *images);

#endif
