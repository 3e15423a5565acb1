/* The slots of the sensor table. */
#include "plugin/arguments.h"
#include "plugin/inputs.h"
#include "plugin/slots.h"
#include "plugin/voxelgrid/agreement.h"

static bool compare(svx_map *map, const vg_input *input, uint32_t min_weight, svx_agreement *given)
{
    vg_agreement found;
    if (!CHECK_OUTPUT_STRUCT(map_error(map), given, "agreement") ||
        !map_check_weight(map, min_weight, &min_weight) || !map_settle(map) ||
        !vg_compare(&map->outliner, input, min_weight, &found)) {
        return false;
    }
    const svx_agreement agreement = {.samples = found.samples,
                                     .agreeing = found.agreeing,
                                     .nearer = found.nearer,
                                     .farther = found.farther,
                                     .median_difference = found.median_difference,
                                     .median_range = found.median_range};
    write_struct(given, &agreement, sizeof agreement);
    return true;
}

static svx_status compare_frame(svx_map *map, const svx_frame *frame, uint32_t min_weight,
                                svx_agreement *agreement, svx_error *error)
{
    vg_input input = {0};
    const bool checked = map_begin(map) && check_frame(map, frame, &input);
    return end_without_ticket(map, &input, checked && compare(map, &input, min_weight, agreement),
                              error);
}

static svx_status compare_cloud(svx_map *map, const svx_cloud *cloud, uint32_t min_weight,
                                svx_agreement *agreement, svx_error *error)
{
    vg_input input = {0};
    const bool checked = map_begin(map) && check_cloud(map, cloud, &input);
    return end_without_ticket(map, &input, checked && compare(map, &input, min_weight, agreement),
                              error);
}

const svx_sensor_api sensor_table = {
    TABLE_HEAD(svx_sensor_api),
    .integrate_cloud = slot_integrate_cloud,
    .compare_frame = compare_frame,
    .compare_cloud = compare_cloud,
};
