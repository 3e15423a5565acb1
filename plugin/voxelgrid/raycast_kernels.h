/* The kernels behind raycast.c: where rays come from, and what is written of their hits. */
#ifndef VOXELGRID_RAYCAST_KERNELS_H
#define VOXELGRID_RAYCAST_KERNELS_H

#include "plugin/voxelgrid/depth_bins.h"
#include "plugin/voxelgrid/ray.h"
#include "plugin/voxelgrid/raycast.h"

enum {
    VG_TILE_SIDE = 1 << VG_FINEST_TILE_SHIFT,
    VG_TILES_PER_GROUP = HC_CUDA_GROUP_THREADS / (VG_TILE_SIDE * VG_TILE_SIDE)
};

typedef struct vg_cast_args {
    hc_extent extent; /* the rays, or the finest tiles */
    vg_blocks blocks;
    const vg_outline *outlines;
    hc_rows arrays[VG_RAY_ARRAYS];
    vg_depth_bins bins;  /* vg_cast_tiles only */
    vg_key_range bounds; /* vg_cast_ray only, like the next */
    float max_distance;  /* metres */
} vg_cast_args;

HC_FN void vg_write_hit(const vg_cast_args *args, uint64_t index, const vg_ray *ray, bool found,
                        const vg_hit *hit)
{
    float depth = 0.0F;
    float position[3] = {0.0F, 0.0F, 0.0F};
    float normal[3] = {0.0F, 0.0F, 0.0F};
    uint8_t rgb[3] = {0, 0, 0};
    if (found) {
        const float *slope = hit->gradient;
        const float squared = slope[0] * slope[0] + slope[1] * slope[1] + slope[2] * slope[2];
        const float scale = 1.0F / sqrtf(hc_max(squared, 1e-30F));
        depth = hc_max(hit->t, 1e-30F); /* zero stands for a miss */
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const float along = ray->origin[axis] + hit->t * ray->direction[axis];
            position[axis] = ((float)ray->anchor[axis] + along) * args->blocks.voxel_size;
            normal[axis] = slope[axis] * scale;
        }
        if (args->arrays[VG_HIT_COLOR].count > 0) {
            vg_interpolate_color(&args->blocks, &hit->cube, hit->place, VG_NO_COLOR_GREY, rgb);
        }
    }
    vg_put_floats(&args->arrays[VG_HIT_DEPTH], index, &depth, 1);
    vg_put_floats(&args->arrays[VG_HIT_POSITION], index, position, 3);
    vg_put_floats(&args->arrays[VG_HIT_NORMAL], index, normal, 3);
    vg_put_bytes(&args->arrays[VG_HIT_COLOR], index, rgb, 3);
}

HC_FN void vg_cast_pixel(const vg_cast_args *args, int u, int v)
{
    const vg_depth_bins *bins = &args->bins;
    const vg_camera *camera = &bins->frustum.camera;
    vg_ray ray = {
        {camera->anchor.x * VG_EDGE, camera->anchor.y * VG_EDGE, camera->anchor.z * VG_EDGE},
        {0},
        {0},
        bins->frustum.near,
        bins->frustum.far};
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float *row = camera->to_point[axis];
        ray.origin[axis] = row[3];
        ray.direction[axis] = row[0] * ((float)u + 0.5F) + row[1] * ((float)v + 0.5F) + row[2];
    }
    vg_hit hit = HC_ZEROED;
    bool found = false;
    HC_ROLLED
    for (int word = 0; word < VG_BIN_WORDS && !found; word++) {
        uint32_t bits = vg_bins_at(bins, u, v, word);
        while (bits && !found) { /* takes a run of set bits at a time */
            const int first = hc_lowest_bit(bits);
            const uint32_t rest = bits & (bits + (1U << first));
            const int end = first + (int)hc_count_bits(bits ^ rest);
            found = vg_follow_ray(&args->blocks, args->outlines, &ray,
                                  vg_bin_start(bins, 32 * word + first),
                                  hc_min(vg_bin_start(bins, 32 * word + end), ray.far), &hit);
            bits = rest;
        }
    }
    vg_write_hit(args, (uint64_t)v * (uint64_t)bins->frustum.width + (uint64_t)u, &ray, found,
                 &hit);
}

