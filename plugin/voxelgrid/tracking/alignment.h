/* The state of one alignment, which stays on the device until it is finished. */
#ifndef VOXELGRID_TRACKING_ALIGNMENT_H
#define VOXELGRID_TRACKING_ALIGNMENT_H

#include "hashcore/kernel.h"

enum {
    VG_DIRECTIONS = 6, /* of a motion: a turn about x, y and z, then a shift along them */
    VG_TERMS = VG_DIRECTIONS + 1,
    VG_PRODUCTS = VG_TERMS * (VG_TERMS + 1) / 2,
    VG_TERM_UNIT = 1 << 21 /* stands for 1, the most that a term may be */
};

/* Every point of the frame gives a row of whole terms, and the products of each two are summed. The
 * sums are exact, and so do not depend on their order. */
typedef struct vg_products {
    int64_t sums[VG_PRODUCTS];
} vg_products;

/* The kinds of rows. A point p is in units of the frame's reach, and has a weight in all but the
 * last kind. */
typedef enum vg_row_kind {
    VG_FIT_ROWS,    /* p x n and n for the map's normal n, then the distance to the map's plane */
    VG_SHARED_ROWS, /* the same for the mean of the map's normal and the frame's */
    VG_NOISE_ROWS,  /* the same for half their difference */
    VG_PLACE_ROWS,  /* p, then 1 */
    VG_TALLY_ROWS,  /* the terms below */
    VG_ROW_KINDS
} vg_row_kind;

/* Flags of a point, and for an inlier its distance to the map's plane. One that is before or behind
 * the plane is so by more than noise or drift would explain. */
enum { VG_USABLE, VG_MATCHED, VG_INLIER, VG_BEFORE, VG_BEHIND, VG_INLIER_DISTANCE };

/* Starts zeroed. */
typedef struct vg_alignment {
    /* From the frame's camera to the guessed one, for vg_motion_of: radians, then metres. */
    double twist[VG_DIRECTIONS];
    uint32_t iterations;

    /* The rest is zeroed again for each round. */

    /* twist . hold . twist is the square of how far it moves the points in free directions. */
    double hold[VG_DIRECTIONS][VG_DIRECTIONS];
    vg_products products[VG_ROW_KINDS];
    uint32_t settled_stages; /* a bit for each whose further iterations are left out */
    uint32_t free_directions;
} vg_alignment;

HC_ANYWHERE int vg_product_index(int a, int b)
{
    const int high = HC_MAX(a, b);
    return high * (high + 1) / 2 + HC_MIN(a, b);
}

HC_ANYWHERE double vg_product(const vg_products *products, int a, int b)
{
    return (double)products->sums[vg_product_index(a, b)] * (1.0 / VG_TERM_UNIT / VG_TERM_UNIT);
}

/* Cayley's map, which agrees with the exponential to second order, is exactly rigid and needs no
 * trigonometry. Gives the upper three rows of the matrix. */
HC_ANYWHERE void vg_motion_of(const double twist[VG_DIRECTIONS], double motion[3][4])
{
    const double squared = twist[0] * twist[0] + twist[1] * twist[1] + twist[2] * twist[2];
    const double scale = 1 / (1 + squared / 4);
    const double turn[3][3] = {
        {0, -twist[2], twist[1]}, {twist[2], 0, -twist[0]}, {-twist[1], twist[0], 0}};
    for (int row = 0; row < 3; row++) {
        motion[row][3] = twist[3 + row];
        for (int column = 0; column < 3; column++) {
            const double twice = twist[row] * twist[column] - (row == column ? squared : 0);
            const double change = scale * (turn[row][column] + twice / 2);
            motion[row][column] = (row == column) + change;
            motion[row][3] += change * twist[3 + column] / 2;
        }
    }
}

#endif
