/* Lowers the weights of a grid that has no frame queued. */
#ifndef VOXELGRID_FORGET_H
#define VOXELGRID_FORGET_H

#include "plugin/voxelgrid/grid.h"

/* For kernels, with 2^32 for 1. Rounded up, so that 10 times 0.7 is 7. */
static inline uint64_t vg_fixed_factor(double factor)
{
    return (uint64_t)ceil(factor * 0x1p32);
}

/* Multiplies them by `factor`, from 0 to 1, and holds them to the grid's max_weight. */
bool vg_forget(vg_grid *grid, double factor);

#endif
