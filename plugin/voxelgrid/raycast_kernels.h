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
    vg_blocks blocks;
    vg_outlines outlines;
    hc_rows arrays[VG_RAY_ARRAYS];
    vg_depth_bins bins;  /* vg_cast_tiles only */
    vg_key_range bounds; /* vg_cast_given only, like the next */
    float max_range;     /* metres */
} vg_cast_args;

/* Writes the elements of `lanes`, of which those in `found` hit something. */
HC_FN void vg_write_hits(const vg_cast_args *args, const uint32_t *elements, uint32_t lanes,
                         const vg_rays *rays, uint32_t found, const vg_hits *hits)
{
    vg_cubes cubes = HC_ZEROED;
    float depth[1][HC_LANES];
    float position[3][HC_LANES];
    float normal[3][HC_LANES];
    HC_FOR_LANES (lane) {
        const bool hit = hc_has_lane(found, lane);
        float slope[3];
        float place[3];
        const float t = vg_refine_hit(rays, hits, lane, place, slope);
        const float scale = 1.0F / sqrtf(hc_max(vg_squared_length(slope), 1e-30F));
        depth[0][lane] = hit ? hc_max(t, 1e-30F) : 0.0F; /* zero stands for a miss */
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const float along = rays->origin[axis][lane] + t * rays->direction[axis][lane];
            const float metres =
                ((float)rays->anchor[axis][lane] + along) * args->blocks.voxel_size;
            cubes.place[axis][lane] = place[axis];
            position[axis][lane] = hit ? metres : 0.0F;
            normal[axis][lane] = hit ? slope[axis] * scale : 0.0F;
        }
    }
    vg_put_floats(&args->arrays[VG_HIT_DEPTH], elements, lanes, depth, 1);
    const hc_rows *positions = &args->arrays[VG_HIT_POSITION];
    vg_put_floats(positions, elements, vg_holds_doubles(positions) ? 0 : lanes, position, 3);
    HC_FOR_LANES_IN (lane, vg_holds_doubles(positions) ? lanes : 0) {
        double *element = (double *)hc_piece_at(positions, elements[lane]);
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const double voxels = (double)rays->anchor[axis][lane] +
                                  (double)rays->origin[axis][lane] +
                                  (double)depth[0][lane] * (double)rays->direction[axis][lane];
            element[axis] = hc_has_lane(found, lane)
                                ? args->blocks.origin[axis] + voxels / args->blocks.voxels_per_metre
                                : 0;
        }
    }
    vg_put_floats(&args->arrays[VG_HIT_NORMAL], elements, lanes, normal, 3);
    if (args->arrays[VG_HIT_COLOR].count > 0) {
        int rgb[3][HC_LANES];
        vg_locate_hits(&args->outlines, hits, found, &cubes);
        vg_interpolate_colors(&args->blocks, &cubes, found, VG_NO_COLOR_GREY, rgb);
        vg_put_bytes(&args->arrays[VG_HIT_COLOR], elements, lanes, rgb, 3);
    }
}

/* ---- A camera's rays ---- */

/* Follows rays through the bins of the tile that holds a pixel, and returns those that hit. */
HC_FN uint32_t vg_follow_bins(const vg_cast_args *args, int u, int v, vg_rays *rays, uint32_t lanes,
                              vg_hits *hits)
{
    const vg_depth_bins *bins = &args->bins;
    uint32_t open = lanes;
    vg_bin_tile tile = vg_bins_at(bins, u, v);
    int first = 0;
    int end = 0;
    while (open && vg_take_run(&tile, &first, &end)) {
        HC_FOR_LANES (lane) {
            rays->from[lane] = vg_bin_start(bins, first);
            rays->to[lane] = hc_min(vg_bin_start(bins, end), rays->far);
        }
        open &= ~vg_follow_rays(&args->outlines, rays, open, hits);
    }
    return lanes & ~open;
}

