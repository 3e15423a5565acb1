/* A set of tiles on the host: a bit for each, in regions of 16x16x16. */
#ifndef DISTANCE_TILE_SET_H
#define DISTANCE_TILE_SET_H

#include "plugin/voxelgrid/distance/tiles.h"

/* Starts zeroed. */
typedef struct vg_tile_set {
    hc_buffer regions; /* by ascending key, none empty */
    size_t count;
} vg_tile_set;

void vg_tile_set_clear(hc_device *device, vg_tile_set *set);

bool vg_tile_set_add(hc_device *device, vg_tile_set *set, const hc_key *keys, size_t count);

/* Adds every tile that is within `steps` of one of the set's along each axis. */
bool vg_tile_set_spread(hc_device *device, vg_tile_set *set, int steps);

/* Allocates `keys` on the host and fills it with the tiles in `range`. */
bool vg_tile_set_list(hc_device *device, const vg_tile_set *set, const vg_key_range *range,
                      hc_buffer *keys);

void vg_tile_set_remove(vg_tile_set *set, const vg_key_range *range);

#endif
