/* Where one grid's voxels lie in another. */
#ifndef VOXELGRID_PLACEMENT_H
#define VOXELGRID_PLACEMENT_H

#include "plugin/voxelgrid/grid.h"

/* Starts zeroed, which leaves every block where it is. */
typedef struct vg_placement {
    bool resamples;
    hc_key shift; /* blocks, from the source to the target; unless it resamples */
    /* (A voxel of the one, 1) to a place in the other's voxels. */
    double to_target[3][4], to_source[3][4];
} vg_placement;

/* `pose` is source-world to target-world. */
vg_placement vg_place(const vg_grid_desc *target, const vg_grid_desc *source,
                      const double pose[16]);

/* The source's block that lands on one of the target's, unless it resamples. */
HC_FN hc_key vg_source_key(const vg_placement *placement, hc_key key)
{
    const hc_key shift = placement->shift;
    const hc_key source_key = {key.x - shift.x, key.y - shift.y, key.z - shift.z};
    return source_key;
}

/* The least and the greatest coordinate on one axis that a cube is taken to, which runs from `from`
 * to `to` voxels beyond a block's corner. */
HC_FN void vg_span_of_block(const double transform[4], hc_key key, int from, int to, double span[2])
{
    const int32_t words[3] = {key.x, key.y, key.z};
    span[0] = span[1] = transform[3];
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double first = transform[axis] * ((double)words[axis] * VG_EDGE + from);
        const double last = first + transform[axis] * (to - from);
        span[0] += HC_MIN(first, last);
        span[1] += HC_MAX(first, last);
    }
}

/* Saturates far beyond any map. */
HC_FN int32_t vg_floor_of_double(double value)
{
    const double kept = HC_MIN(HC_MAX(value, -1e9), 1e9);
    return (int32_t)kept - (kept < (int32_t)kept);
}

#endif
