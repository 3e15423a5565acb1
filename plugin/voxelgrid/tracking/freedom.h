/* Finds the directions in which the matched points could move without leaving the surface.
 *
 * Noise tilts normals, and so seems to hold a point on a bare wall. The frame's noise and the map's
 * are independent, and it drops out of the products of one's normals with the other's: those of
 * their mean less those of half their difference. */
#ifndef VOXELGRID_TRACKING_FREEDOM_H
#define VOXELGRID_TRACKING_FREEDOM_H

#include "plugin/voxelgrid/tracking/step.h"

enum { VG_JACOBI_SWEEPS = 6 };

typedef struct vg_freedom_args {
    vg_alignment *alignment;
    double reach;      /* as in vg_match_args */
    double least_grip; /* a direction is free if less of its squared motion is across the surface */
} vg_freedom_args;

typedef struct vg_square {
    double at[VG_DIRECTIONS][VG_DIRECTIONS];
} vg_square;

/* The points' weighted centre and their RMS distance from it, in units of the reach. */
typedef struct vg_spread {
    double weight, centre[3], radius;
} vg_spread;

HC_FN vg_spread vg_spread_of(const vg_products *places)
{
    vg_spread spread = {HC_MAX(vg_product(places, 3, 3), 1e-30), {0, 0, 0}, 0};
    double squared = 0;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        spread.centre[axis] = vg_product(places, axis, 3) / spread.weight;
        squared += vg_product(places, axis, axis) / spread.weight -
                   spread.centre[axis] * spread.centre[axis];
    }
    spread.radius = sqrt(HC_MAX(squared, 1e-12));
    return spread;
}

/* Takes a row's terms to those for even motions, in which a unit moves the points alike in any
 * direction: turns about their centre by an arc at their radius, and shifts. */
HC_FN void vg_to_even_terms(const vg_spread *spread, double terms[VG_DIRECTIONS])
{
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const int next = (axis + 1) % 3;
        const int last = (axis + 2) % 3;
        terms[axis] = (terms[axis] - spread->centre[next] * terms[3 + last] +
                       spread->centre[last] * terms[3 + next]) *
                      (1 / spread->radius);
    }
}

/* The other way, to radians and metres. */
HC_FN void vg_from_even_terms(const vg_spread *spread, double reach, double terms[VG_DIRECTIONS])
{
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const int next = (axis + 1) % 3;
        const int last = (axis + 2) % 3;
        terms[axis] = (terms[axis] * spread->radius + spread->centre[next] * terms[3 + last] -
                       spread->centre[last] * terms[3 + next]) *
                      reach;
    }
}

/* Its eigenvalues are the shares of even motions' squares that go across the surface. */
HC_FN vg_square vg_find_grip(const vg_alignment *alignment, const vg_spread *spread)
{
    vg_square half;
    vg_square grip;
    HC_UNROLL
    for (int row = 0; row < VG_DIRECTIONS; row++) {
        HC_UNROLL
        for (int column = 0; column < VG_DIRECTIONS; column++) {
            half.at[row][column] = (vg_product(&alignment->products[VG_SHARED_ROWS], row, column) -
                                    vg_product(&alignment->products[VG_NOISE_ROWS], row, column)) *
                                   (1 / spread->weight);
        }
        vg_to_even_terms(spread, half.at[row]);
    }
    HC_UNROLL
    for (int row = 0; row < VG_DIRECTIONS; row++) {
        HC_UNROLL
        for (int column = 0; column < VG_DIRECTIONS; column++) {
            grip.at[row][column] = half.at[column][row];
        }
        vg_to_even_terms(spread, grip.at[row]);
    }
    return grip;
}

/* Whether every eigenvalue is greater, which is far quicker to tell than what they are. */
HC_FN bool vg_exceeds(const vg_square *matrix, double least)
{
    double system[VG_TERMS][VG_DIRECTIONS] = HC_ZEROED;
    HC_UNROLL
    for (int row = 0; row < VG_DIRECTIONS; row++) {
        HC_UNROLL
        for (int column = 0; column <= row; column++) {
            system[row][column] = matrix->at[row][column] - (row == column ? least : 0);
        }
    }
    return vg_eliminate(system);
}

HC_FN void vg_turn_pair(double cosine, double sine, double *a, double *b)
{
    const double turned = cosine * *a - sine * *b;
    *b = sine * *a + cosine * *b;
    *a = turned;
}

/* Jacobi's rotation, which clears the element (a, b). */
HC_FN void vg_clear_element(int a, int b, vg_square *matrix, vg_square *vectors)
{
    const double element = matrix->at[a][b];
    if (fabs(element) < 1e-12) {
        return;
    }
    const double gap = (matrix->at[b][b] - matrix->at[a][a]) / 2;
    const double root = sqrt(gap * gap + element * element);
    const double tangent = element / (gap < 0 ? gap - root : gap + root);
    const double cosine = 1 / sqrt(1 + tangent * tangent);
    HC_UNROLL
    for (int i = 0; i < VG_DIRECTIONS; i++) {
        vg_turn_pair(cosine, tangent * cosine, &matrix->at[a][i], &matrix->at[b][i]);
        vg_turn_pair(cosine, tangent * cosine, &vectors->at[a][i], &vectors->at[b][i]);
    }
    HC_UNROLL
    for (int i = 0; i < VG_DIRECTIONS; i++) {
        vg_turn_pair(cosine, tangent * cosine, &matrix->at[i][a], &matrix->at[i][b]);
    }
}

/* Leaves the eigenvalues on the diagonal, and returns the eigenvectors as rows. */
HC_FN vg_square vg_diagonalise(vg_square *matrix)
{
    vg_square vectors = HC_ZEROED;
    HC_UNROLL
    for (int i = 0; i < VG_DIRECTIONS; i++) {
        vectors.at[i][i] = 1;
    }
    HC_ROLLED
    for (int sweep = 0; sweep < VG_JACOBI_SWEEPS; sweep++) {
        HC_UNROLL
        for (int a = 0; a < VG_DIRECTIONS; a++) {
            HC_UNROLL
            for (int b = a + 1; b < VG_DIRECTIONS; b++) {
                vg_clear_element(a, b, matrix, &vectors);
            }
        }
    }
    return vectors;
}

HC_FN void vg_hold_direction(const double terms[VG_DIRECTIONS], vg_alignment *alignment)
{
    HC_UNROLL
    for (int row = 0; row < VG_DIRECTIONS; row++) {
        HC_UNROLL
        for (int column = 0; column < VG_DIRECTIONS; column++) {
            alignment->hold[row][column] += terms[row] * terms[column];
        }
    }
    alignment->free_directions++;
}

HC_FN void vg_find_freedom(const vg_freedom_args *args, uint32_t group)
{
    (void)group;
    if (!hc_is_leader()) {
        return;
    }
    const vg_spread spread = vg_spread_of(&args->alignment->products[VG_PLACE_ROWS]);
    vg_square grip = vg_find_grip(args->alignment, &spread);
    if (vg_exceeds(&grip, args->least_grip)) {
        return;
    }
    vg_square vectors = vg_diagonalise(&grip);
    HC_UNROLL
    for (int i = 0; i < VG_DIRECTIONS; i++) {
        if (grip.at[i][i] <= args->least_grip) {
            vg_from_even_terms(&spread, args->reach, vectors.at[i]);
            vg_hold_direction(vectors.at[i], args->alignment);
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_find_freedom, vg_freedom_args)

#endif
