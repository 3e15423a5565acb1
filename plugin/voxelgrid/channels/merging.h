/* The channels' part in adding one grid to another. */
#ifndef VOXELGRID_CHANNELS_MERGING_H
#define VOXELGRID_CHANNELS_MERGING_H

#include "plugin/voxelgrid/grid.h"
#include "plugin/voxelgrid/placement.h"

/* Fails unless the target has each of the source's channels, by name, and defines it alike. */
bool vg_check_matching(const vg_channel_set *target, const vg_channel_set *source, hc_error *error);

/* The source's VG_INEXACT_* bits as the target numbers them. */
uint32_t vg_matched_inexact(const vg_channel_set *target, const vg_channel_set *source,
                            uint32_t inexact);

/* For the `count` rows that the target has selected. */
bool vg_merge_channels(vg_grid *target, const vg_grid *source, const vg_placement *placement,
                       uint32_t count);

#endif
