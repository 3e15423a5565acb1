/* Where rays meet the surface, within the cells that walk.h leads them to. */
#ifndef VOXELGRID_RAY_H
#define VOXELGRID_RAY_H

#include "plugin/voxelgrid/cube.h"
#include "plugin/voxelgrid/walk.h"

/* The last cell that each lane has tested. Starts zeroed. */
typedef struct vg_hits {
    uint32_t outline[HC_LANES];
    int voxel[HC_LANES];
    int distances[8][HC_LANES];
    float origin[3][HC_LANES]; /* the ray's, from the cell's corner */
    float t[2][HC_LANES]; /* the ends of the half of the ray's way through it that has the hit */
} vg_hits;

HC_FN void vg_corner_distances(const vg_hits *hits, int lane, float distances[8])
{
    HC_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        distances[corner] = (float)hits->distances[corner][lane];
    }
}

HC_FN float vg_distance_on_ray(const vg_rays *rays, const vg_hits *hits, int lane, float t,
                               float place[3])
{
    float distances[8];
    vg_corner_distances(hits, lane, distances);
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float along = hits->origin[axis][lane] + t * rays->direction[axis][lane];
        place[axis] = hc_min(hc_max(along, 0.0F), 1.0F);
    }
    return vg_interpolate(distances, place);
}

HC_FN void vg_load_cells(const vg_outlines *outlines, const vg_walks *walks, uint32_t lanes,
                         vg_hits *hits)
{
    int indices[HC_LANES];
    HC_FOR_LANES (lane) {
        indices[lane] = vg_corner_index(walks->voxel[lane]);
    }
    HC_FOR_LANES_IN (lane, lanes) {
        const int16_t *first = &outlines->items[walks->outline[lane]].distances[indices[lane]];
        hits->outline[lane] = walks->outline[lane];
        hits->voxel[lane] = walks->voxel[lane];
        HC_UNROLL
        for (int corner = 0; corner < 8; corner++) {
            hits->distances[corner][lane] = first[vg_corner_offset(corner)];
        }
    }
}

/* How much the distance differs within a cell. */
HC_FN float vg_spread_in_cell(const vg_hits *hits, int lane)
{
    int least = hits->distances[0][lane];
    int most = least;
    HC_UNROLL
    for (int corner = 1; corner < 8; corner++) {
        least = HC_MIN(least, hits->distances[corner][lane]);
        most = HC_MAX(most, hits->distances[corner][lane]);
    }
    return (float)(most - least);
}

/* Two cells round the distance on their common face differently, and a surface that lies right
 * there must not slip between them. Nor may rounding turn its back into a front. */
HC_FN bool vg_enters_surface(float before, float after, float blur)
{
    return (before >= -blur) & (after <= blur) & (before - after > 0.25F * blur);
}

/* Returns those of `lanes` that pass from free space into the surface within their cells. Looking
 * at each half of the way also finds a ray that comes out again. */
HC_FN uint32_t vg_test_cells(const vg_rays *rays, const vg_walks *walks, uint32_t lanes,
                             vg_hits *hits)
{
    uint32_t found = 0;
    HC_FOR_LANES (lane) {
        const bool tested = hc_has_lane(lanes, lane);
        float t0 = rays->near;
        float t1 = rays->far;
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const float end = walks->cell_end[axis][lane];
            const float origin = vg_origin_in_cube(rays, walks, axis, lane, end, 1.0F);
            t0 = hc_max(t0, vg_time_at(walks, axis, lane, end - 1.0F));
            t1 = hc_min(t1, vg_time_at(walks, axis, lane, end));
            hits->origin[axis][lane] = tested ? origin : hits->origin[axis][lane];
        }
        float place[3];
        const float half = 0.5F * (t0 + t1);
        const float before = vg_distance_on_ray(rays, hits, lane, t0, place);
        const float midway = vg_distance_on_ray(rays, hits, lane, half, place);
        const float after = vg_distance_on_ray(rays, hits, lane, t1, place);
        const float blur = vg_blur(walks, lane) * vg_spread_in_cell(hits, lane);
        const bool early = vg_enters_surface(before, midway, blur);
        const bool late = vg_enters_surface(midway, after, blur);
        const bool takes_first = early & !(late & (midway > 0.0F));
        hits->t[0][lane] = tested ? (takes_first ? t0 : half) : hits->t[0][lane];
        hits->t[1][lane] = tested ? (takes_first ? half : t1) : hits->t[1][lane];
        found |= hc_lane_bit((early | late) & (t0 < t1), lane);
    }
    return found & lanes;
}

