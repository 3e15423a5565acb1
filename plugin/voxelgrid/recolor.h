/* Steps after prepare.h for a frame whose colour has a camera of its own: give each depth pixel the
 * colour that that camera saw at its point, unless something stood in between.
 *
 * Shadows are found in a grid over the colour image, whose cells are as large as depth pixels
 * appear there. Each holds the inverse depth of the nearest pixel that reaches into it. */
#ifndef VOXELGRID_RECOLOR_H
#define VOXELGRID_RECOLOR_H

#include "hashcore/lanes.h"
#include "hashcore/reduce.h"
#include "plugin/voxelgrid/input.h"

enum { VG_SHADOW_RIM = 2 }; /* cells */

typedef struct vg_recolor_args {
    vg_frame frame;
    vg_color_camera camera;
    hc_rows image;
    bool blue_first;
    int32_t *shadows; /* floats' bits, with a rim; NULL if the cameras share their centre */
    int shadow_pitch;
    vg_xy cells_per_pixel;
    float nearer; /* an inverse depth that is greater by this factor belongs to another surface */
} vg_recolor_args;

/* Where the colour camera sees the points of a run of depth pixels. */
typedef struct vg_color_places {
    int u[HC_LANES], v[HC_LANES];                                /* of the colour pixel */
    int cell[HC_LANES];                                          /* of the shadows */
    int first_cell[HC_LANES], columns[HC_LANES], rows[HC_LANES]; /* that the depth pixel covers */
    int upwind[HC_LANES]; /* the step to the next cell, from which nearer things slide over it */
    float inverse_depth[HC_LANES];
} vg_color_places;

/* -1, 0 or 1: the one part of the step to the neighbour that lies most nearly along a vector. */
HC_FN int vg_step_along(float part, float other_part)
{
    return (part > 0.4F * fabsf(other_part)) - (-part > 0.4F * fabsf(other_part));
}

HC_FN uint32_t vg_project_run(const vg_recolor_args *args, vg_lens_model model,
                              const vg_pixel *pixels, float rays[2][HC_LANES],
                              vg_color_places *seen)
{
    const vg_color_camera *camera = &args->camera;
    uint32_t lanes = 0;
    HC_FOR_LANES (lane) {
        const float depth = pixels[lane].depth;
        float point[3];
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const float *row = camera->from_depth[axis];
            point[axis] =
                (row[0] * rays[0][lane] + row[1] * rays[1][lane] + row[2]) * hc_max(depth, 0.0F) +
                row[3];
        }
        const float inverse = 1.0F / hc_max(point[2], 1e-9F);
        const vg_xy ray = {point[0] * inverse, point[1] * inverse};
        const vg_xy place = vg_to_image(&camera->lens, model, ray);
        const bool inside = (hc_min(depth, point[2]) > 1e-9F) & vg_lens_holds(&camera->lens, ray) &
                            (place.x >= 0.0F) & (place.x < (float)camera->width) &
                            (place.y >= 0.0F) & (place.y < (float)camera->height);
        const vg_xy kept = {inside ? place.x : 0.0F, inside ? place.y : 0.0F};
        const vg_xy to_depth_camera = {
            (camera->from_depth[0][3] - ray.x * camera->from_depth[2][3]) * camera->lens.focal.x,
            (camera->from_depth[1][3] - ray.y * camera->from_depth[2][3]) * camera->lens.focal.y};
        seen->u[lane] = (int)kept.x;
        seen->v[lane] = (int)kept.y;
        const vg_xy cell = {kept.x * args->cells_per_pixel.x + VG_SHADOW_RIM,
                            kept.y * args->cells_per_pixel.y + VG_SHADOW_RIM};
        const float reach = hc_min(hc_max(0.75F * depth * inverse, 0.0F), VG_SHADOW_RIM);
        seen->cell[lane] = (int)cell.y * args->shadow_pitch + (int)cell.x;
        seen->first_cell[lane] = (int)(cell.y - reach) * args->shadow_pitch + (int)(cell.x - reach);
        seen->columns[lane] = (int)(cell.x + reach) - (int)(cell.x - reach) + 1;
        seen->rows[lane] = (int)(cell.y + reach) - (int)(cell.y - reach) + 1;
        seen->upwind[lane] =
            -vg_step_along(to_depth_camera.x, to_depth_camera.y) -
            vg_step_along(to_depth_camera.y, to_depth_camera.x) * args->shadow_pitch;
        seen->inverse_depth[lane] = inverse;
        lanes |= hc_lane_bit(inside, lane);
    }
    return lanes;
}

