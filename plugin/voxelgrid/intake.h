/* Turns a host's images into a vg_frame. */
#ifndef VOXELGRID_INTAKE_H
#define VOXELGRID_INTAKE_H

#include "plugin/voxelgrid/prepare.h"

typedef struct vg_preparation {
    vg_prepare_args args;
    uint32_t tiles; /* 0 for none */
} vg_preparation;

typedef struct vg_intake {
    vg_frame frame; /* the caller gives it its memory; `corners` only if its lens needs them */
    vg_color_camera color_camera;
    bool corners_known; /* they are still those of an earlier frame with the same lens */
    /* Optional. A simple frame's one kernel is noted here, for the caller to launch at once. */
    vg_preparation *postponed;
} vg_intake;

/* Checks the cameras. Takes no memory. */
bool vg_plan_intake(const vg_grid *grid, const vg_input *input, vg_intake *intake);

/* Fills the frame's memory, and copies the frame to `stored_frame` on the device. */
bool vg_run_intake(vg_grid *grid, const vg_input *input, const vg_intake *intake,
                   vg_frame *stored_frame);

#endif
