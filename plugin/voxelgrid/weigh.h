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

/* The cosine between a pixel's ray and the normal of its surface, as if there were no distortion.
 */
HC_FN float vg_facing(const vg_lens *lens, vg_xy ray, float depth, vg_xy slopes)
{
    const float by_x = lens->focal.x * slopes.x;
    const float by_y = lens->focal.y * slopes.y;
    const float normal[3] = {by_x, by_y, depth + ray.x * by_x + ray.y * by_y};
    return depth / sqrtf(vg_squared_length(normal) * (1.0F + ray.x * ray.x + ray.y * ray.y));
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
    if (how->weighting == VG_BY_ANGLE) {
        HC_FOR_SLOTS (slot, VG_TILE_WIDTH) {
            const int x = hc_slot_item(slot) + 1;
            const float depth = hc_max(depths[1][x], 1e-9F);
            const vg_xy slopes = {
                vg_depth_slope(how->truncation, depths[1][x - 1], depth, depths[1][x + 1]),
                vg_depth_slope(how->truncation, depths[0][x], depth, depths[2][x])};
            const vg_xy ray =
                vg_straight_ray(&frame->lens, (float)(left + x) - 0.5F, (float)v + 0.5F);
            weights[slot] *= hc_min(vg_facing(&frame->lens, ray, depth, slopes), 1.0F);
        }
    }
    HC_FOR_SLOTS (slot, VG_TILE_WIDTH) {
        colors[slot] |= (vg_whole_weight(weights[slot]) - 1) << VG_WEIGHT_SHIFT;
    }
}

#endif
