/* Keeps the outlines of a grid's blocks up to date for the raycaster. */
#ifndef VOXELGRID_OUTLINER_H
#define VOXELGRID_OUTLINER_H

#include "plugin/voxelgrid/census.h"
#include "plugin/voxelgrid/grid.h"
#include "plugin/voxelgrid/outline.h"

/* Starts zeroed but for `grid`, and takes memory only with the first refresh. A row's state keeps
 * its item once it has had one. */
typedef struct vg_outliner {
    vg_grid *grid;
    hc_buffer items, directory;
    uint32_t room, items_given;

    uint64_t revision;   /* that the outlines show */
    uint32_t min_weight; /* likewise */
    uint32_t count;      /* of those in use */
    vg_key_range bounds; /* of their blocks */
} vg_outliner;

void vg_outliner_destroy(vg_outliner *outliner);

/* Traces again the blocks that a change has affected, or all for another `min_weight`. */
bool vg_refresh_outlines(vg_outliner *outliner, uint32_t min_weight);

vg_outlines vg_outliner_view(const vg_outliner *outliner);

#endif
