/* A frame or a cloud as the host gave it, with its arrays checked and its defaults filled in. */
#ifndef VOXELGRID_INPUT_H
#define VOXELGRID_INPUT_H

#include "plugin/voxelgrid/camera.h"
#include "plugin/voxelgrid/channels/values.h"

typedef enum vg_weighting { VG_UNIFORM, VG_BY_DISTANCE, VG_BY_ANGLE } vg_weighting;

/* Those with a count of zero are absent. A cloud has only the first two, with points for depth. */
enum { VG_DEPTH_INPUT, VG_COLOR_INPUT, VG_MASK_INPUT, VG_WEIGHT_INPUT, VG_INPUTS };

typedef struct vg_input {
    bool is_cloud;
    vg_view view;       /* a cloud's has only a pose and the two ranges */
    vg_view color_view; /* posed in the frame of `view`; none if its width is 0 */
    hc_rows arrays[VG_INPUTS];
    bool blue_first;
    double depth_scale; /* units a metre */
    vg_weighting weighting;
    double full_weight_depth; /* metres */
    vg_given_channels channels;
} vg_input;

/* As a vg_pixel holds it. */
HC_FN uint32_t vg_read_color(const uint8_t *pixel, int bytes, bool blue_first)
{
    const int first_shift = blue_first ? VG_BLUE_SHIFT : 0;
    const int step = bytes > 1; /* grey has one channel */
    return (uint32_t)pixel[0] << first_shift | (uint32_t)pixel[step] << VG_GREEN_SHIFT |
           (uint32_t)pixel[step + step] << (VG_BLUE_SHIFT - first_shift) | VG_HAS_COLOR;
}

/* A weighting's share of the greatest weight, from 0 to 1, at a squared distance. */
HC_FN float vg_share_at(float full_weight_depth, float squared)
{
    return hc_min(full_weight_depth * full_weight_depth / hc_max(squared, 1e-30F), 1.0F);
}

HC_FN uint32_t vg_whole_weight(float weight)
{
    return vg_round(hc_max(weight, 1.0F));
}

#endif
