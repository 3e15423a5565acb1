/* The kernels behind images.c. Each works on both images, in alternate groups. */
#ifndef VOXELGRID_TRACKING_PYRAMID_KERNELS_H
#define VOXELGRID_TRACKING_PYRAMID_KERNELS_H

#include "plugin/voxelgrid/depth_image.h"
#include "plugin/voxelgrid/tracking/pyramid.h"

enum { VG_BUILT_TOGETHER = HC_CUDA_GROUP_THREADS }; /* cells for each group */

/* Neighbours lie on one surface if their depths differ by less than this many cell widths. */
#define VG_STEEPEST 6.0F
#define VG_NOISE_SHARE 0.02F /* of the depth, on top of that */

HC_FN float vg_greatest_step(float cell_angle)
{
    return VG_STEEPEST * cell_angle + VG_NOISE_SHARE;
}

HC_FN uint32_t vg_first_cell(uint32_t group)
{
    return group / VG_IMAGES * VG_BUILT_TOGETHER;
}

/* ---- Points ---- */

/* For each lane, a cell and the sum of those of its samples that lie on the nearest surface. */
typedef struct vg_cell_sums {
    int column[HC_LANES], row[HC_LANES];
    float sum[3][HC_LANES], count[HC_LANES];
} vg_cell_sums;

HC_FN void vg_start_sums(const vg_level *level, uint32_t first, vg_cell_sums *sums)
{
    const int top = (int)first / level->width;
    const int left = (int)first - top * level->width;
    HC_FOR_LANES (lane) {
        const int below = (int)(((float)(left + lane) + 0.5F) / (float)level->width);
        sums->column[lane] = left + lane - below * level->width;
        sums->row[lane] = top + below;
        sums->sum[0][lane] = sums->sum[1][lane] = sums->sum[2][lane] = 0.0F;
        sums->count[lane] = 0.0F;
    }
}

/* A sample without a positive depth is left out. `step` is a share of the depth. */
HC_FN void vg_add_sample(vg_cell_sums *sums, int lane, const float sample[3], float step)
{
    const float sum = sums->sum[2][lane];
    const float beyond = sample[2] * sums->count[lane] - sum;
    const bool taken = (sample[2] > 0.0F) & (beyond <= step * sum);
    const bool replaces = taken & (beyond < -step * sum);
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        sums->sum[axis][lane] =
            (replaces ? 0.0F : sums->sum[axis][lane]) + (taken ? sample[axis] : 0.0F);
    }
    sums->count[lane] = (replaces ? 0.0F : sums->count[lane]) + (taken ? 1.0F : 0.0F);
}

HC_FN void vg_store_means(const vg_level *level, uint32_t first, const vg_cell_sums *sums)
{
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        float *points = level->points[axis] + first;
        HC_FOR_LANES (lane) {
            points[lane] = sums->sum[axis][lane] / hc_max(sums->count[lane], 1.0F);
        }
    }
}

typedef struct vg_depth_source {
    vg_depth_image depth;
    hc_rows masks[2]; /* a zero in either leaves a pixel out; absent if their count is 0 */
    vg_lens lens;
    int width, height; /* pixels */
    int cell_side;     /* pixels */
} vg_depth_source;

typedef struct vg_gather_args {
    vg_depth_source sources[VG_IMAGES];
    vg_level levels[VG_IMAGES];
    float widest; /* the greatest x or y of a ray that is used */
} vg_gather_args;

