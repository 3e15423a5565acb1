/* The kernels behind erase.c. */
#ifndef VOXELGRID_ERASE_KERNELS_H
#define VOXELGRID_ERASE_KERNELS_H

#include "hashcore/each.h"
#include "plugin/voxelgrid/field.h"
#include "plugin/voxelgrid/filter.h"
#include "plugin/voxelgrid/removals.h"
#include "plugin/voxelgrid/voxel.h"

/* ---- Choosing blocks ---- */

typedef struct vg_prune_args {
    vg_blocks blocks;
    uint32_t min_weight;
} vg_prune_args;

/* 1 in free space, -1 inside, 0 if unseen. */
HC_FN int vg_side_at(const vg_field *field, vg_point point)
{
    const vg_address at = vg_locate(field, point);
    const bool seen = (*vg_weights_at(field, at) & at.weight_mask) >= (int32_t)field->min_weight;
    return seen ? (*vg_sums_at(field, at) < 0 ? -1 : 1) : 0;
}

/* A bit for each neighbour that holds a voxel within one step of an edge. */
HC_FN uint32_t vg_blocks_around_edge(vg_point start, int axis)
{
    const vg_point end = vg_step(start, axis, 1);
    uint32_t neighbours = 0;
    HC_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        const vg_point point = {corner & 1 ? end.x + 1 : start.x - 1,
                                corner & 2 ? end.y + 1 : start.y - 1,
                                corner & 4 ? end.z + 1 : start.z - 1};
        neighbours |= 1U << vg_neighbour_at(point);
    }
    return neighbours;
}

/* Marks the blocks that the surface depends on: cells, normals and cliffs read nothing further than
 * one step from an edge whose sign changes. */
HC_FN void vg_mark_needed(const vg_prune_args *args, uint32_t row)
{
    HC_SCRATCH uint32_t rows[VG_NEIGHBOURS];
    const vg_blocks *blocks = &args->blocks;
    if (!blocks->states[row].active) {
        return;
    }
    HC_FOR_ITEMS (neighbour, VG_NEIGHBOURS) {
        rows[neighbour] =
            vg_find_active(blocks, vg_neighbour_key(vg_key_at(blocks, row), neighbour));
    }
    hc_barrier();
    const vg_field field = {blocks, rows, args->min_weight};
    uint32_t needed = 0;
    HC_FOR_ITEMS (voxel, VG_VOXELS) {
        const vg_point point = {voxel & 7, voxel >> 3 & 7, voxel >> 6};
        const int side = vg_side_at(&field, point);
        for (int axis = 0; side != 0 && axis < 3; axis++) {
            if (vg_side_at(&field, vg_step(point, axis, 1)) == -side) {
                needed |= vg_blocks_around_edge(point, axis);
            }
        }
    }
    needed = hc_group_or(needed);
    HC_FOR_BITS (neighbour, hc_is_leader() ? needed : 0) {
        if (rows[neighbour] != HC_NONE) {
            hc_atomic_store(&blocks->states[rows[neighbour]].marks, 1);
        }
    }
}
HC_KERNEL(vg_mark_needed, vg_prune_args)

typedef enum vg_pick { VG_PICK_FILTERED, VG_PICK_UNMARKED, VG_PICK_EMPTIED } vg_pick;

typedef struct vg_pick_rows_args {
    vg_blocks blocks;
    uint64_t since; /* pages that have not changed after this revision are passed over */
    vg_pick kind;
    vg_filter filter;
} vg_pick_rows_args;

HC_FN bool vg_is_empty(const vg_blocks *blocks, uint32_t row)
{
    uint32_t weights = 0;
    for (int voxel = 0; voxel < VG_VOXELS; voxel++) {
        weights |= blocks->weight[row].voxels[voxel];
    }
    return weights == 0;
}

HC_FN void vg_pick_row(const vg_pick_rows_args *args, uint32_t row)
{
    const vg_blocks *blocks = &args->blocks;
    vg_block_state *state = &blocks->states[row];
    if (!state->active) {
        return;
    }
    bool picked = false;
    if (args->kind == VG_PICK_FILTERED) {
        picked = vg_passes(&args->filter, vg_key_at(blocks, row));
    } else if (args->kind == VG_PICK_UNMARKED) {
        picked = state->marks == 0;
        state->marks = 0;
    } else if (state->may_be_empty) {
        picked = vg_is_empty(blocks, row);
        state->may_be_empty = 0;
    }
    if (picked) {
        blocks->work[hc_atomic_add(&blocks->counters->selected.all, 1)] = row;
    }
}

/* Makes a selection, and clears what it went by. */
HC_FN void vg_pick_rows(const vg_pick_rows_args *args, uint32_t page)
{
    HC_FOR_ITEMS (i, vg_rows_of_changed_page(&args->blocks, page, args->since)) {
        vg_pick_row(args, page * VG_PAGE_ROWS + (uint32_t)i);
    }
}
HC_SCRATCHLESS_KERNEL(vg_pick_rows, vg_pick_rows_args)

/* ---- Erasing them ---- */

typedef struct vg_wipe_args {
    vg_blocks blocks; /* `work` lists the rows */
    uint64_t revision;
    vg_removal *removals; /* NULL for no record */
} vg_wipe_args;

/* Leaves a block as if it had been touched, but never observed. */
HC_FN void vg_wipe(const vg_wipe_args *args, uint32_t index)
{
    const vg_blocks *blocks = &args->blocks;
    const uint32_t row = blocks->work[index];
    const vg_voxel nothing = {0, 0, 0};
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        vg_store_voxel(blocks, row, hc_slot_item(slot), nothing);
    }
    HC_FOR_ITEMS (i, blocks->channel_words) {
        vg_channel_row(blocks, row)[i] = 0;
    }
    if (hc_is_leader()) {
        vg_block_state *state = &blocks->states[row];
        const vg_removal removal = {vg_key_at(blocks, row), state->has_had_piece, state->born,
                                    args->revision};
        if (args->removals) {
            args->removals[index] = removal;
        }
        hc_atomic_add(&blocks->counters->active, UINT32_MAX);
        state->active = 0;
        state->has_had_piece = 0;
    }
}
HC_SCRATCHLESS_KERNEL(vg_wipe, vg_wipe_args)

typedef struct vg_drop_args {
    hc_extent extent; /* the rows */
    vg_blocks blocks;
    const uint32_t *rows; /* NULL for every row */
} vg_drop_args;

/* Frees the row of a block that is not active. Its voxels are all zero. */
HC_FN void vg_drop_inactive(const vg_drop_args *args, hc_index index)
{
    const hc_table_view *table = &args->blocks.table;
    const uint32_t row = args->rows ? args->rows[index.flat] : (uint32_t)index.flat;
    vg_block_state *state = &args->blocks.states[row];
    /* A free row's stale key may since have been given another row. */
    if (state->active || hc_find(table, hc_key_at(table, row)) != row) {
        return;
    }
    const hc_query query = hc_query_int3(vg_key_at(&args->blocks, row));
    hc_unlink(table, &query, hc_start_probe(table, query.tag));
    const uint32_t position = hc_return_positions(table, 1);
    hc_put_row(table, position, row);
    state->place = position ^ row;
}
HC_EACH_KERNEL(vg_drop_inactive, vg_drop_args)

#endif
