/* Adds one grid to another. */
#ifndef VOXELGRID_MERGE_H
#define VOXELGRID_MERGE_H

#include "plugin/voxelgrid/grid.h"

/* Neither has a frame queued, and only the target's device is entered. `pose` is rigid, from the
 * source's world to the target's, by rows. */
bool vg_merge(vg_grid *target, vg_grid *source, const double pose[16], bool *resamples);

#endif
