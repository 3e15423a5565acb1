/* A block's outline: the cells that the surface passes through, as bits. Rays test these, and read
 * voxels only where one is set. */
#ifndef VOXELGRID_OUTLINE_H
#define VOXELGRID_OUTLINE_H

#include "plugin/voxelgrid/frustum.h"
#include "plugin/voxelgrid/surface_cells.h"

enum { VG_OWN_LINES = VG_EDGE * VG_EDGE };

/* Only `coarse` means anything if that is zero. */
typedef struct vg_outline {
    alignas(64) uint64_t coarse; /* bit x + 4 * y + 16 * z: some of those 2x2x2 cells are crossed */
    vg_cell_box box;             /* around the crossed cells */
    uint32_t rows[8]; /* of the block and the next ones, numbered like a cell's corners */
    uint8_t cells[VG_OWN_LINES]; /* at y + 8 * z, bit x */
} vg_outline;

typedef struct vg_outline_args {
    vg_blocks blocks;
    const uint32_t *rows; /* by group; NULL for every row */
    uint32_t min_weight;
    vg_outline *outlines; /* by row */
} vg_outline_args;

/* `places` has a byte for each axis, with a bit for each place at which a cell is crossed. */
HC_FN vg_cell_box vg_box_around(uint32_t places)
{
    vg_cell_box box = {{0, 0, 0}, {0, 0, 0}};
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t bits = places >> 8 * axis & 0xFF;
        uint32_t filled = bits | bits >> 1;
        filled |= filled >> 2;
        box.low[axis] = (uint8_t)hc_lowest_bit(bits | 1U << VG_EDGE);
        box.high[axis] = (uint8_t)hc_count_bits(filled | filled >> 4);
    }
    return box;
}

HC_FN void vg_trace_outline(const vg_outline_args *args, uint32_t group)
{
    HC_SCRATCH vg_signs signs;
    HC_SCRATCH vg_apron apron;
    const vg_blocks *blocks = &args->blocks;
    const uint32_t row = args->rows ? args->rows[group] : group;
    vg_outline *outline = &args->outlines[row];
    if (!blocks->states[row].active ||
        !vg_find_meshed_cells(blocks, row, args->min_weight, false, &apron, &signs)) {
        if (hc_is_leader()) {
            outline->coarse = 0;
        }
        return;
    }
    uint64_t coarse = 0;
    uint32_t places = 0;
    HC_FOR_ITEMS (line, VG_OWN_LINES) {
        const int y = line % VG_EDGE;
        const int z = line / VG_EDGE;
        const uint32_t cells = vg_crossed_cells(&apron, &signs, vg_apron_line(y, z));
        const uint32_t pairs = cells | cells >> 1;
        outline->cells[line] = (uint8_t)cells;
        coarse |= (uint64_t)((pairs & 1) | (pairs >> 1 & 2) | (pairs >> 2 & 4) | (pairs >> 3 & 8))
                  << (4 * (y / 2) + 16 * (z / 2));
        places |= cells ? cells | 1U << (8 + y) | 1U << (16 + z) : 0;
    }
    /* A row is used only through a crossed cell, whose corners are all in active blocks. */
    HC_FOR_ITEMS (next, 8) {
        outline->rows[next] =
            signs.rows[VG_OWN_BLOCK + (next & 1) + 3 * (next >> 1 & 1) + 9 * (next >> 2)];
    }
    coarse = HC_GROUP_REDUCE(uint64_t, coarse, a | b);
    places = hc_group_or(places);
    if (hc_is_leader()) {
        outline->coarse = coarse;
        outline->box = vg_box_around(places);
    }
}
HC_KERNEL(vg_trace_outline, vg_outline_args)

#endif
