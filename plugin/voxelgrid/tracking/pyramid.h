/* A depth image as points and planes in its camera's frame, at several resolutions. */
#ifndef VOXELGRID_TRACKING_PYRAMID_H
#define VOXELGRID_TRACKING_PYRAMID_H

#include "plugin/voxelgrid/lens.h"

enum {
    VG_LEVELS = 3, /* the first is the finest, and each has half the width of the one before */
    VG_MAX_FRAME_CELLS = 50000, /* in a frame's first level */
    VG_GROUP_CELLS = 256        /* a level is padded with empty cells to a multiple of this */
};

/* The points p with normal . p = offset, in metres. The normal faces the camera. Zeros for none. */
typedef struct vg_tangent {
    alignas(16) float normal[3];
    float offset;
} vg_tangent;

typedef struct vg_level {
    int width, height;  /* cells */
    uint32_t cells;     /* with the padding */
    float cell_angle;   /* radians from one cell's ray to the next, at most */
    float *points[3];   /* x, y and z in metres; zeros in an empty cell */
    vg_tangent *planes; /* NULL where none are needed */
} vg_level;

/* The two images that are aligned: the frame, and the map's surface as seen from the guess. */
enum { VG_FRAME_IMAGE, VG_MAP_IMAGE, VG_IMAGES };

typedef struct vg_pyramids {
    vg_level levels[VG_LEVELS][VG_IMAGES];
    vg_lens map_lens; /* a pinhole, in cells of the first level */
} vg_pyramids;

HC_FN float vg_dot(const float a[3], const float b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

HC_FN void vg_cross(const float a[3], const float b[3], float product[3])
{
    product[0] = a[1] * b[2] - a[2] * b[1];
    product[1] = a[2] * b[0] - a[0] * b[2];
    product[2] = a[0] * b[1] - a[1] * b[0];
}

#endif
