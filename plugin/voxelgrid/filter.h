/* Which blocks a query or an edit is about. */
#ifndef VOXELGRID_FILTER_H
#define VOXELGRID_FILTER_H

#include "plugin/voxelgrid/census.h"
#include "plugin/voxelgrid/frustum.h"

typedef struct vg_filter {
    vg_key_range range;
    vg_frustum frustum; /* none if its width is 0 */
    bool has_ball;
    double centre[3], radius; /* blocks */
    bool inverted;            /* those pass that the rest leaves out */
} vg_filter;

HC_FN bool vg_passes(const vg_filter *filter, hc_key key)
{
    const int32_t words[3] = {key.x, key.y, key.z};
    bool within = true;
    double squared = 0; /* the distance from the ball's centre */
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        within &= words[axis] >= filter->range.low[axis] && words[axis] <= filter->range.high[axis];
        if (filter->has_ball) {
            const double below = words[axis] - filter->centre[axis];
            const double gap = HC_MAX(HC_MAX(below, -1 - below), 0);
            squared += gap * gap;
        }
    }
    within = within && squared <= filter->radius * filter->radius &&
             (filter->frustum.width == 0 || vg_block_in_view(&filter->frustum, key));
    return within != filter->inverted;
}

#endif
