/* The map handle, and what the slots that take one share. */
#ifndef PLUGIN_MAP_H
#define PLUGIN_MAP_H

#include "plugin/handle.h"
#include "plugin/raw.h"
#include "plugin/voxelgrid/distance/distances.h"
#include "plugin/voxelgrid/mesh.h"
#include "plugin/voxelgrid/outliner.h"
#include "plugin/voxelgrid/query.h"
#include "plugin/voxelgrid/queue.h"

struct svx_map {
    handle base;
    vg_grid grid;
    vg_queue queue;
    vg_mesher mesher;
    vg_outliner outliner;
    vg_distances distances;
    raw_views views;
    uint32_t file_format;
};

extern const handle_kind map_kind;

static inline bool map_begin(svx_map *map)
{
    return handle_begin((handle *)map, &map_kind);
}

static inline svx_status map_end(svx_map *map, bool succeeded, svx_error *error)
{
    return handle_end((handle *)map, &map_kind, succeeded, error);
}

static inline hc_error *map_error(svx_map *map)
{
    return &map->base.device->error;
}

/* Makes every submitted frame visible to what follows. */
static inline bool map_settle(svx_map *map)
{
    return vg_queue_drain(&map->queue);
}

/* The steps of creating a map. Checking fills in the defaults, and opening checks; it returns NULL
 * on failure. */
bool map_copy_desc(hc_error *error, const svx_map_desc *given, svx_map_desc *desc);
bool map_check_desc(hc_error *error, svx_map_desc *desc);
svx_map *map_open(hc_error *error, svx_map_desc desc);

uint32_t map_flags(const vg_grid_desc *desc);

/* The grid's max_weight for a host's. */
static inline uint32_t map_cap(uint32_t max_weight)
{
    return max_weight < VG_MAX_WEIGHT ? max_weight : 0;
}

/* Gives the weight that a host's min_weight stands for. */
bool map_check_weight(svx_map *map, uint32_t given, uint32_t *min_weight);

/* Checks a host's revision, and settles the map. If the revision is then too old to follow on from,
 * sets `reset` and replaces it by 0. */
bool map_check_since(svx_map *map, svx_revision *since, bool *reset);

/* Of `area` pixels, those that are of no other kind are invalid. */
static inline svx_pixel_counts pixel_counts(uint64_t area, const uint64_t kinds[VG_PIXEL_KINDS])
{
    return (svx_pixel_counts){.used = kinds[VG_USED],
                              .invalid = area - kinds[VG_USED] - kinds[VG_TOO_NEAR] -
                                         kinds[VG_TOO_FAR] - kinds[VG_FLYING],
                              .too_near = kinds[VG_TOO_NEAR],
                              .too_far = kinds[VG_TOO_FAR],
                              .flying = kinds[VG_FLYING]};
}

#endif