/* Adds pixel (x, y) of each cell, as its image position times its depth. */
HC_FN void vg_add_pixels(const vg_depth_source *source, int x, int y, float step,
                         vg_cell_sums *sums)
{
    const vg_depth_image *image = &source->depth;
    int u[HC_LANES];
    int v[HC_LANES];
    uint32_t raw[HC_LANES];
    uint32_t lanes = 0;
    HC_FOR_LANES (lane) {
        u[lane] = sums->column[lane] * source->cell_side + x;
        v[lane] = sums->row[lane] * source->cell_side + y;
        lanes |= hc_lane_bit((u[lane] < source->width) & (v[lane] < source->height), lane);
        raw[lane] = 0;
    }
    HC_FOR_LANES_IN (lane, lanes) {
        raw[lane] =
            vg_read_depth(image->data + (size_t)v[lane] * image->stride, u[lane], image->bytes);
    }
    for (int i = 0; i < 2; i++) {
        const hc_rows *mask = &source->masks[i];
        HC_FOR_LANES_IN (lane, mask->count ? lanes : 0) {
            raw[lane] =
                ((const uint8_t *)hc_piece_at(mask, (uint64_t)v[lane]))[u[lane]] ? raw[lane] : 0;
        }
    }
    HC_FOR_LANES (lane) {
        const float depth = vg_to_metres(image, raw[lane]);
        const float sample[3] = {((float)u[lane] + 0.5F) * depth, ((float)v[lane] + 0.5F) * depth,
                                 depth};
        vg_add_sample(sums, lane, sample, step);
    }
}

/* Turns sums of image positions into sums of points, and so undoes the lens once for a cell. */
HC_FN void vg_unproject_sums(const vg_lens *lens, float widest, vg_cell_sums *sums)
{
    float x[HC_LANES];
    float y[HC_LANES];
    HC_FOR_LANES (lane) {
        const float depth = hc_max(sums->sum[2][lane], 1e-30F);
        x[lane] = sums->sum[0][lane] / depth;
        y[lane] = sums->sum[1][lane] / depth;
    }
    vg_find_rays(lens, x, y);
    HC_FOR_LANES (lane) {
        const bool kept = hc_max(fabsf(x[lane]), fabsf(y[lane])) <= widest;
        const float depth = kept ? sums->sum[2][lane] : 0.0F;
        sums->sum[0][lane] = kept ? x[lane] * depth : 0.0F;
        sums->sum[1][lane] = kept ? y[lane] * depth : 0.0F;
        sums->sum[2][lane] = depth;
    }
}

HC_FN void vg_gather_points(const vg_gather_args *args, uint32_t group)
{
    const vg_depth_source source = args->sources[group % VG_IMAGES];
    const vg_level *level = &args->levels[group % VG_IMAGES];
    const float step = vg_greatest_step(level->cell_angle);
    HC_FOR_PACKETS (item, vg_first_cell(group) < level->cells ? VG_BUILT_TOGETHER : 0) {
        const uint32_t first = vg_first_cell(group) + (uint32_t)item;
        vg_cell_sums sums;
        vg_start_sums(level, first, &sums);
        for (int y = 0; y < source.cell_side; y++) {
            for (int x = 0; x < source.cell_side; x++) {
                vg_add_pixels(&source, x, y, step, &sums);
            }
        }
        vg_unproject_sums(&source.lens, args->widest, &sums);
        vg_store_means(level, first, &sums);
    }
}
HC_SCRATCHLESS_KERNEL(vg_gather_points, vg_gather_args)

typedef struct vg_level_args {
    vg_level levels[VG_IMAGES];
    vg_level finer[VG_IMAGES]; /* vg_halve_points only */
    int span;                  /* vg_fit_tangents only: cells to the neighbours that it uses */
} vg_level_args;

/* Adds one of the four finer cells of each cell. */
HC_FN void vg_add_quarter(const vg_level *finer, int quarter, float step, vg_cell_sums *sums)
{
    float samples[3][HC_LANES] = HC_ZEROED;
    int cells[HC_LANES];
    uint32_t lanes = 0;
    HC_FOR_LANES (lane) {
        const int column = 2 * sums->column[lane] + quarter % 2;
        const int row = 2 * sums->row[lane] + quarter / 2;
        cells[lane] = row * finer->width + column;
        lanes |= hc_lane_bit((column < finer->width) & (row < finer->height), lane);
    }
    HC_FOR_LANES_IN (lane, lanes) {
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            samples[axis][lane] = finer->points[axis][cells[lane]];
        }
    }
    HC_FOR_LANES (lane) {
        const float sample[3] = {samples[0][lane], samples[1][lane], samples[2][lane]};
        vg_add_sample(sums, lane, sample, step);
    }
}

