/* The way of one ray to the surface.
 *
 * It steps from cube to cube of 8, 4, 2 or 1 cells, the largest that the outlines show to be empty,
 * and so visits every crossed cell that it passes: no surface is too thin to be hit. The hash is
 * asked once for each block. */
#ifndef VOXELGRID_RAY_H
#define VOXELGRID_RAY_H

#include "plugin/voxelgrid/cube.h"
#include "plugin/voxelgrid/outline.h"

/* The points origin + t * direction, for t from `near` to `far` metres. */
typedef struct vg_ray {
    int anchor[3];      /* a block's corner, in voxels */
    float origin[3];    /* voxels from the anchor, 0 to 8 */
    float direction[3]; /* voxels a metre */
    float near, far;
} vg_ray;

typedef struct vg_hit {
    float t;
    float place[3], gradient[3];
    vg_cube cube;
} vg_hit;

/* A ray mirrored so that it ascends along every axis, and how far it has got. */
typedef struct vg_walk {
    float origin[3], speed[3], slowness[3];
    int mirror[3]; /* -1 or 0 */
    int cell[3];
    float t; /* at which it came into the cell */
} vg_walk;

HC_FN vg_walk vg_start_walk(const vg_ray *ray, float t)
{
    vg_walk walk;
    walk.t = t;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const bool descends = ray->direction[axis] < 0.0F;
        walk.mirror[axis] = -(int)descends;
        walk.origin[axis] = descends ? (float)VG_EDGE - ray->origin[axis] : ray->origin[axis];
        walk.speed[axis] = fabsf(ray->direction[axis]);
        walk.slowness[axis] = 1.0F / hc_max(walk.speed[axis], 1e-24F);
        walk.cell[axis] = (int)(walk.origin[axis] + t * walk.speed[axis]);
    }
    return walk;
}

/* The walk's cell, in voxels from the ray's anchor. */
HC_FN int vg_cell_along(const vg_walk *walk, int axis)
{
    return (walk->cell[axis] ^ walk->mirror[axis]) + (walk->mirror[axis] & VG_EDGE);
}

HC_FN float vg_time_at(const vg_walk *walk, int axis, int plane)
{
    return ((float)plane - walk->origin[axis]) * walk->slowness[axis];
}

/* Leaves the aligned cube of `mask` + 1 cells. It never goes back, and gains a cell on some axis,
 * whatever rounding does. Returns whether that led into another block. */
HC_FN bool vg_leave_cube(vg_walk *walk, int mask)
{
    float exits[3];
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        exits[axis] = vg_time_at(walk, axis, (walk->cell[axis] | mask) + 1);
    }
    walk->t = hc_min(hc_min(exits[0], exits[1]), exits[2]);
    int changed_bits = 0;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const int cell = walk->cell[axis];
        const int reached = (int)(walk->origin[axis] + walk->t * walk->speed[axis]);
        const int within = HC_MIN(HC_MAX(reached, cell), cell | mask);
        walk->cell[axis] = exits[axis] == walk->t ? (cell | mask) + 1 : within;
        changed_bits |= walk->cell[axis] ^ cell;
    }
    return changed_bits >= VG_EDGE;
}

/* The outline of the walk's block; NULL if that has no surface. */
HC_FN const vg_outline *vg_outline_ahead(const vg_blocks *blocks, const vg_outline *outlines,
                                         const vg_ray *ray, const vg_walk *walk)
{
    const hc_key key = {(ray->anchor[0] + vg_cell_along(walk, 0)) >> 3,
                        (ray->anchor[1] + vg_cell_along(walk, 1)) >> 3,
                        (ray->anchor[2] + vg_cell_along(walk, 2)) >> 3};
    const uint32_t row = vg_find_active(blocks, key);
    return row != HC_NONE && outlines[row].coarse ? &outlines[row] : NULL;
}

HC_FN vg_point vg_cell_in_block(const vg_walk *walk)
{
    const vg_point cell = {vg_cell_along(walk, 0) & 7, vg_cell_along(walk, 1) & 7,
                           vg_cell_along(walk, 2) & 7};
    return cell;
}

/* The mask for vg_leave_cube of the largest empty cube around a cell; -1 if the cell is crossed. */
HC_FN int vg_empty_around(const vg_outline *outline, vg_point cell)
{
    const uint64_t octant = 0x00330033; /* the coarse bits of 4x4x4 cells */
    const int bit = cell.x >> 1 | cell.y >> 1 << 2 | cell.z >> 1 << 4;
    const int crossed = outline->cells[cell.y + VG_EDGE * cell.z] >> cell.x & 1;
    const int pair_empty = (int)(~outline->coarse >> bit & 1);
    const int octant_empty = (outline->coarse >> (bit & 42) & octant) == 0;
    return pair_empty + 2 * octant_empty - crossed;
}

