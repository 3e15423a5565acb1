#include "plugin/channel.h"

#include "plugin/arguments.h"

#include <inttypes.h>
#include <stdalign.h>
#include <stdio.h>

static_assert(SVX_MAX_CHANNELS == VG_MAX_CHANNELS && SVX_MAX_CHANNEL_SIZE == VG_MAX_CHANNEL_SIZE &&
                  SVX_NO_LABEL == VG_NO_LABEL && (int)SVX_CHANNEL_LABEL == (int)VG_LABEL &&
                  sizeof(svx_channel) == sizeof(vg_channel_desc) &&
                  offsetof(svx_channel, size) == offsetof(vg_channel_desc, size),
              "the grid describes channels as the header does");

typedef struct title {
    char text[sizeof "channel " + VG_CHANNEL_NAME_BYTES];
} title;

static title title_of(const vg_channel_desc *desc)
{
    title made;
    (void)snprintf(made.text, sizeof made.text, "channel %s", desc->name);
    return made;
}

bool check_declared_channels(hc_error *error, const svx_map_desc *desc, vg_channel_set *set)
{
    set->count = desc->channel_count;
    memcpy(set->items, desc->channels, sizeof set->items);
    if (!vg_check_channels(set, error)) {
        return false;
    }
    for (uint32_t i = set->count; i < SVX_MAX_CHANNELS; i++) {
        if (desc->channels[i].name[0]) {
            return hc_fail(error, HC_BAD_ARGUMENT, "channels[%u] is set, but channel_count is %u",
                           i, set->count);
        }
    }
    return true;
}

/* `views` is NULL, or points to arrays or images. */
static bool check_views(svx_map *map, const void *views)
{
    return !views ||
           (check_aligned(map_error(map), views, alignof(svx_array), "channels") &&
            (map->grid.desc.channels.count > 0 ||
             hc_fail(map_error(map), HC_BAD_ARGUMENT,
                     "channels is set, but the map was made without any; see svx_map_desc")));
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
    if (!check_views(map, frame->channels)) {
        return false;
    }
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
    return true;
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
    if (!check_views(map, arrays)) {
        return false;
    }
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
    return true;
}

bool check_channel_outputs(svx_map *map, const svx_array *arrays, uint64_t count,
                           vg_channel_outputs *outputs)
{
    if (!check_views(map, arrays)) {
        return false;
    }
    for (uint32_t i = 0; i < views_in(map, arrays); i++) {
        const vg_channel_desc *desc = &map->grid.desc.channels.items[i];
        if (arrays[i].data &&
            !check_elements(map, desc, &arrays[i], FORMAT_BIT(channel_output_format(desc)), count,
                            &outputs->items[i])) {
            return false;
        }
        outputs->wanted |= (uint32_t)(outputs->items[i].count > 0) << i;
    }
    return true;
}

bool check_channel_bits(svx_map *map, uint32_t bits)
{
    const uint32_t count = map->grid.desc.channels.count;
    return bits >> count == 0 ||
           hc_fail(map_error(map), HC_BAD_ARGUMENT,
                   "channel_mask is %#x, a bit for each that is wanted, but the map has only %u",
                   bits, count);
}
