/* Casts rays at a grid's surface. Outputs are complete on return, unless stated. */
#ifndef VOXELGRID_RAYCAST_H
#define VOXELGRID_RAYCAST_H

#include "plugin/voxelgrid/outliner.h"

/* As in svx_rays and svx_cast_desc. One with a count of zero is left out. */
enum {
    VG_RAY_ORIGINS,
    VG_RAY_DIRECTIONS,
    VG_HIT_DEPTH,
    VG_HIT_POSITION,
    VG_HIT_NORMAL,
    VG_HIT_COLOR,
    VG_RAY_ARRAYS
};

bool vg_cast_image(vg_outliner *outliner, const vg_frustum *frustum, uint32_t min_weight,
                   const hc_rows arrays[VG_RAY_ARRAYS]);

/* Only queues the work. `depth` is device memory, with a float for each pixel. */
bool vg_queue_depth_cast(vg_outliner *outliner, const vg_frustum *frustum, uint32_t min_weight,
                         const hc_buffer *depth);

bool vg_cast_rays(vg_outliner *outliner, float max_range, uint32_t min_weight,
                  const hc_rows arrays[VG_RAY_ARRAYS]);

#endif
