/* Finds a few badly posed frames in a good scan. */
#ifndef HOST_CLI_STRAY_FRAMES_H
#define HOST_CLI_STRAY_FRAMES_H

#include "host/cli/fusion.h"

/* Compares the frames beside the largest jumps in the sensor's path with `map`, which holds the
 * scan. `range` is the median one in metres. Returns a warning that names those that disagree, or
 * NULL. A path without jumps costs nothing. */
char *stray_frames_warning(const fusion *job, svx_map *map, double range);

#endif