/* Looks for the first hit in the stretch of each of `lanes`, and returns those that have one. Each
 * kind of step has a loop of its own, so that the rays meet again before the next kind. */
HC_FN uint32_t vg_follow_rays(const vg_outlines *outlines, const vg_rays *rays, uint32_t lanes,
                              vg_hits *hits)
{
    vg_walks walks = HC_ZEROED;
    vg_start_walks(rays, &walks);
    uint32_t found = 0;
    uint32_t between = lanes; /* about to enter a block */
    uint32_t within = 0;      /* in a block's sheet */
    while (between | within) {
        while (between) {
            const uint32_t outlined = vg_find_outlines(outlines, rays, &walks, between);
            const uint32_t entered = outlined ? vg_enter_sheets(rays, &walks, outlined) : 0;
            within |= entered;
            lanes &= ~vg_leave_blocks(rays, &walks, between);
            between &= lanes & ~entered;
        }
        uint32_t crossed = 0;
        for (uint32_t moving = within; moving;) {
            crossed |= vg_in_crossed_cells(outlines, &walks, moving);
            moving &= ~crossed;
            moving &= moving ? ~vg_leave_cells(rays, &walks, moving) : 0;
        }
        uint32_t staying = 0;
        if (crossed) {
            vg_load_cells(outlines, &walks, crossed, hits);
            found |= vg_test_cells(rays, &walks, crossed, hits);
            staying = crossed & ~found;
            staying &= staying ? ~vg_leave_cells(rays, &walks, staying) : 0;
        }
        between = within & lanes & ~staying & ~found;
        within = staying;
    }
    return found;
}

/* Where the line between two distances is zero, kept between their times. */
HC_FN float vg_zero_between(float t0, float distance0, float t1, float distance1)
{
    const float share = distance0 / hc_max(distance0 - distance1, 1e-6F);
    return vg_mix(t0, t1, hc_min(hc_max(share, 0.0F), 1.0F));
}

/* Returns the t of a lane's hit, and gives its place in the cell and the way that the surface
 * faces. */
HC_FN float vg_refine_hit(const vg_rays *rays, const vg_hits *hits, int lane, float place[3],
                          float slope[3])
{
    float distances[8];
    vg_corner_distances(hits, lane, distances);
    const float t0 = hits->t[0][lane];
    const float t1 = hits->t[1][lane];
    const float before = vg_distance_on_ray(rays, hits, lane, t0, place);
    const float after = vg_distance_on_ray(rays, hits, lane, t1, place);
    const float guess = vg_zero_between(t0, before, t1, after);
    const float there = vg_distance_on_ray(rays, hits, lane, guess, place);
    const bool outside = there > 0.0F;
    const float t = vg_zero_between(outside ? guess : t0, outside ? there : before,
                                    outside ? t1 : guess, outside ? after : there);
    vg_distance_on_ray(rays, hits, lane, t, place);
    vg_gradient(distances, place, slope);
    const bool at_saddle = vg_squared_length(slope) < 1e-12F;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        slope[axis] = at_saddle ? -rays->direction[axis][lane] : slope[axis];
    }
    return t;
}

/* Says where the voxels around the hits of `lanes` are stored. */
HC_FN void vg_locate_hits(const vg_outlines *outlines, const vg_hits *hits, uint32_t lanes,
                          vg_cubes *cubes)
{
    int crossed[HC_LANES];
    HC_FOR_LANES (lane) {
        cubes->first[lane] = hits->voxel[lane];
        crossed[lane] = vg_borders_crossed(hits->voxel[lane]);
    }
    HC_FOR_LANES_IN (lane, lanes) {
        const uint32_t *rows = outlines->items[hits->outline[lane]].rows;
        HC_UNROLL
        for (int corner = 0; corner < 8; corner++) {
            cubes->rows[corner][lane] = rows[corner & crossed[lane]];
        }
    }
}

#endif
