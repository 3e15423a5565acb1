/* What the channels add to the steps that forget, write, load and sum up blocks. Each follows its
 * step in the queue, and launches nothing in a grid without channels. */
#ifndef VOXELGRID_CHANNELS_UPKEEP_H
#define VOXELGRID_CHANNELS_UPKEEP_H

#include "plugin/voxelgrid/channels/values.h"

/* Both hold the counts to the weights that are left. In `factor`, 2^32 stands for 1. */
bool vg_forget_channels(const vg_grid *grid, uint64_t factor, uint64_t revision);
bool vg_carve_channels(const vg_grid *grid, uint64_t revision);

/* Replaces the channels of the blocks at `keys`, whose weights are set. `values` may be NULL. */
bool vg_write_channels(const vg_grid *grid, const hc_rows *keys, const vg_value_set *values);

/* Sets `fault` in the device's word `faults` unless the `count` selected rows are sound. */
bool vg_check_channel_rows(const vg_grid *grid, uint32_t count, uint32_t *faults, uint32_t fault);

/* Adds to the device's word `digest`. Channels without observations add nothing. */
bool vg_digest_channels(const vg_grid *grid, uint64_t *digest);

#endif
