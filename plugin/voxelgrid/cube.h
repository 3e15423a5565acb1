/* The field within one cell, interpolated between the voxels at its eight corners. Corner c lies
 * c & 1, c >> 1 & 1 and c >> 2 voxels on from the first; a place in the cell is 0 to 1 on each
 * axis. */
#ifndef VOXELGRID_CUBE_H
#define VOXELGRID_CUBE_H

#include "plugin/voxelgrid/field.h"

typedef struct vg_cube {
    vg_point first;     /* within its block */
    uint32_t rows[8];   /* of each corner's block */
    float distances[8]; /* in VG_TRUNCATION_UNITS */
} vg_cube;

/* A bit for each axis along which the cell reaches into the next block. */
HC_FN int vg_borders_crossed(vg_point first)
{
    return (first.x == VG_EDGE - 1) | (first.y == VG_EDGE - 1) << 1 | (first.z == VG_EDGE - 1) << 2;
}

HC_FN int vg_corner_voxel(const vg_cube *cube, int corner)
{
    const vg_point point = {cube->first.x + (corner & 1), cube->first.y + (corner >> 1 & 1),
                            cube->first.z + (corner >> 2)};
    return vg_voxel_at(point);
}

/* Fills in the distances of a cube whose rows all exist, and gives the corners' weights. */
HC_FN void vg_load_cube(const vg_blocks *blocks, vg_cube *cube, float weights[8])
{
    int32_t sums[8];
    int32_t counts[8];
    HC_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        const int voxel = vg_corner_voxel(cube, corner);
        sums[corner] = blocks->tsdf[cube->rows[corner]].voxels[voxel];
        counts[corner] = blocks->weight[cube->rows[corner]].voxels[voxel];
    }
    HC_WIDE
    for (int corner = 0; corner < 8; corner++) {
        cube->distances[corner] = vg_distance_mean(sums[corner], (uint32_t)counts[corner]);
        weights[corner] = (float)counts[corner];
    }
}

HC_FN float vg_mix(float from, float to, float share)
{
    return from + share * (to - from);
}

HC_FN float vg_interpolate(const float values[8], const float place[3])
{
    float along_x[4];
    HC_UNROLL
    for (int i = 0; i < 4; i++) {
        along_x[i] = vg_mix(values[2 * i], values[2 * i + 1], place[0]);
    }
    return vg_mix(vg_mix(along_x[0], along_x[1], place[1]),
                  vg_mix(along_x[2], along_x[3], place[1]), place[2]);
}

/* The slope of vg_interpolate along each axis, for each voxel. */
HC_FN void vg_gradient(const float values[8], const float place[3], float gradient[3])
{
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const int next = (axis + 1) % 3;
        const int last = (axis + 2) % 3;
        float slopes[4];
        HC_UNROLL
        for (int i = 0; i < 4; i++) {
            const int corner = (i & 1) << next | (i >> 1) << last;
            slopes[i] = values[corner | 1 << axis] - values[corner];
        }
        gradient[axis] = vg_mix(vg_mix(slopes[0], slopes[1], place[next]),
                                vg_mix(slopes[2], slopes[3], place[next]), place[last]);
    }
}

/* Mixes the corners that have colour, so that the others darken nothing. If none has, every channel
 * is `otherwise`. */
HC_FN void vg_interpolate_color(const vg_blocks *blocks, const vg_cube *cube, const float place[3],
                                uint8_t otherwise, uint8_t *rgb)
{
    float sums[3] = {0.0F, 0.0F, 0.0F};
    float total = 0.0F;
    if (blocks->color) {
        HC_UNROLL
        for (int corner = 0; corner < 8; corner++) {
            const uint64_t color =
                blocks->color[cube->rows[corner]].voxels[vg_corner_voxel(cube, corner)];
            float share = 1.0F;
            HC_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                share *= corner >> axis & 1 ? place[axis] : 1.0F - place[axis];
            }
            share += 1e-6F; /* a far corner's colour is better than none */
            const float scale = share / (float)(int32_t)HC_MAX(vg_color_count(color), 1U);
            total += color ? share : 0.0F;
            HC_UNROLL
            for (int channel = 0; channel < 3; channel++) {
                sums[channel] += scale * (float)(int32_t)vg_color_sum(color, channel);
            }
        }
    }
    const float scale = 1.0F / hc_max(total, 1e-6F);
    HC_UNROLL
    for (int channel = 0; channel < 3; channel++) {
        rgb[channel] = total > 0.0F ? (uint8_t)vg_round(sums[channel] * scale) : otherwise;
    }
}

/* Splits a position in metres into a voxel and a place in its cell. Returns false if it is not a
 * number, or lies out of a map's range. */
HC_FN bool vg_find_cell(const vg_blocks *blocks, const float *position, int voxel[3],
                        float place[3])
{
    bool in_range = true;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        float voxels = position[axis] / blocks->voxel_size;
        in_range &= fabsf(voxels) <= (float)((VG_MAX_KEY + 1) * VG_EDGE);
        voxels = in_range ? voxels : 0.0F;
        voxel[axis] = (int)voxels - (voxels < (float)(int)voxels);
        place[axis] = voxels - (float)voxel[axis];
    }
    return in_range;
}

/* Write element `index` of an array, unless that is left out. */
HC_FN void vg_put_floats(const hc_rows *array, uint64_t index, const float *values, int count)
{
    if (array->count > 0) {
        HC_UNROLL
        for (int i = 0; i < count; i++) {
            ((float *)hc_piece_at(array, index))[i] = values[i];
        }
    }
}

HC_FN void vg_put_bytes(const hc_rows *array, uint64_t index, const uint8_t *values, int count)
{
    if (array->count > 0) {
        HC_UNROLL
        for (int i = 0; i < count; i++) {
            ((uint8_t *)hc_piece_at(array, index))[i] = values[i];
        }
    }
}

#endif
