/* Tiles of 32x32x32 voxels, in which the distance field and the record of air are kept. */
#ifndef DISTANCE_TILES_H
#define DISTANCE_TILES_H

#include "plugin/voxelgrid/census.h"

enum {
    VG_TILE_SHIFT = 5,
    VG_TILE_EDGE = 1 << VG_TILE_SHIFT, /* voxels */
    VG_TILE_BLOCKS = VG_TILE_EDGE / VG_EDGE,
    VG_FAR_UNITS = INT16_MAX /* the range, as the field counts it */
};

/* Signed distances. z comes before y, since the last pass writes along it. */
typedef struct vg_distance_tile {
    alignas(64) int16_t voxels[VG_TILE_EDGE][VG_TILE_EDGE][VG_TILE_EDGE]; /* [y][z][x] */
} vg_distance_tile;

/* The field as kernels see it. A tile that is absent is beyond the range throughout. */
typedef struct vg_distance_view {
    hc_table_view table;
    vg_distance_tile *tiles; /* by row */
    float units_per_voxel;
} vg_distance_view;

/* A thread's latest look-up in one table, since the next is mostly for the same key. */
typedef struct vg_cursor {
    hc_key key;
    uint32_t row;
} vg_cursor;

HC_FN vg_cursor vg_new_cursor(void)
{
    const vg_cursor cursor = {{INT32_MIN, 0, 0}, HC_NONE};
    return cursor;
}

/* The key of the cube of 2^shift voxels a side that holds a voxel. */
HC_ANYWHERE hc_key vg_key_around(const int voxel[3], int shift)
{
    const hc_key key = {voxel[0] >> shift, voxel[1] >> shift, voxel[2] >> shift};
    return key;
}

HC_FN hc_key vg_first_block_of(hc_key tile)
{
    const hc_key block = {tile.x * VG_TILE_BLOCKS, tile.y * VG_TILE_BLOCKS,
                          tile.z * VG_TILE_BLOCKS};
    return block;
}

HC_FN uint32_t vg_seek(const hc_table_view *table, vg_cursor *cursor, hc_key key)
{
    if (!hc_same_key(cursor->key, key)) {
        cursor->key = key;
        cursor->row = vg_find_in(table, key);
    }
    return cursor->row;
}

HC_FN int16_t *vg_distance_in(vg_distance_tile *tile, int x, int y, int z)
{
    const int last = VG_TILE_EDGE - 1;
    return &tile->voxels[y & last][z & last][x & last];
}

/* ---- Ranges of keys, which are empty if `low` is above `high` ---- */

HC_ANYWHERE int vg_range_size(const vg_key_range *range, int axis)
{
    return HC_MAX(range->high[axis] - range->low[axis] + 1, 0);
}

HC_ANYWHERE uint64_t vg_range_volume(const vg_key_range *range)
{
    return (uint64_t)vg_range_size(range, 0) * (uint64_t)vg_range_size(range, 1) *
           (uint64_t)vg_range_size(range, 2);
}

/* x fastest. */
HC_FN hc_key vg_key_in_range(const vg_key_range *range, uint32_t index)
{
    const uint32_t across = (uint32_t)vg_range_size(range, 0);
    const uint32_t down = (uint32_t)vg_range_size(range, 1);
    const hc_key key = {range->low[0] + (int)(index % across),
                        range->low[1] + (int)(index / across % down),
                        range->low[2] + (int)(index / across / down)};
    return key;
}

HC_ANYWHERE vg_key_range vg_no_range(void)
{
    const vg_key_range range = {{VG_KEY_BIAS, VG_KEY_BIAS, VG_KEY_BIAS},
                                {-VG_KEY_BIAS, -VG_KEY_BIAS, -VG_KEY_BIAS}};
    return range;
}

HC_ANYWHERE void vg_range_include(vg_key_range *range, hc_key key)
{
    const int32_t words[3] = {key.x, key.y, key.z};
    for (int axis = 0; axis < 3; axis++) {
        range->low[axis] = HC_MIN(range->low[axis], words[axis]);
        range->high[axis] = HC_MAX(range->high[axis], words[axis]);
    }
}

HC_ANYWHERE vg_key_range vg_range_overlap(vg_key_range a, vg_key_range b)
{
    for (int axis = 0; axis < 3; axis++) {
        a.low[axis] = HC_MAX(a.low[axis], b.low[axis]);
        a.high[axis] = HC_MIN(a.high[axis], b.high[axis]);
    }
    return a;
}

/* The cubes of `to` voxels a side that come within `margin` voxels of some of `from` a side. */
HC_ANYWHERE vg_key_range vg_range_around(vg_key_range range, int from, int margin, int to)
{
    for (int axis = 0; axis < 3; axis++) {
        range.low[axis] = ((range.low[axis] * from - margin) & -to) / to;
        range.high[axis] = (((range.high[axis] + 1) * from - 1 + margin) & -to) / to;
    }
    return range;
}

#endif
