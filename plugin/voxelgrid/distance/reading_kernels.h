/* The kernels behind reading.c. */
#ifndef DISTANCE_READING_KERNELS_H
#define DISTANCE_READING_KERNELS_H

#include "plugin/voxelgrid/cube.h"
#include "plugin/voxelgrid/distance/answer.h"

typedef struct vg_reading_args {
    hc_extent extent; /* the points, or the blocks that the box meets */
    vg_space space;
    vg_distance_view field;
    float range; /* metres */
    hc_rows arrays[VG_READ_ARRAYS];
    vg_voxel_box box;       /* vg_read_distance_block only */
    hc_reduction reduction; /* vg_bound_point only */
} vg_reading_args;

typedef struct vg_reader_cursor {
    vg_space_cursor space;
    vg_cursor tile;
} vg_reader_cursor;

HC_FN vg_reader_cursor vg_new_reader_cursor(void)
{
    const vg_reader_cursor cursor = {vg_new_space_cursor(), vg_new_cursor()};
    return cursor;
}

HC_FN float vg_units_at(const vg_distance_view *field, vg_cursor *cursor, const int voxel[3])
{
    const uint32_t row = vg_seek(&field->table, cursor, vg_key_around(voxel, VG_TILE_SHIFT));
    return row == HC_NONE
               ? (float)VG_FAR_UNITS
               : (float)*vg_distance_in(&field->tiles[row], voxel[0], voxel[1], voxel[2]);
}

HC_FN void vg_load_units(const vg_distance_view *field, vg_cursor *cursor, const int first[3],
                         float units[8])
{
    const int last = VG_TILE_EDGE - 1;
    const uint32_t row = vg_seek(&field->table, cursor, vg_key_around(first, VG_TILE_SHIFT));
    if ((first[0] & last) < last && (first[1] & last) < last && (first[2] & last) < last) {
        HC_UNROLL
        for (int i = 0; i < 8; i++) {
            units[i] = row == HC_NONE
                           ? (float)VG_FAR_UNITS
                           : (float)*vg_distance_in(&field->tiles[row], first[0] + (i & 1),
                                                    first[1] + (i >> 1 & 1), first[2] + (i >> 2));
        }
        return;
    }
    HC_UNROLL
    for (int i = 0; i < 8; i++) {
        const int voxel[3] = {first[0] + (i & 1), first[1] + (i >> 1 & 1), first[2] + (i >> 2)};
        units[i] = vg_units_at(field, cursor, voxel);
    }
}

/* The sign also changes where there is no surface, as beside the rim of one. Mixing across that
 * would make one up, so all corners then take the sign of the nearest. */
HC_FN void vg_settle_signs(float units[8], float nearest, float units_per_voxel)
{
    bool jumps = false;
    HC_UNROLL
    for (int edge = 0; edge < 3 * 8; edge++) {
        const float from = units[edge % 8];
        const float to = units[edge % 8 ^ 1 << edge / 8];
        jumps |= (from < 0.0F) & (to > 0.0F) & (to - from > 1.5F * units_per_voxel);
    }
    HC_UNROLL
    for (int i = 0; i < 8; i++) {
        units[i] = jumps && (units[i] < 0.0F) != (nearest < 0.0F) ? -units[i] : units[i];
    }
}

/* Writes element `index` for a place in the cell at a voxel. */
HC_FN void vg_answer_at(const vg_reading_args *args, vg_reader_cursor *cursor, const int first[3],
                        const float place[3], bool on_voxel, uint64_t index)
{
    const int nearest[3] = {first[0] + (place[0] >= 0.5F), first[1] + (place[1] >= 0.5F),
                            first[2] + (place[2] >= 0.5F)};
    const float own = vg_units_at(&args->field, &cursor->tile, nearest);
    vg_answer answer = {own, {0.0F, 0.0F, 0.0F}, VG_UNKNOWN};
    if (!on_voxel || args->arrays[VG_READ_GRADIENT].count > 0) {
        float units[8];
        vg_load_units(&args->field, &cursor->tile, first, units);
        vg_settle_signs(units, own, args->field.units_per_voxel);
        answer.distance = vg_interpolate(units, place);
        vg_gradient(units, place, answer.slope);
    }
    const bool may_be_air = own < 0.0F && args->space.air.capacity > 0;
    if (may_be_air || args->arrays[VG_READ_STATE].count > 0) {
        answer.state = vg_state_at(&args->space, &cursor->space, nearest);
    }
    const float sign = may_be_air && answer.state == VG_FREE ? -1.0F : 1.0F;
    answer.distance = sign * (answer.distance / (float)VG_FAR_UNITS) * args->range;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        answer.slope[axis] *= sign;
    }
    vg_give_answer(args->arrays, index, &answer);
}

HC_FN bool vg_bound_point(const vg_reading_args *args, hc_index index, int32_t *census)
{
    int voxel[3];
    float place[3];
    const bool in_range = vg_find_cell(&args->space.blocks, &args->arrays[VG_READ_POINTS],
                                       (uint32_t)index.flat, voxel, place);
    vg_count_key(vg_key_around(voxel, 3), census);
    return in_range;
}
HC_REDUCE_KERNEL(vg_bound_point, vg_reading_args, i32, VG_CENSUS_RESULTS)

HC_FN void vg_read_distance_points(const vg_reading_args *args, uint32_t group)
{
    vg_reader_cursor cursor = vg_new_reader_cursor();
    HC_FOR_INDICES (index, &args->extent, group, HC_CUDA_GROUP_THREADS) {
        int voxel[3];
        float place[3];
        if (vg_find_cell(&args->space.blocks, &args->arrays[VG_READ_POINTS], (uint32_t)index, voxel,
                         place)) {
            vg_answer_at(args, &cursor, voxel, place, false, index);
        } else {
            const vg_answer nothing = {hc_float_from_bits(VG_NAN_BITS), {0, 0, 0}, VG_UNKNOWN};
            vg_give_answer(args->arrays, index, &nothing);
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_read_distance_points, vg_reading_args)

/* The part of the box that lies in one block. */
HC_FN void vg_read_distance_block(const vg_reading_args *args, uint32_t group)
{
    const hc_index block = hc_index_at(&args->extent, group);
    const hc_key key = vg_key_in_box(&args->box, block);
    const float place[3] = {0.0F, 0.0F, 0.0F};
    vg_reader_cursor cursor = vg_new_reader_cursor();
    HC_FOR_ITEMS (item, VG_VOXELS) {
        const int voxel[3] = {key.x * VG_EDGE + (item & 7), key.y * VG_EDGE + (item >> 3 & 7),
                              key.z * VG_EDGE + (item >> 6)};
        uint64_t index = 0;
        if (vg_index_in_box(&args->box, block, item, &index)) {
            vg_answer_at(args, &cursor, voxel, place, true, index);
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_read_distance_block, vg_reading_args)

#endif
