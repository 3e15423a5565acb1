/* The field within one cell, interpolated between the voxels at its eight corners. Corner c lies
 * c & 1, c >> 1 & 1 and c >> 2 voxels on from the first; a place in the cell is 0 to 1 on each
 * axis. */
#ifndef VOXELGRID_CUBE_H
#define VOXELGRID_CUBE_H

#include "hashcore/lanes.h"
#include "plugin/voxelgrid/field.h"

#define VG_NAN_BITS 0x7FC00000U /* devices differ in the NaN that arithmetic gives */

/* A cell for each lane, and a place in it. Starts zeroed. */
typedef struct vg_cubes {
    int first[HC_LANES];        /* corner 0's voxel within its block */
    uint32_t rows[8][HC_LANES]; /* of each corner's block */
    float place[3][HC_LANES];
} vg_cubes;

/* A bit for each axis along which the cell at a voxel reaches into the next block. */
HC_FN int vg_borders_crossed(int first)
{
    const int last = first & first >> 1 & first >> 2;
    return (last & 1) | (last >> 2 & 2) | (last >> 4 & 4);
}

HC_FN int vg_corner_voxel(int first, int corner)
{
    const vg_point point = {first + (corner & 1), (first >> 3) + (corner >> 1 & 1),
                            (first >> 6) + (corner >> 2)};
    return vg_voxel_at(point);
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

/* The colours at the cubes' places; zero outside `lanes`. Only corners that have colour are mixed,
 * so that the others darken nothing. If none has, every channel is `otherwise`. */
HC_FN void vg_interpolate_colors(const vg_blocks *blocks, const vg_cubes *cubes, uint32_t lanes,
                                 int otherwise, int rgb[3][HC_LANES])
{
    uint64_t colors[8][HC_LANES] = HC_ZEROED;
    HC_FOR_LANES_IN (lane, blocks->color ? lanes : 0) {
        HC_UNROLL
        for (int corner = 0; corner < 8; corner++) {
            const int voxel = vg_corner_voxel(cubes->first[lane], corner);
            colors[corner][lane] = blocks->color[cubes->rows[corner][lane]].voxels[voxel];
        }
    }
    HC_FOR_LANES (lane) {
        float sums[3] = {0.0F, 0.0F, 0.0F};
        float total = 0.0F;
        HC_UNROLL
        for (int corner = 0; corner < 8; corner++) {
            float share = 1.0F;
            HC_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                share *=
                    corner >> axis & 1 ? cubes->place[axis][lane] : 1.0F - cubes->place[axis][lane];
            }
            share += 1e-6F; /* a far corner's colour is better than none */
            const int count = (int)vg_color_count(colors[corner][lane]);
            const float scale = share / (float)HC_MAX(count, 1);
            total += count > 0 ? share : 0.0F;
            HC_UNROLL
            for (int channel = 0; channel < 3; channel++) {
                sums[channel] += scale * (float)(int)vg_color_sum(colors[corner][lane], channel);
            }
        }
        const float scale = 1.0F / hc_max(total, 1e-6F);
        const int without = hc_has_lane(lanes, lane) ? otherwise : 0;
        HC_UNROLL
        for (int channel = 0; channel < 3; channel++) {
            const int mixed = (int)vg_round(sums[channel] * scale);
            rgb[channel][lane] = total > 0.0F ? mixed : without;
        }
    }
}

/* An array of positions holds doubles in the world, or floats from the map's origin. */
HC_FN bool vg_holds_doubles(const hc_rows *positions)
{
    return positions->bytes == 3 * sizeof(double);
}

/* Splits a position into a voxel and a place in its cell. Returns false if it is not a number, or
 * lies out of a map's range. */
HC_FN bool vg_find_cell(const vg_blocks *blocks, const hc_rows *positions, uint32_t element,
                        int voxel[3], float place[3])
{
    const void *position = hc_piece_at(positions, element);
    bool in_range = true;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double metres = vg_holds_doubles(positions)
                                  ? ((const double *)position)[axis] - blocks->origin[axis]
                                  : (double)((const float *)position)[axis];
        double voxels = metres * blocks->voxels_per_metre;
        in_range &= fabs(voxels) <= (VG_MAX_KEY + 1) * VG_EDGE;
        voxels = in_range ? voxels : 0;
        voxel[axis] = (int)voxels - (voxels < (int)voxels);
        place[axis] = (float)(voxels - voxel[axis]);
    }
    return in_range;
}

/* Both write the `count` components of each of `lanes` to its element of an array, unless that is
 * left out. */
HC_FN void vg_put_floats(const hc_rows *array, const uint32_t *elements, uint32_t lanes,
                         float values[][HC_LANES], int count)
{
    HC_FOR_LANES_IN (lane, array->count > 0 ? lanes : 0) {
        float *element = (float *)hc_piece_at(array, elements[lane]);
        HC_UNROLL
        for (int i = 0; i < count; i++) {
            element[i] = values[i][lane];
        }
    }
}

HC_FN void vg_put_bytes(const hc_rows *array, const uint32_t *elements, uint32_t lanes,
                        int values[][HC_LANES], int count)
{
    HC_FOR_LANES_IN (lane, array->count > 0 ? lanes : 0) {
        uint8_t *element = (uint8_t *)hc_piece_at(array, elements[lane]);
        HC_UNROLL
        for (int i = 0; i < count; i++) {
            element[i] = (uint8_t)values[i][lane];
        }
    }
}

#endif
