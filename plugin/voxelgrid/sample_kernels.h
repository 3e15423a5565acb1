/* The kernel behind sample.c. */
#ifndef VOXELGRID_SAMPLE_KERNELS_H
#define VOXELGRID_SAMPLE_KERNELS_H

#include "plugin/voxelgrid/cube.h"
#include "plugin/voxelgrid/sample.h"

typedef struct vg_sample_args {
    vg_blocks blocks;
    uint32_t min_weight;
    hc_rows arrays[VG_SAMPLE_ARRAYS];
} vg_sample_args;

/* Finds the cell of a point, and its blocks, each once. Returns false if one is missing. */
HC_FN bool vg_find_cube(const vg_blocks *blocks, const hc_rows *points, uint32_t element,
                        vg_cubes *cubes, int lane)
{
    int voxel[3];
    float place[3];
    if (!vg_find_cell(blocks, points, element, voxel, place)) {
        return false;
    }
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        cubes->place[axis][lane] = place[axis];
    }
    const vg_point first = {voxel[0], voxel[1], voxel[2]};
    cubes->first[lane] = vg_voxel_at(first);
    const int crossed = vg_borders_crossed(cubes->first[lane]);
    /* Counts down through the subsets of `crossed`. */
    HC_ROLLED
    for (int block = crossed;; block = (block - 1) & crossed) {
        const hc_key key = {(voxel[0] >> 3) + (block & 1), (voxel[1] >> 3) + (block >> 1 & 1),
                            (voxel[2] >> 3) + (block >> 2)};
        const uint32_t row = vg_find(blocks, key);
        HC_UNROLL
        for (int corner = 0; corner < 8; corner++) {
            cubes->rows[corner][lane] =
                (corner & crossed) == block ? row : cubes->rows[corner][lane];
        }
        if (row == HC_NONE || block == 0) {
            return row != HC_NONE;
        }
    }
}

typedef struct vg_corners {
    int32_t sums[8][HC_LANES], weights[8][HC_LANES];
} vg_corners;

HC_FN void vg_prefetch_corners(const vg_blocks *blocks, const vg_cubes *cubes, int lane,
                               bool with_color)
{
    HC_UNROLL
    for (int corner = 0; corner < 8;
         corner += 2) { /* the next along x is mostly in the same line */
        const uint32_t row = cubes->rows[corner][lane];
        const int voxel = vg_corner_voxel(cubes->first[lane], corner);
        hc_prefetch(&blocks->tsdf[row].voxels[voxel]);
        hc_prefetch(&blocks->weight[row].voxels[voxel]);
        if (with_color) {
            hc_prefetch(&blocks->color[row].voxels[voxel]);
        }
    }
}

HC_FN void vg_load_corners(const vg_blocks *blocks, const vg_cubes *cubes, int lane,
                           vg_corners *corners)
{
    HC_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        const uint32_t row = cubes->rows[corner][lane];
        const int voxel = vg_corner_voxel(cubes->first[lane], corner);
        corners->sums[corner][lane] = blocks->tsdf[row].voxels[voxel];
        corners->weights[corner][lane] = blocks->weight[row].voxels[voxel];
    }
}

typedef struct vg_samples {
    int known[1][HC_LANES], rgb[3][HC_LANES];
    float distance[1][HC_LANES], gradient[3][HC_LANES], weight[1][HC_LANES];
} vg_samples;

/* Fills in all but the colours, and returns the known lanes. A cube that was not loaded has no
 * weight. */
