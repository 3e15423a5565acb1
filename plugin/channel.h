/* Checks the fields named `channels`. Each may be NULL, and its result must start zeroed. */
#ifndef PLUGIN_CHANNEL_H
#define PLUGIN_CHANNEL_H

#include "plugin/map.h"
#include "plugin/voxelgrid/channels/reading.h"
#include "plugin/voxelgrid/channels/values.h"

/* Fills in the defaults. */
bool check_declared_channels(hc_error *error, const svx_map_desc *desc, vg_channel_set *set);

bool check_channel_images(svx_map *map, const svx_frame *frame, vg_given_channels *given);

/* These two are for `count` elements. */
bool check_channel_inputs(svx_map *map, const svx_array *arrays, uint64_t count,
                          vg_given_channels *given);
bool check_channel_outputs(svx_map *map, const svx_array *arrays, uint64_t count,
                           vg_channel_outputs *outputs);

bool check_channel_bits(svx_map *map, uint32_t bits);

svx_format channel_output_format(const vg_channel_desc *desc);

#endif
