/* Aligns a frame's pyramid with the map's, from coarse to fine. */
#ifndef VOXELGRID_TRACKING_ITERATIONS_H
#define VOXELGRID_TRACKING_ITERATIONS_H

#include "plugin/voxelgrid/tracking/images.h"

typedef struct vg_aligner {
    hc_device *device;
    const vg_images *images;
    double voxel_size, max_depth, max_distance; /* metres */
    hc_buffer state;                            /* starts empty; release it even on failure */
} vg_aligner;

typedef struct vg_fit {
    double motion[3][4]; /* from the frame's camera to the guessed one */
    /* Points of the finest level: all, those with the map's surface on their ray, and of those the
     * ones that lie on it, well before it and well behind it. */
    double usable, matched, inliers, before, behind;
    double residual; /* metres: the root mean square over the inliers */
    uint32_t free_directions, iterations;
    bool has_settled; /* another round would make little difference */
} vg_fit;

/* Goes on from where the last round ended, and waits for the device once. */
bool vg_run_round(vg_aligner *aligner, vg_fit *fit);

#endif
