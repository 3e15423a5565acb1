/* Where a map's origin goes, so that its floats resolve a scan in survey coordinates. */
#ifndef HOST_CLI_ORIGIN_H
#define HOST_CLI_ORIGIN_H

#include "host/cli/fusion.h"

/* Zero if the folder's first pose is near zero; else whole blocks from zero, near that pose. */
void origin_choose(const scan *source, svx_map_desc *map);

/* The origin in blocks from the world's zero. */
int64_t origin_key(const svx_map_desc *map, int axis);

/* Fails if a frame lies beyond the reach of the job's map, with the likely cause. */
bool origin_check_reach(const fusion *job, GError **error);

#endif
