/* The field at arbitrary points. */
#ifndef VOXELGRID_SAMPLE_H
#define VOXELGRID_SAMPLE_H

#include "plugin/voxelgrid/grid.h"

/* As in svx_sample_desc. An output with a count of zero is left out. */
enum {
    VG_SAMPLE_POINTS,
    VG_SAMPLE_KNOWN,
    VG_SAMPLE_DISTANCE,
    VG_SAMPLE_GRADIENT,
    VG_SAMPLE_WEIGHT,
    VG_SAMPLE_COLOR,
    VG_SAMPLE_ARRAYS
};

/* The outputs are complete on return. */
bool vg_sample_points(vg_grid *grid, uint32_t min_weight, const hc_rows arrays[VG_SAMPLE_ARRAYS]);

#endif
