/* Casts rays at a grid's surface. Every output is complete on return. */
#ifndef VOXELGRID_RAYCAST_H
#define VOXELGRID_RAYCAST_H

#include "plugin/voxelgrid/query.h"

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

/* Starts zeroed but for `grid`, and takes memory only with the first ray. Each cast first brings
 * the outlines up to date with what has changed. */
typedef struct vg_raycaster {
    vg_grid *grid;
    hc_region outlines;  /* by row */
    uint64_t revision;   /* that they show */
    uint32_t min_weight; /* likewise */
    uint32_t blocks;     /* active then */
    vg_key_range bounds; /* of those */
} vg_raycaster;

void vg_raycaster_destroy(vg_raycaster *caster);

bool vg_cast_image(vg_raycaster *caster, const vg_frustum *frustum, uint32_t min_weight,
                   const hc_rows arrays[VG_RAY_ARRAYS]);

bool vg_cast_rays(vg_raycaster *caster, float max_distance, uint32_t min_weight,
                  const hc_rows arrays[VG_RAY_ARRAYS]);

#endif
