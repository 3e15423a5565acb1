/* The kernels behind transform.c, around those of sheets.h. */
#ifndef DISTANCE_TRANSFORM_KERNELS_H
#define DISTANCE_TRANSFORM_KERNELS_H

#include "plugin/voxelgrid/distance/sheets.h"
#include "plugin/voxelgrid/distance/sites.h"

typedef struct vg_transform_args {
    vg_blocks blocks;
    vg_distance_view field;
    vg_sheets sheets;
    vg_key_range source; /* blocks */
    vg_key_range target; /* tiles */
    uint32_t min_weight;
    uint32_t stamp; /* goes into the row of each tile that has anything within range */
} vg_transform_args;

HC_FN uint32_t *vg_stamp_of(const vg_distance_view *field, uint32_t row)
{
    return (uint32_t *)hc_value_at(&field->table, 0, row);
}

/* For each block of the source. */
HC_FN void vg_place_sites(const vg_transform_args *args, uint32_t group)
{
    HC_SCRATCH vg_site_finder finder;
    const vg_sheets *sheets = &args->sheets;
    const hc_key key = vg_key_in_range(&args->source, group);
    const uint32_t row = vg_find_active(&args->blocks, key);
    if (row == HC_NONE) {
        return;
    }
    vg_survey_sites(&args->blocks, row, args->min_weight, &finder);
    const int x = (key.x >> 2) - args->target.low[0] + sheets->first[0];
    const int y = (key.y - args->source.low[1]) * VG_EDGE;
    const int z = (key.z - args->source.low[2]) * VG_EDGE;
    HC_FOR_ITEMS (line, VG_EDGE * VG_EDGE) {
        const vg_site_line found = vg_sites_on(&finder, line);
        vg_site_word *word =
            &sheets->words[vg_word_index(sheets, x, y + line % VG_EDGE, z + line / VG_EDGE)];
        if (found.sites) {
            ((uint8_t *)&word->sites)[key.x & 3] = (uint8_t)found.sites;
            ((uint8_t *)&word->sheltered)[key.x & 3] = (uint8_t)found.sheltered;
        }
    }
}
HC_KERNEL(vg_place_sites, vg_transform_args)

HC_FN int vg_units_of_cost(int cost, float units_per_voxel)
{
    const int units = (int)(vg_distance_of_cost(cost) * units_per_voxel + 0.5F);
    const int is_near =
        (int)((uint32_t)(units - VG_FAR_UNITS) >> 31); /* a branch would not widen */
    return HC_MIN(units, (int)VG_FAR_UNITS) * (1 - 2 * (cost & is_near));
}

/* For the 32 voxels along z from `place` on. Returns whether any is within range. */
HC_FN bool vg_write_distances(const vg_transform_args *args, vg_envelopes *lines, int place,
                              int16_t *distances)
{
    const int most = vg_most_cost(&args->sheets);
    const float units_per_voxel = args->field.units_per_voxel;
    int near[HC_LANES] = HC_ZEROED;
    for (int z = 0; z < VG_TILE_EDGE; z++) {
        int costs[HC_LANES];
        int units[HC_LANES];
        vg_envelopes_at(lines, place + z, most, costs);
        HC_FOR_LANES (lane) {
            near[lane] |= costs[lane] != VG_NO_COST;
            units[lane] = vg_units_of_cost(costs[lane], units_per_voxel);
        }
        HC_FOR_LANES (lane) {
            distances[z * VG_TILE_EDGE + lane] = (int16_t)units[lane];
        }
    }
    int any = 0;
    HC_FOR_LANES (lane) {
        any |= near[lane];
    }
    return any;
}

