/* The slots of the field table. */
#include "plugin/arguments.h"
#include "plugin/channel.h"
#include "plugin/map.h"
#include "plugin/slots.h"
#include "plugin/voxelgrid/sample.h"

static bool check_samples(hc_device *device, const svx_sample_desc *desc,
                          hc_rows arrays[VG_SAMPLE_ARRAYS])
{
    const output_array outputs[] = {{&desc->known, SVX_FORMAT_U8, "known"},
                                    {&desc->distance, SVX_FORMAT_F32, "distance"},
                                    {&desc->gradient, SVX_FORMAT_F32X3, "gradient"},
                                    {&desc->weight, SVX_FORMAT_F32, "weight"},
                                    {&desc->color, SVX_FORMAT_RGB8, "color"},
                                    {0}};
    return check_whole_array(device, &desc->points, position_format(&desc->points), "points",
                             &arrays[VG_SAMPLE_POINTS]) &&
           check_outputs(device, outputs, desc->points.count, &arrays[VG_SAMPLE_KNOWN]);
}

static svx_status sample(svx_map *map, const svx_sample_desc *desc, svx_error *error)
{
    hc_rows arrays[VG_SAMPLE_ARRAYS] = {0};
    vg_channel_outputs channels = {0};
    uint32_t min_weight = 0;
    const bool done = map_begin(map) && CHECK_INPUT_STRUCT(map_error(map), desc, "desc") &&
                      map_check_weight(map, desc->min_weight, &min_weight) &&
                      check_samples(map->base.device, desc, arrays) &&
                      check_channel_outputs(map, desc->channels, desc->points.count, &channels) &&
                      map_settle(map) && vg_sample_points(&map->grid, min_weight, arrays) &&
                      vg_read_channels(&map->grid,
                                       &(vg_places){VG_AT_POINTS, arrays[VG_SAMPLE_POINTS],
                                                    .min_weight = min_weight},
                                       &channels);
    return map_end(map, done, error);
}

const svx_field_api field_table = {
    TABLE_HEAD(svx_field_api),
    .sample = sample,
    .read_box = slot_read_box,
    .acquire_raw = slot_acquire_raw,
};