/* For the pixels from index `first` on. Returns those that fall within the colour image. */
HC_FN uint32_t vg_place_run(const vg_recolor_args *args, uint32_t first, vg_color_places *seen)
{
    const vg_frame *frame = &args->frame;
    const int left = (int)(first % (uint32_t)frame->pitch);
    const int v = (int)(first / (uint32_t)frame->pitch);
    float rays[2][HC_LANES];
    HC_FOR_LANES (lane) {
        const vg_xy ray =
            vg_straight_ray(&frame->lens, (float)(left + lane) + 0.5F, (float)v + 0.5F);
        rays[0][lane] = ray.x;
        rays[1][lane] = ray.y;
    }
    HC_FOR_LANES_IN (lane, frame->corners ? HC_ALL_LANES : 0) {
        const vg_xy ray = vg_bent_ray(frame, left + lane, v, 1);
        rays[0][lane] = ray.x;
        rays[1][lane] = ray.y;
    }
    const vg_pixel *pixels = &frame->pixels[first];
    const vg_lens_model model = args->camera.lens.model;
    return model == VG_PINHOLE  ? vg_project_run(args, VG_PINHOLE, pixels, rays, seen)
           : model == VG_RADTAN ? vg_project_run(args, VG_RADTAN, pixels, rays, seen)
                                : vg_project_run(args, VG_FISHEYE, pixels, rays, seen);
}

/* In both kernels, a group takes a tile's width of one row. */
HC_FN void vg_cast_shadows(const vg_recolor_args *args, uint32_t group)
{
    HC_FOR_PACKETS (item, VG_TILE_WIDTH) {
        vg_color_places seen;
        const uint32_t lanes = vg_place_run(args, group * VG_TILE_WIDTH + (uint32_t)item, &seen);
        HC_FOR_LANES_IN (lane, lanes) {
            int32_t *line = &args->shadows[seen.first_cell[lane]];
            for (int row = 0; row < seen.rows[lane]; row++, line += args->shadow_pitch) {
                for (int column = 0; column < seen.columns[lane]; column++) {
                    hc_atomic_i32(HC_MAXIMUM, &line[column],
                                  (int32_t)hc_bits_of_float(seen.inverse_depth[lane]));
                }
            }
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_cast_shadows, vg_recolor_args)

/* An object's edge lies up to a depth pixel beyond the last that shows it. */
HC_FN bool vg_is_shadowed(const vg_recolor_args *args, const vg_color_places *seen, int lane)
{
    const int32_t *cell = &args->shadows[seen->cell[lane]];
    const int32_t nearest = HC_MAX(cell[0], cell[seen->upwind[lane]]);
    return nearest > (int32_t)hc_bits_of_float(seen->inverse_depth[lane] * args->nearer);
}

HC_FN void vg_recolor(const vg_recolor_args *args, uint32_t group)
{
    const int bytes = (int)args->image.bytes / args->camera.width;
    HC_FOR_PACKETS (item, VG_TILE_WIDTH) {
        const uint32_t first = group * VG_TILE_WIDTH + (uint32_t)item;
        vg_color_places seen;
        const uint32_t lanes = vg_place_run(args, first, &seen);
        HC_FOR_LANES_IN (lane, lanes) {
            const uint8_t *line =
                (const uint8_t *)hc_piece_at(&args->image, (uint64_t)seen.v[lane]);
            const uint32_t color =
                vg_read_color(line + (ptrdiff_t)seen.u[lane] * bytes, bytes, args->blue_first);
            const bool hidden = args->shadows && vg_is_shadowed(args, &seen, lane);
            args->frame.pixels[first + (uint32_t)lane].color |= hidden ? 0 : color;
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_recolor, vg_recolor_args)

#endif