/* For the lines from x on. */
HC_FN void vg_sweep_lines_along_z(const vg_transform_args *args, int column, int y, int x)
{
    const vg_sheets *sheets = &args->sheets;
    vg_envelopes lines = HC_ZEROED;
    lines.stacks = sheets->costs + vg_cost_index(sheets, column, y, 0) + x;
    HC_ROLLED
    for (int start = 0; start < sheets->words_size[2]; start += VG_EDGE) {
        int costs[VG_EDGE][HC_LANES]; /* several loads at a time */
        HC_UNROLL
        for (int i = 0; i < VG_EDGE; i++) {
            HC_FOR_LANES (lane) {
                costs[i][lane] = (int)lines.stacks[(start + i) * VG_TILE_EDGE + lane];
            }
        }
        HC_UNROLL
        for (int i = 0; i < VG_EDGE; i++) {
            vg_envelopes_add(&lines, start + i, costs[i]);
        }
    }
    vg_envelopes_finish(&lines);
    hc_key key = {args->target.low[0] + column, args->target.low[1] + y / VG_TILE_EDGE, 0};
    HC_ROLLED
    for (key.z = args->target.low[2]; key.z <= args->target.high[2]; key.z++) {
        const uint32_t row = vg_find_in(&args->field.table, key);
        const int place = key.z * VG_TILE_EDGE - args->source.low[2] * VG_EDGE;
        if (row != HC_NONE &&
            vg_write_distances(args, &lines, place,
                               vg_distance_in(&args->field.tiles[row], x, y, 0)) &&
            hc_atomic_load(vg_stamp_of(&args->field, row)) != args->stamp) {
            hc_atomic_store(vg_stamp_of(&args->field, row), args->stamp);
        }
    }
}

HC_FN void vg_sweep_along_z(const vg_transform_args *args, uint32_t group)
{
    const int lines = args->sheets.size[1];
    HC_FOR_PACKETS (item, HC_CUDA_GROUP_THREADS) {
        const int line = (int)group * VG_LINES_PER_GROUP + item / VG_TILE_EDGE;
        vg_sweep_lines_along_z(args, line / lines, line % lines, item % VG_TILE_EDGE);
    }
}
HC_SCRATCHLESS_KERNEL(vg_sweep_along_z, vg_transform_args)

/* For each block of the source, which now lies within the target: an observed voxel has its own
 * sign, whichever site is nearest. */
HC_FN void vg_sign_block(const vg_transform_args *args, uint32_t group)
{
    const vg_blocks *blocks = &args->blocks;
    const hc_key key = vg_key_in_range(&args->source, group);
    const int corner[3] = {key.x * VG_EDGE, key.y * VG_EDGE, key.z * VG_EDGE};
    const uint32_t row = vg_find_active(blocks, key);
    const uint32_t tile =
        row == HC_NONE ? HC_NONE
                       : vg_find_in(&args->field.table, vg_key_around(corner, VG_TILE_SHIFT));
    if (tile == HC_NONE) {
        return;
    }
    bool any_inside = false;
    HC_FOR_ITEMS (voxel, VG_VOXELS) {
        int16_t *distance = vg_distance_in(&args->field.tiles[tile], corner[0] + (voxel & 7),
                                           corner[1] + (voxel >> 3 & 7), corner[2] + (voxel >> 6));
        if (blocks->weight[row].voxels[voxel] >= args->min_weight) {
            const bool inside = blocks->tsdf[row].voxels[voxel] < 0;
            *distance = (int16_t)(inside == (*distance < 0) ? *distance : -*distance);
            any_inside |= inside;
        }
    }
    if (any_inside) {
        hc_atomic_store(vg_stamp_of(&args->field, tile), args->stamp);
    }
}
HC_SCRATCHLESS_KERNEL(vg_sign_block, vg_transform_args)

typedef struct vg_drop_far_args {
    hc_extent extent; /* the keys */
    vg_distance_view field;
    const hc_key *keys;
    uint32_t stamp;
} vg_drop_far_args;

HC_FN void vg_drop_far_tile(const vg_drop_far_args *args, hc_index index)
{
    const int32_t *key = &args->keys[index.flat].x;
    if (*vg_stamp_of(&args->field, hc_find(&args->field.table, key)) != args->stamp) {
        hc_erase(&args->field.table, key);
    }
}
HC_EACH_KERNEL(vg_drop_far_tile, vg_drop_far_args)

#endif
