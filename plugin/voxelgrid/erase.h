/* Takes blocks out of a grid that has no frame queued. */
#ifndef VOXELGRID_ERASE_H
#define VOXELGRID_ERASE_H

#include "plugin/voxelgrid/grid.h"

/* Gives the number of active blocks that were at `keys`. */
bool vg_erase(vg_grid *grid, const hc_rows *keys, uint32_t *erased);

/* Makes the rows of blocks that are not active available to others. */
bool vg_free_inactive_rows(vg_grid *grid);

#endif
