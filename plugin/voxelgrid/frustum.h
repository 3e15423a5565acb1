/* What a camera can see, and where in its image a box lies. */
#ifndef VOXELGRID_FRUSTUM_H
#define VOXELGRID_FRUSTUM_H

#include "plugin/voxelgrid/frame.h"

typedef struct vg_frustum {
    vg_camera camera;
    int width, height; /* pixels */
    float near, far;   /* metres of depth */
    float voxel_size;  /* metres */
} vg_frustum;

/* For a lens, that of a pinhole which sees at least as much. */
HC_ANYWHERE vg_frustum vg_frustum_of(const vg_frame *frame, float max_depth, float voxel_size)
{
    vg_frustum frustum = {frame->camera, frame->width, frame->height, 0.0F, max_depth, voxel_size};
    if (frame->lens.model != VG_PINHOLE) {
        const int reach = (int)sqrtf(frame->lens.max_squared) + 1;
        frustum.width = frustum.height = 2 * reach;
        for (int i = 0; i < 8; i++) {
            frustum.camera.to_image[i / 4][i % 4] +=
                (float)reach * frame->camera.to_image[2][i % 4];
        }
    }
    return frustum;
}

/* Roughly, that of a frame's view up to a depth, in the cube of that depth's unit. */
static inline double vg_volume_in_view(const vg_frame *frame, double depth)
{
    const vg_lens *lens = &frame->lens;
    const float area = lens->model == VG_PINHOLE ? (float)frame->width / lens->focal.x *
                                                       (float)frame->height / fabsf(lens->focal.y)
                                                 : 3.1416F * lens->max_squared;
    return area * depth * depth * depth / 3;
}

/* A box within a block, in voxels from its corner. */
typedef struct vg_cell_box {
    uint8_t low[3], high[3];
} vg_cell_box;

/* Bounds on the part of a box that lies in a frustum: u and v in pixels, then depth in metres. */
typedef struct vg_footprint {
    float low[3], high[3];
} vg_footprint;

/* A bit for each plane of the frustum that (u * depth, v * depth, depth) is not outside of. */
HC_FN uint32_t vg_planes_passed(const vg_frustum *frustum, const float *point)
{
    const float depth = point[2];
    return (uint32_t)((point[0] >= 0.0F) | (point[0] <= (float)frustum->width * depth) << 1 |
                      (point[1] >= 0.0F) << 2 | (point[1] <= (float)frustum->height * depth) << 3 |
                      (depth >= frustum->near) << 4 | (depth <= frustum->far) << 5);
}

/* Returns false if the box lies wholly outside one of the frustum's planes. */
HC_FN bool vg_project_box(const vg_frustum *frustum, hc_key key, vg_cell_box box,
                          vg_footprint *footprint)
{
    const vg_camera *camera = &frustum->camera;
    const int start[3] = {(key.x - camera->anchor.x) * VG_EDGE,
                          (key.y - camera->anchor.y) * VG_EDGE,
                          (key.z - camera->anchor.z) * VG_EDGE};
    const float closest = 0.1F * frustum->voxel_size; /* nearer than this, dividing is too rough */
    vg_footprint bounds = {{VG_FAR_AWAY, VG_FAR_AWAY, VG_FAR_AWAY},
                           {-VG_FAR_AWAY, -VG_FAR_AWAY, -VG_FAR_AWAY}};
    uint32_t passed = 0;
    HC_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        float point[3];
        HC_UNROLL
        for (int row = 0; row < 3; row++) {
            point[row] = camera->to_image[row][3];
            HC_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                const int place = start[axis] + (corner >> axis & 1 ? box.high : box.low)[axis];
                point[row] += camera->to_image[row][axis] * (float)place;
            }
        }
        passed |= vg_planes_passed(frustum, point);
        const float inverse = 1.0F / hc_max(point[2], closest);
        HC_UNROLL
        for (int row = 0; row < 3; row++) {
            const float place = row < 2 ? point[row] * inverse : point[row];
            bounds.low[row] = hc_min(bounds.low[row], place);
            bounds.high[row] = hc_max(bounds.high[row], place);
        }
    }
    const float last[2] = {(float)(frustum->width - 1), (float)(frustum->height - 1)};
    const bool fills_image = bounds.low[2] < closest;
    HC_UNROLL
    for (int row = 0; row < 2; row++) {
        footprint->low[row] = fills_image ? 0.0F : hc_min(hc_max(bounds.low[row], 0.0F), last[row]);
        footprint->high[row] =
            fills_image ? last[row] : hc_min(hc_max(bounds.high[row], 0.0F), last[row]);
    }
    footprint->low[2] = hc_max(bounds.low[2], frustum->near);
    footprint->high[2] = hc_min(bounds.high[2], frustum->far);
    return passed == (1U << 6) - 1;
}

HC_FN bool vg_block_in_view(const vg_frustum *frustum, hc_key key)
{
    const vg_cell_box whole = {{0, 0, 0}, {VG_EDGE, VG_EDGE, VG_EDGE}};
    vg_footprint footprint;
    return vg_project_box(frustum, key, whole, &footprint);
}

#endif
