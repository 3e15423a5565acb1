#include "plugin/voxelgrid/channels/merging.h"

#include "plugin/voxelgrid/channels/merging_kernels.h"

/* The set's count if it has none of that name. */
static uint32_t find(const vg_channel_set *set, const char *name)
{
    uint32_t index = 0;
    while (index < set->count && strcmp(set->items[index].name, name) != 0) {
        index++;
    }
    return index;
}

bool vg_check_matching(const vg_channel_set *target, const vg_channel_set *source, hc_error *error)
{
    for (const vg_channel_desc *given = source->items; given < source->items + source->count;
         given++) {
        const uint32_t index = find(target, given->name);
        if (index == target->count) {
            return hc_fail(error, HC_BAD_ARGUMENT,
                           "the source has a channel %s, but the map has none of that name",
                           given->name);
        }
        const vg_channel_desc *own = &target->items[index];
        if (own->kind != given->kind || own->size != given->size || own->min != given->min ||
            own->max != given->max) {
            return hc_fail(error, HC_BAD_ARGUMENT,
                           "channel %s has another kind, size, min or max in the source than in "
                           "the map",
                           given->name);
        }
    }
    return true;
}

uint32_t vg_matched_inexact(const vg_channel_set *target, const vg_channel_set *source,
                            uint32_t inexact)
{
    uint32_t matched = inexact % VG_INEXACT_CHANNEL;
    HC_FOR_BITS (i, inexact / VG_INEXACT_CHANNEL) {
        matched |= (uint32_t)VG_INEXACT_CHANNEL << find(target, source->items[i].name);
    }
    return matched;
}

bool vg_merge_channels(vg_grid *target, const vg_grid *source, const vg_placement *placement,
                       uint32_t count)
{
    const vg_channel_set *given = &source->desc.channels;
    const vg_channels own = vg_channels_of(&target->desc.channels);
    vg_pool_args args = {.target = vg_grid_blocks(target),
                         .source = vg_grid_blocks(source),
                         .from = vg_channels_of(given),
                         .placement = *placement};
    for (uint32_t i = 0; i < given->count; i++) {
        args.to[i] = own.items[find(&target->desc.channels, given->items[i].name)];
    }
    return given->count == 0 ||
           (placement->resamples ? HC_LAUNCH(target->device, vg_resample_channels, &args, count)
                                 : HC_LAUNCH(target->device, vg_add_channels, &args, count));
}
