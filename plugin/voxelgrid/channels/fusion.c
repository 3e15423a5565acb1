#include "plugin/voxelgrid/channels/fusion.h"

#include "plugin/voxelgrid/channels/cloud_kernels.h"
#include "plugin/voxelgrid/channels/frame_kernels.h"

bool vg_change_channels(const vg_grid *grid, const vg_channel_batch *batch, vg_change change)
{
    /* A frame that is removed without the values that it was fused with must not pass. */
    if (!batch->with_values && (change != VG_TRY_TAKING || grid->desc.channels.count == 0)) {
        return true;
    }
    const vg_observe_args args = {.blocks = vg_grid_blocks(grid),
                                  .channels = vg_channels_of(&grid->desc.channels),
                                  .batch = batch->batch,
                                  .values = batch->values,
                                  .slot_bytes = batch->slot_bytes,
                                  .with_values = batch->with_values,
                                  .change = change};
    const vg_cloud *cloud = batch->cloud;
    if (!cloud) {
        return HC_LAUNCH_AS(grid->device, vg_observe_frames, &args, batch->work);
    }
    const vg_trace_args traced = {args, cloud->sensor.anchor, cloud->rays.data, cloud->sorted.data};
    return HC_LAUNCH_AS(grid->device, vg_observe_cloud, &traced, batch->work);
}
