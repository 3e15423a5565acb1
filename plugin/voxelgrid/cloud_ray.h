/* A point of a cloud as its ray's way through the voxels.
 *
 * The ray is cut by the planes of voxels across the axis that it runs most nearly along: its
 * layers. In each it observes the one to four voxels within VG_RAY_REACH of it along both other
 * axes, the nearer ones more. With less reach, sparse rays leave holes; with more, a lone ray makes
 * a patch of surface that faces the sensor, whichever way the true one faces. */
#ifndef VOXELGRID_CLOUD_RAY_H
#define VOXELGRID_CLOUD_RAY_H

#include "plugin/voxelgrid/input.h"

#define VG_RAY_REACH (2.0F / 3) /* voxels */

/* Coordinates are in voxels from the anchor's corner, and in the ray's own order of axes: the main
 * one, and then the next two in turn. */
typedef struct vg_cloud_ray {
    alignas(16) float end[3];
    float heading;   /* the cosine between the ray and its main axis */
    float slopes[2]; /* along the other two, for each layer */
    int layers[2];   /* the first and the last */
    uint32_t color;
    int axis;
    int kind; /* VG_USED, VG_TOO_NEAR, VG_TOO_FAR or VG_PIXEL_KINDS; only the first has the rest */
} vg_cloud_ray;

typedef struct vg_ranges {
    float min, max; /* metres */
} vg_ranges;

HC_FN int vg_kind_of_point(const float *point, vg_ranges ranges)
{
    const float size = fabsf(point[0]) + fabsf(point[1]) + fabsf(point[2]);
    if (!(size > 0.0F && size < INFINITY)) {
        return VG_PIXEL_KINDS;
    }
    const float range = sqrtf(vg_squared_length(point));
    return range < ranges.min ? VG_TOO_NEAR : range > ranges.max ? VG_TOO_FAR : VG_USED;
}

/* Component `i` of a vector, in the order of a ray whose main axis is `axis`. */
#define VG_TURNED(vector, axis, i)                                                                 \
    ((axis) == 0   ? (vector)[(i) % 3]                                                             \
     : (axis) == 1 ? (vector)[((i) + 1) % 3]                                                       \
                   : (vector)[((i) + 2) % 3])

/* `truncation` is in voxels. */
HC_FN void vg_aim_ray(const vg_camera *sensor, float truncation, const float *point,
                      vg_cloud_ray *ray)
{
    float way[3];
    float start[3];
    HC_UNROLL
    for (int i = 0; i < 3; i++) {
        const float *row = sensor->to_point[i];
        way[i] = row[0] * point[0] + row[1] * point[1] + row[2] * point[2];
        start[i] = row[3];
    }
    const int axis = fabsf(way[0]) >= hc_max(fabsf(way[1]), fabsf(way[2])) ? 0
                     : fabsf(way[1]) >= fabsf(way[2])                      ? 1
                                                                           : 2;
    const float run = VG_TURNED(way, axis, 0);
    ray->axis = axis;
    HC_UNROLL
    for (int i = 0; i < 3; i++) {
        ray->end[i] = VG_TURNED(start, axis, i) + VG_TURNED(way, axis, i);
    }
    ray->slopes[0] = VG_TURNED(way, axis, 1) / run;
    ray->slopes[1] = VG_TURNED(way, axis, 2) / run;
    const float cosine =
        1.0F / sqrtf(1.0F + ray->slopes[0] * ray->slopes[0] + ray->slopes[1] * ray->slopes[1]);
    ray->heading = run < 0.0F ? -cosine : cosine;

    const float behind = hc_max(truncation * cosine, 1.0F);
    const float before = hc_min(behind, fabsf(run)); /* no further back than the sensor */
    ray->layers[0] = -vg_floor((run < 0.0F ? behind : before) - ray->end[0]);
    ray->layers[1] = vg_floor(ray->end[0] + (run < 0.0F ? before : behind));
}

/* Where a ray cuts a layer along one of its other axes, from its end and slope along that one. */
HC_FN float vg_cut_at(float main_end, float end, float slope, int layer)
{
    return end + ((float)layer - main_end) * slope;
}

/* The first and the last voxel within reach of a cut. */
HC_FN int vg_first_in_reach(float cut)
{
    return vg_floor(cut + (1.0F - VG_RAY_REACH));
}

HC_FN int vg_last_in_reach(float cut)
{
    return vg_floor(cut + VG_RAY_REACH);
}

/* The most blocks that a ray can touch: it goes through at most two by two in eight layers. */
HC_ANYWHERE uint32_t vg_most_blocks_of_ray(float truncation)
{
    return 4 * ((uint32_t)(2.0F * truncation + 0.5F + VG_EDGE - 1) / VG_EDGE + 1);
}

#endif
