/* A point cloud on its way into a grid. It is kept until it is known to be fused. */
#ifndef VOXELGRID_CLOUD_H
#define VOXELGRID_CLOUD_H

#include "plugin/voxelgrid/claims.h"
#include "plugin/voxelgrid/input.h"

enum { VG_MAX_CLOUD_POINTS = 1 << 26 };

/* Starts zeroed. */
typedef struct vg_cloud {
    vg_camera sensor;
    uint32_t points;
    uint32_t most_visits; /* of all rays to blocks */
    bool has_color;
    float full_weight_range;        /* voxels; 0 for uniform weights */
    hc_buffer rays, visits, sorted; /* reused for the next cloud, if they are of about its size */
    hc_buffer values;               /* for the channels; likewise */
} vg_cloud;

/* Takes all the memory that fusing needs. `sensor` is from vg_make_sensor. */
bool vg_load_cloud(vg_grid *grid, const vg_input *input, const vg_camera *sensor, vg_cloud *cloud);

void vg_cloud_clear(hc_device *device, vg_cloud *cloud);

#endif
