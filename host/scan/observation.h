/* What can be done alike with a depth image and a point cloud. Ranges are in metres: along z for
 * an image, and along the ray for a cloud. */
#ifndef HOST_SCAN_OBSERVATION_H
#define HOST_SCAN_OBSERVATION_H

#include "host/scan/scan.h"
#include "slabvox_loader.h"

void observation_set_range(observation *seen, double min, double max);
void observation_set_pose(observation *seen, const double pose[16]);
void observation_drop_color(observation *seen);

/* Of a sample of the valid pixels or points, in range or not; 0 if it holds none. `seen` is as
 * scan_describe_frame gives it. */
double observation_median_range(const observation *seen);

svx_status observation_integrate(const svx_plugin *plugin, svx_map *map, const observation *seen,
                                 svx_ticket *ticket, svx_error *cause);
svx_status observation_remove(const svx_plugin *plugin, svx_map *map, const observation *seen,
                              svx_ticket *ticket, svx_error *cause);

/* All zero if the plugin refuses, as it does for a pose beyond the map's reach. */
svx_agreement observation_compare(const svx_plugin *plugin, svx_map *map, const observation *seen,
                                  uint32_t min_weight);

#endif
