/* Gives a frame's pixels their weights, as part of prepare.h. */
#ifndef VOXELGRID_WEIGH_H
#define VOXELGRID_WEIGH_H

#include "plugin/voxelgrid/depth_image.h"

enum { VG_TILE_COLUMNS = HC_SLOTS(VG_TILE_WIDTH) };

typedef struct vg_weights {
    hc_rows image; /* none if its count is 0 */
    vg_weighting weighting;
    float full_weight_depth, truncation; /* metres */
} vg_weights;

/* The change of depth from pixel to pixel. A side without depth, or across an edge, is left out. */
HC_FN float vg_depth_slope(float truncation, float back, float depth, float ahead)
{
    const float rises[2] = {depth - back, ahead - depth};
    const float gentler = fabsf(rises[0]) < fabsf(rises[1]) ? rises[0] : rises[1];
    const bool smooth = fabsf(rises[0] - rises[1]) < truncation;
    return hc_min(hc_max(smooth ? 0.5F * (rises[0] + rises[1]) : gentler, -1e6F), 1e6F);
}

/* The cosine between a pixel's ray and the normal of its surface, from the change of depth from
 * pixel to pixel. Called with a constant `has_lens`. */
HC_FN float vg_facing(const vg_frame *frame, bool has_lens, int u, int v, float depth, vg_xy slopes)
{
    const vg_lens *lens = &frame->lens;
    vg_xy ray = vg_straight_ray(lens, (float)u + 0.5F, (float)v + 0.5F);
    vg_xy by_ray = {lens->focal.x * slopes.x, lens->focal.y * slopes.y};
    if (has_lens) {
        const vg_xy *corner = vg_corner_at(frame, u, v);
        const vg_xy *below = corner + vg_corners_across(frame);
        const vg_xy across = {corner[1].x - corner->x + (below[1].x - below->x),
                              corner[1].y - corner->y + (below[1].y - below->y)};
        const vg_xy down = {below->x - corner->x + (below[1].x - corner[1].x),
                            below->y - corner->y + (below[1].y - corner[1].y)};
        const float scale = 2 * VG_CELL_SIDE /
                            hc_max(fabsf(across.x * down.y - across.y * down.x), 1e-18F) *
                            (lens->focal.y < 0.0F ? -1.0F : 1.0F);
        ray = vg_bent_ray(frame, u, v, 1);
        by_ray.x = scale * (slopes.x * down.y - slopes.y * across.y);
        by_ray.y = scale * (slopes.y * across.x - slopes.x * down.x);
    }
    const float normal[3] = {by_ray.x, by_ray.y, depth + ray.x * by_ray.x + ray.y * by_ray.y};
    return depth / sqrtf(vg_squared_length(normal) * (1.0F + ray.x * ray.x + ray.y * ray.y));
}

HC_FN void vg_weigh_by_angle(const vg_weights *how, const vg_frame *frame, bool has_lens, int left,
                             int v, float depths[][VG_TILE_WIDTH + 2],
                             float weights[VG_TILE_COLUMNS])
{
    HC_FOR_SLOTS (slot, VG_TILE_WIDTH) {
        const int x = hc_slot_item(slot) + 1;
        const float depth = hc_max(depths[1][x], 1e-9F);
        const vg_xy slopes = {
            vg_depth_slope(how->truncation, depths[1][x - 1], depth, depths[1][x + 1]),
            vg_depth_slope(how->truncation, depths[0][x], depth, depths[2][x])};
        weights[slot] *= hc_min(vg_facing(frame, has_lens, left + x - 1, v, depth, slopes), 1.0F);
    }
}

/* Adds the weights to the colours of a tile's row. `depths` has the rows from the one above, each
 * with a pixel more at both ends. */
HC_FN void vg_weigh_row(const vg_weights *how, const vg_frame *frame, int left, int v,
                        float depths[][VG_TILE_WIDTH + 2], uint32_t colors[VG_TILE_COLUMNS])
{
    const uint8_t *line = (size_t)v < how->image.count
                              ? (const uint8_t *)hc_piece_at(&how->image, (uint64_t)v)
                              : NULL;
    float weights[VG_TILE_COLUMNS];
    HC_FOR_SLOTS (slot, VG_TILE_WIDTH) {
        weights[slot] = (float)VG_MAX_OBSERVATION_WEIGHT;
    }
    if (line) {
        HC_FOR_SLOTS_IN (slot, VG_TILE_WIDTH, 0, frame->width - left) {
            weights[slot] = hc_min(weights[slot], (float)line[left + hc_slot_item(slot)]);
        }
    }
    if (how->weighting == VG_BY_DISTANCE) {
        HC_FOR_SLOTS (slot, VG_TILE_WIDTH) {
            const float depth = hc_max(depths[1][hc_slot_item(slot) + 1], 0.0F);
            weights[slot] *= vg_share_at(how->full_weight_depth, depth * depth);
        }
    }
    if (how->weighting == VG_BY_ANGLE && frame->corners) {
        vg_weigh_by_angle(how, frame, true, left, v, depths, weights);
    } else if (how->weighting == VG_BY_ANGLE) {
        vg_weigh_by_angle(how, frame, false, left, v, depths, weights);
    }
    HC_FOR_SLOTS (slot, VG_TILE_WIDTH) {
        colors[slot] |= vg_weight_bits(vg_whole_weight(weights[slot]));
    }
}

#endif
