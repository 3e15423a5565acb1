/* Reads a host's depth image as metres. */
#ifndef VOXELGRID_DEPTH_IMAGE_H
#define VOXELGRID_DEPTH_IMAGE_H

#include "plugin/voxelgrid/input.h"

/* Like VG_NO_DEPTH, these lose to any real depth in a maximum, and as magnitudes in a minimum. */
#define VG_MARK_TOO_NEAR (2 * VG_NO_DEPTH)
#define VG_MARK_TOO_FAR (3 * VG_NO_DEPTH)

typedef struct vg_depth_image {
    const uint8_t *data;
    size_t stride;              /* bytes */
    int bytes;                  /* a pixel: 2 for uint16, 4 for float */
    float scale;                /* units a metre */
    float min_depth, max_depth; /* metres */
} vg_depth_image;

/* `rows` is the input's depth, where kernels can reach it. */
HC_ANYWHERE vg_depth_image vg_depth_image_of(const vg_input *input, const hc_rows *rows)
{
    const vg_depth_image image = {(const uint8_t *)rows->data,
                                  rows->stride,
                                  (int)rows->bytes / HC_MAX(input->view.width, 1),
                                  (float)input->depth_scale,
                                  (float)input->view.min_depth,
                                  (float)input->view.max_depth};
    return image;
}

HC_FN uint32_t vg_read_depth(const uint8_t *line, int x, int bytes)
{
    return bytes == 2 ? ((const uint16_t *)line)[x] : ((const uint32_t *)line)[x];
}

HC_FN float vg_to_metres(const vg_depth_image *image, uint32_t raw)
{
    const bool is_whole = image->bytes == 2;
    const float units = is_whole ? (float)(int32_t)raw : hc_float_from_bits(raw);
    const bool valid = (units > 0.0F) & (units < (is_whole ? (float)UINT16_MAX : INFINITY));
    const float metres = hc_divide(hc_min(hc_max(units, 0x1p-60F), 0x1p60F), image->scale);
    float marked = metres < image->min_depth ? VG_MARK_TOO_NEAR : metres;
    marked = metres > image->max_depth ? VG_MARK_TOO_FAR : marked;
    return valid ? marked : VG_NO_DEPTH;
}

#endif
