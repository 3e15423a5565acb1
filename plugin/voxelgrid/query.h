/* Reads a grid's blocks. Every result is complete on return. */
#ifndef VOXELGRID_QUERY_H
#define VOXELGRID_QUERY_H

#include "plugin/voxelgrid/filter.h"
#include "plugin/voxelgrid/grid.h"
#include "plugin/voxelgrid/voxel_box.h"

vg_filter vg_every_block(void);

/* The arrays of a look-up. One with a count of zero is left out. */
enum { VG_KEYS, VG_FOUND, VG_DISTANCE, VG_WEIGHT, VG_COLOR, VG_LOOKUP_ARRAYS };

/* Counts the blocks, and if there are any, gives the range that they span. */
bool vg_survey(vg_grid *grid, const vg_filter *filter, uint32_t *count, vg_key_range *extent);

/* Allocates `keys` on the device and fills it with the blocks' keys, sorted. Release it even on
 * failure. */
bool vg_list(vg_grid *grid, const vg_filter *filter, hc_buffer *keys);

/* The same for the packed keys of `pairs` on the device, as they stand. Does not wait. */
bool vg_unpack_keys(hc_device *device, const hc_pair *pairs, uint32_t count, hc_buffer *keys);

/* Fills VG_FOUND, or else the voxel arrays, for the keys in VG_KEYS. */
bool vg_look_up_blocks(vg_grid *grid, const hc_rows arrays[VG_LOOKUP_ARRAYS]);

/* Fills the voxel arrays. */
bool vg_read_box(vg_grid *grid, const vg_voxel_box *box, const hc_rows arrays[VG_LOOKUP_ARRAYS]);

bool vg_digest(vg_grid *grid, uint64_t *digest);

#endif
