/* A grid's record of air; air_view.h describes it. In a grid that keeps none, these do nothing.
 * They are for a grid that has no frame queued, and make it inexact if they lower a count. */
#ifndef DISTANCE_AIR_H
#define DISTANCE_AIR_H

#include "plugin/voxelgrid/filter.h"
#include "plugin/voxelgrid/grid.h"

/* Destroy the table even if this fails. */
bool vg_air_create(hc_table *air, hc_device *device);

/* Multiplies the counts in the blocks that pass by `factor`, from 0 to 1, rounding down. */
bool vg_air_thin(vg_grid *grid, const vg_filter *filter, double factor);

/* Zeroes them in the blocks at `keys`, which kernels can reach. */
bool vg_air_erase(vg_grid *grid, const hc_rows *keys);

/* Queues adding its checksum to a word on the device. */
bool vg_air_digest(vg_grid *grid, uint64_t *digest);

#endif