/* `origin` is the ray's, from the cell's corner. */
HC_FN float vg_distance_on_ray(const vg_ray *ray, const float origin[3], float t, vg_hit *hit)
{
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        hit->place[axis] = hc_min(hc_max(origin[axis] + t * ray->direction[axis], 0.0F), 1.0F);
    }
    return vg_interpolate(hit->cube.distances, hit->place);
}

/* Where the line between two distances is zero, kept between their times. */
HC_FN float vg_zero_between(float t0, float distance0, float t1, float distance1)
{
    const float share = distance0 / hc_max(distance0 - distance1, 1e-6F);
    return vg_mix(t0, t1, hc_min(hc_max(share, 0.0F), 1.0F));
}

/* Whether the ray passes from free space into the surface within the walk's cell. The answer does
 * not depend on how the walk got there. */
HC_FN bool vg_hits_cell(const vg_blocks *blocks, const vg_outline *outline, const vg_ray *ray,
                        const vg_walk *walk, vg_hit *hit)
{
    hit->cube.first = vg_cell_in_block(walk);
    const int crossed = vg_borders_crossed(hit->cube.first);
    HC_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        hit->cube.rows[corner] = outline->rows[corner & crossed];
    }
    float weights[8];
    vg_load_cube(blocks, &hit->cube, weights);

    float t0 = ray->near;
    float t1 = ray->far;
    float origin[3];
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        t0 = hc_max(t0, vg_time_at(walk, axis, walk->cell[axis]));
        t1 = hc_min(t1, vg_time_at(walk, axis, walk->cell[axis] + 1));
        origin[axis] = ray->origin[axis] - (float)vg_cell_along(walk, axis);
    }
    /* Two cells round the distance on their common face differently, and a surface that lies right
     * there must not slip between them. */
    const float blur = (float)(walk->cell[0] + walk->cell[1] + walk->cell[2] + 16) *
                       ((float)VG_TRUNCATION_UNITS / (1 << 21));
    const float distance0 = vg_distance_on_ray(ray, origin, t0, hit);
    const float distance1 = vg_distance_on_ray(ray, origin, t1, hit);
    if (distance0 < -blur || distance1 > blur) {
        return false;
    }
    const float t = vg_zero_between(t0, distance0, t1, distance1);
    const float distance = vg_distance_on_ray(ray, origin, t, hit);
    const bool outside = distance > 0.0F;
    hit->t = vg_zero_between(outside ? t : t0, outside ? distance : distance0, outside ? t1 : t,
                             outside ? distance1 : distance);
    vg_distance_on_ray(ray, origin, hit->t, hit);
    vg_gradient(hit->cube.distances, hit->place, hit->gradient);
    const float *slope = hit->gradient;
    /* Within the blur, only the slope tells the front of a surface from its back. */
    return distance0 - distance1 > 2.0F * blur || slope[0] * ray->direction[0] +
                                                          slope[1] * ray->direction[1] +
                                                          slope[2] * ray->direction[2] <
                                                      0.0F;
}

/* Looks for the first hit in the cells that the ray passes from `from` to `to`, which are finite.
 */
HC_FN bool vg_follow_ray(const vg_blocks *blocks, const vg_outline *outlines, const vg_ray *ray,
                         float from, float to, vg_hit *hit)
{
    vg_walk walk = vg_start_walk(ray, from);
    const vg_outline *outline = NULL;
    bool in_new_block = true;
    while (walk.t <= to) {
        /* A loop of its own, so that a GPU's threads meet before the costly test. */
        int empty = 0;
        do {
            outline = in_new_block ? vg_outline_ahead(blocks, outlines, ray, &walk) : outline;
            empty = outline ? vg_empty_around(outline, vg_cell_in_block(&walk)) : VG_EDGE - 1;
            if (empty >= 0) {
                in_new_block = vg_leave_cube(&walk, empty);
            }
        } while (empty >= 0 && walk.t <= to);
        if (empty < 0) {
            if (vg_hits_cell(blocks, outline, ray, &walk, hit)) {
                return true;
            }
            in_new_block = vg_leave_cube(&walk, 0);
        }
    }
    return false;
}

#endif
