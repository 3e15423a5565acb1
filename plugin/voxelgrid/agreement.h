/* How well a frame or a cloud agrees with a grid, by casting some of its rays. */
#ifndef VOXELGRID_AGREEMENT_H
#define VOXELGRID_AGREEMENT_H

#include "plugin/voxelgrid/input.h"
#include "plugin/voxelgrid/outliner.h"

/* As in svx_agreement. */
typedef struct vg_agreement {
    uint32_t samples, agreeing, nearer, farther;
    double median_difference, median_range; /* metres */
} vg_agreement;

bool vg_compare(vg_outliner *outliner, const vg_input *input, uint32_t min_weight,
                vg_agreement *agreement);

#endif
