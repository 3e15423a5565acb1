/* What can be done alike with a depth image and a point cloud. */
#ifndef HOST_CLI_OBSERVATION_H
#define HOST_CLI_OBSERVATION_H

#include "host/scan/scan.h"
#include "slabvox_loader.h"

/* In metres: along z for an image, and along the ray for a cloud. */
void observation_set_range(observation *seen, double min, double max);

svx_status observation_integrate(const svx_plugin *plugin, svx_map *map, const observation *seen,
                                 svx_ticket *ticket, svx_error *cause);

#endif
