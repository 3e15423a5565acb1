/* The slots of the channel table, and the channels' arguments to other slots. */
#include "plugin/channel.h"

#include "plugin/arguments.h"
#include "plugin/slots.h"

#include <inttypes.h>
#include <stdio.h>

static_assert(SVX_MAX_CHANNELS == VG_MAX_CHANNELS && SVX_MAX_CHANNEL_SIZE == VG_MAX_CHANNEL_SIZE &&
                  SVX_NO_LABEL == VG_NO_LABEL && (int)SVX_CHANNEL_LABEL == (int)VG_LABEL &&
                  sizeof(svx_channel) == sizeof(vg_channel_desc) &&
                  offsetof(svx_channel, size) == offsetof(vg_channel_desc, size),
              "the grid describes channels as the header does");

/* ---- Arguments ---- */

typedef struct title {
    char text[sizeof "channel " + VG_CHANNEL_NAME_BYTES];
} title;

static title title_of(const vg_channel_desc *desc)
{
    title made;
    (void)snprintf(made.text, sizeof made.text, "channel %s", desc->name);
    return made;
}

static bool check_has_channels(svx_map *map, const void *views)
{
    return !views || map->grid.desc.channels.count > 0 ||
           hc_fail(map_error(map), HC_BAD_ARGUMENT,
                   "channels is set, but the map was made without any; see the channel table");
}

static uint32_t views_in(const svx_map *map, const void *views)
{
    return views ? map->grid.desc.channels.count : 0;
}

static uint32_t input_formats(const vg_channel_desc *desc)
{
    return FORMAT_BIT(SVX_FORMAT_U8) | FORMAT_BIT(SVX_FORMAT_U16) |
           (desc->kind == VG_LABEL ? 0 : FORMAT_BIT(SVX_FORMAT_F32));
}

svx_format channel_output_format(const vg_channel_desc *desc)
{
    return desc->kind == VG_LABEL ? SVX_FORMAT_U16 : SVX_FORMAT_F32;
}

bool check_channel_images(svx_map *map, const svx_frame *frame, vg_given_channels *given)
{
    given->width = (int)frame->depth.width;
    given->height = (int)frame->depth.height;
    for (uint32_t i = 0; i < views_in(map, frame->channels); i++) {
        const vg_channel_desc *desc = &map->grid.desc.channels.items[i];
        const svx_image *image = &frame->channels[i];
        vg_given_channel *item = &given->items[i];
        if (!image->data) {
            continue;
        }
        if (!check_image_of(map->base.device, image, input_formats(desc), desc->size,
                            title_of(desc).text, &item->rows)) {
            return false;
        }
        item->width = (int)image->width;
        item->component_bytes = (int)format_bytes(image->format);
        given->present |= 1U << i;
    }
    return check_has_channels(map, frame->channels);
}

static bool check_elements(svx_map *map, const vg_channel_desc *desc, const svx_array *array,
                           uint32_t formats, uint64_t count, hc_rows *rows)
{
    const title name = title_of(desc);
    if (count > INT32_MAX) {
        return hc_fail(map_error(map), HC_BAD_ARGUMENT,
                       "%s would need %" PRIu64 " elements, but one call takes at most %d",
                       name.text, count, INT32_MAX);
    }
    if (!check_format(map_error(map), array->format, formats, name.text)) {
        return false;
    }
    const size_t bytes = format_bytes(array->format);
    return check_array_of(map->base.device, array,
                          (element_type){formats, desc->size * bytes, bytes}, count, name.text,
                          rows);
}

bool check_channel_inputs(svx_map *map, const svx_array *arrays, uint64_t count,
                          vg_given_channels *given)
{
    for (uint32_t i = 0; i < views_in(map, arrays); i++) {
        const vg_channel_desc *desc = &map->grid.desc.channels.items[i];
        if (!arrays[i].data) {
            continue;
        }
        if (!check_elements(map, desc, &arrays[i], input_formats(desc), count,
                            &given->items[i].rows)) {
            return false;
        }
        given->items[i].component_bytes = (int)format_bytes(arrays[i].format);
        given->present |= (uint32_t)(count > 0) << i;
    }
    return check_has_channels(map, arrays);
}

bool check_channel_outputs(svx_map *map, const svx_array *arrays, uint64_t count,
                           vg_channel_outputs *outputs)
{
    for (uint32_t i = 0; i < views_in(map, arrays); i++) {
        const vg_channel_desc *desc = &map->grid.desc.channels.items[i];
        if (arrays[i].data &&
            !check_elements(map, desc, &arrays[i], FORMAT_BIT(channel_output_format(desc)), count,
                            &outputs->items[i])) {
            return false;
        }
        outputs->wanted |= (uint32_t)(outputs->items[i].count > 0) << i;
    }
    return check_has_channels(map, arrays);
}

bool check_channel_bits(svx_map *map, uint32_t bits)
{
    const uint32_t count = map->grid.desc.channels.count;
    return bits >> count == 0 ||
           hc_fail(map_error(map), HC_BAD_ARGUMENT,
                   "channels is %#x, a bit for each that is wanted, but the map has only %u", bits,
                   count);
}

/* ---- Slots ---- */

static svx_status create_map(const svx_map_desc *desc, const svx_channel *channels, uint32_t count,
                             svx_map **map, svx_error *error)
{
    CLEAR_OUTPUT(map);
    hc_error cause = {0};
    if (count > 0 && !check_present(&cause, channels, "channels")) {
        return report_status(&cause, error);
    }
    vg_channel_set set = {.count = count};
    if (count > 0 && count <= VG_MAX_CHANNELS) {
        memcpy(set.items, channels, count * sizeof *channels);
    }
    return vg_check_channels(&set, &cause) ? map_create(desc, &set, map, error)
                                           : report_status(&cause, error);
}

static bool describe(svx_map *map, svx_channel_list *given)
{
    const vg_channel_set *set = &map->grid.desc.channels;
    uint32_t inexact = 0;
    if (!check_output_struct(map_error(map), given, sizeof *given, "list") || !map_settle(map) ||
        !vg_read_inexact(&map->grid, &inexact)) {
        return false;
    }
    svx_channel_list list = {.count = set->count};
    memcpy(list.channels, set->items, sizeof list.channels);
    for (uint32_t i = 0; i < set->count; i++) {
        list.exact[i] = !(inexact & (uint32_t)VG_INEXACT_CHANNEL << i);
    }
    write_struct(given, &list, sizeof list);
    return true;
}

static svx_status list(svx_map *map, svx_channel_list *given, svx_error *error)
{
    return map_end(map, map_begin(map) && describe(map, given), error);
}

const svx_channel_api channel_table = {
    TABLE_HEAD(svx_channel_api),
    .create_map = create_map,
    .list = list,
};
