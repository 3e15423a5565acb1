/* The kernels behind air_parcel.c. */
#ifndef DISTANCE_AIR_PARCEL_KERNELS_H
#define DISTANCE_AIR_PARCEL_KERNELS_H

#include "plugin/voxelgrid/distance/air_parcel.h"
#include "plugin/voxelgrid/distance/sighting_kernels.h"

enum { VG_MAX_TILE_KEY = VG_MAX_KEY / VG_TILE_BLOCKS }; /* the least is one further out */

typedef struct vg_air_pack_args {
    hc_table_view air;
    hc_pair *order; /* packed keys, and rows */
    uint32_t *count;
    vg_packed_air *packed;
} vg_air_pack_args;

HC_FN void vg_list_air_tile(const vg_air_pack_args *args, uint32_t row)
{
    uint32_t counts = 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        counts |= vg_air_at(&args->air, row)->counts[hc_slot_item(slot)];
    }
    if (hc_group_any(counts != 0) && hc_is_leader()) {
        const hc_key key = vg_air_key_at(&args->air, row);
        const hc_pair entry = {vg_pack_key(key.x, key.y, key.z), row};
        args->order[hc_atomic_add(args->count, 1)] = entry;
    }
}
HC_KERNEL(vg_list_air_tile, vg_air_pack_args)

HC_FN void vg_pack_air_tile(const vg_air_pack_args *args, uint32_t index)
{
    const hc_pair entry = args->order[index];
    hc_group_copy(&args->packed[index].tile, vg_air_at(&args->air, (uint32_t)entry.value),
                  sizeof(vg_air_tile));
    if (hc_is_leader()) {
        args->packed[index].key = vg_unpack_key(entry.key);
    }
}
HC_SCRATCHLESS_KERNEL(vg_pack_air_tile, vg_air_pack_args)

/* ---- Merging ---- */

typedef struct vg_air_merge_args {
    vg_marks marks;   /* of the target */
    hc_extent extent; /* the source's tiles, which fill its first rows */
    hc_table_view source;
    vg_placement placement;
    const vg_tile_marks *reached; /* vg_merge_air_tile only, like the next */
    vg_blocks blocks;
} vg_air_merge_args;

HC_FN void vg_claim_air_for(const vg_air_merge_args *args, hc_index index)
{
    const hc_key tile = vg_air_key_at(&args->source, (uint32_t)index.flat);
    const hc_key block = vg_first_block_of(tile);
    vg_key_range reached;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        double span[2];
        vg_span_of_block(args->placement.to_target[axis], block, 0, VG_TILE_EDGE - 1, span);
        reached.low[axis] =
            HC_MAX(vg_floor_of_double(span[0] + 0.5) >> VG_TILE_SHIFT, -VG_MAX_TILE_KEY - 1);
        reached.high[axis] =
            HC_MIN(vg_floor_of_double(span[1] + 0.5) >> VG_TILE_SHIFT, (int)VG_MAX_TILE_KEY);
    }
    HC_ROLLED
    for (uint32_t i = 0; i < vg_range_volume(&reached); i++) {
        vg_claim_tile(&args->marks, vg_key_in_range(&reached, i));
    }
}
HC_EACH_KERNEL(vg_claim_air_for, vg_air_merge_args)

/* The least of the source's counts at a cell's eight outermost voxels. If the grids line up, those
 * are all in one cell. */
HC_FN uint32_t vg_air_to_add(const vg_air_merge_args *args, vg_cursor *cursor, const int first[3])
{
    uint32_t least = UINT16_MAX;
    HC_ROLLED
    for (int corner = 0; corner < 8 && least > 0; corner++) {
        int voxel[3];
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const double *transform = args->placement.to_source[axis];
            double place = transform[3] + 0.5;
            HC_UNROLL
            for (int i = 0; i < 3; i++) {
                place += transform[i] * (first[i] + (corner >> i & 1) * (VG_AIR_EDGE - 1));
            }
            voxel[axis] = vg_floor_of_double(place);
        }
        const uint32_t count = vg_air_count_at(&args->source, cursor, voxel);
        least = HC_MIN(least, count);
    }
    return least;
}

HC_FN void vg_merge_air_tile(const vg_air_merge_args *args, uint32_t index)
{
    const uint32_t row = args->reached[index].listed - 1;
    uint16_t *counts = vg_air_at(&args->marks.air, row)->counts;
    vg_cursor cursor = vg_new_cursor();
    HC_FOR_ITEMS (cell, VG_VOXELS) {
        int first[3];
        vg_first_voxel_of_cell(vg_air_key_at(&args->marks.air, row), cell, first);
        const uint32_t sum = counts[cell] + vg_air_to_add(args, &cursor, first);
        counts[cell] = (uint16_t)HC_MIN(sum, (uint32_t)UINT16_MAX);
        vg_note_inexact(&args->blocks, sum > UINT16_MAX ? VG_INEXACT_GEOMETRY : 0);
    }
}
HC_SCRATCHLESS_KERNEL(vg_merge_air_tile, vg_air_merge_args)

#endif
