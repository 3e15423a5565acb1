/* Puts voxels that come from no frame into a grid that has no frame queued. */
#ifndef VOXELGRID_DEPOSIT_H
#define VOXELGRID_DEPOSIT_H

#include "plugin/voxelgrid/channels/values.h"
#include "plugin/voxelgrid/placement.h"
#include "plugin/voxelgrid/query.h"

/* Gives a row to every block that the blocks at `keys` reach when they are so placed, or to none,
 * and selects those rows. Kernels must be able to reach the keys. If the grid has to grow, it grows
 * for `rows_to_come` as well. */
bool vg_claim_blocks(vg_grid *grid, const hc_rows *keys, const vg_placement *placement,
                     uint32_t rows_to_come, uint32_t *count);

/* Replaces the blocks at VG_KEYS by the voxel arrays. Colour and channels may be left out. */
bool vg_write_blocks(vg_grid *grid, const hc_rows arrays[VG_LOOKUP_ARRAYS],
                     const vg_given_channels *channels);

#endif
