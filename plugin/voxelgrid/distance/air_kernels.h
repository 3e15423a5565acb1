/* The kernels behind air.c. Those for a row take free rows too, whose counts are all zero. */
#ifndef DISTANCE_AIR_KERNELS_H
#define DISTANCE_AIR_KERNELS_H

#include "plugin/voxelgrid/distance/air_view.h"
#include "plugin/voxelgrid/filter.h"
#include "plugin/voxelgrid/forget.h"
#include "plugin/voxelgrid/voxel.h"

typedef struct vg_air_thin_args {
    vg_blocks blocks;
    hc_table_view air;
    vg_filter filter;
    uint64_t factor; /* from vg_fixed_factor */
} vg_air_thin_args;

HC_FN void vg_thin_air_tile(const vg_air_thin_args *args, uint32_t row)
{
    const hc_key tile = vg_air_key_at(&args->air, row);
    uint16_t *counts = vg_air_at(&args->air, row)->counts;
    uint32_t left = 0;
    HC_FOR_ITEMS (cell, VG_VOXELS) {
        int voxel[3];
        vg_first_voxel_of_cell(tile, cell, voxel);
        const uint16_t thinner = (uint16_t)(counts[cell] * args->factor >> 32);
        if (thinner < counts[cell] && vg_passes(&args->filter, vg_key_around(voxel, 3))) {
            counts[cell] = thinner;
            vg_note_inexact(&args->blocks, VG_INEXACT_GEOMETRY);
        }
        left |= counts[cell];
    }
    /* A free row's stale key may since have been given another row. */
    if (!hc_group_any(left != 0) && hc_is_leader() && hc_find(&args->air, &tile.x) == row) {
        hc_erase(&args->air, &tile.x);
    }
}
HC_KERNEL(vg_thin_air_tile, vg_air_thin_args)

typedef struct vg_air_erase_args {
    hc_extent extent; /* the keys */
    vg_blocks blocks;
    hc_table_view air;
    hc_rows keys;
} vg_air_erase_args;

HC_FN void vg_erase_air_of_block(const vg_air_erase_args *args, hc_index index)
{
    const hc_key block = *(const hc_key *)hc_piece_at(&args->keys, index.flat);
    const hc_key tile = {block.x >> 2, block.y >> 2, block.z >> 2};
    const uint32_t row = vg_find_in(&args->air, tile);
    for (int i = 0; row != HC_NONE && i < 8; i++) {
        const vg_point cell = {2 * block.x + (i & 1), 2 * block.y + (i >> 1 & 1),
                               2 * block.z + (i >> 2)};
        uint16_t *count = &vg_air_at(&args->air, row)->counts[vg_voxel_at(cell)];
        vg_note_inexact(&args->blocks, *count ? VG_INEXACT_GEOMETRY : 0);
        *count = 0;
    }
}
HC_EACH_KERNEL(vg_erase_air_of_block, vg_air_erase_args)

typedef struct vg_air_digest_args {
    hc_table_view air;
    uint64_t *digest;
} vg_air_digest_args;

HC_FN void vg_digest_air_tile(const vg_air_digest_args *args, uint32_t row)
{
    const hc_key tile = vg_air_key_at(&args->air, row);
    const uint64_t place = hc_mix(vg_pack_key(tile.x, tile.y, tile.z) | VG_KEY_FLAG);
    uint64_t sum = 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        const int cell = hc_slot_item(slot);
        const uint64_t count = vg_air_at(&args->air, row)->counts[cell];
        sum += count ? hc_mix(place + ((uint64_t)cell << 16 | count)) : 0;
    }
    sum = hc_group_sum(sum);
    if (hc_is_leader() && sum != 0) {
        hc_atomic_add64(args->digest, sum);
    }
}
HC_KERNEL(vg_digest_air_tile, vg_air_digest_args)

#endif
