/* The kernels behind deposit.c. */
#ifndef VOXELGRID_DEPOSIT_KERNELS_H
#define VOXELGRID_DEPOSIT_KERNELS_H

#include "plugin/voxelgrid/claims.h"
#include "plugin/voxelgrid/placement.h"
#include "plugin/voxelgrid/query_kernels.h"
#include "plugin/voxelgrid/selection_kernels.h"
#include "plugin/voxelgrid/voxel.h"

typedef struct vg_claim_totals {
    uint32_t out_of_range, left_out; /* keys given */
} vg_claim_totals;

typedef struct vg_claim_args {
    hc_extent extent; /* the keys */
    vg_claims claims;
    hc_rows keys;
    vg_placement placement;
    vg_claim_totals *totals;
} vg_claim_args;

/* Returns false if the block reaches out of a map's range. */
HC_FN bool vg_reach_of_block(const vg_placement *placement, hc_key key, vg_key_range *range)
{
    const double shifted[3] = {(double)key.x + placement->shift.x,
                               (double)key.y + placement->shift.y,
                               (double)key.z + placement->shift.z};
    bool in_range = true;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        range->low[axis] = range->high[axis] = vg_floor_of_double(shifted[axis]);
        if (placement->resamples) {
            double span[2]; /* of the cells that have a corner in it */
            vg_span_of_block(placement->to_target[axis], key, -1, VG_EDGE, span);
            range->low[axis] = (vg_floor_of_double(span[0] - 0.01) + 1) >> 3;
            range->high[axis] = vg_floor_of_double(span[1] + 0.01) >> 3;
        }
        in_range &= range->low[axis] >= -VG_MAX_KEY && range->high[axis] <= VG_MAX_KEY;
    }
    return in_range;
}

HC_FN void vg_claim_block(const vg_claim_args *args, hc_index index)
{
    vg_key_range range;
    if (!vg_reach_of_block(&args->placement, *(const hc_key *)hc_piece_at(&args->keys, index.flat),
                           &range)) {
        hc_atomic_add(&args->totals->out_of_range, 1);
        return;
    }
    HC_ROLLED
    for (int z = range.low[2]; z <= range.high[2]; z++) {
        HC_ROLLED
        for (int y = range.low[1]; y <= range.high[1]; y++) {
            HC_ROLLED
            for (int x = range.low[0]; x <= range.high[0]; x++) {
                const uint32_t row = vg_row_for(&args->claims, vg_pack_key(x, y, z));
                if (row == HC_NONE) {
                    hc_atomic_add(&args->totals->left_out, 1);
                    return;
                }
                vg_select_row(&args->claims.blocks, row);
            }
        }
    }
}
HC_EACH_KERNEL(vg_claim_block, vg_claim_args)

typedef struct vg_write_args {
    vg_lookup_args given;
    uint64_t revision;
    uint32_t *not_numbers; /* vg_check_distances only */
} vg_write_args;

HC_FN uint32_t vg_given_weight(const vg_lookup_args *given, uint64_t index)
{
    return *(const uint16_t *)vg_element(given, VG_WEIGHT, index);
}

HC_FN float vg_given_distance(const vg_lookup_args *given, uint64_t index)
{
    return *(const float *)vg_element(given, VG_DISTANCE, index);
}

HC_FN void vg_check_distances(const vg_write_args *args, uint32_t group)
{
    HC_FOR_ITEMS (voxel, VG_VOXELS) {
        const uint64_t index = (uint64_t)group * VG_VOXELS + (uint64_t)voxel;
        if (vg_given_weight(&args->given, index) &&
            !(fabsf(vg_given_distance(&args->given, index)) <= INFINITY)) {
            hc_atomic_store(args->not_numbers, 1);
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_check_distances, vg_write_args)

HC_FN vg_voxel vg_given_voxel(const vg_lookup_args *given, uint64_t index)
{
    const vg_blocks *blocks = &given->blocks;
    const uint32_t weight = HC_MIN(vg_given_weight(given, index), blocks->max_weight);
    const float mean = weight ? vg_given_distance(given, index) * blocks->units_per_metre : 0.0F;
    vg_voxel voxel = {vg_sum_with_mean(mean, weight, VG_TRUNCATION_UNITS), weight, 0};
    if (given->arrays[VG_COLOR].count > 0) {
        const uint8_t *rgb = (const uint8_t *)vg_element(given, VG_COLOR, index);
        const float means[3] = {(float)rgb[0], (float)rgb[1], (float)rgb[2]};
        const uint32_t count = rgb[0] | rgb[1] | rgb[2] ? weight : 0; /* as reading gives none */
        voxel.color = vg_color_with_means(means, HC_MIN(count, (uint32_t)VG_MAX_COLOR_COUNT));
    }
    return voxel;
}

HC_FN void vg_write_block(const vg_write_args *args, uint32_t group)
{
    const vg_blocks *blocks = &args->given.blocks;
    const uint32_t row = vg_find(blocks, *(const hc_key *)vg_element(&args->given, VG_KEYS, group));
    uint32_t weights = 0;
    HC_FOR_ITEMS (index, VG_VOXELS) {
        const vg_voxel voxel =
            vg_given_voxel(&args->given, (uint64_t)group * VG_VOXELS + (uint64_t)index);
        vg_store_voxel(blocks, row, index, voxel);
        weights |= voxel.weight;
    }
    vg_conclude_change(blocks, row, weights != 0, args->revision);
}
HC_KERNEL(vg_write_block, vg_write_args)

#endif
