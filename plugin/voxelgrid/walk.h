/* How rays get from one cell with surface to the next.
 *
 * A ray goes from block to block. In one with an outline it goes from cell to cell, but only while
 * it is within the sheet. So it visits every crossed cell in which it can meet the surface. Every
 * step gains a cell or a block, whatever rounding does. */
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

/* The rays, mirrored so that they ascend along every axis, and where they have got to. A cube is
 * known by the planes at which it ends, whole numbers of voxels from the mirrored anchor. */
typedef struct vg_walks {
    float origin[3][HC_LANES], speed[3][HC_LANES], slowness[3][HC_LANES];
    float block_end[3][HC_LANES], block_t[HC_LANES]; /* the next block, and when it is entered */

    uint32_t outline[HC_LANES]; /* the last that was found */
    float sheet_normal[3][HC_LANES], sheet_low[HC_LANES], sheet_high[HC_LANES];
    float sheet_t[HC_LANES]; /* when its sheet or block is left */
    float cell_end[3][HC_LANES];
    int voxel[HC_LANES]; /* of the cell, within its block */
} vg_walks;

HC_FN float vg_slowness(float speed)
{
    return 1.0F / hc_max(speed, 1e-24F);
}

HC_FN bool vg_descends(const vg_rays *rays, int axis, int lane)
{
    return rays->direction[axis][lane] < 0.0F;
}

HC_FN float vg_time_at(const vg_walks *walks, int axis, int lane, float plane)
{
    return (plane - walks->origin[axis][lane]) * walks->slowness[axis][lane];
}

HC_FN int vg_cell_at_time(const vg_walks *walks, int axis, int lane, float t)
{
    const int cell = (int)(walks->origin[axis][lane] + t * walks->speed[axis][lane]);
    /* The sum may round up to a plane that a ray nearly parallel to it reaches much later. */
    return cell - (vg_time_at(walks, axis, lane, (float)cell) > t);
}

/* The ray's origin, unmirrored, from the lowest corner of the cube of that `side` and `end`. */
HC_FN float vg_origin_in_cube(const vg_rays *rays, const vg_walks *walks, int axis, int lane,
                              float end, float side)
{
    const float ahead = end - walks->origin[axis][lane];
    return vg_descends(rays, axis, lane) ? ahead : side - ahead;
}

/* More than rounding can misplace a point of the ray by, so far out, in voxels. */
HC_FN float vg_blur(const vg_walks *walks, int lane)
{
    return (walks->block_end[0][lane] + walks->block_end[1][lane] + walks->block_end[2][lane]) *
           (1.0F / (1 << 21));
}

HC_FN void vg_start_walks(const vg_rays *rays, vg_walks *walks)
{
    HC_FOR_LANES (lane) {
        walks->block_t[lane] = rays->from[lane];
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const float origin = rays->origin[axis][lane];
            walks->origin[axis][lane] =
                vg_descends(rays, axis, lane) ? (float)VG_EDGE - origin : origin;
            walks->speed[axis][lane] = fabsf(rays->direction[axis][lane]);
            walks->slowness[axis][lane] = vg_slowness(walks->speed[axis][lane]);
            walks->block_end[axis][lane] =
                (float)((vg_cell_at_time(walks, axis, lane, rays->from[lane]) | 7) + 1);
        }
    }
}

/* When a ray leaves the cube that has these ends, and through which of them. */
HC_FN float vg_exit_time(const vg_walks *walks, const float ends[3][HC_LANES], int lane,
                         bool through[3])
{
    float exits[3];
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        exits[axis] = vg_time_at(walks, axis, lane, ends[axis][lane]);
    }
    const float t = hc_min(hc_min(exits[0], exits[1]), exits[2]);
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        through[axis] = exits[axis] == t;
    }
    return t;
}

/* Returns those of `lanes` whose next block has an outline. */
HC_FN uint32_t vg_find_outlines(const vg_outlines *outlines, const vg_rays *rays, vg_walks *walks,
                                uint32_t lanes)
{
    int keys[3][HC_LANES];
    HC_FOR_LANES (lane) {
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const int blocks_on = ((int)walks->block_end[axis][lane] >> 3) - 1;
            keys[axis][lane] = (rays->anchor[axis][lane] >> 3) +
                               (vg_descends(rays, axis, lane) ? -blocks_on : blocks_on);
        }
    }
    uint32_t outlined = 0;
    HC_FOR_LANES_IN (lane, lanes) {
        const hc_key key = {keys[0][lane], keys[1][lane], keys[2][lane]};
        const uint32_t index = vg_find_outline(outlines, key);
        if (index != HC_NONE) {
            const vg_sheet sheet = outlines->items[index].sheet;
            outlined |= 1U << lane;
            walks->outline[lane] = index;
            walks->sheet_low[lane] = sheet.low;
            walks->sheet_high[lane] = sheet.high;
            HC_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                walks->sheet_normal[axis][lane] = sheet.normal[axis];
            }
        }
    }
    return outlined;
}

