/* The air that one frame or cloud sees through. Finding it takes all the memory that counting it
 * needs, so that it can be counted, or not, once the frame's outcome is known. */
#ifndef DISTANCE_SIGHTING_H
#define DISTANCE_SIGHTING_H

#include "plugin/voxelgrid/cloud.h"

enum { VG_MAX_SIGHTED_TILES = 1 << 21 }; /* that one sighting may add to a grid */

/* `sighting` has a bit for each cell of each row, and is replaced. Both wait. */
bool vg_sight_frame(vg_grid *grid, const vg_frame *frame, double max_depth, hc_buffer *sighting);
bool vg_sight_cloud(vg_grid *grid, const vg_cloud *cloud, hc_buffer *sighting);

/* `change` is 1 or -1. The sighting is empty, or no tile has been erased since it was made. */
bool vg_count_sighting(vg_grid *grid, const hc_buffer *sighting, int change);

/* What a kernel that marks cells is given first. */
typedef struct vg_marks {
    hc_table_view air;
    uint32_t *bits; /* VG_MARK_WORDS for each row; start zeroed */
} vg_marks;

enum { VG_MARK_WORDS = VG_VOXELS / 32 };

/* Calls `launch` with `marks`, the first member of its arguments, until the grid's air has had room
 * for all the tiles that it claims. */
bool vg_mark_air(vg_grid *grid, bool (*launch)(hc_device *device, const vg_marks *marks),
                 vg_marks *marks, hc_buffer *bits);

#endif
