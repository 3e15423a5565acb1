/* Checks a camera's intrinsics and pose, and turns them into the transforms that kernels use. */
#ifndef VOXELGRID_CAMERA_H
#define VOXELGRID_CAMERA_H

#include "plugin/voxelgrid/frustum.h"

typedef struct vg_view {
    int width, height;           /* pixels */
    double fx, fy, cx, cy;       /* pixels */
    double pose[4][4];           /* camera-to-world, by rows */
    double min_depth, max_depth; /* metres */
} vg_view;

/* For a frame. `voxel_size` and `truncation` are in metres. */
bool vg_make_camera(const vg_view *view, double voxel_size, double truncation, vg_camera *camera,
                    hc_error *error);

/* For looking at the map, to any depth. */
bool vg_make_frustum(const vg_view *view, double voxel_size, vg_frustum *frustum, hc_error *error);

#endif
