#include "plugin/voxelgrid/channels/reading.h"

#include "plugin/voxelgrid/channels/reading_kernels.h"

static size_t count_of(const vg_channel_outputs *outputs)
{
    return outputs->items[hc_lowest_bit(outputs->wanted)].count;
}

bool vg_read_channels(vg_grid *grid, const vg_places *places, const vg_channel_outputs *outputs)
{
    if (!outputs->wanted) {
        return true;
    }
    hc_device *device = grid->device;
    vg_read_args args = {.blocks = vg_grid_blocks(grid),
                         .channels = vg_channels_of(&grid->desc.channels),
                         .places = *places,
                         .outputs = {.wanted = outputs->wanted},
                         .count = (uint32_t)count_of(outputs)};
    hc_stand_ins stand_ins = {0};
    const bool launched =
        hc_reach(device, &stand_ins, &args.places.array, HC_INPUT) &&
        hc_reach_all(device, &stand_ins, outputs->items, args.outputs.items, VG_MAX_CHANNELS, 0) &&
        HC_LAUNCH(device, vg_read_places, &args, hc_divide_up(args.count, VG_BLENDS));
    return hc_stand_ins_finish(device, &stand_ins, launched);
}

static bool catch_output(hc_device *device, hc_stand_ins *stand_ins, hc_rows *output,
                         hc_buffer *spare, size_t count, size_t bytes)
{
    if (output->count > 0) {
        return hc_reach(device, stand_ins, output, HC_OUTPUT);
    }
    const bool allocated = hc_allocate(device, spare, HC_DEVICE, count * bytes);
    *output = hc_packed_rows(spare, bytes);
    return allocated;
}

bool vg_catch_hits(vg_grid *grid, const vg_channel_outputs *outputs, hc_rows *depths,
                   hc_rows *positions, vg_hit_buffers *hits)
{
    if (!outputs->wanted) {
        return true;
    }
    const size_t count = count_of(outputs);
    const bool caught =
        catch_output(grid->device, &hits->stand_ins, depths, &hits->depths, count, sizeof(float)) &&
        catch_output(grid->device, &hits->stand_ins, positions, &hits->positions, count,
                     3 * sizeof(float));
    hits->places = (vg_places){.kind = VG_AT_POINTS, .array = *positions, .depths = *depths};
    return caught;
}

bool vg_read_hits(vg_grid *grid, const vg_channel_outputs *outputs, vg_hit_buffers *hits, bool cast)
{
    const bool read = cast && vg_read_channels(grid, &hits->places, outputs);
    hc_release(grid->device, &hits->depths);
    hc_release(grid->device, &hits->positions);
    return hc_stand_ins_finish(grid->device, &hits->stand_ins, read);
}
