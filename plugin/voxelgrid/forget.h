/* Lowers the weights of a grid that has no frame queued. */
#ifndef VOXELGRID_FORGET_H
#define VOXELGRID_FORGET_H

#include "plugin/voxelgrid/grid.h"

/* Multiplies them by `factor`, from 0 to 1, and holds them to the grid's max_weight. */
bool vg_forget(vg_grid *grid, double factor);

#endif
