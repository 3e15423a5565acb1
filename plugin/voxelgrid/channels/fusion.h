/* The channels' steps in a batch. They come while the touched blocks still have their marks.
 *
 * A vote that was never cast cannot be taken out and put back, as geometry's sums can. So a removal
 * is first tried, once the geometry is subtracted, and only then done. It is a batch by itself. */
#ifndef VOXELGRID_CHANNELS_FUSION_H
#define VOXELGRID_CHANNELS_FUSION_H

#include "plugin/voxelgrid/channels/values.h"
#include "plugin/voxelgrid/cloud.h"

/* All but the first leave inexact channels alone. */
typedef enum vg_change { VG_ADD, VG_TRY_TAKING, VG_TAKE, VG_PUT_BACK } vg_change;

typedef struct vg_channel_batch {
    vg_batch batch;
    const vg_cloud *cloud; /* NULL for frames */
    const char *values;    /* a vg_value_set for each slot, or the cloud's */
    size_t slot_bytes;
    uint32_t with_values; /* a bit for each frame that has any */
    hc_groups work;
} vg_channel_batch;

/* Launches nothing that would have nothing to do. */
bool vg_change_channels(const vg_grid *grid, const vg_channel_batch *batch, vg_change change);

#endif
