/* Tiles of air on their way between a grid and a file or another grid. */
#ifndef DISTANCE_AIR_PARCEL_H
#define DISTANCE_AIR_PARCEL_H

#include "plugin/voxelgrid/distance/air_view.h"
#include "plugin/voxelgrid/grid.h"
#include "plugin/voxelgrid/placement.h"

typedef struct vg_packed_air {
    vg_air_tile tile;
    hc_key key;
} vg_packed_air;

/* Allocates `packed` on the host and fills it with the tiles that have any count, by ascending key.
 * Release it even on failure. */
bool vg_air_pack(vg_grid *grid, hc_buffer *packed);

/* Puts some into a table that holds only earlier ones, up to `last_key`, which starts as 0. Trusts
 * nothing in them: fails with HC_BAD_FORMAT. */
bool vg_air_unpack(hc_table *air, const hc_buffer *packed, uint64_t *last_key);

/* Another grid's air, ready to be added. Starts zeroed. */
typedef struct vg_air_merge {
    hc_table source;
    hc_buffer marks; /* the tiles of the target that it reaches */
} vg_air_merge;

/* Takes all the memory that finishing needs, and changes no count. Clear it even on failure. */
bool vg_air_merge_start(vg_grid *target, const hc_buffer *packed, const vg_placement *placement,
                        vg_air_merge *merge);
bool vg_air_merge_finish(vg_grid *target, const vg_placement *placement, const vg_air_merge *merge);
void vg_air_merge_clear(vg_grid *target, vg_air_merge *merge);

#endif
