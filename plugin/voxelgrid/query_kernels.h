/* The kernels behind query.c. */
#ifndef VOXELGRID_QUERY_KERNELS_H
#define VOXELGRID_QUERY_KERNELS_H

#include "plugin/voxelgrid/query.h"

typedef struct vg_survey_args {
    hc_extent extent; /* the rows */
    vg_blocks blocks;
    vg_filter filter;
    hc_reduction reduction; /* vg_take_census only */
    uint32_t *found_count;  /* vg_collect_key only, like the next */
    hc_pair *found;
} vg_survey_args;

HC_FN bool vg_is_selected(const vg_survey_args *args, uint64_t row)
{
    return args->blocks.states[row].active &&
           vg_passes(&args->filter, vg_key_at(&args->blocks, row));
}

HC_FN bool vg_take_census(const vg_survey_args *args, hc_index row, int32_t *values)
{
    vg_count_key(vg_key_at(&args->blocks, row.flat), values);
    return vg_is_selected(args, row.flat);
}
HC_REDUCE_KERNEL(vg_take_census, vg_survey_args, i32, VG_CENSUS_RESULTS)

HC_FN void vg_collect_key(const vg_survey_args *args, hc_index row)
{
    if (vg_is_selected(args, row.flat)) {
        const hc_pair pair = {vg_packed_key_at(&args->blocks, row.flat), row.flat};
        args->found[hc_atomic_add(args->found_count, 1)] = pair;
    }
}
HC_EACH_KERNEL(vg_collect_key, vg_survey_args)

typedef struct vg_unpack_args {
    hc_extent extent;
    const hc_pair *found;
    hc_key *keys;
} vg_unpack_args;

HC_FN void vg_unpack_found(const vg_unpack_args *args, hc_index index)
{
    args->keys[index.flat] = vg_unpack_key(args->found[index.flat].key);
}
HC_EACH_KERNEL(vg_unpack_found, vg_unpack_args)

typedef struct vg_lookup_args {
    hc_extent extent; /* the keys; or the blocks that the box meets */
    vg_blocks blocks;
    vg_voxel_box box; /* vg_read_box_part only */
    hc_rows arrays[VG_LOOKUP_ARRAYS];
} vg_lookup_args;

HC_FN void *vg_element(const vg_lookup_args *args, int array, uint64_t index)
{
    return hc_piece_at(&args->arrays[array], index);
}

HC_FN uint32_t vg_look_up(const vg_lookup_args *args, uint64_t index)
{
    return vg_find_active(&args->blocks, *(const hc_key *)vg_element(args, VG_KEYS, index));
}

HC_FN void vg_find_block(const vg_lookup_args *args, hc_index index)
{
    *(uint8_t *)vg_element(args, VG_FOUND, index.flat) = vg_look_up(args, index.flat) != HC_NONE;
}
HC_EACH_KERNEL(vg_find_block, vg_lookup_args)

/* Decodes a voxel into element `index` of the arrays. `row` may be HC_NONE. */
HC_FN void vg_read_voxel(const vg_lookup_args *args, uint32_t row, int voxel, uint64_t index)
{
    const vg_blocks *blocks = &args->blocks;
    const uint16_t weight = row == HC_NONE ? 0 : blocks->weight[row].voxels[voxel];
    if (args->arrays[VG_DISTANCE].count > 0) {
        float mean = weight ? vg_distance_mean(blocks->tsdf[row].voxels[voxel], weight) : 0.0F;
        *(float *)vg_element(args, VG_DISTANCE, index) = vg_in_metres(blocks, mean);
    }
    if (args->arrays[VG_WEIGHT].count > 0) {
        *(uint16_t *)vg_element(args, VG_WEIGHT, index) = weight;
    }
    if (args->arrays[VG_COLOR].count > 0) {
        uint64_t color = weight && blocks->color ? blocks->color[row].voxels[voxel] : 0;
        uint8_t *rgb = (uint8_t *)vg_element(args, VG_COLOR, index);
        for (int channel = 0; channel < 3; channel++) {
            rgb[channel] = (uint8_t)(color ? vg_round(vg_color_mean(color, channel)) : 0);
        }
    }
}

HC_FN void vg_read_blocks(const vg_lookup_args *args, uint32_t group)
{
    const uint32_t row = vg_look_up(args, group);
    HC_FOR_ITEMS (voxel, VG_VOXELS) {
        vg_read_voxel(args, row, voxel, (uint64_t)group * VG_VOXELS + (uint64_t)voxel);
    }
}
HC_SCRATCHLESS_KERNEL(vg_read_blocks, vg_lookup_args)

/* The part of the box that lies in one block. */
HC_FN void vg_read_box_part(const vg_lookup_args *args, uint32_t group)
{
    const vg_voxel_box *box = &args->box;
    const hc_index block = hc_index_at(&args->extent, group);
    const uint32_t row = vg_find_active(&args->blocks, vg_key_in_box(box, block));
    HC_FOR_ITEMS (voxel, VG_VOXELS) {
        uint64_t index = 0;
        if (vg_index_in_box(box, block, voxel, &index)) {
            vg_read_voxel(args, row, voxel, index);
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_read_box_part, vg_lookup_args)

typedef struct vg_digest_args {
    vg_blocks blocks;
    uint64_t *digest;
} vg_digest_args;

/* A sum over the blocks, so that row order cannot matter. It is part of what users compare between
 * runs, and so does not borrow the table's hash function, which may change. */
HC_FN void vg_digest_blocks(const vg_digest_args *args, uint32_t row)
{
    const vg_blocks *blocks = &args->blocks;
    if (!blocks->states[row].active) {
        return;
    }
    const uint64_t *color = blocks->color ? blocks->color[row].voxels : NULL;
    uint64_t sum = 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        const int voxel = hc_slot_item(slot);
        uint64_t geometry = (uint64_t)voxel << 48 |
                            (uint64_t)blocks->weight[row].voxels[voxel] << 32 |
                            (uint32_t)blocks->tsdf[row].voxels[voxel];
        sum += hc_mix(hc_mix(geometry) + (color ? color[voxel] : 0));
    }
    sum = hc_group_sum(sum);
    if (hc_is_leader()) {
        hc_atomic_add64(args->digest, hc_mix(hc_mix(vg_packed_key_at(blocks, row)) + sum));
    }
}
HC_KERNEL(vg_digest_blocks, vg_digest_args)

#endif
