/* How rays get from one cell with surface to the next.
 *
 * A ray steps from cube to cube of 8, 4, 2 or 1 cells a side, the largest that the outlines show to
 * be empty. So it visits every crossed cell that it passes, and no surface is too thin to be hit.
 * The hash is asked only on entering a block. */
#ifndef VOXELGRID_WALK_H
#define VOXELGRID_WALK_H

#include "hashcore/lanes.h"
#include "plugin/voxelgrid/outline.h"

/* For each lane, the points origin + t * direction, with t in metres. */
typedef struct vg_rays {
    int anchor[3][HC_LANES];            /* a block's corner, in voxels */
    float origin[3][HC_LANES];          /* voxels from the anchor, 0 to 8 */
    float direction[3][HC_LANES];       /* voxels a metre */
    float from[HC_LANES], to[HC_LANES]; /* the finite stretch of t to walk next */
    float near, far;                    /* the t at which a hit counts */
} vg_rays;

/* The rays, mirrored so that they ascend along every axis, and where they have got to. */
typedef struct vg_walks {
    float origin[3][HC_LANES], speed[3][HC_LANES], slowness[3][HC_LANES];
    int cell[3][HC_LANES];
    int empty[HC_LANES]; /* the side, less 1, of the cube to leave next */

    int voxel[3][HC_LANES];       /* the cell as the map counts it */
    uint32_t row[HC_LANES];       /* of its block, or any if that is absent */
    uint32_t coarse[2][HC_LANES]; /* the halves of that block's, or zero */
} vg_walks;

HC_FN float vg_slowness(float speed)
{
    return 1.0F / hc_max(speed, 1e-24F);
}

HC_FN void vg_set_cell(const vg_rays *rays, vg_walks *walks, int axis, int lane, int cell)
{
    walks->cell[axis][lane] = cell;
    walks->voxel[axis][lane] =
        rays->anchor[axis][lane] + (rays->direction[axis][lane] < 0.0F ? VG_EDGE - 1 - cell : cell);
}

HC_FN int vg_voxel_in_block(const vg_walks *walks, int lane)
{
    const vg_point voxel = {walks->voxel[0][lane], walks->voxel[1][lane], walks->voxel[2][lane]};
    return vg_voxel_at(voxel);
}

HC_FN float vg_time_at(const vg_walks *walks, int axis, int lane, int plane)
{
    return ((float)plane - walks->origin[axis][lane]) * walks->slowness[axis][lane];
}

HC_FN int vg_cell_at_time(const vg_walks *walks, int axis, int lane, float t)
{
    return (int)(walks->origin[axis][lane] + t * walks->speed[axis][lane]);
}

HC_FN void vg_start_walks(const vg_rays *rays, vg_walks *walks)
{
    HC_FOR_LANES (lane) {
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const float origin = rays->origin[axis][lane];
            const float direction = rays->direction[axis][lane];
            walks->origin[axis][lane] = direction < 0.0F ? (float)VG_EDGE - origin : origin;
            walks->speed[axis][lane] = fabsf(direction);
            walks->slowness[axis][lane] = vg_slowness(fabsf(direction));
            vg_set_cell(rays, walks, axis, lane,
                        vg_cell_at_time(walks, axis, lane, rays->from[lane]));
        }
        walks->row[lane] = walks->coarse[0][lane] = walks->coarse[1][lane] = 0;
    }
}

/* Takes `lanes` out of their cubes. A ray never goes back, and gains a cell on some axis, whatever
 * rounding does. Gives the lanes that are in another block, and returns those whose stretch has
 * ended. */
HC_FN uint32_t vg_leave_cubes(const vg_rays *rays, vg_walks *walks, uint32_t lanes,
                              uint32_t *entering)
{
    uint32_t events = 0;
    HC_FOR_LANES (lane) {
        float exits[3];
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            exits[axis] =
                vg_time_at(walks, axis, lane, (walks->cell[axis][lane] | walks->empty[lane]) + 1);
        }
        const float t = hc_min(hc_min(exits[0], exits[1]), exits[2]);
        const bool moves = hc_has_lane(lanes, lane);
        int changed_bits = 0;
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const int cell = walks->cell[axis][lane];
            const int last = cell | walks->empty[lane];
            const int reached = vg_cell_at_time(walks, axis, lane, hc_min(t, rays->to[lane]));
            const int next = exits[axis] == t ? last + 1 : HC_MIN(HC_MAX(reached, cell), last);
            changed_bits |= next ^ cell;
            vg_set_cell(rays, walks, axis, lane, moves ? next : cell);
        }
        events |=
            hc_lane_bit(changed_bits >= VG_EDGE, lane) | hc_lane_bit(t > rays->to[lane], lane + 16);
    }
    *entering = events & lanes & ~(events >> 16);
    return events >> 16 & lanes;
}

HC_FN void vg_enter_blocks(const vg_blocks *blocks, const vg_outline *outlines, vg_walks *walks,
                           uint32_t lanes)
{
    hc_key known = {INT32_MAX, 0, 0}; /* neighbouring rays mostly enter the same block */
    uint32_t row = 0;
    uint64_t coarse = 0;
    HC_FOR_LANES_IN (lane, lanes) {
        const hc_key key = {walks->voxel[0][lane] >> 3, walks->voxel[1][lane] >> 3,
                            walks->voxel[2][lane] >> 3};
        if (!hc_same_key(key, known)) {
            const uint32_t found = vg_find_active(blocks, key);
            known = key;
            row = found == HC_NONE ? 0 : found;
            coarse = found == HC_NONE ? 0 : outlines[row].coarse;
        }
        walks->row[lane] = row;
        walks->coarse[0][lane] = (uint32_t)coarse;
        walks->coarse[1][lane] = (uint32_t)(coarse >> 32);
    }
}

/* Finds the largest empty cube around each lane's cell, and returns the lanes in a crossed cell. */
HC_FN uint32_t vg_look_around(const vg_outline *outlines, vg_walks *walks)
{
    const uint32_t octant = 0x00330033; /* the coarse bits of 4x4x4 cells */
    int voxels[HC_LANES];
    uint32_t lines[HC_LANES];
    HC_FOR_LANES (lane) {
        voxels[lane] = vg_voxel_in_block(walks, lane);
    }
    HC_UNROLL
    for (int lane = 0; lane < HC_LANES; lane++) {
        lines[lane] = outlines[walks->row[lane]].cells[voxels[lane] >> 3];
    }
    uint32_t crossed = 0;
    HC_FOR_LANES (lane) {
        const int voxel = voxels[lane];
        const uint32_t low = walks->coarse[0][lane];
        const uint32_t high = walks->coarse[1][lane];
        const uint32_t half = voxel >= VG_VOXELS / 2 ? high : low;
        const int bit = (voxel >> 1 & 3) | (voxel >> 2 & 12) | (voxel >> 3 & 16);
        const uint32_t near_surface = half >> bit & 1;
        walks->empty[lane] = (int)(near_surface ^ 1) | ((half >> (bit & 10) & octant) ? 0 : 3) |
                             ((low | high) ? 0 : 7);
        crossed |= (lines[lane] >> (voxel & 7) & near_surface) << lane;
    }
    return crossed;
}

#endif
