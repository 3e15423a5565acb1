/* Checks a host's frame or cloud, but for its cameras, and fills in the defaults. */
#ifndef PLUGIN_INPUTS_H
#define PLUGIN_INPUTS_H

#include "plugin/map.h"

bool check_frame(svx_map *map, const svx_frame *frame, vg_input *input);
bool check_cloud(svx_map *map, const svx_cloud *cloud, vg_input *input);

/* In place of map_end, for a call that must be done with its input even if that is pinned. The
 * input starts zeroed, so that it need not have been checked. */
svx_status end_without_ticket(svx_map *map, const vg_input *input, bool succeeded,
                              svx_error *error);

#endif
