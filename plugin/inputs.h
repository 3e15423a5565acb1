/* Checks a host's frame or cloud, but for its cameras, and fills in the defaults. */
#ifndef PLUGIN_INPUTS_H
#define PLUGIN_INPUTS_H

#include "plugin/map.h"

bool check_frame(svx_map *map, const svx_frame *frame, vg_input *input);
bool check_cloud(svx_map *map, const svx_cloud *cloud, vg_input *input);

#endif
