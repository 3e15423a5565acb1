/* The steps that sort a cloud's rays by the blocks that they touch. */
#ifndef VOXELGRID_CLOUD_TOUCH_H
#define VOXELGRID_CLOUD_TOUCH_H

#include "hashcore/each.h"
#include "plugin/voxelgrid/claims.h"
#include "plugin/voxelgrid/cloud_ray.h"

typedef struct vg_aim_args {
    hc_extent extent; /* the points */
    vg_camera sensor;
    vg_ranges ranges;
    float truncation; /* voxels */
    hc_rows points, colors;
    bool blue_first;
    vg_cloud_ray *rays;
} vg_aim_args;

HC_FN void vg_aim(const vg_aim_args *args, hc_index index)
{
    const float *point = (const float *)hc_piece_at(&args->points, index.flat);
    vg_cloud_ray ray = HC_ZEROED;
    ray.kind = vg_kind_of_point(point, args->ranges);
    if (ray.kind == VG_USED) {
        vg_aim_ray(&args->sensor, args->truncation, point, &ray);
    }
    if (args->colors.count > 0) {
        ray.color = vg_read_color((const uint8_t *)hc_piece_at(&args->colors, index.flat),
                                  (int)args->colors.bytes, args->blue_first);
    }
    args->rays[index.flat] = ray;
}
HC_EACH_KERNEL(vg_aim, vg_aim_args)

/* A ray's place among those of one block. */
typedef struct vg_visit {
    alignas(8) uint32_t row;
    uint32_t rank;
} vg_visit;

/* While a cloud is fused, a block's marks count its rays. */
typedef struct vg_cloud_args {
    hc_extent extent; /* the rays */
    vg_claims claims;
    vg_camera sensor;
    const vg_cloud_ray *rays;
    vg_visit *visits;      /* at ray + rays * i; each ray's end with a row of HC_NONE */
    uint32_t *sorted_rays; /* block by block */
    vg_step_of_batch step;
    bool has_color;
    float full_weight_range; /* voxels; 0 for uniform weights */
} vg_cloud_args;

enum { VG_RECENT_BITS = HC_GROUP_THREADS == 1 ? 7 : 0 };

/* The rows that a thread has looked up, since the rays of a scan follow each other closely. */
typedef struct vg_recent_rows {
    uint64_t keys[1 << VG_RECENT_BITS];
    uint32_t rows[1 << VG_RECENT_BITS];
} vg_recent_rows;

/* Returns where the ray's next visit goes. */
HC_FN vg_visit *vg_visit_block(const vg_cloud_args *args, vg_recent_rows *recent, const int key[3],
                               vg_visit *visit)
{
    const hc_key anchor = args->sensor.anchor;
    const uint64_t packed = vg_pack_key(anchor.x + key[0], anchor.y + key[1], anchor.z + key[2]);
    const int place = (key[0] + 11 * key[1] + 53 * key[2]) & ((1 << VG_RECENT_BITS) - 1);
    if (recent->keys[place] != packed) {
        recent->keys[place] = packed;
        recent->rows[place] = vg_row_for(&args->claims, packed);
    }
    const uint32_t row = recent->rows[place];
    if (row == HC_NONE) {
        return visit;
    }
    const vg_visit made = {row, hc_atomic_add(&args->claims.blocks.states[row].marks, 1)};
    if (made.rank == 0) {
        vg_add_to_work(&args->claims.blocks, row);
    }
    *visit = made;
    return visit + args->extent.size[0];
}