/* Returns those of `lanes` that meet the sheet of their next block, and puts them in its first
 * cell. */
HC_FN uint32_t vg_enter_sheets(const vg_rays *rays, vg_walks *walks, uint32_t lanes)
{
    uint32_t entered = 0;
    HC_FOR_LANES (lane) {
        float height = 0.0F;
        float climb = 0.0F;
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const float normal = walks->sheet_normal[axis][lane];
            height += normal * vg_origin_in_cube(rays, walks, axis, lane,
                                                 walks->block_end[axis][lane], (float)VG_EDGE);
            climb += normal * rays->direction[axis][lane];
        }
        const float margin = 1.0F / 256 + 2.0F * vg_blur(walks, lane);
        const float slowness = vg_slowness(fabsf(climb));
        const float below = walks->sheet_low[lane] - margin - height;
        const float above = walks->sheet_high[lane] + margin - height;
        bool through[3];
        const float from = hc_max(walks->block_t[lane], (climb < 0.0F ? -above : below) * slowness);
        const float to = hc_min(vg_exit_time(walks, walks->block_end, lane, through),
                                (climb < 0.0F ? -below : above) * slowness);
        const bool enters = hc_has_lane(lanes, lane) & (from <= hc_min(to, rays->far));
        int voxel = 0;
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const int end = (int)walks->block_end[axis][lane];
            const int reached = vg_cell_at_time(walks, axis, lane, enters ? from : 0.0F);
            const int cell = HC_MIN(HC_MAX(reached, end - VG_EDGE), end - 1);
            voxel |= ((vg_descends(rays, axis, lane) ? ~cell : cell) & 7) << 3 * axis;
            walks->cell_end[axis][lane] = enters ? (float)(cell + 1) : walks->cell_end[axis][lane];
        }
        walks->voxel[lane] = enters ? voxel : walks->voxel[lane];
        walks->sheet_t[lane] = enters ? to : walks->sheet_t[lane];
        entered |= hc_lane_bit(enters, lane);
    }
    return entered;
}

/* Makes the block after it the next one of `lanes`, and returns those for which it is beyond the
 * stretch. */
HC_FN uint32_t vg_leave_blocks(const vg_rays *rays, vg_walks *walks, uint32_t lanes)
{
    uint32_t ended = 0;
    HC_FOR_LANES (lane) {
        const bool moves = hc_has_lane(lanes, lane);
        bool through[3];
        const float t = vg_exit_time(walks, walks->block_end, lane, through);
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            walks->block_end[axis][lane] += moves & through[axis] ? (float)VG_EDGE : 0.0F;
        }
        walks->block_t[lane] = moves ? t : walks->block_t[lane];
        ended |= hc_lane_bit(t > rays->to[lane], lane);
    }
    return ended & lanes;
}

/* Takes `lanes` to their next cells, and returns those for which the sheet or the block ends
 * instead. */
HC_FN uint32_t vg_leave_cells(const vg_rays *rays, vg_walks *walks, uint32_t lanes)
{
    uint32_t ended = 0;
    HC_FOR_LANES (lane) {
        bool through[3];
        const bool stays =
            vg_exit_time(walks, walks->cell_end, lane, through) < walks->sheet_t[lane];
        const bool moves = hc_has_lane(lanes, lane) & stays;
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const int step = vg_descends(rays, axis, lane) ? -(1 << 3 * axis) : 1 << 3 * axis;
            walks->cell_end[axis][lane] += moves & through[axis] ? 1.0F : 0.0F;
            walks->voxel[lane] += moves & through[axis] ? step : 0;
        }
        ended |= hc_lane_bit(!stays, lane);
    }
    return ended & lanes;
}

HC_FN uint32_t vg_in_crossed_cells(const vg_outlines *outlines, const vg_walks *walks,
                                   uint32_t lanes)
{
    uint32_t crossed = 0;
    HC_FOR_LANES_IN (lane, lanes) {
        const int voxel = walks->voxel[lane];
        crossed |= hc_lane_bit(
            outlines->items[walks->outline[lane]].cells[voxel >> 3] >> (voxel & 7) & 1, lane);
    }
    return crossed;
}

#endif
