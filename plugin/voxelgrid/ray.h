/* Where rays meet the surface, within the cells that walk.h leads them to. */
#ifndef VOXELGRID_RAY_H
#define VOXELGRID_RAY_H

#include "plugin/voxelgrid/cube.h"
#include "plugin/voxelgrid/walk.h"

/* The last cell that each lane has tested. Starts zeroed. */
typedef struct vg_hits {
    vg_cubes cubes;
    float origin[3][HC_LANES]; /* the ray's, from the cell's corner */
    float t[2][HC_LANES];      /* at which the ray enters and leaves the cell */
} vg_hits;

HC_FN float vg_distance_on_ray(const vg_rays *rays, const vg_hits *hits, int lane,
                               const float distances[8], float t, float place[3])
{
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float along = hits->origin[axis][lane] + t * rays->direction[axis][lane];
        place[axis] = hc_min(hc_max(along, 0.0F), 1.0F);
    }
    return vg_interpolate(distances, place);
}

HC_FN void vg_load_cells(const vg_blocks *blocks, const vg_outline *outlines, const vg_walks *walks,
                         uint32_t lanes, vg_cubes *cubes)
{
    HC_FOR_LANES_IN (lane, lanes) {
        cubes->first[lane] = vg_voxel_in_block(walks, lane);
        const int crossed = vg_borders_crossed(cubes->first[lane]);
        const uint32_t *rows = outlines[walks->row[lane]].rows;
        HC_UNROLL
        for (int corner = 0; corner < 8; corner++) {
            cubes->rows[corner][lane] = rows[corner & crossed];
        }
        vg_load_cube(blocks, cubes, lane);
    }
}

/* Returns those of `lanes` that pass from free space into the surface within their cells. The
 * answer does not depend on how a walk got there. */
HC_FN uint32_t vg_test_cells(const vg_rays *rays, const vg_walks *walks, uint32_t lanes,
                             vg_hits *hits)
{
    uint32_t found = 0;
    HC_FOR_LANES (lane) {
        const bool tested = hc_has_lane(lanes, lane);
        float t0 = rays->near;
        float t1 = rays->far;
        int cells_out = 16;
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const int cell = walks->cell[axis][lane];
            const float origin = rays->origin[axis][lane] -
                                 (float)(walks->voxel[axis][lane] - rays->anchor[axis][lane]);
            t0 = hc_max(t0, vg_time_at(walks, axis, lane, cell));
            t1 = hc_min(t1, vg_time_at(walks, axis, lane, cell + 1));
            cells_out += cell;
            hits->origin[axis][lane] = tested ? origin : hits->origin[axis][lane];
        }
        hits->t[0][lane] = tested ? t0 : hits->t[0][lane];
        hits->t[1][lane] = tested ? t1 : hits->t[1][lane];

        float distances[8];
        float place[3];
        vg_corner_distances(&hits->cubes, lane, distances);
        const float before = vg_distance_on_ray(rays, hits, lane, distances, t0, place);
        const float after = vg_distance_on_ray(rays, hits, lane, distances, t1, place);
        /* Two cells round the distance on their common face differently, and a surface that lies
         * right there must not slip between them. Nor may rounding turn its back into a front. */
        const float blur = (float)cells_out * ((float)VG_TRUNCATION_UNITS / (1 << 21));
        found |= hc_lane_bit((before >= -blur) & (after <= blur) &
                                 (before - after > 0.125F * blur) & (t0 < t1),
                             lane);
    }
    return found & lanes;
}

/* Looks for the first hit in the stretch of each of `lanes`, and returns those that have one. */
HC_FN uint32_t vg_follow_rays(const vg_blocks *blocks, const vg_outline *outlines,
                              const vg_rays *rays, uint32_t lanes, vg_hits *hits)
{
    vg_walks walks;
    vg_start_walks(rays, &walks);
    uint32_t entering = lanes;
    uint32_t found = 0;
    while (lanes) {
        /* A loop of its own, so that rays meet before the costly test. */
        for (;;) {
            vg_enter_blocks(blocks, outlines, &walks, entering);
            const uint32_t moving = lanes & ~vg_look_around(outlines, &walks);
            if (!moving) {
                break;
            }
            lanes &= ~vg_leave_cubes(rays, &walks, moving, &entering);
        }
        if (lanes) {
            vg_load_cells(blocks, outlines, &walks, lanes, &hits->cubes);
            found |= vg_test_cells(rays, &walks, lanes, hits);
            lanes &= ~found;
        }
        if (lanes) {
            lanes &= ~vg_leave_cubes(rays, &walks, lanes, &entering);
        }
    }
    return found;
}

/* Where the line between two distances is zero, kept between their times. */
HC_FN float vg_zero_between(float t0, float distance0, float t1, float distance1)
{
    const float share = distance0 / hc_max(distance0 - distance1, 1e-6F);
    return vg_mix(t0, t1, hc_min(hc_max(share, 0.0F), 1.0F));
}

/* Returns the t of a lane's hit, sets its cube's place, and gives the way that the surface faces.
 */
HC_FN float vg_refine_hit(const vg_rays *rays, vg_hits *hits, int lane, float slope[3])
{
    float distances[8];
    float place[3];
    vg_corner_distances(&hits->cubes, lane, distances);
    const float t0 = hits->t[0][lane];
    const float t1 = hits->t[1][lane];
    const float before = vg_distance_on_ray(rays, hits, lane, distances, t0, place);
    const float after = vg_distance_on_ray(rays, hits, lane, distances, t1, place);
    const float guess = vg_zero_between(t0, before, t1, after);
    const float there = vg_distance_on_ray(rays, hits, lane, distances, guess, place);
    const bool outside = there > 0.0F;
    const float t = vg_zero_between(outside ? guess : t0, outside ? there : before,
                                    outside ? t1 : guess, outside ? after : there);
    vg_distance_on_ray(rays, hits, lane, distances, t, place);
    vg_gradient(distances, place, slope);
    const bool at_saddle = vg_squared_length(slope) < 1e-12F;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        hits->cubes.place[axis][lane] = place[axis];
        slope[axis] = at_saddle ? -rays->direction[axis][lane] : slope[axis];
    }
    return t;
}

#endif
