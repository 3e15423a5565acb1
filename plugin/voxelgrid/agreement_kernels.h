/* The kernels behind agreement.c. Each sample becomes a point in the sensor's frame, or zeros. */
#ifndef VOXELGRID_AGREEMENT_KERNELS_H
#define VOXELGRID_AGREEMENT_KERNELS_H

#include "hashcore/each.h"
#include "plugin/voxelgrid/cloud_ray.h"
#include "plugin/voxelgrid/depth_image.h"

typedef struct vg_pick_args {
    hc_extent extent; /* the samples */
    hc_rows arrays[VG_INPUTS];
    vg_depth_image depth; /* of a cloud, only the ranges */
    vg_lens lens;
    uint32_t width;
    float *points;
} vg_pick_args;

/* One item of each of equal stretches, scattered so as not to keep step with rows or beams. */
HC_FN uint64_t vg_picked_item(const vg_pick_args *args, uint64_t sample, uint64_t items)
{
    const uint64_t first = sample * items / args->extent.size[0];
    return first + hc_mix(sample + 1) % ((sample + 1) * items / args->extent.size[0] - first);
}

HC_FN void vg_pick_point(const vg_pick_args *args, hc_index sample)
{
    const hc_rows *points = &args->arrays[VG_DEPTH_INPUT];
    const float *point =
        (const float *)hc_piece_at(points, vg_picked_item(args, sample.flat, points->count));
    const vg_ranges ranges = {args->depth.min_depth, args->depth.max_depth};
    const bool usable = vg_kind_of_point(point, ranges) == VG_USED;
    for (int axis = 0; axis < 3; axis++) {
        args->points[3 * sample.flat + (uint64_t)axis] = usable ? point[axis] : 0.0F;
    }
}
HC_EACH_KERNEL(vg_pick_point, vg_pick_args)

HC_FN void vg_pick_pixel(const vg_pick_args *args, hc_index sample)
{
    const uint64_t pixel =
        vg_picked_item(args, sample.flat, args->arrays[VG_DEPTH_INPUT].count * args->width);
    const int u = (int)(pixel % args->width);
    const uint64_t v = pixel / args->width;
    const vg_depth_image *image = &args->depth;
    const float depth =
        vg_to_metres(image, vg_read_depth(image->data + v * image->stride, u, image->bytes));
    bool usable = depth > 0.0F;
    for (int i = VG_MASK_INPUT; i <= VG_WEIGHT_INPUT; i++) {
        usable &= args->arrays[i].count == 0 ||
                  ((const uint8_t *)hc_piece_at(&args->arrays[i], v))[u] != 0;
    }
    const vg_lens *lens = &args->lens;
    const vg_xy goal = vg_straight_ray(lens, (float)u + 0.5F, (float)v + 0.5F);
    vg_xy ray = goal;
    if (usable && lens->model != VG_PINHOLE) {
        ray.x = ray.y = 0.0F;
        for (int turn = 0; turn < VG_NEWTON_TURNS; turn++) {
            ray = vg_improve_ray(lens, lens->model, goal, ray);
        }
        ray = vg_confirm_ray(lens, lens->model, goal, ray);
        usable = ray.x < VG_NO_RAY;
    }
    float *point = &args->points[3 * sample.flat];
    point[0] = usable ? ray.x * depth : 0.0F;
    point[1] = usable ? ray.y * depth : 0.0F;
    point[2] = usable ? depth : 0.0F;
}
HC_EACH_KERNEL(vg_pick_pixel, vg_pick_args)

#endif