HC_FN void vg_halve_points(const vg_level_args *args, uint32_t group)
{
    const vg_level *level = &args->levels[group % VG_IMAGES];
    HC_FOR_PACKETS (item, vg_first_cell(group) < level->cells ? VG_BUILT_TOGETHER : 0) {
        const uint32_t first = vg_first_cell(group) + (uint32_t)item;
        vg_cell_sums sums;
        vg_start_sums(level, first, &sums);
        HC_UNROLL
        for (int quarter = 0; quarter < 4; quarter++) {
            vg_add_quarter(&args->finer[group % VG_IMAGES], quarter,
                           vg_greatest_step(level->cell_angle), &sums);
        }
        vg_store_means(level, first, &sums);
    }
}
HC_SCRATCHLESS_KERNEL(vg_halve_points, vg_level_args)

/* ---- Planes ---- */

enum { VG_WIDEST_PACKET = 16 };
static_assert(VG_WIDEST_PACKET % HC_LANES == 0,
              "cells at an end have the same neighbours anywhere");

/* Adds the way between each cell and the one `offset` further on, in the order of the cells, if
 * they lie on one surface. One from the far end of another row is too distant for that. */
HC_FN void vg_add_ways(const vg_level *level, int first, int offset, float step,
                       float ways[3][HC_LANES], int neighbours[HC_LANES])
{
    const int packet = first / VG_WIDEST_PACKET * VG_WIDEST_PACKET + offset;
    if (packet < 0 || packet + VG_WIDEST_PACKET > (int)level->cells) {
        return;
    }
    const float sign = offset < 0 ? -1.0F : 1.0F;
    const float *own[3] = {level->points[0] + first, level->points[1] + first,
                           level->points[2] + first};
    HC_FOR_LANES (lane) {
        const float point[3] = {own[0][lane], own[1][lane], own[2][lane]};
        float way[3];
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            way[axis] = (own[axis] + offset)[lane] - point[axis];
        }
        const bool joined = ((own[2] + offset)[lane] > 0.0F) &
                            (vg_dot(way, way) < step * step * vg_dot(point, point));
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            ways[axis][lane] += joined ? sign * way[axis] : 0.0F;
        }
        neighbours[lane] += joined;
    }
}

HC_FN void vg_fit_tangents(const vg_level_args *args, uint32_t group)
{
    const vg_level *level = &args->levels[group % VG_IMAGES];
    const float step = vg_greatest_step((float)args->span * level->cell_angle);
    /* A normal from one side is tilted by a curve, and would seem to hold a sphere. */
    const int fewest = group % VG_IMAGES == VG_FRAME_IMAGE ? 4 : 2; /* neighbours */
    const bool wanted = level->planes && vg_first_cell(group) < level->cells;
    HC_FOR_PACKETS (item, wanted ? VG_BUILT_TOGETHER : 0) {
        const int first = (int)vg_first_cell(group) + item;
        float ways[2][3][HC_LANES] = HC_ZEROED; /* along a row, and along a column */
        int neighbours[HC_LANES] = HC_ZEROED;
        HC_UNROLL
        for (int side = 0; side < 4; side++) {
            const int offset = side < 2 ? args->span : args->span * level->width;
            vg_add_ways(level, first, side % 2 ? offset : -offset, step, ways[side / 2],
                        neighbours);
        }
        const float *own[3] = {level->points[0] + first, level->points[1] + first,
                               level->points[2] + first};
        vg_tangent *planes = level->planes + first;
        HC_FOR_LANES (lane) {
            const float point[3] = {own[0][lane], own[1][lane], own[2][lane]};
            const float across[3] = {ways[0][0][lane], ways[0][1][lane], ways[0][2][lane]};
            const float down[3] = {ways[1][0][lane], ways[1][1][lane], ways[1][2][lane]};
            float normal[3];
            vg_cross(across, down, normal);
            const float squared = vg_dot(normal, normal);
            const float height = vg_dot(normal, point);
            const float scale = ((squared > 1e-30F) & (neighbours[lane] >= fewest) ? 1.0F : 0.0F) /
                                sqrtf(hc_max(squared, 1e-30F));
            const float facing = height > 0.0F ? -scale : scale;
            HC_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                planes[lane].normal[axis] = normal[axis] * facing;
            }
            planes[lane].offset = height * facing;
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_fit_tangents, vg_level_args)

#endif
