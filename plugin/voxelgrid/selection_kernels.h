/* The kernels behind selection.c. */
#ifndef VOXELGRID_SELECTION_KERNELS_H
#define VOXELGRID_SELECTION_KERNELS_H

#include "hashcore/each.h"
#include "plugin/voxelgrid/field.h"

typedef struct vg_select_args {
    vg_blocks blocks;
    uint64_t revision;
    hc_extent extent; /* vg_select_at_key only: 1 or VG_NEIGHBOURS, by the number of keys */
    hc_rows keys;
} vg_select_args;

HC_FN void vg_select_row(const vg_blocks *blocks, uint32_t row)
{
    uint32_t *marks = &blocks->states[row].marks;
    if (hc_atomic_load(marks) == 0 && hc_atomic_or(marks, 1) == 0) {
        blocks->work[hc_atomic_add(&blocks->counters->selected.all, 1)] = row;
    }
}

HC_FN void vg_select_page(const vg_select_args *args, uint32_t page)
{
    const vg_blocks *blocks = &args->blocks;
    const uint32_t first = page * VG_PAGE_ROWS;
    HC_FOR_ITEMS (i, vg_rows_of_changed_page(blocks, page, args->revision)) {
        const vg_block_state *state = &blocks->states[first + (uint32_t)i];
        if (state->active && state->changed > args->revision) {
            vg_select_row(blocks, first + (uint32_t)i);
            hc_atomic_add(&blocks->counters->selected.changed, 1);
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_select_page, vg_select_args)

/* Runs for each of the changed rows, which come first in the list. */
HC_FN void vg_select_neighbours(const vg_select_args *args, uint32_t index)
{
    const vg_blocks *blocks = &args->blocks;
    const hc_key key = vg_key_at(blocks, blocks->work[index]);
    HC_FOR_ITEMS (neighbour, VG_NEIGHBOURS) {
        const uint32_t row = vg_find_active(blocks, vg_neighbour_key(key, neighbour));
        if (row != HC_NONE) {
            vg_select_row(blocks, row);
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_select_neighbours, vg_select_args)

HC_FN void vg_select_at_key(const vg_select_args *args, hc_index index)
{
    const hc_key key = *(const hc_key *)hc_piece_at(&args->keys, index.at[1]);
    const int neighbour = args->extent.size[0] == 1 ? VG_OWN_BLOCK : (int)index.at[0];
    const uint32_t row = vg_find_active(&args->blocks, vg_neighbour_key(key, neighbour));
    if (row != HC_NONE && args->blocks.states[row].born <= args->revision) {
        vg_select_row(&args->blocks, row);
    }
}
HC_EACH_KERNEL(vg_select_at_key, vg_select_args)

HC_FN void vg_unmark(const vg_select_args *args, uint32_t page)
{
    const vg_blocks *blocks = &args->blocks;
    const uint32_t first = page * VG_PAGE_ROWS;
    const uint32_t end = HC_MIN(first + VG_PAGE_ROWS, blocks->counters->selected.all);
    HC_FOR_ITEMS (i, (int)end - (int)first) {
        blocks->states[blocks->work[first + (uint32_t)i]].marks = 0;
    }
}
HC_SCRATCHLESS_KERNEL(vg_unmark, vg_select_args)

#endif
