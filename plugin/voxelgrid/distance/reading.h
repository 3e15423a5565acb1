/* Reads distances and states. Every output is complete on return. */
#ifndef DISTANCE_READING_H
#define DISTANCE_READING_H

#include "plugin/voxelgrid/distance/distances.h"
#include "plugin/voxelgrid/query.h"

/* The points, if any, and then as in svx_distance_arrays. One with a count of zero is left out. */
enum { VG_READ_POINTS, VG_READ_DISTANCE, VG_READ_GRADIENT, VG_READ_STATE, VG_READ_ARRAYS };

bool vg_distances_at_points(vg_distances *field, vg_distance_desc desc,
                            const hc_rows arrays[VG_READ_ARRAYS]);

bool vg_distances_in_box(vg_distances *field, vg_distance_desc desc, const vg_voxel_box *box,
                         const hc_rows arrays[VG_READ_ARRAYS]);

typedef struct vg_slice {
    int width, height; /* cells */
    double pose[16];   /* rigid */
    double low;        /* metres */
    int layers;        /* of a column, a voxel apart */
} vg_slice;

/* In slice.c. */
bool vg_distances_in_slice(vg_grid *grid, vg_distance_desc desc, const vg_slice *slice,
                           const hc_rows arrays[VG_READ_ARRAYS]);

#endif
