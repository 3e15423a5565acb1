/* A block's outline: all that a ray needs to know of its surface, close together in memory. Only
 * blocks with surface have one, and a directory of their own finds them. */
#ifndef VOXELGRID_OUTLINE_H
#define VOXELGRID_OUTLINE_H

#include "plugin/voxelgrid/frustum.h"
#include "plugin/voxelgrid/surface_cells.h"

/* The surface lies where normal . point is from `low` to `high`, for points in voxels from the
 * block's corner. Most surfaces are nearly flat within a block, and so the sheet is thin. */
typedef struct vg_sheet {
    float normal[3], low, high;
} vg_sheet;

typedef struct vg_outline {
    alignas(64) hc_key key;
    vg_sheet sheet;
    vg_cell_box box;                       /* around the crossed cells */
    bool in_use;                           /* otherwise the rest means nothing */
    uint32_t rows[8];                      /* of the block and the next, numbered like corners */
    uint8_t cells[VG_EDGE * VG_EDGE];      /* at y + 8 * z, bit x: the surface crosses that cell */
    int16_t distances[VG_SPAN * VG_LINES]; /* of the cells' corners, in VG_TRUNCATION_UNITS */
} vg_outline;

typedef struct vg_outlines {
    vg_outline *items;
    uint32_t room;
    /* Open addressing, at most a quarter full, with 1 + an item's index. The slab hash would take
     * four times the instructions for each block that a ray passes. */
    uint32_t *directory;
    int directory_bits;
} vg_outlines;

/* Of the first corner of the cell at a voxel, in `distances`. */
HC_FN int vg_corner_index(int voxel)
{
    return (voxel & 7) + VG_SPAN * (voxel >> 3 & 7) + VG_LINES * (voxel >> 6);
}

HC_FN int vg_corner_offset(int corner)
{
    return (corner & 1) + VG_SPAN * (corner >> 1 & 1) + VG_LINES * (corner >> 2);
}

/* Where a search of the directory starts. The factors are 2^32 over the first three powers of the
 * root of x^4 = x + 1, which spread a lattice evenly. */
HC_FN uint32_t vg_directory_start(const vg_outlines *outlines, hc_key key)
{
    return ((uint32_t)key.x * 0xD1B54A33U + (uint32_t)key.y * 0xABC98389U +
            (uint32_t)key.z * 0x8CB92BA7U) >>
           (32 - outlines->directory_bits);
}

HC_FN uint32_t vg_directory_next(const vg_outlines *outlines, uint32_t place)
{
    return (place + 1) & ((1U << outlines->directory_bits) - 1);
}

/* The outline's index, or HC_NONE. */
HC_FN uint32_t vg_find_outline(const vg_outlines *outlines, hc_key key)
{
    uint32_t place = vg_directory_start(outlines, key);
    uint32_t entry = outlines->directory[place];
    while (entry != 0 && !hc_same_key(outlines->items[entry - 1].key, key)) {
        place = vg_directory_next(outlines, place);
        entry = outlines->directory[place];
    }
    return entry == 0 ? HC_NONE : entry - 1;
}

#endif
