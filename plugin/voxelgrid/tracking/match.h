/* Matches each point of the frame with the map's plane on the same ray, and sums its row's
 * products. */
#ifndef VOXELGRID_TRACKING_MATCH_H
#define VOXELGRID_TRACKING_MATCH_H

#include "hashcore/reduce.h"
#include "plugin/voxelgrid/tracking/alignment.h"
#include "plugin/voxelgrid/tracking/pyramid.h"

enum { VG_SUM_SHARERS = HC_MAX(HC_GROUP_THREADS / VG_PRODUCTS, 1) }; /* threads for each product */

static_assert((int64_t)VG_TERM_UNIT * VG_TERM_UNIT < INT64_MAX / 4 / VG_MAX_FRAME_CELLS,
              "sums fit");

typedef struct vg_match_args {
    vg_level frame, map;
    vg_xy focal, centre; /* of the map's level */
    vg_alignment *alignment;
    uint32_t stage;         /* its bit, if it may be left out */
    vg_row_kind first_kind; /* each further round of groups through the cells takes the next kind */
    float reach;            /* metres: the unit of points */
    float distance_unit;    /* metres; no tolerance is larger */
    /* A point at depth z counts within tolerance + z * tolerance_per_metre of its plane. */
    float tolerance, tolerance_per_metre;
    float least_cosine; /* between the two normals */
    float noisy_depth;  /* metres at which noise has doubled */
} vg_match_args;

/* For each lane, a point of the frame in the guessed camera's frame, and how it fits the map. */
typedef struct vg_matches {
    float point[3][HC_LANES];
    float normal[3][HC_LANES], offset[HC_LANES]; /* the map's plane, or zeros */
    float own_normal[3][HC_LANES];               /* the frame's, or the map's if it has none */
    float depth[HC_LANES];                       /* as measured; 0 for no point */
    float distance[HC_LANES];                    /* metres behind the plane */
    float fit[HC_LANES];                         /* 1 on the plane, falling to 0 at the tolerance */
} vg_matches;

HC_FN void vg_find_planes(const vg_match_args *args, const float motion[3][4], uint32_t first,
                          vg_matches *matches)
{
    const vg_level *map = &args->map;
    const float *own[3] = {args->frame.points[0] + first, args->frame.points[1] + first,
                           args->frame.points[2] + first};
    int cells[HC_LANES];
    uint32_t lanes = 0;
    HC_FOR_LANES (lane) {
        const float point[3] = {own[0][lane], own[1][lane], own[2][lane]};
        float moved[3];
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            moved[axis] = vg_dot(motion[axis], point) + motion[axis][3];
        }
        const float inverse = 1.0F / hc_max(moved[2], 1e-9F);
        const float u = moved[0] * inverse * args->focal.x + args->centre.x;
        const float v = moved[1] * inverse * args->focal.y + args->centre.y;
        const bool seen = (point[2] > 0.0F) & (moved[2] > 0.0F) & (u >= 0.0F) & (v >= 0.0F) &
                          (u < (float)map->width) & (v < (float)map->height) &
                          (vg_dot(moved, moved) < args->reach * args->reach);
        cells[lane] = (int)(seen ? v : 0.0F) * map->width + (int)(seen ? u : 0.0F);
        lanes |= hc_lane_bit(seen, lane);
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            matches->point[axis][lane] = seen ? moved[axis] : 0.0F;
            matches->normal[axis][lane] = 0.0F;
        }
        matches->offset[lane] = 0.0F;
        matches->depth[lane] = point[2];
    }
    HC_FOR_LANES_IN (lane, lanes) {
        const vg_tangent plane = map->planes[cells[lane]];
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            matches->normal[axis][lane] = plane.normal[axis];
        }
        matches->offset[lane] = plane.offset;
    }
}

