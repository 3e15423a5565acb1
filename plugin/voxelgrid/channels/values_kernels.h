/* The kernel behind values.c. A group takes a run of elements in one row of one channel. */
#ifndef VOXELGRID_CHANNELS_VALUES_KERNELS_H
#define VOXELGRID_CHANNELS_VALUES_KERNELS_H

#include "plugin/voxelgrid/channels/teams.h"
#include "plugin/voxelgrid/channels/values.h"

enum { VG_RUN_COMPONENTS = 4096 };

typedef struct vg_source {
    const char *data;
    size_t row_stride, stride; /* bytes */
    int width, height;         /* elements */
    int component_bytes;
} vg_source;

typedef struct vg_copy_args {
    vg_channels channels;
    vg_source sources[VG_MAX_CHANNELS];
    vg_values values[VG_MAX_CHANNELS];
    uint32_t groups[VG_MAX_CHANNELS];
    vg_value_set *copy;
} vg_copy_args;

HC_ANYWHERE uint32_t vg_runs_in_row(const vg_values *values, int size)
{
    return hc_divide_up((uint32_t)values->width, (uint32_t)(VG_RUN_COMPONENTS / size));
}

/* The one of `from` pixels that lies under the centre of one of `to`. */
HC_FN size_t vg_pixel_under(int pixel, int from, int to)
{
    return (size_t)(from == to ? pixel : (2 * pixel + 1) * from / (2 * to));
}

HC_FN float vg_component_at(const char *element, int index, int bytes)
{
    return bytes == 4   ? ((const float *)element)[index]
           : bytes == 2 ? (float)((const uint16_t *)element)[index]
                        : (float)((const uint8_t *)element)[index];
}

/* Returns whether any was NaN or out of range. */
HC_FN bool vg_quantise(const vg_channel *channel, const char *__restrict__ from,
                       int16_t *__restrict__ to, int count, int team, int bytes)
{
    const float min = channel->min;
    const float max = channel->max;
    const float steps_per_unit = channel->steps_per_unit;
    uint32_t odd = 0;
    VG_FOR_COMPONENTS (i, count, team) {
        const float value = vg_component_at(from, i, bytes);
        const float kept = hc_min(value > min ? value : min, max); /* in range, even for NaN */
        odd |= kept != value;
        to[i] = (int16_t)((int)vg_round((kept - min) * steps_per_unit) - VG_HALF_SPAN);
    }
    return odd;
}

HC_FN uint8_t vg_state_of(const vg_channel *channel, const char *element, int bytes)
{
    uint32_t cut = 0;
    for (int i = 0; i < channel->size; i++) {
        const float value = vg_component_at(element, i, bytes);
        if (!(fabsf(value) <= INFINITY)) {
            return VG_ABSENT;
        }
        cut |= (value < channel->min) | (value > channel->max);
    }
    return (uint8_t)(!cut ? VG_IN_RANGE : channel->is_label ? VG_ABSENT : VG_CUT_OFF);
}

/* Called with a constant `bytes`, of a component. */
HC_FN void vg_copy_elements(const vg_channel *channel, vg_source source, vg_values values,
                            uint32_t run, int bytes)
{
    const int size = channel->size;
    const uint32_t runs = vg_runs_in_row(&values, size);
    const int y = (int)(run / runs);
    const int left = (int)(run % runs) * (VG_RUN_COMPONENTS / size);
    const int count = HC_MIN(values.width - left, VG_RUN_COMPONENTS / size);
    const size_t first = (size_t)y * (size_t)values.width + (size_t)left;
    const char *line =
        source.data + vg_pixel_under(y, source.height, values.height) * source.row_stride;

    /* Elements without gaps are as good as a single long one. */
    const bool joined =
        source.width == values.width && source.stride == (size_t)size * (size_t)bytes;
    const int team = vg_team_for(size);
    int16_t *steps = &values.steps[first * (size_t)size];
    bool odd = joined && vg_quantise(channel, line + (size_t)left * source.stride, steps,
                                     count * size, vg_team_for(HC_GROUP_THREADS), bytes);
    VG_FOR_ELEMENTS (i, joined ? 0 : count, team) {
        odd |= vg_quantise(
            channel, line + vg_pixel_under(left + i, source.width, values.width) * source.stride,
            steps + i * size, size, team, bytes);
    }
    uint8_t *states = &values.states[first];
    if (!hc_group_any(odd)) {
        HC_FOR_ITEMS (i, count) {
            states[i] = VG_IN_RANGE;
        }
        return;
    }
    HC_FOR_ITEMS (i, count) {
        states[i] = vg_state_of(
            channel, line + vg_pixel_under(left + i, source.width, values.width) * source.stride,
            bytes);
    }
}

HC_FN void vg_copy_run(const vg_copy_args *args, uint32_t group)
{
    HC_FOR_ITEMS (i, group == 0 ? VG_MAX_CHANNELS : 0) {
        args->copy->items[i] = args->values[i];
    }
    int index = 0;
    while (index < VG_MAX_CHANNELS - 1 && group >= args->groups[index]) {
        group -= args->groups[index++];
    }
    const vg_channel *channel = &args->channels.items[index];
    const vg_source source = args->sources[index];
    if (source.component_bytes == 4) {
        vg_copy_elements(channel, source, args->values[index], group, 4);
    } else if (source.component_bytes == 2) {
        vg_copy_elements(channel, source, args->values[index], group, 2);
    } else {
        vg_copy_elements(channel, source, args->values[index], group, 1);
    }
}
HC_SCRATCHLESS_KERNEL(vg_copy_run, vg_copy_args)

#endif
