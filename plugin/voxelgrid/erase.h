/* Takes blocks out of a grid that has no frame queued. Those that give `erased`, the number of
 * blocks that were active, make the grid inexact unless it is zero. */
#ifndef VOXELGRID_ERASE_H
#define VOXELGRID_ERASE_H

#include "plugin/voxelgrid/query.h"

bool vg_erase_keys(vg_grid *grid, const hc_rows *keys, uint32_t *erased);
bool vg_erase_where(vg_grid *grid, const vg_filter *filter, uint32_t *erased);

/* The blocks that the surface at `min_weight` does not depend on. */
bool vg_prune(vg_grid *grid, uint32_t min_weight, uint32_t *erased);

/* All blocks; the grid is then exact. */
bool vg_clear(vg_grid *grid);

/* The blocks that changes after revision `since` have left without weight. vg_removals_prepare must
 * have come before them, so that this needs no memory. */
bool vg_erase_emptied(vg_grid *grid, uint64_t since);

/* Makes the rows of blocks that are not active available to others. */
bool vg_free_inactive_rows(vg_grid *grid);

#endif
