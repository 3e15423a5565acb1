#include "host/cli/observation.h"

void observation_set_range(observation *seen, double min, double max)
{
    seen->frame.min_depth = seen->cloud.min_range = min;
    seen->frame.max_depth = seen->cloud.max_range = max;
}

svx_status observation_integrate(const svx_plugin *plugin, svx_map *map, const observation *seen,
                                 svx_ticket *ticket, svx_error *cause)
{
    return seen->kind == SCAN_POINT_CLOUDS
               ? plugin->sensor->integrate_cloud(map, &seen->cloud, ticket, cause)
               : plugin->api->integrate(map, &seen->frame, ticket, cause);
}