HC_FN void vg_turn_normals(const vg_tangent *planes, const float motion[3][4], uint32_t first,
                           vg_matches *matches)
{
    if (!planes) {
        HC_FOR_LANES (lane) { /* of a memcpy here, nvcc 13.0 keeps only the first word */
            HC_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                matches->own_normal[axis][lane] = matches->normal[axis][lane];
            }
        }
        return;
    }
    planes += first;
    HC_FOR_LANES (lane) {
        const vg_tangent plane = planes[lane];
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const float turned = vg_dot(motion[axis], plane.normal);
            matches->own_normal[axis][lane] = plane.offset < 0.0F ? turned : 0.0F;
        }
    }
}

HC_FN float vg_tolerance_at(const vg_match_args *args, float depth)
{
    return args->tolerance + depth * args->tolerance_per_metre;
}

#define VG_CONFLICT 2.0F /* tolerances from its plane at which a point contradicts the map */

/* A plane that is seen at a slant passes near points that lie far from its own cell. */
#define VG_LEAST_SLANT_COSINE 0.33F

HC_FN void vg_weigh_matches(const vg_match_args *args, vg_matches *matches)
{
    HC_FOR_LANES (lane) {
        float height = 0.0F;
        float cosine = 0.0F;
        float squared = 1e-30F;
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            height += matches->normal[axis][lane] * matches->point[axis][lane];
            cosine += matches->normal[axis][lane] * matches->own_normal[axis][lane];
            squared += matches->point[axis][lane] * matches->point[axis][lane];
        }
        const float slant = hc_min(
            height * height / (squared * VG_LEAST_SLANT_COSINE * VG_LEAST_SLANT_COSINE), 1.0F);
        const float tolerance = vg_tolerance_at(args, matches->depth[lane]);
        const float distance = matches->offset[lane] - height;
        const float fit =
            1.0F - distance * distance / hc_max(tolerance * tolerance * slant, 1e-30F);
        const bool counts =
            (matches->offset[lane] < 0.0F) & (cosine >= args->least_cosine) & (fit > 0.0F);
        matches->distance[lane] = distance;
        matches->fit[lane] = counts ? fit : 0.0F;
    }
}

/* Call with a constant `kind`. Returns the factor for the terms: the root of the point's weight,
 * which is Tukey's over the variance of its depth. */
HC_FN float vg_make_row(const vg_match_args *args, vg_row_kind kind, const vg_matches *matches,
                        int lane, float terms[VG_TERMS])
{
    const bool fits = matches->fit[lane] > 0.0F;
    const float distance = fits ? matches->distance[lane] * (1.0F / args->distance_unit) : 0.0F;
    if (kind == VG_TALLY_ROWS) {
        const float conflict = VG_CONFLICT * vg_tolerance_at(args, matches->depth[lane]);
        const bool matched = matches->offset[lane] < 0.0F;
        terms[VG_USABLE] = matches->depth[lane] > 0.0F ? 1.0F : 0.0F;
        terms[VG_MATCHED] = matched ? 1.0F : 0.0F;
        terms[VG_INLIER] = fits ? 1.0F : 0.0F;
        terms[VG_BEFORE] = matches->distance[lane] < -conflict ? 1.0F : 0.0F;
        terms[VG_BEHIND] = matches->distance[lane] > conflict ? 1.0F : 0.0F;
        terms[VG_INLIER_DISTANCE] = distance;
        return 1.0F;
    }
    float point[3];
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float normal = matches->normal[axis][lane];
        const float own = matches->own_normal[axis][lane];
        const float half = 0.5F * (kind == VG_SHARED_ROWS ? normal + own : normal - own);
        point[axis] = terms[axis] = matches->point[axis][lane] * (1.0F / args->reach);
        terms[3 + axis] = kind == VG_FIT_ROWS ? normal : kind == VG_PLACE_ROWS ? 1.0F : half;
    }
    if (kind != VG_PLACE_ROWS) {
        vg_cross(point, &terms[3], terms);
    }
    terms[VG_DIRECTIONS] = distance;
    const float far = matches->depth[lane] * (1.0F / args->noisy_depth);
    return matches->fit[lane] / (1.0F + far * far);
}