HC_FN vg_visit *vg_visit_blocks(const vg_cloud_args *args, vg_recent_rows *recent,
                                const vg_cloud_ray *ray, vg_visit *visit)
{
    HC_ROLLED
    for (int first = ray->layers[0]; first <= ray->layers[1]; first = (first | 7) + 1) {
        const int last = HC_MIN(first | 7, ray->layers[1]);
        int low[2];
        int more[2];
        HC_UNROLL
        for (int side = 0; side < 2; side++) {
            const float from = vg_cut_at(ray->end[0], ray->end[1 + side], ray->slopes[side], first);
            const float to = vg_cut_at(ray->end[0], ray->end[1 + side], ray->slopes[side], last);
            low[side] = vg_first_in_reach(hc_min(from, to)) >> 3;
            more[side] = vg_last_in_reach(hc_max(from, to)) >> 3 > low[side];
        }
        const int spread = more[0] | more[1] << 1;
        HC_ROLLED
        for (int next = spread;; next = (next - 1) & spread) { /* counts down through the subsets */
            const int turned[3] = {first >> 3, low[0] + (next & 1), low[1] + (next >> 1)};
            const int back = (3 - ray->axis) % 3;
            const int key[3] = {VG_TURNED(turned, back, 0), VG_TURNED(turned, back, 1),
                                VG_TURNED(turned, back, 2)};
            visit = vg_visit_block(args, recent, key, visit);
            if (next == 0) {
                break;
            }
        }
    }
    return visit;
}

/* A CPU's thread takes many, to make use of its recent rows. */
HC_ANYWHERE uint32_t vg_rays_per_group(bool on_gpu)
{
    return on_gpu ? HC_CUDA_GROUP_THREADS : 1024;
}

HC_FN void vg_touch_rays(const vg_cloud_args *args, uint32_t group)
{
    const bool is_short = vg_is_short(&args->claims.blocks);
    vg_recent_rows recent = HC_ZEROED;
    uint64_t kinds = 0; /* 16 bits for each */
    HC_FOR_INDICES (index, &args->extent, group, vg_rays_per_group(HC_GROUP_THREADS > 1)) {
        const vg_cloud_ray ray = args->rays[index];
        vg_visit *visit = &args->visits[index];
        kinds += ray.kind < VG_PIXEL_KINDS ? (uint64_t)1 << 16 * ray.kind : 0;
        if (ray.kind == VG_USED && !is_short) {
            visit = vg_visit_blocks(args, &recent, &ray, visit);
        }
        visit->row = HC_NONE;
    }
    kinds = hc_group_sum(kinds);
    for (int kind = 0; kind < VG_PIXEL_KINDS && hc_is_leader(); kind++) {
        hc_atomic_add(&args->step.tally->figures[kind], (uint32_t)(kinds >> 16 * kind) & 0xFFFF);
    }
}
HC_KERNEL(vg_touch_rays, vg_cloud_args)

/* Gives each touched block a stretch of the sorted rays. */
HC_FN void vg_allot_stretches(const vg_cloud_args *args, uint32_t page)
{
    const vg_blocks *blocks = &args->claims.blocks;
    const uint32_t count = blocks->counters->work_count;
    const uint32_t first = page * VG_PAGE_ROWS;
    HC_FOR_ITEMS (i, (int)HC_MIN(first + VG_PAGE_ROWS, count) - (int)first) {
        vg_block_state *state = &blocks->states[blocks->work[first + (uint32_t)i]];
        state->place = hc_atomic_add(&blocks->counters->sorted_rays, state->marks);
    }
    if (page == 0 && hc_is_leader()) {
        args->step.tally->figures[VG_BLOCKS_TOUCHED] = count;
    }
}
HC_SCRATCHLESS_KERNEL(vg_allot_stretches, vg_cloud_args)

HC_FN void vg_sort_ray(const vg_cloud_args *args, hc_index index)
{
    const vg_block_state *states = args->claims.blocks.states;
    for (const vg_visit *visit = &args->visits[index.flat]; visit->row != HC_NONE;
         visit += args->extent.size[0]) {
        args->sorted_rays[states[visit->row].place + visit->rank] = (uint32_t)index.flat;
    }
}
HC_EACH_KERNEL(vg_sort_ray, vg_cloud_args)

#endif