HC_FN void vg_cast_tiles(const vg_cast_args *args, uint32_t group)
{
    const vg_frustum *frustum = &args->bins.frustum;
    const vg_camera *camera = &frustum->camera;
    const int anchor[3] = {camera->anchor.x, camera->anchor.y, camera->anchor.z};
    const int columns = vg_tiles_across(frustum->width, 0);
    HC_FOR_PACKETS (first, HC_CUDA_GROUP_THREADS) {
        const int tile = (int)group * VG_TILES_PER_GROUP + first / (VG_TILE_SIDE * VG_TILE_SIDE);
        const int left = tile % columns * VG_TILE_SIDE;
        const int top = tile / columns * VG_TILE_SIDE;
        vg_rays rays;
        uint32_t elements[HC_LANES];
        uint32_t lanes = 0;
        HC_FOR_LANES (lane) { /* in squares of 4x4 pixels, whose rays keep together */
            const int item = first + lane;
            const int u = left + (item & 3) + (item >> 2 & 4);
            const int v = top + (item >> 2 & 3) + (item >> 3 & 4);
            lanes |= hc_lane_bit((u < frustum->width) & (v < frustum->height), lane);
            elements[lane] = (uint32_t)(v * frustum->width + u);
            HC_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                const float *row = camera->to_point[axis];
                rays.anchor[axis][lane] = anchor[axis] * VG_EDGE;
                rays.origin[axis][lane] = row[3];
                rays.direction[axis][lane] =
                    row[0] * ((float)u + 0.5F) + row[1] * ((float)v + 0.5F) + row[2];
            }
        }
        rays.near = frustum->near;
        rays.far = frustum->far;
        vg_hits hits = HC_ZEROED;
        const uint32_t found =
            lanes == 0 ? 0 : vg_follow_bins(args, left, top, &rays, lanes, &hits);
        vg_write_hits(args, elements, lanes, &rays, found, &hits);
    }
}
HC_SCRATCHLESS_KERNEL(vg_cast_tiles, vg_cast_args)

/* ---- The host's rays ---- */

/* Returns false for a ray that can hit nothing. */
HC_FN bool vg_read_ray(const vg_cast_args *args, uint32_t element, vg_rays *rays, int lane)
{
    const float *given = (const float *)hc_piece_at(&args->arrays[VG_RAY_DIRECTIONS], element);
    const float size[3] = {fabsf(given[0]), fabsf(given[1]), fabsf(given[2])};
    int voxel[3];
    float place[3];
    if (!vg_find_cell(&args->blocks, &args->arrays[VG_RAY_ORIGINS], element, voxel, place) ||
        !(size[0] < INFINITY && size[1] < INFINITY && size[2] < INFINITY) ||
        size[0] + size[1] + size[2] == 0.0F) {
        return false;
    }
    /* Scaled first, so that no square overflows or vanishes. */
    const float largest = hc_max(hc_max(size[0], size[1]), size[2]);
    const float scaled[3] = {given[0] / largest, given[1] / largest, given[2] / largest};
    const float length = sqrtf(vg_squared_length(scaled));
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        rays->anchor[axis][lane] = voxel[axis] & ~7;
        rays->origin[axis][lane] = (float)(voxel[axis] & 7) + place[axis];
        rays->direction[axis][lane] = scaled[axis] / (length * args->blocks.voxel_size);
    }
    return true;
}

/* Sets a ray's stretch to what lies within the map's bounds; false if nothing does. */
HC_FN bool vg_clip_ray(const vg_key_range *bounds, vg_rays *rays, int lane)
{
    float from = rays->near;
    float to = rays->far;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float direction = rays->direction[axis][lane];
        const float slowness = direction < 0.0F ? -vg_slowness(-direction) : vg_slowness(direction);
        const int low = bounds->low[axis] * VG_EDGE - 1 - rays->anchor[axis][lane];
        const int high = (bounds->high[axis] + 1) * VG_EDGE + 1 - rays->anchor[axis][lane];
        const float at_low = ((float)low - rays->origin[axis][lane]) * slowness;
        const float at_high = ((float)high - rays->origin[axis][lane]) * slowness;
        from = hc_max(from, hc_min(at_low, at_high));
        to = hc_min(to, hc_max(at_low, at_high));
    }
    rays->from[lane] = from <= to ? from : 0.0F;
    rays->to[lane] = from <= to ? to : 0.0F;
    return from <= to;
}

HC_FN void vg_cast_given(const vg_cast_args *args, uint32_t group)
{
    HC_FOR_PACKETS (item, HC_CUDA_GROUP_THREADS) {
        const uint32_t first = group * HC_CUDA_GROUP_THREADS + (uint32_t)item;
        const uint32_t lanes = hc_lanes_below(first, args->arrays[VG_RAY_ORIGINS].count);
        uint32_t elements[HC_LANES] = HC_ZEROED;
        uint32_t open = 0;
        vg_rays rays = HC_ZEROED;
        rays.far = args->max_range;
        HC_FOR_LANES_IN (lane, lanes) {
            elements[lane] = first + (uint32_t)lane;
            open |= hc_lane_bit(vg_read_ray(args, elements[lane], &rays, lane) &&
                                    vg_clip_ray(&args->bounds, &rays, lane),
                                lane);
        }
        vg_hits hits = HC_ZEROED;
        const uint32_t found = vg_follow_rays(&args->outlines, &rays, open, &hits);
        vg_write_hits(args, elements, lanes, &rays, found, &hits);
    }
}
HC_SCRATCHLESS_KERNEL(vg_cast_given, vg_cast_args)

#endif
