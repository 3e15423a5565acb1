#include "plugin/voxelgrid/parcel.h"

#include "plugin/voxelgrid/channels/upkeep.h"
#include "plugin/voxelgrid/deposit.h"
#include "plugin/voxelgrid/parcel_kernels.h"

#include <glib.h>

enum {
    MOST_PARCEL_BLOCKS = 256,    /* these two are part of the file format */
    MOST_PARCEL_BYTES = 2 << 20, /* unless one block is larger */
    MOST_SHIPMENT_BYTES = 30 * 1000 * 1000
};

static size_t packed_bytes(const vg_grid_desc *desc)
{
    return vg_block_bytes(desc) + sizeof(hc_key);
}

uint32_t vg_parcel_blocks(const vg_grid_desc *desc)
{
    return (uint32_t)CLAMP(MOST_PARCEL_BYTES / packed_bytes(desc), 1, MOST_PARCEL_BLOCKS);
}

/* Of a shipment's first `blocks`. */
static size_t bytes_of(const vg_shipment *shipment, uint32_t blocks)
{
    return blocks / shipment->parcel_blocks * shipment->parcel_stride +
           blocks % shipment->parcel_blocks * shipment->block_bytes;
}

bool vg_shipment_start(vg_grid *grid, uint32_t total, vg_shipment *shipment)
{
    hc_device *device = grid->device;
    const uint32_t each = vg_parcel_blocks(&grid->desc);
    const uint32_t stride =
        hc_divide_up(each * (uint32_t)packed_bytes(&grid->desc), HC_CACHE_LINE) * HC_CACHE_LINE;
    /* Two for each thread even out their work. */
    const uint32_t parcels = MIN(2 * device->threads, MOST_SHIPMENT_BYTES / stride);
    const uint32_t blocks = MIN(MIN(parcels, VG_MOST_PARCELS) * each, total);
    *shipment = (vg_shipment){.block_bytes = packed_bytes(&grid->desc),
                              .parcel_blocks = each,
                              .parcel_stride = stride,
                              .most_parcels = hc_divide_up(blocks, each),
                              .total = total};
    return hc_allocate(device, &shipment->bytes, HC_HOST, bytes_of(shipment, blocks)) &&
           hc_allocate(device, &shipment->keys, HC_HOST, blocks * sizeof(hc_key));
}

void vg_shipment_clear(vg_grid *grid, vg_shipment *shipment)
{
    hc_release(grid->device, &shipment->bytes);
    hc_release(grid->device, &shipment->keys);
}

uint32_t vg_shipment_next(vg_shipment *shipment)
{
    shipment->done += shipment->blocks;
    shipment->blocks =
        MIN(shipment->total - shipment->done, shipment->most_parcels * shipment->parcel_blocks);
    return hc_divide_up(shipment->blocks, shipment->parcel_blocks);
}

hc_buffer vg_parcel(const vg_shipment *shipment, uint32_t index)
{
    const size_t first = (size_t)index * shipment->parcel_blocks;
    return (hc_buffer){
        (char *)shipment->bytes.data + index * shipment->parcel_stride,
        MIN(shipment->blocks - first, shipment->parcel_blocks) * shipment->block_bytes, HC_HOST};
}

static hc_rows rows_of(const hc_buffer *buffer, uint32_t count, size_t bytes)
{
    return (hc_rows){buffer->data, count, bytes, bytes, HC_HOST};
}

bool vg_pack(vg_grid *grid, const hc_buffer *keys, const vg_shipment *shipment)
{
    hc_stand_ins stand_ins = {0};
    hc_rows parcels = rows_of(&shipment->bytes, 1, bytes_of(shipment, shipment->blocks));
    const bool reached = hc_reach(grid->device, &stand_ins, &parcels, HC_OUTPUT);
    const vg_parcel_args args = {.blocks = vg_grid_blocks(grid),
                                 .keys = (const hc_key *)keys->data + shipment->done,
                                 .parcels = parcels.data,
                                 .layout = *shipment,
                                 .count = shipment->blocks};
    return hc_stand_ins_finish(grid->device, &stand_ins,
                               reached &&
                                   HC_LAUNCH(grid->device, vg_pack_block, &args, args.count));
}

static bool is_in_range(int32_t word)
{
    return word >= -VG_MAX_KEY && word <= VG_MAX_KEY;
}

/* Copies the parcels' keys into shipment->keys. */
static bool gather_keys(vg_shipment *shipment, hc_error *error)
{
    hc_key *keys = shipment->keys.data;
    for (uint32_t i = 0; i * shipment->parcel_blocks < shipment->blocks; i++) {
        const hc_buffer parcel = vg_parcel(shipment, i);
        const size_t bytes = parcel.bytes / shipment->block_bytes * sizeof *keys;
        memcpy(keys + (size_t)i * shipment->parcel_blocks,
               (char *)parcel.data + parcel.bytes - bytes, bytes);
    }
    for (const hc_key *key = keys; key < keys + shipment->blocks; key++) {
        if (!is_in_range(key->x) || !is_in_range(key->y) || !is_in_range(key->z)) {
            return hc_fail(error, HC_BAD_FORMAT, "a block's key is out of range");
        }
        const uint64_t packed = vg_pack_key(key->x, key->y, key->z);
        if (packed <= shipment->last_key) {
            return hc_fail(error, HC_BAD_FORMAT, "its blocks repeat or are out of order");
        }
        shipment->last_key = packed;
    }
    return true;
}

static bool unpack_reached(vg_grid *grid, const vg_shipment *shipment, const hc_rows *keys,
                           void *parcels)
{
    /* A file's own count is believed only up to twice what it has delivered. */
    const uint32_t delivered = shipment->done + shipment->blocks;
    const vg_placement in_place = {0};
    uint32_t count = 0;
    if (!vg_claim_blocks(grid, keys, &in_place, MIN(shipment->total - delivered, delivered),
                         &count)) {
        return false;
    }
    const vg_parcel_args args = {vg_grid_blocks(grid), keys->data,       parcels, *shipment, count,
                                 ++grid->revision,     vg_grid_ask(grid)};
    uint32_t faults = 0;
    return args.faults && HC_LAUNCH(grid->device, vg_unpack_block, &args, count) &&
           vg_check_channel_rows(grid, count, args.faults, VG_UNSOUND_VOXEL) &&
           vg_grid_answer(grid, &faults, sizeof faults) &&
           (!faults ||
            hc_fail(&grid->device->error, HC_BAD_FORMAT, "%s",
                    faults & VG_UNSOUND_VOXEL ? "a voxel has sums that no frames can give"
                                              : "a block has no weight"));
}

bool vg_unpack(vg_grid *grid, vg_shipment *shipment)
{
    hc_device *device = grid->device;
    hc_stand_ins stand_ins = {0};
    hc_rows keys = rows_of(&shipment->keys, shipment->blocks, sizeof(hc_key));
    hc_rows parcels = rows_of(&shipment->bytes, 1, bytes_of(shipment, shipment->blocks));
    const bool unpacked = gather_keys(shipment, &device->error) &&
                          hc_reach(device, &stand_ins, &keys, HC_INPUT) &&
                          hc_reach(device, &stand_ins, &parcels, HC_INPUT) &&
                          unpack_reached(grid, shipment, &keys, parcels.data);
    return hc_stand_ins_finish(device, &stand_ins, unpacked);
}
