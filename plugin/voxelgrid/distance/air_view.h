/* The record of air as kernels see it, and what it and the voxels say of a place.
 *
 * A cell of 4x4x4 voxels counts the frames and clouds that have seen through it. A tile of cells
 * takes 1 kB, where its blocks would take 450 times as much. */
#ifndef DISTANCE_AIR_VIEW_H
#define DISTANCE_AIR_VIEW_H

#include "plugin/voxelgrid/distance/tiles.h"
#include "plugin/voxelgrid/field.h"

enum { VG_AIR_SHIFT = 2, VG_AIR_EDGE = 1 << VG_AIR_SHIFT }; /* voxels along a cell's side */

enum { VG_UNKNOWN, VG_FREE, VG_OCCUPIED };

/* Cells are numbered like a block's voxels. A count stops at its greatest value. */
typedef struct vg_air_tile {
    uint16_t counts[VG_VOXELS];
} vg_air_tile;

/* What one frame or cloud says of a tile, with a bit for each cell. */
typedef struct vg_tile_marks {
    uint32_t listed; /* 1 + the tile's row, once it is on the list */
    uint32_t seen[VG_VOXELS / 32], lost[VG_VOXELS / 32];
} vg_tile_marks;

/* The table's value buffers. Marks are zero between sightings. The list of marked rows is a buffer
 * too, since it needs at most an entry a row. */
enum { VG_AIR_COUNTS, VG_AIR_MARKS, VG_AIR_LIST };

HC_FN vg_air_tile *vg_air_at(const hc_table_view *air, uint32_t row)
{
    return (vg_air_tile *)hc_value_at(air, VG_AIR_COUNTS, row);
}

HC_FN hc_key vg_air_key_at(const hc_table_view *air, uint32_t row)
{
    return *(const hc_key *)hc_key_at(air, row);
}

HC_FN void vg_first_voxel_of_cell(hc_key tile, int cell, int voxel[3])
{
    voxel[0] = tile.x * VG_TILE_EDGE + (cell & 7) * VG_AIR_EDGE;
    voxel[1] = tile.y * VG_TILE_EDGE + (cell >> 3 & 7) * VG_AIR_EDGE;
    voxel[2] = tile.z * VG_TILE_EDGE + (cell >> 6) * VG_AIR_EDGE;
}

HC_FN int vg_air_cell_at(const int voxel[3])
{
    const vg_point cell = {voxel[0] >> VG_AIR_SHIFT, voxel[1] >> VG_AIR_SHIFT,
                           voxel[2] >> VG_AIR_SHIFT};
    return vg_voxel_at(cell);
}

/* `air` has no capacity in a map that keeps no record. */
HC_FN uint32_t vg_air_count_at(const hc_table_view *air, vg_cursor *cursor, const int voxel[3])
{
    const uint32_t row =
        air->capacity ? vg_seek(air, cursor, vg_key_around(voxel, VG_TILE_SHIFT)) : HC_NONE;
    return row == HC_NONE ? 0 : vg_air_at(air, row)->counts[vg_air_cell_at(voxel)];
}

typedef struct vg_space {
    vg_blocks blocks;
    hc_table_view air;
    uint32_t min_weight;
} vg_space;

typedef struct vg_space_cursor {
    vg_cursor block, air;
} vg_space_cursor;

/* Whether any voxel in the cell around one has ever been seen inside. A ray that grazes a surface
 * goes through such a cell, and an object may have moved into it. */
HC_FN bool vg_cell_has_matter(const vg_blocks *blocks, uint32_t row, int voxel)
{
    const int32_t *first = &blocks->tsdf[row].voxels[voxel & (4 | 4 << 3 | 4 << 6)];
    int32_t signs = 0;
    HC_ROLLED
    for (int line = 0; line < VG_AIR_EDGE * VG_AIR_EDGE; line++) {
        const int32_t *sums = first + (line & 3) * VG_EDGE + (line >> 2) * VG_EDGE * VG_EDGE;
        signs |= sums[0] | sums[1] | sums[2] | sums[3];
    }
    return signs < 0;
}

HC_FN int vg_state_at(const vg_space *space, vg_space_cursor *cursor, const int voxel[3])
{
    const vg_blocks *blocks = &space->blocks;
    const uint32_t row = vg_seek(&blocks->table, &cursor->block, vg_key_around(voxel, 3));
    const vg_point point = {voxel[0], voxel[1], voxel[2]};
    const int index = vg_voxel_at(point);
    if (row != HC_NONE && blocks->weight[row].voxels[index] >= space->min_weight) {
        return blocks->tsdf[row].voxels[index] < 0 ? VG_OCCUPIED : VG_FREE;
    }
    return vg_air_count_at(&space->air, &cursor->air, voxel) >= space->min_weight &&
                   (row == HC_NONE || !vg_cell_has_matter(blocks, row, index))
               ? VG_FREE
               : VG_UNKNOWN;
}

#endif
