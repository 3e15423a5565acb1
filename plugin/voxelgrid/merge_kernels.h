/* The kernels behind merge.c. Each runs for the target's selected rows. */
#ifndef VOXELGRID_MERGE_KERNELS_H
#define VOXELGRID_MERGE_KERNELS_H

#include "plugin/voxelgrid/cube.h"
#include "plugin/voxelgrid/placement.h"
#include "plugin/voxelgrid/voxel.h"

enum {
    VG_MAX_VOXEL_RATIO = 4,
    /* Blocks of the source along each axis that one of the target can lie in, however it is turned.
     */
    VG_SOURCE_SIDE = 8
};

typedef struct vg_merge_args {
    vg_blocks target, source;
    vg_placement placement;
    uint64_t revision;
} vg_merge_args;

/* The sum of two voxels; or where that would pass a limit, its means at the limit. */
HC_FN vg_voxel vg_combine(vg_voxel a, vg_voxel b, uint32_t max_weight, uint32_t *inexact)
{
    const uint32_t max_count = HC_MIN(max_weight, (uint32_t)VG_MAX_COLOR_COUNT);
    const uint32_t weight = a.weight + b.weight;
    const uint32_t count = vg_color_count(a.color) + vg_color_count(b.color);
    vg_voxel sum = {(int32_t)((uint32_t)a.tsdf + (uint32_t)b.tsdf), weight, a.color + b.color};
    if (weight > max_weight) {
        const float mean = ((float)a.tsdf + (float)b.tsdf) / (float)(int32_t)weight;
        sum.tsdf = vg_sum_with_mean(mean, max_weight, VG_TRUNCATION_UNITS);
        sum.weight = max_weight;
        *inexact |= VG_INEXACT_GEOMETRY;
    }
    if (count > max_count) {
        float means[3];
        HC_UNROLL
        for (int i = 0; i < 3; i++) {
            means[i] = (float)(int32_t)(vg_color_sum(a.color, i) + vg_color_sum(b.color, i)) /
                       (float)(int32_t)count;
        }
        sum.color = vg_color_with_means(means, max_count);
        *inexact |= VG_INEXACT_COLOR;
    }
    return sum;
}

HC_FN void vg_add_voxels(const vg_merge_args *args, uint32_t row,
                         const vg_voxel added[VG_VOXEL_SLOTS])
{
    const vg_blocks *target = &args->target;
    uint32_t inexact = 0;
    uint32_t weights = 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        const vg_voxel voxel = vg_load_voxel(target, row, hc_slot_item(slot));
        vg_store_voxel(target, row, hc_slot_item(slot),
                       vg_combine(voxel, added[slot], target->max_weight, &inexact));
        weights |= added[slot].weight;
    }
    vg_note_inexact(target, inexact);
    if (hc_group_any(weights != 0)) {
        vg_conclude_change(target, row, true, args->revision);
    }
}

HC_FN void vg_add_block(const vg_merge_args *args, uint32_t group)
{
    const uint32_t row = args->target.work[group];
    const hc_key key = vg_key_at(&args->target, row);
    const hc_key shift = args->placement.shift;
    const hc_key source_key = {key.x - shift.x, key.y - shift.y, key.z - shift.z};
    const uint32_t source_row = vg_find(&args->source, source_key);
    vg_voxel added[VG_VOXEL_SLOTS];
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        added[slot] = vg_load_voxel(&args->source, source_row, hc_slot_item(slot));
    }
    vg_add_voxels(args, row, added);
}
HC_KERNEL(vg_add_block, vg_merge_args)

/* ---- Resampling ---- */

/* The source's blocks around one of the target's. Places count from the corner of the first. */
typedef struct vg_surroundings {
    int first[3], size[3]; /* blocks */
    float to_place[3][4];  /* from (a voxel of the target's block, 1) */
} vg_surroundings;

HC_FN vg_surroundings vg_surroundings_of(const vg_placement *placement, hc_key key)
{
    vg_surroundings around;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double *transform = placement->to_source[axis];
        double span[2];
        vg_span_of_block(transform, key, VG_EDGE - 1, span);
        around.first[axis] = vg_floor_of_double(span[0] - 0.01) >> 3;
        const int last = (vg_floor_of_double(span[1] + 0.01) + 1) >> 3;
        around.size[axis] = HC_MIN(last - around.first[axis] + 1, (int)VG_SOURCE_SIDE);
        vg_span_of_block(transform, key, 0, span);
        around.to_place[axis][3] = (float)(span[0] - (double)around.first[axis] * VG_EDGE);
        HC_UNROLL
        for (int i = 0; i < 3; i++) {
            around.to_place[axis][i] = (float)transform[i];
        }
    }
    return around;
}

/* Gives the cell of the source that a voxel lies in, and its place there. One that lies on a face
 * to within rounding is put right on it, so that it does not need the voxels beyond. */
HC_FN void vg_place_voxel(const vg_surroundings *around, int voxel, int cell[3], float place[3])
{
    const float rounding = 1e-3F;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float *row = around->to_place[axis];
        const float at = row[3] + row[0] * (float)(voxel & 7) + row[1] * (float)(voxel >> 3 & 7) +
                         row[2] * (float)(voxel >> 6);
        cell[axis] = (int)(at + rounding);
        place[axis] = at - (float)cell[axis] < rounding ? 0.0F : at - (float)cell[axis];
    }
}