HC_FN uint32_t vg_interpolate_cubes(const vg_sample_args *args, const vg_cubes *cubes,
                                    const vg_corners *corners, vg_samples *samples)
{
    const vg_blocks *blocks = &args->blocks;
    const float per_voxel = vg_in_metres(blocks, 1.0F) / blocks->voxel_size;
    const float unknown = hc_float_from_bits(VG_NAN_BITS);
    uint32_t known_lanes = 0;
    float means[8][HC_LANES];
    HC_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        HC_FOR_LANES (lane) {
            means[corner][lane] =
                vg_distance_mean(corners->sums[corner][lane], corners->weights[corner][lane]);
        }
    }
    HC_FOR_LANES (lane) {
        const float place[3] = {cubes->place[0][lane], cubes->place[1][lane],
                                cubes->place[2][lane]};
        float distances[8];
        float weights[8];
        float gradient[3];
        float least_weight = VG_MAX_WEIGHT;
        HC_UNROLL
        for (int corner = 0; corner < 8; corner++) {
            distances[corner] = means[corner][lane];
            weights[corner] = (float)corners->weights[corner][lane];
            least_weight = hc_min(least_weight, weights[corner]);
        }
        vg_gradient(distances, place, gradient);
        samples->distance[0][lane] = vg_in_metres(blocks, vg_interpolate(distances, place));
        samples->weight[0][lane] = vg_interpolate(weights, place);
        samples->known[0][lane] = least_weight >= (float)args->min_weight;
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            samples->gradient[axis][lane] = gradient[axis] * per_voxel;
        }
    }
    HC_FOR_LANES (lane) { /* apart, or a compiler makes the above a branch and cannot widen it */
        const bool known = samples->known[0][lane] != 0;
        known_lanes |= hc_lane_bit(known, lane);
        samples->distance[0][lane] = known ? samples->distance[0][lane] : unknown;
        samples->weight[0][lane] = known ? samples->weight[0][lane] : 0.0F;
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            samples->gradient[axis][lane] = known ? samples->gradient[axis][lane] : 0.0F;
        }
    }
    return known_lanes;
}

HC_FN void vg_sample_group(const vg_sample_args *args, uint32_t group)
{
    const vg_blocks *blocks = &args->blocks;
    const hc_rows *arrays = args->arrays;
    HC_FOR_PACKETS (item, HC_CUDA_GROUP_THREADS) {
        const uint32_t first = group * HC_CUDA_GROUP_THREADS + (uint32_t)item;
        const uint32_t lanes = hc_lanes_below(first, arrays[VG_SAMPLE_POINTS].count);
        uint32_t elements[HC_LANES] = HC_ZEROED;
        uint32_t found = 0;
        vg_cubes cubes = HC_ZEROED;
        HC_FOR_LANES_IN (lane, lanes) {
            elements[lane] = first + (uint32_t)lane;
            found |= hc_lane_bit(
                vg_find_cube(blocks, &arrays[VG_SAMPLE_POINTS], elements[lane], &cubes, lane),
                lane);
        }
        vg_corners corners = HC_ZEROED;
        HC_FOR_LANES_IN (lane, found) { /* so that the cache misses overlap */
            vg_prefetch_corners(blocks, &cubes, lane,
                                arrays[VG_SAMPLE_COLOR].count > 0 && blocks->color);
        }
        HC_FOR_LANES_IN (lane, found) {
            vg_load_corners(blocks, &cubes, lane, &corners);
        }
        vg_samples samples;
        const uint32_t known = vg_interpolate_cubes(args, &cubes, &corners, &samples);
        vg_put_bytes(&arrays[VG_SAMPLE_KNOWN], elements, lanes, samples.known, 1);
        vg_put_floats(&arrays[VG_SAMPLE_DISTANCE], elements, lanes, samples.distance, 1);
        vg_put_floats(&arrays[VG_SAMPLE_GRADIENT], elements, lanes, samples.gradient, 3);
        vg_put_floats(&arrays[VG_SAMPLE_WEIGHT], elements, lanes, samples.weight, 1);
        if (arrays[VG_SAMPLE_COLOR].count > 0) {
            vg_interpolate_colors(blocks, &cubes, known, 0, samples.rgb);
            vg_put_bytes(&arrays[VG_SAMPLE_COLOR], elements, lanes, samples.rgb, 3);
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_sample_group, vg_sample_args)

#endif
