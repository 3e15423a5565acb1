/* A map's origin, and whether a scan lies within reach of it. */
#ifndef HOST_CLI_ORIGIN_H
#define HOST_CLI_ORIGIN_H

#include "host/cli/fusion_options.h"

/* The origin in blocks from the world's zero. */
int64_t origin_key(const svx_map_desc *map, int axis);

/* Fails if a frame lies beyond the reach of the map, with the likely cause. */
bool origin_check_reach(const scan *source, const fusion_options *options, const svx_map_desc *map,
                        GError **error);

#endif
