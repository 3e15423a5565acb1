#include "host/scan/observation.h"

#include "host/scan/median.h"

#include <math.h>

enum { RANGE_SAMPLES = 1021 }; /* a prime, so that they fall in no one column or beam */

void observation_set_range(observation *seen, double min, double max)
{
    seen->frame.min_depth = seen->cloud.min_range = min;
    seen->frame.max_depth = seen->cloud.max_range = max;
}

void observation_set_pose(observation *seen, const double pose[16])
{
    pose_copy(pose, seen->frame.pose);
    pose_copy(pose, seen->cloud.pose);
}

void observation_drop_color(observation *seen)
{
    seen->frame.color = (svx_image){0};
    seen->frame.color_camera = (svx_color_camera){0};
    seen->cloud.color = (svx_array){0};
}

static double range_at(const observation *seen, uint64_t index)
{
    if (seen->kind == SCAN_POINT_CLOUDS) {
        const float *point = (const float *)seen->cloud.points.data + 3 * index;
        return hypotf(hypotf(point[0], point[1]), point[2]);
    }
    uint16_t units = ((const uint16_t *)seen->frame.depth.data)[index];
    return units == UINT16_MAX ? 0 : units / seen->frame.depth_scale;
}

double observation_median_range(const observation *seen)
{
    uint64_t total = seen->kind == SCAN_POINT_CLOUDS
                         ? seen->cloud.points.count
                         : (uint64_t)seen->frame.depth.width * seen->frame.depth.height;
    double ranges[RANGE_SAMPLES];
    size_t count = 0;
    for (uint64_t i = 0; total > 0 && i < RANGE_SAMPLES; i++) {
        ranges[count] = range_at(seen, i * total / RANGE_SAMPLES);
        count += isnormal(ranges[count]) != 0;
    }
    return median_of(ranges, count);
}

svx_status observation_integrate(const svx_plugin *plugin, svx_map *map, const observation *seen,
                                 svx_ticket *ticket, svx_error *cause)
{
    return seen->kind == SCAN_POINT_CLOUDS
               ? plugin->sensor->integrate_cloud(map, &seen->cloud, ticket, cause)
               : plugin->api->integrate(map, &seen->frame, ticket, cause);
}

svx_status observation_remove(const svx_plugin *plugin, svx_map *map, const observation *seen,
                              svx_ticket *ticket, svx_error *cause)
{
    return seen->kind == SCAN_POINT_CLOUDS
               ? plugin->edit->remove_cloud(map, &seen->cloud, ticket, cause)
               : plugin->edit->remove_frame(map, &seen->frame, ticket, cause);
}

svx_agreement observation_compare(const svx_plugin *plugin, svx_map *map, const observation *seen,
                                  uint32_t min_weight)
{
    svx_agreement result = {.struct_size = sizeof result};
    svx_status status =
        seen->kind == SCAN_POINT_CLOUDS
            ? plugin->sensor->compare_cloud(map, &seen->cloud, min_weight, &result, NULL)
            : plugin->sensor->compare_frame(map, &seen->frame, min_weight, &result, NULL);
    return status == SVX_OK ? result : (svx_agreement){0};
}
