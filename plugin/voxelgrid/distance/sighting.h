/* The air that one frame or cloud sees through. Finding it takes all the memory that counting it
 * needs, so that it can be counted, or not, once the frame's outcome is known. */
#ifndef DISTANCE_SIGHTING_H
#define DISTANCE_SIGHTING_H

#include "plugin/voxelgrid/cloud.h"

enum { VG_MAX_SIGHTED_TILES = 1 << 20 }; /* that one sighting may add to a grid */

/* `sighting` is replaced by the vg_tile_marks of the tiles in question. Both wait. For a frame that
 * carves, all earlier frames must have been counted. */
bool vg_sight_frame(vg_grid *grid, const vg_frame *frame, double max_depth, bool carves,
                    hc_buffer *sighting);
bool vg_sight_cloud(vg_grid *grid, const vg_cloud *cloud, hc_buffer *sighting);

/* `change` is 1 or -1. The sighting is empty, or no tile has been erased since it was made. */
bool vg_count_sighting(vg_grid *grid, const hc_buffer *sighting, int change);

/* The first member of the arguments of a kernel that marks tiles. */
typedef struct vg_marks {
    hc_table_view air;
    uint32_t *listed; /* how many are */
} vg_marks;

/* Calls `launch` with `marks` until the grid's air has had room for all the tiles that it claims,
 * and then moves their marks to `sighting`. */
bool vg_mark_air(vg_grid *grid, bool (*launch)(hc_device *device, const vg_marks *marks),
                 vg_marks *marks, hc_buffer *sighting);

#endif