/* Where the band behind a surface ends within a cell, gives the deepest corner's sums to those that
 * were never observed: a coarser cell needs them for its own corners. False for any other cell. */
HC_FN bool vg_complete_deep_cell(vg_voxel corners[8])
{
    vg_voxel deepest = corners[0];
    float least = 0.0F;
    bool deep = true;
    HC_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        const float mean = vg_distance_mean(corners[corner].tsdf, (int32_t)corners[corner].weight);
        deep &= corners[corner].weight == 0 || mean < -0.5F * VG_TRUNCATION_UNITS;
        deepest = mean < least ? corners[corner] : deepest;
        least = hc_min(least, mean);
    }
    HC_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        corners[corner] = corners[corner].weight > 0 ? corners[corner] : deepest;
    }
    return deep;
}

/* False if the cell is not known. */
HC_FN bool vg_load_cell(const vg_blocks *source, const vg_surroundings *around,
                        const uint32_t *rows, const int cell[3], const float place[3],
                        vg_voxel corners[8])
{
    const vg_voxel nothing = {0, 0, 0};
    bool whole = true;
    bool any_seen = false;
    HC_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        const vg_point point = {cell[0] + (corner & 1 && place[0] > 0.0F),
                                cell[1] + (corner & 2 && place[1] > 0.0F),
                                cell[2] + (corner & 4 && place[2] > 0.0F)};
        const uint32_t row =
            rows[(point.x >> 3) +
                 around->size[0] * ((point.y >> 3) + around->size[1] * (point.z >> 3))];
        corners[corner] = row == HC_NONE ? nothing : vg_load_voxel(source, row, vg_voxel_at(point));
        whole &= corners[corner].weight > 0;
        any_seen |= corners[corner].weight > 0;
    }
    return whole || (any_seen && vg_complete_deep_cell(corners));
}

/* Only corners that have colour are mixed, so that the others darken nothing. */
HC_FN uint64_t vg_mix_colors(const vg_voxel corners[8], const float place[3], uint32_t weight)
{
    float colored[8];
    float counts[8];
    float channels[3][8];
    HC_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        const uint64_t color = corners[corner].color;
        counts[corner] = (float)(int32_t)vg_color_count(color);
        colored[corner] = hc_min(counts[corner], 1.0F);
        HC_UNROLL
        for (int i = 0; i < 3; i++) {
            channels[i][corner] = vg_color_mean(color, i);
        }
    }
    const float share = vg_interpolate(colored, place);
    if (share < 1e-3F) {
        return 0;
    }
    const float means[3] = {vg_interpolate(channels[0], place) / share,
                            vg_interpolate(channels[1], place) / share,
                            vg_interpolate(channels[2], place) / share};
    const uint32_t count = HC_MAX(vg_round(vg_interpolate(counts, place)), 1U);
    return vg_color_with_means(means, HC_MIN(count, weight));
}

HC_FN vg_voxel vg_mix_corners(const vg_merge_args *args, const vg_voxel corners[8],
                              const float place[3])
{
    const vg_voxel nothing = {0, 0, 0};
    const float limit = (float)VG_TRUNCATION_UNITS;
    float distances[8];
    float weights[8];
    float least = limit;
    float most = -limit;
    HC_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        distances[corner] = vg_distance_mean(corners[corner].tsdf, (int32_t)corners[corner].weight);
        weights[corner] = (float)(int32_t)corners[corner].weight;
        least = hc_min(least, distances[corner]);
        most = hc_max(most, distances[corner]);
    }
    /* Mixing across the side of a shadow would smooth it into a surface; see vg_is_cliff. */
    if (least < 0.0F && most > limit - 0.5F) {
        return nothing;
    }
    const float mean =
        vg_interpolate(distances, place) * (args->source.truncation / args->target.truncation);
    const uint32_t weight = vg_round(vg_interpolate(weights, place));
    const vg_voxel mixed = {vg_sum_with_mean(mean, weight, VG_TRUNCATION_UNITS), weight,
                            args->source.color ? vg_mix_colors(corners, place, weight) : 0};
    return mixed;
}

HC_FN void vg_resample_block(const vg_merge_args *args, uint32_t group)
{
    HC_SCRATCH uint32_t rows[VG_SOURCE_SIDE * VG_SOURCE_SIDE * VG_SOURCE_SIDE];
    const uint32_t row = args->target.work[group];
    const vg_surroundings around =
        vg_surroundings_of(&args->placement, vg_key_at(&args->target, row));
    const int *size = around.size;
    HC_FOR_ITEMS (i, size[0] * size[1] * size[2]) {
        const hc_key key = {around.first[0] + i % size[0], around.first[1] + i / size[0] % size[1],
                            around.first[2] + i / size[0] / size[1]};
        rows[i] = vg_find_active(&args->source, key);
    }
    hc_barrier();
    vg_voxel added[VG_VOXEL_SLOTS] = HC_ZEROED;
    HC_ROLLED
    for (int slot = 0; slot < VG_VOXEL_SLOTS; slot++) {
        int cell[3];
        float place[3];
        vg_voxel corners[8];
        vg_place_voxel(&around, hc_slot_item(slot), cell, place);
        if (vg_load_cell(&args->source, &around, rows, cell, place, corners)) {
            added[slot] = vg_mix_corners(args, corners, place);
        }
    }
    vg_add_voxels(args, row, added);
}
HC_KERNEL(vg_resample_block, vg_merge_args)

#endif
