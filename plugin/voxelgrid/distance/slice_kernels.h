/* The kernels behind slice.c. They take a strip of the slice's rows at a time. */
#ifndef DISTANCE_SLICE_KERNELS_H
#define DISTANCE_SLICE_KERNELS_H

#include "plugin/voxelgrid/distance/answer.h"
#include "plugin/voxelgrid/distance/sheets.h"
#include "plugin/voxelgrid/distance/sites.h"
#include "plugin/voxelgrid/placement.h"

typedef struct vg_slice_args {
    hc_extent extent; /* the strip's cells */
    vg_space space;
    /* Its source has the strip's cells and layers for voxels, and its target is the grid. */
    vg_placement placement;
    int layers;
    vg_sheets sheets; /* their target has one cell more than the strip on every side */
    float range;      /* voxels */
    uint64_t first_element;
    hc_rows arrays[VG_READ_ARRAYS];
} vg_slice_args;

/* Where cell (0, 0) lies among the words' bits. */
HC_FN int vg_strip_start(const vg_sheets *sheets, int axis)
{
    return sheets->first[axis] * (axis == 0 ? VG_TILE_EDGE : 1) + 1;
}

/* For each row of the grid: drops the sites and occupied voxels within the band onto the plane. */
HC_FN void vg_drop_sites(const vg_slice_args *args, uint32_t row)
{
    HC_SCRATCH vg_site_finder finder;
    const vg_blocks *blocks = &args->space.blocks;
    const vg_sheets *sheets = &args->sheets;
    if (!blocks->states[row].active) {
        return;
    }
    const int size[3] = {sheets->words_size[0] * VG_TILE_EDGE, sheets->words_size[1], args->layers};
    float to_place[3][4]; /* (a voxel of the block, 1) to a place that truncates to a bit */
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double *transform = args->placement.to_source[axis];
        double span[2];
        vg_span_of_block(transform, vg_key_at(blocks, row), 0, 0, span);
        const double corner = span[0] + (axis < 2 ? vg_strip_start(sheets, axis) : 0) + 0.5;
        if (!(corner >= -2 * VG_EDGE && corner <= size[axis] + 2 * VG_EDGE)) {
            return;
        }
        HC_UNROLL
        for (int i = 0; i < 4; i++) {
            to_place[axis][i] = (float)(i < 3 ? transform[i] : corner);
        }
    }
    vg_survey_sites(blocks, row, args->space.min_weight, &finder);
    HC_FOR_ITEMS (line, VG_EDGE * VG_EDGE) {
        const vg_site_line found = vg_sites_on(&finder, line);
        HC_FOR_BITS (x, found.sites | found.occupied) {
            int at[3];
            bool within = true;
            HC_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                const float *m = to_place[axis];
                at[axis] = vg_floor(m[0] * (float)x + m[1] * (float)(line & 7) +
                                    m[2] * (float)(line >> 3) + m[3]);
                within &= at[axis] >= 0 && at[axis] < size[axis];
            }
            if (within) {
                const size_t word = vg_word_index(sheets, at[0] / VG_TILE_EDGE, at[1], 0);
                hc_atomic_or(&sheets->words[word].sites, 1U << at[0] % VG_TILE_EDGE);
            }
        }
    }
}
HC_KERNEL(vg_drop_sites, vg_slice_args)

/* i and j may be one beyond the strip. */
HC_FN int vg_cost_at(const vg_slice_args *args, int i, int j)
{
    const size_t index = vg_cost_index(&args->sheets, (i + 1) / VG_TILE_EDGE, j + 1, 0);
    return (int)args->sheets.costs[index + (size_t)(i + 1) % VG_TILE_EDGE];
}

/* An occupied voxel of a column has been dropped onto its cell or a neighbour, but for one at
 * either end, which a tilt may put outside the band. Most of a wide plan is far from any. */
HC_FN int vg_state_of_column(const vg_slice_args *args, int i, int j)
{
    const int cost_of_diagonal = 2 * 2;
    const bool is_clear = vg_cost_at(args, i, j) > cost_of_diagonal;
    int foot[3];
    float place[3];
    float up[3];
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double *m = args->placement.to_target[axis];
        const double voxels = m[0] * i + m[1] * j + m[3] + 0.5;
        foot[axis] = vg_floor_of_double(voxels);
        place[axis] = voxels - foot[axis] < 1 ? (float)HC_MAX(voxels - foot[axis], 0) : 0.0F;
        up[axis] = (float)m[2];
    }
    vg_space_cursor cursor = vg_new_space_cursor();
    int state = VG_FREE;
    HC_ROLLED
    for (int layer = 0; layer < args->layers && state != VG_OCCUPIED; layer++) {
        const int voxel[3] = {foot[0] + vg_floor(place[0] + up[0] * (float)layer),
                              foot[1] + vg_floor(place[1] + up[1] * (float)layer),
                              foot[2] + vg_floor(place[2] + up[2] * (float)layer)};
        const int found = vg_state_at(&args->space, &cursor, voxel);
        state = found == VG_FREE ? state : found;
        layer = is_clear && state == VG_UNKNOWN ? HC_MAX(layer, args->layers - 2) : layer;
    }
    return state;
}

/* In voxels, without a sign. */
HC_FN float vg_clearance_at(const vg_slice_args *args, int i, int j)
{
    return hc_min(vg_distance_of_cost(vg_cost_at(args, i, j)), args->range);
}

HC_FN void vg_read_slice_cell(const vg_slice_args *args, hc_index index)
{
    const int i = (int)index.at[0];
    const int j = (int)index.at[1];
    vg_answer answer;
    answer.state = vg_state_of_column(args, i, j);
    const float along_i = vg_clearance_at(args, i + 1, j) - vg_clearance_at(args, i - 1, j);
    const float along_j = vg_clearance_at(args, i, j + 1) - vg_clearance_at(args, i, j - 1);
    answer.distance = (answer.state == VG_OCCUPIED ? -0.5F : vg_clearance_at(args, i, j)) *
                      args->space.blocks.voxel_size;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double *m = args->placement.to_target[axis];
        answer.slope[axis] = (float)m[0] * along_i + (float)m[1] * along_j;
    }
    vg_give_answer(args->arrays, args->first_element + index.flat, &answer);
}
HC_EACH_KERNEL(vg_read_slice_cell, vg_slice_args)

#endif