HC_FN void vg_cast_tiles(const vg_cast_args *args, uint32_t group)
{
    const uint32_t columns = args->extent.size[0];
    HC_FOR_ITEMS (item, HC_CUDA_GROUP_THREADS) {
        const uint32_t tile =
            group * VG_TILES_PER_GROUP + (uint32_t)item / (VG_TILE_SIDE * VG_TILE_SIDE);
        const int u = (int)(tile % columns) * VG_TILE_SIDE + item % VG_TILE_SIDE;
        const int v = (int)(tile / columns) * VG_TILE_SIDE + item / VG_TILE_SIDE % VG_TILE_SIDE;
        if (u < args->bins.frustum.width && v < args->bins.frustum.height) {
            vg_cast_pixel(args, u, v);
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_cast_tiles, vg_cast_args)

/* Returns false for a ray that can hit nothing. */
HC_FN bool vg_read_ray(const vg_cast_args *args, uint64_t index, vg_ray *ray)
{
    const float *origin = (const float *)hc_piece_at(&args->arrays[VG_RAY_ORIGINS], index);
    const float *given = (const float *)hc_piece_at(&args->arrays[VG_RAY_DIRECTIONS], index);
    const float size[3] = {fabsf(given[0]), fabsf(given[1]), fabsf(given[2])};
    int voxel[3];
    float place[3];
    if (!vg_find_cell(&args->blocks, origin, voxel, place) ||
        !(size[0] < INFINITY && size[1] < INFINITY && size[2] < INFINITY) ||
        size[0] + size[1] + size[2] == 0.0F) {
        return false;
    }
    /* Scaled first, so that no square overflows or vanishes. */
    const float largest = hc_max(hc_max(size[0], size[1]), size[2]);
    const float scaled[3] = {given[0] / largest, given[1] / largest, given[2] / largest};
    const float length =
        sqrtf(scaled[0] * scaled[0] + scaled[1] * scaled[1] + scaled[2] * scaled[2]);
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        ray->anchor[axis] = voxel[axis] & ~7;
        ray->origin[axis] = (float)(voxel[axis] & 7) + place[axis];
        ray->direction[axis] = scaled[axis] / (length * args->blocks.voxel_size);
    }
    ray->near = 0.0F;
    ray->far = args->max_distance;
    return true;
}

/* The stretch of a ray that lies within the map's bounds; false if there is none. */
HC_FN bool vg_clip_ray(const vg_cast_args *args, const vg_ray *ray, float *from, float *to)
{
    *from = ray->near;
    *to = ray->far;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float direction = ray->direction[axis];
        const float slowness = (direction < 0.0F ? -1.0F : 1.0F) / hc_max(fabsf(direction), 1e-24F);
        const int low = args->bounds.low[axis] * VG_EDGE - 1 - ray->anchor[axis];
        const int high = (args->bounds.high[axis] + 1) * VG_EDGE + 1 - ray->anchor[axis];
        const float at_low = ((float)low - ray->origin[axis]) * slowness;
        const float at_high = ((float)high - ray->origin[axis]) * slowness;
        *from = hc_max(*from, hc_min(at_low, at_high));
        *to = hc_min(*to, hc_max(at_low, at_high));
    }
    return *from <= *to;
}

HC_FN void vg_cast_ray(const vg_cast_args *args, hc_index index)
{
    vg_ray ray = HC_ZEROED;
    vg_hit hit = HC_ZEROED;
    float from = 0.0F;
    float to = 0.0F;
    const bool found = vg_read_ray(args, index.flat, &ray) && vg_clip_ray(args, &ray, &from, &to) &&
                       vg_follow_ray(&args->blocks, args->outlines, &ray, from, to, &hit);
    vg_write_hit(args, index.flat, &ray, found, &hit);
}
HC_EACH_KERNEL(vg_cast_ray, vg_cast_args)

#endif
