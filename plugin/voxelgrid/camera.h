/* Checks a sensor's intrinsics and pose, and turns them into the transforms that kernels use. */
#ifndef VOXELGRID_CAMERA_H
#define VOXELGRID_CAMERA_H

#include "plugin/voxelgrid/frustum.h"
#include "plugin/voxelgrid/grid.h"

typedef struct vg_view {
    int width, height;     /* pixels */
    double fx, fy, cx, cy; /* pixels */
    vg_lens_model model;
    double coefficients[VG_LENS_COEFFICIENTS];
    double pose[4][4];           /* camera-to-world, by rows */
    double min_depth, max_depth; /* metres */
} vg_view;

/* Fails unless it is rigid. */
bool vg_check_pose(const double pose[16], hc_error *error);

/* Fills in a frame's camera and lens. */
bool vg_make_camera(const vg_view *view, const vg_grid_desc *grid, vg_frame *frame,
                    hc_error *error);

/* For a cloud's sensor, as the camera with fx and fy of 1 and its centre at the image's corner. */
bool vg_make_sensor(const vg_view *view, const vg_grid_desc *grid, vg_camera *camera,
                    hc_error *error);

/* For looking at the map, to any depth. */
bool vg_make_frustum(const vg_view *view, const vg_grid_desc *grid, vg_frustum *frustum,
                     hc_error *error);

typedef struct vg_color_camera {
    vg_lens lens;
    int width, height;
    float from_depth[3][4]; /* (a point of the depth camera's, 1) to one of this camera's; metres */
} vg_color_camera;

bool vg_make_color_camera(const vg_view *view, vg_color_camera *camera, hc_error *error);

#endif
