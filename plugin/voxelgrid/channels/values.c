#include "plugin/voxelgrid/channels/values.h"

#include "plugin/voxelgrid/channels/values_kernels.h"

#include <glib.h>

#define MOST_STAGED_BYTES ((size_t)128 << 20) /* staging keeps several times as much pinned */
#define UNCHECKED_BYTES ((size_t)64 << 20)

static size_t whole_lines(size_t bytes)
{
    return (bytes + HC_CACHE_LINE - 1) / HC_CACHE_LINE * HC_CACHE_LINE;
}

static vg_values shape_of(const vg_given_channels *all, int index)
{
    const vg_given_channel *given = &all->items[index];
    const int count = (int)given->rows.count;
    return given->width ? (vg_values){.width = MIN(given->width, all->width),
                                      .height = MIN(count, all->height)}
                        : (vg_values){.width = count, .height = 1};
}

static size_t state_bytes(vg_values shape)
{
    return whole_lines((size_t)shape.width * (size_t)shape.height);
}

static size_t copy_bytes(vg_values shape, uint32_t size)
{
    return state_bytes(shape) * (1 + size * sizeof(int16_t));
}

size_t vg_values_bytes(const vg_grid *grid, const vg_given_channels *given)
{
    size_t bytes = given->present ? sizeof(vg_value_set) : 0;
    HC_FOR_BITS (i, given->present) {
        bytes += copy_bytes(shape_of(given, i), grid->desc.channels.items[i].size);
    }
    return bytes;
}

bool vg_allocate_values(hc_device *device, hc_buffer *buffer, size_t bytes)
{
    if ((bytes <= UNCHECKED_BYTES || hc_can_spare(device, bytes)) &&
        hc_allocate(device, buffer, HC_DEVICE, bytes)) {
        return true;
    }
    const hc_error cause = device->error;
    return hc_fail(&device->error, cause.status,
                   "a copy of the channels' input takes %zu bytes: %.300s", bytes, cause.message);
}

static bool reach(hc_device *device, hc_stand_ins *stand_ins, hc_rows rows[VG_MAX_CHANNELS])
{
    size_t bytes = 0;
    for (int i = 0; i < VG_MAX_CHANNELS; i++) {
        bytes += rows[i].space != HC_DEVICE ? rows[i].count * rows[i].bytes : 0;
    }
    return bytes <= MOST_STAGED_BYTES
               ? hc_stage(device, rows, VG_MAX_CHANNELS)
               : hc_reach_all(device, stand_ins, rows, rows, VG_MAX_CHANNELS, VG_MAX_CHANNELS);
}

static vg_source source_of(const vg_given_channel *given, const hc_rows *rows)
{
    const bool is_image = given->width > 0;
    return (vg_source){.data = rows->data,
                       .row_stride = rows->stride,
                       .stride = is_image ? rows->bytes / (size_t)given->width : rows->stride,
                       .width = is_image ? given->width : (int)rows->count,
                       .height = is_image ? (int)rows->count : 1,
                       .component_bytes = given->component_bytes};
}

bool vg_copy_values(vg_grid *grid, const vg_given_channels *given, vg_value_set *copy)
{
    if (!given->present) {
        return true;
    }
    hc_rows rows[VG_MAX_CHANNELS];
    for (int i = 0; i < VG_MAX_CHANNELS; i++) {
        rows[i] = given->items[i].rows;
    }
    hc_stand_ins stand_ins = {0};
    const bool reached = reach(grid->device, &stand_ins, rows);

    vg_copy_args args = {.channels = vg_channels_of(&grid->desc.channels), .copy = copy};
    uint8_t *memory = (uint8_t *)(copy + 1);
    uint32_t groups = 0;
    HC_FOR_BITS (i, given->present) {
        const int size = args.channels.items[i].size;
        vg_values *values = &args.values[i];
        *values = shape_of(given, i);
        values->states = memory;
        values->steps = (int16_t *)(memory + state_bytes(*values));
        memory += copy_bytes(*values, (uint32_t)size);
        args.sources[i] = source_of(&given->items[i], &rows[i]);
        args.groups[i] = vg_runs_in_row(values, size) * (uint32_t)values->height;
        groups += args.groups[i];
    }
    const bool launched = reached && HC_LAUNCH(grid->device, vg_copy_run, &args, groups);
    return hc_stand_ins_close(grid->device, &stand_ins, false) && launched;
}
