#include "plugin/voxelgrid/channels/channel.h"

#include <glib.h>

#define MAX_BOUND 1e30 /* within these two, float holds a span and its steps */
#define MIN_SPAN 1e-30

static bool check_name(vg_channel_set *set, uint32_t index, hc_error *error)
{
    char *name = set->items[index].name;
    size_t length = 0;
    while (length < VG_CHANNEL_NAME_BYTES &&
           (g_ascii_isalnum(name[length]) || name[length] == '_')) {
        length++;
    }
    if (length == 0 || length == VG_CHANNEL_NAME_BYTES || name[length] != '\0') {
        return hc_fail(error, HC_BAD_ARGUMENT,
                       "the name of channel %u must be 1 to %d letters, digits and _", index,
                       VG_CHANNEL_NAME_BYTES - 1);
    }
    memset(name + length, 0, VG_CHANNEL_NAME_BYTES - length);
    for (uint32_t earlier = 0; earlier < index; earlier++) {
        if (strcmp(set->items[earlier].name, name) == 0) {
            return hc_fail(error, HC_BAD_ARGUMENT, "two channels are named %s", name);
        }
    }
    return true;
}

static bool check_shape(vg_channel_desc *desc, hc_error *error)
{
    desc->size = MAX(desc->size, 1);
    desc->min += 0.0; /* turns -0 into 0 */
    desc->max += 0.0;
    if (desc->kind == VG_LABEL) {
        return (desc->size == 1 && desc->min == 0 && desc->max == 0) ||
               hc_fail(error, HC_BAD_ARGUMENT, "channel %s is a label, and has no size, min or max",
                       desc->name);
    }
    if (desc->kind != VG_VECTOR) {
        return hc_fail(error, HC_BAD_ARGUMENT,
                       "channel %s has kind %u, which is neither vector nor label", desc->name,
                       desc->kind);
    }
    if (desc->size > VG_MAX_CHANNEL_SIZE) {
        return hc_fail(error, HC_BAD_ARGUMENT, "channel %s has size %u, but can have at most %d",
                       desc->name, desc->size, VG_MAX_CHANNEL_SIZE);
    }
    return (fabs(desc->min) <= MAX_BOUND && fabs(desc->max) <= MAX_BOUND &&
            (float)desc->max - (float)desc->min >= (float)MIN_SPAN) ||
           hc_fail(error, HC_BAD_ARGUMENT,
                   "channel %s runs from %g to %g; min must be below max, even as floats, and both "
                   "within %g of zero",
                   desc->name, desc->min, desc->max, MAX_BOUND);
}

bool vg_check_channels(vg_channel_set *set, hc_error *error)
{
    if (set->count > VG_MAX_CHANNELS) {
        return hc_fail(error, HC_BAD_ARGUMENT,
                       "there are %u channels, but a map can have at most %d", set->count,
                       VG_MAX_CHANNELS);
    }
    memset(set->items + set->count, 0, (VG_MAX_CHANNELS - set->count) * sizeof *set->items);
    bool sound = true;
    for (uint32_t i = 0; sound && i < set->count; i++) {
        sound = check_name(set, i, error) && check_shape(&set->items[i], error);
    }
    return sound;
}

static uint32_t words_of(const vg_channel_desc *desc)
{
    return VG_VOXELS * (desc->kind == VG_LABEL ? VG_BALLOT_SLOTS : 1 + desc->size);
}

uint32_t vg_channel_words(const vg_channel_set *set)
{
    uint32_t words = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        words += words_of(&set->items[i]);
    }
    return words;
}

size_t vg_channel_output_bytes(const vg_channel_desc *desc)
{
    return desc->kind == VG_LABEL ? sizeof(uint16_t) : desc->size * sizeof(float);
}

vg_channels vg_channels_of(const vg_channel_set *set)
{
    vg_channels channels = {.count = (int)set->count};
    uint32_t start = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        const vg_channel_desc *desc = &set->items[i];
        const float min = (float)desc->min;
        const float max = desc->kind == VG_LABEL ? VG_NO_LABEL - 1 : (float)desc->max;
        const double step = ((double)max - (double)min) / (2 * VG_HALF_SPAN);
        channels.items[i] = (vg_channel){.is_label = desc->kind == VG_LABEL,
                                         .size = (int)desc->size,
                                         .start = start,
                                         .inexact = (uint32_t)VG_INEXACT_CHANNEL << i,
                                         .min = min,
                                         .max = max,
                                         .step = (float)step,
                                         .steps_per_unit = (float)(1 / step)};
        start += words_of(desc);
    }
    return channels;
}
