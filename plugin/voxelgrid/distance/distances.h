/* Keeps a grid's distance field. A change only marks the tiles within range of it as stale; they
 * are computed when something is about to read them. */
#ifndef DISTANCE_DISTANCES_H
#define DISTANCE_DISTANCES_H

#include "plugin/voxelgrid/distance/tile_set.h"
#include "plugin/voxelgrid/grid.h"

typedef struct vg_distance_desc {
    double range; /* voxels */
    uint32_t min_weight;
} vg_distance_desc;

/* Starts zeroed but for `grid`, and takes memory only when it is first used. */
typedef struct vg_distances {
    vg_grid *grid;
    vg_distance_desc desc; /* all zero while there is no field */
    hc_table table;        /* a row holds a stamp */
    hc_region tiles;       /* apart, since the table would zero them */
    vg_tile_set stale;
    vg_key_range bounds; /* of every block that it has learnt of */
    uint64_t revision;   /* up to which `stale` has the changes */
    uint32_t stamp;
} vg_distances;

void vg_distances_discard(vg_distances *field);

/* Takes note of the grid's changes, or starts afresh for another `desc`. */
bool vg_distances_follow(vg_distances *field, vg_distance_desc desc);

/* Then computes the stale tiles that meet a range of blocks. Does not wait. */
bool vg_distances_refresh(vg_distances *field, const vg_key_range *blocks);

vg_distance_view vg_distances_view(const vg_distances *field);

/* No site further than this many voxels matters. */
static inline int vg_reach(const vg_distance_desc *desc)
{
    return (int)ceil(desc->range - 0.5);
}

#endif
