/* One step of Gauss and Newton's method, from the sums of the fit. */
#ifndef VOXELGRID_TRACKING_STEP_H
#define VOXELGRID_TRACKING_STEP_H

#include "plugin/voxelgrid/tracking/alignment.h"

/* Both are in units of the points' total weight. */
#define VG_DAMPING 1e-4  /* keeps a step short in directions that hardly matter to the fit */
#define VG_STIFFNESS 1e3 /* of the spring that holds free directions at the guess */

typedef struct vg_step_args {
    vg_alignment *alignment;
    uint32_t stage;              /* its bit */
    double reach, distance_unit; /* as in vg_match_args */
    double settled_step;         /* metres; one that moves the points less ends the stage */
} vg_step_args;

/* Eliminates in the lower triangle of a symmetric matrix, and in its last row, which holds the
 * right side. The diagonal ends up with the pivots' inverses. Returns whether it is positive
 * definite. */
HC_FN bool vg_eliminate(double system[VG_TERMS][VG_DIRECTIONS])
{
    bool positive = true;
    HC_UNROLL
    for (int pivot = 0; pivot < VG_DIRECTIONS; pivot++) {
        positive &= system[pivot][pivot] > 0;
        system[pivot][pivot] = 1 / (positive ? system[pivot][pivot] : 1);
        HC_UNROLL
        for (int row = pivot + 1; row < VG_TERMS; row++) {
            const double factor = system[row][pivot] * system[pivot][pivot];
            HC_UNROLL
            for (int column = pivot + 1; column <= HC_MIN(row, VG_DIRECTIONS - 1); column++) {
                system[row][column] -= factor * system[column][pivot];
            }
        }
    }
    return positive;
}

HC_FN void vg_substitute(const double system[VG_TERMS][VG_DIRECTIONS],
                         double solution[VG_DIRECTIONS])
{
    HC_UNROLL
    for (int column = VG_DIRECTIONS - 1; column >= 0; column--) {
        double rest = system[VG_DIRECTIONS][column];
        HC_UNROLL
        for (int row = column + 1; row < VG_DIRECTIONS; row++) {
            rest -= system[row][column] * solution[row];
        }
        solution[column] = rest * system[column][column];
    }
}

/* In radians and metres. `traces` gets the sums of the diagonal for turns and for shifts. */
HC_FN void vg_read_system(const vg_step_args *args, double system[VG_TERMS][VG_DIRECTIONS],
                          double traces[2])
{
    const vg_alignment *alignment = args->alignment;
    const double units[VG_TERMS] = {args->reach, args->reach, args->reach,        1,
                                    1,           1,           args->distance_unit};
    HC_UNROLL
    for (int column = 0; column < VG_DIRECTIONS; column++) {
        HC_UNROLL
        for (int row = column; row < VG_TERMS; row++) {
            system[row][column] = vg_product(&alignment->products[VG_FIT_ROWS], row, column) *
                                  units[row] * units[column];
        }
        traces[column / 3] += system[column][column];
    }
    HC_UNROLL
    for (int column = 0; column < VG_DIRECTIONS; column++) {
        system[column][column] += VG_DAMPING * traces[column / 3];
        HC_UNROLL
        for (int row = 0; row < VG_DIRECTIONS; row++) {
            const double spring = VG_STIFFNESS * traces[1] * alignment->hold[row][column];
            system[row][column] += spring;
            system[VG_DIRECTIONS][column] -= spring * alignment->twist[row];
        }
    }
}

/* Twists are added, not composed. That slows the iterations a little, but they end at the same
 * pose. */
HC_FN void vg_take_step(const vg_step_args *args, uint32_t group)
{
    (void)group;
    vg_alignment *alignment = args->alignment;
    if (!hc_is_leader() || alignment->settled_stages & args->stage) {
        return;
    }
    double system[VG_TERMS][VG_DIRECTIONS] = HC_ZEROED;
    double traces[2] = {0, 0};
    double step[VG_DIRECTIONS] = HC_ZEROED;
    vg_read_system(args, system, traces);
    if (vg_eliminate(system)) {
        vg_substitute(system, step);
    }
    double moved = 0;
    HC_UNROLL
    for (int i = 0; i < VG_DIRECTIONS; i++) {
        alignment->twist[i] += step[i];
        moved += traces[i / 3] * step[i] * step[i];
    }
    const vg_products none = HC_ZEROED;
    alignment->products[VG_FIT_ROWS] = none;
    alignment->iterations++;
    if (moved <= traces[1] * args->settled_step * args->settled_step) {
        alignment->settled_stages |= args->stage;
    }
}
HC_SCRATCHLESS_KERNEL(vg_take_step, vg_step_args)

#endif
