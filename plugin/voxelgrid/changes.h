/* What has happened to a grid's blocks since a revision. */
#ifndef VOXELGRID_CHANGES_H
#define VOXELGRID_CHANGES_H

#include "plugin/voxelgrid/grid.h"

enum { VG_REMOVED, VG_ADDED, VG_CHANGED, VG_CHANGE_ARRAYS };

/* Allocates `arrays` on the device and fills them with sorted keys. Release them even on failure.
 * The removals after `since` must not be forgotten. */
bool vg_list_changes(vg_grid *grid, uint64_t since, hc_buffer arrays[VG_CHANGE_ARRAYS]);

#endif
