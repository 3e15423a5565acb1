/* The kernel behind sample.c. */
#ifndef VOXELGRID_SAMPLE_KERNELS_H
#define VOXELGRID_SAMPLE_KERNELS_H

#include "hashcore/each.h"
#include "plugin/voxelgrid/cube.h"
#include "plugin/voxelgrid/sample.h"

#define VG_NAN_BITS 0x7FC00000U /* devices differ in the NaN that arithmetic gives */

typedef struct vg_sample_args {
    hc_extent extent; /* the points */
    vg_blocks blocks;
    uint32_t min_weight;
    hc_rows arrays[VG_SAMPLE_ARRAYS];
} vg_sample_args;

/* Finds the blocks of the cell at `voxel`, each once. Returns false if one is missing. */
HC_FN bool vg_find_cube(const vg_blocks *blocks, const int voxel[3], vg_cube *cube)
{
    const vg_point first = {voxel[0] & 7, voxel[1] & 7, voxel[2] & 7};
    const int crossed = vg_borders_crossed(first);
    cube->first = first;
    /* Counts down through the subsets of `crossed`. */
    HC_ROLLED
    for (int block = crossed;; block = (block - 1) & crossed) {
        const hc_key key = {(voxel[0] >> 3) + (block & 1), (voxel[1] >> 3) + (block >> 1 & 1),
                            (voxel[2] >> 3) + (block >> 2)};
        const uint32_t row = vg_find(blocks, key);
        HC_UNROLL
        for (int corner = 0; corner < 8; corner++) {
            cube->rows[corner] = (corner & crossed) == block ? row : cube->rows[corner];
        }
        if (row == HC_NONE || block == 0) {
            return row != HC_NONE;
        }
    }
}

HC_FN void vg_sample_point(const vg_sample_args *args, hc_index index)
{
    const vg_blocks *blocks = &args->blocks;
    const hc_rows *arrays = args->arrays;
    const float *point = (const float *)hc_piece_at(&arrays[VG_SAMPLE_POINTS], index.flat);
    int voxel[3];
    float place[3];
    float weights[8];
    vg_cube cube = HC_ZEROED;
    uint8_t known = vg_find_cell(blocks, point, voxel, place) && vg_find_cube(blocks, voxel, &cube);
    if (known) {
        vg_load_cube(blocks, &cube, weights);
        HC_UNROLL
        for (int corner = 0; corner < 8; corner++) {
            known &= weights[corner] >= (float)args->min_weight;
        }
    }

    float distance = hc_float_from_bits(VG_NAN_BITS);
    float gradient[3] = {0.0F, 0.0F, 0.0F};
    float weight = 0.0F;
    uint8_t rgb[3] = {0, 0, 0};
    if (known) {
        distance = vg_in_metres(blocks, vg_interpolate(cube.distances, place));
        weight = vg_interpolate(weights, place);
        vg_gradient(cube.distances, place, gradient);
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            gradient[axis] *= vg_in_metres(blocks, 1.0F) / blocks->voxel_size;
        }
        if (arrays[VG_SAMPLE_COLOR].count > 0) {
            vg_interpolate_color(blocks, &cube, place, 0, rgb);
        }
    }
    vg_put_bytes(&arrays[VG_SAMPLE_KNOWN], index.flat, &known, 1);
    vg_put_floats(&arrays[VG_SAMPLE_DISTANCE], index.flat, &distance, 1);
    vg_put_floats(&arrays[VG_SAMPLE_GRADIENT], index.flat, gradient, 3);
    vg_put_floats(&arrays[VG_SAMPLE_WEIGHT], index.flat, &weight, 1);
    vg_put_bytes(&arrays[VG_SAMPLE_COLOR], index.flat, rgb, 3);
}
HC_EACH_KERNEL(vg_sample_point, vg_sample_args)

#endif