typedef struct vg_row_table {
    /* A GPU's threads read different terms at once, so spare words put them in other banks. */
    alignas(HC_CACHE_LINE)
        int32_t terms[VG_TERMS][VG_GROUP_CELLS + (VG_SUM_SHARERS > 1 ? VG_SUM_SHARERS : 0)];
    int64_t shares[VG_PRODUCTS * VG_SUM_SHARERS];
} vg_row_table;

HC_FN void vg_store_rows(const vg_match_args *args, vg_row_kind kind, const vg_matches *matches,
                         int item, vg_row_table *table)
{
    HC_FOR_LANES (lane) {
        float terms[VG_TERMS] = HC_ZEROED;
        const float factor = vg_make_row(args, kind, matches, lane, terms) * (float)VG_TERM_UNIT;
        HC_UNROLL
        for (int term = 0; term < VG_TERMS; term++) {
            table->terms[term][item + lane] = (int32_t)(terms[term] * factor);
        }
    }
}

HC_FN void vg_sum_products(vg_row_table *table, vg_products *products)
{
    HC_FOR_ITEMS (item, VG_PRODUCTS * VG_SUM_SHARERS) {
        const int product = item / VG_SUM_SHARERS;
        int high = 0;
        while (vg_product_index(high + 1, 0) <= product) {
            high++;
        }
        const int32_t *a = table->terms[high] + item % VG_SUM_SHARERS;
        const int32_t *b =
            table->terms[product - vg_product_index(high, 0)] + item % VG_SUM_SHARERS;
        int64_t sum = 0;
        for (int cell = 0; cell < VG_GROUP_CELLS; cell += VG_SUM_SHARERS) {
            sum += (int64_t)a[cell] * b[cell];
        }
        table->shares[item] = sum;
    }
    hc_barrier();
    HC_FOR_ITEMS (product, VG_PRODUCTS) {
        int64_t sum = 0;
        for (int sharer = 0; sharer < VG_SUM_SHARERS; sharer++) {
            sum += table->shares[product * VG_SUM_SHARERS + sharer];
        }
        hc_atomic_i64(HC_SUM, &products->sums[product], sum);
    }
}

HC_FN void vg_read_motion(const vg_alignment *alignment, float motion[3][4])
{
    double exact[3][4];
    vg_motion_of(alignment->twist, exact);
    HC_UNROLL
    for (int i = 0; i < 12; i++) {
        motion[i / 4][i % 4] = (float)exact[i / 4][i % 4];
    }
}

HC_FN void vg_match_points(const vg_match_args *args, uint32_t group)
{
    HC_SCRATCH vg_row_table table;
    if (args->alignment->settled_stages & args->stage) {
        return;
    }
    const uint32_t groups = args->frame.cells / VG_GROUP_CELLS;
    const uint32_t kind = args->first_kind + group / groups;
    float motion[3][4];
    vg_read_motion(args->alignment, motion);
    HC_FOR_PACKETS (item, VG_GROUP_CELLS) {
        const uint32_t first = group % groups * VG_GROUP_CELLS + (uint32_t)item;
        vg_matches matches;
        vg_find_planes(args, motion, first, &matches);
        vg_turn_normals(args->frame.planes, motion, first, &matches);
        vg_weigh_matches(args, &matches);
        HC_UNROLL
        for (uint32_t constant = 0; constant < VG_ROW_KINDS; constant++) {
            if (kind == constant) {
                vg_store_rows(args, (vg_row_kind)constant, &matches, item, &table);
            }
        }
    }
    hc_barrier();
    vg_sum_products(&table, &args->alignment->products[kind]);
}
HC_KERNEL(vg_match_points, vg_match_args)

#endif
