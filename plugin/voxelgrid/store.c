#include "plugin/voxelgrid/store.h"

#include "plugin/voxelgrid/distance/air_store.h"
#include "plugin/voxelgrid/parcel.h"
#include "plugin/voxelgrid/query.h"
#include "plugin/voxelgrid/records.h"

#include <glib.h>
#include <inttypes.h>

static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "files hold numbers as memory does");

typedef struct signature {
    char magic[8];
    uint32_t format;
} signature;

/* The line endings show a transfer that took the file for text. */
static const signature current = {"\x89SVX\r\n\x1A\n", VG_FILE_FORMAT};

enum {
    HAS_COLOR = 1,
    CARVES = 2,
    INEXACT_SHIFT = 2,
    INEXACT_BITS = VG_INEXACT_GEOMETRY | VG_INEXACT_COLOR,
    RECORDS_AIR = 16,
    HAS_CHANNELS = 32,
    FLAGS_OF_FORMAT_1 = 15,
    ALL_FLAGS = FLAGS_OF_FORMAT_1 | RECORDS_AIR | HAS_CHANNELS
};

/* The first record. */
typedef struct settings {
    uint32_t flags, max_weight;
    uint64_t blocks;
    double voxel_size, truncation, origin[3];
} settings;

/* The second, in a file that has channels. */
typedef struct channel_list {
    uint32_t count, inexact;
    vg_channel_desc items[VG_MAX_CHANNELS];
} channel_list;

static_assert(sizeof(signature) == 12 && sizeof(settings) == 56 && sizeof(channel_list) == 456,
              "as documented");

/* ---- Those two records ---- */

enum { HEAD_ROOM = VG_RECORD_ROOM(MAX(sizeof(settings), sizeof(channel_list))) };

static bool write_head(vg_writer *writer, void *content, size_t bytes, hc_error *error)
{
    char room[HEAD_ROOM];
    vg_record record = {.content = {content, bytes, HC_HOST}, .stored = room};
    return vg_write_records(writer, NULL, &record, 1, error);
}

static bool read_head(vg_reader *reader, void *content, size_t bytes, hc_error *error)
{
    char room[HEAD_ROOM];
    vg_record record = {.content = {content, bytes, HC_HOST}, .stored = room};
    return vg_read_records(reader, NULL, &record, 1, error);
}

/* ---- The blocks ---- */

typedef struct transfer {
    vg_shipment shipment;
    hc_buffer stored;
    vg_record records[VG_MOST_PARCELS];
} transfer;

static size_t parcel_room(const vg_shipment *shipment)
{
    const size_t bytes = MIN(shipment->total, shipment->parcel_blocks) * shipment->block_bytes;
    return VG_RECORD_ROOM(bytes);
}

static bool start_transfer(vg_grid *grid, uint32_t blocks, transfer *job)
{
    const vg_shipment *shipment = &job->shipment;
    return vg_shipment_start(grid, blocks, &job->shipment) &&
           hc_allocate(grid->device, &job->stored, HC_HOST,
                       shipment->most_parcels * parcel_room(shipment));
}

static void end_transfer(vg_grid *grid, transfer *job)
{
    vg_shipment_clear(grid, &job->shipment);
    hc_release(grid->device, &job->stored);
}

/* Returns the number of records of the next shipment. */
static uint32_t next_records(transfer *job)
{
    const vg_shipment *shipment = &job->shipment;
    const uint32_t count = vg_shipment_next(&job->shipment);
    for (uint32_t i = 0; i < count; i++) {
        job->records[i] =
            (vg_record){.content = vg_parcel(shipment, i),
                        .stored = (char *)job->stored.data + i * parcel_room(shipment)};
    }
    return count;
}

/* ---- Saving ---- */

static bool write_channels(vg_writer *writer, const vg_channel_set *set, uint32_t inexact,
                           hc_error *error)
{
    channel_list content = {.count = set->count, .inexact = inexact / VG_INEXACT_CHANNEL};
    memcpy(content.items, set->items, sizeof content.items);
    return set->count == 0 || write_head(writer, &content, sizeof content, error);
}

static bool write_settings(vg_writer *writer, vg_grid *grid, uint32_t blocks)
{
    const vg_grid_desc *desc = &grid->desc;
    uint32_t inexact = 0;
    if (!vg_read_inexact(grid, &inexact)) {
        return false;
    }
    settings content = {(desc->has_color ? HAS_COLOR : 0U) | (desc->carves ? CARVES : 0U) |
                            (inexact & INEXACT_BITS) << INEXACT_SHIFT |
                            (desc->channels.count ? HAS_CHANNELS : 0U) |
                            (desc->records_air ? RECORDS_AIR : 0U),
                        desc->max_weight,
                        blocks,
                        desc->voxel_size,
                        desc->truncation,
                        VG_ORIGIN_OF(desc)};
    hc_error *error = &grid->device->error;
    return vg_write(writer, &current, sizeof current, error) &&
           write_head(writer, &content, sizeof content, error) &&
           write_channels(writer, &desc->channels, inexact, error);
}

static bool write_grid(vg_writer *writer, vg_grid *grid, const hc_buffer *keys)
{
    hc_device *device = grid->device;
    const uint32_t blocks = (uint32_t)(keys->bytes / sizeof(hc_key));
    transfer job = {0};
    bool done = start_transfer(grid, blocks, &job) && write_settings(writer, grid, blocks);
    for (uint32_t count = 0; done && (count = next_records(&job)) > 0;) {
        done = vg_pack(grid, keys, &job.shipment) &&
               vg_write_records(writer, device->workers, job.records, count, &device->error);
    }
    end_transfer(grid, &job);
    return done;
}

bool vg_save(vg_grid *grid, const char *path)
{
    hc_error *error = &grid->device->error;
    const vg_filter filter = vg_every_block();
    hc_buffer keys = {0};
    vg_writer writer;
    const bool saved = vg_writer_open(&writer, path, error) && vg_list(grid, &filter, &keys) &&
                       write_grid(&writer, grid, &keys) && vg_write_air(&writer, grid) &&
                       vg_writer_commit(&writer, error);
    vg_writer_close(&writer);
    hc_release(grid->device, &keys);
    return saved;
}

/* ---- Loading ---- */

bool vg_blame_file(const vg_stored_grid *stored, hc_error *error)
{
    const hc_error cause = *error;
    return hc_fail(error, HC_BAD_FORMAT, "%.250s is damaged: %.130s", stored->reader.path,
                   cause.message);
}

static bool read_signature(vg_stored_grid *stored, hc_error *error)
{
    vg_reader *reader = &stored->reader;
    signature found = {0};
    const size_t bytes = MIN(reader->bytes_left, sizeof found);
    if (!vg_read(reader, &found, bytes, error)) {
        return false;
    }
    if (bytes < sizeof found || memcmp(found.magic, current.magic, sizeof found.magic) != 0) {
        const bool begins_well = memcmp(found.magic, current.magic, MIN(bytes, 4)) == 0;
        return hc_fail(error, HC_BAD_FORMAT, "%.280s %s", reader->path,
                       bytes == 0             ? "is empty"
                       : !begins_well         ? "is not a Slabvox map"
                       : bytes < sizeof found ? "is damaged: it is cut short"
                                              : "is damaged, perhaps by being copied as text");
    }
    stored->format = found.format;
    return (found.format >= 1 && found.format <= VG_FILE_FORMAT) ||
           hc_fail(error, HC_BAD_FORMAT,
                   "%.250s has format %u, and this version reads only up to %d; it is damaged or "
                   "from a later release",
                   reader->path, found.format, VG_FILE_FORMAT);
}

static bool read_channels(vg_stored_grid *stored, hc_error *error)
{
    channel_list content;
    if (!read_head(&stored->reader, &content, sizeof content, error)) {
        return false;
    }
    vg_channel_set *set = &stored->settings.channels;
    set->count = content.count;
    memcpy(set->items, content.items, sizeof set->items);
    if (!vg_check_channels(set, error)) {
        error->status = HC_BAD_FORMAT;
        return false;
    }
    stored->inexact |= content.inexact * VG_INEXACT_CHANNEL;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): bits count
    const bool as_written = memcmp(set->items, content.items, sizeof set->items) == 0;
    return (as_written && set->count > 0 && content.inexact >> set->count == 0) ||
           hc_fail(error, HC_BAD_FORMAT, "its list of channels is not valid");
}

static bool read_settings(vg_stored_grid *stored, hc_error *error)
{
    settings content;
    if (!read_head(&stored->reader, &content, sizeof content, error)) {
        return false;
    }
    stored->settings = (vg_grid_desc){.voxel_size = content.voxel_size,
                                      .truncation = content.truncation,
                                      .origin = VG_ORIGIN_OF(&content),
                                      .has_color = content.flags & HAS_COLOR,
                                      .carves = content.flags & CARVES,
                                      .records_air = content.flags & RECORDS_AIR,
                                      .max_weight = content.max_weight};
    stored->inexact = content.flags >> INEXACT_SHIFT & INEXACT_BITS;
    stored->blocks = content.blocks;
    const uint32_t known_flags = stored->format == 1 ? FLAGS_OF_FORMAT_1 : ALL_FLAGS;
    /* Zero would pass for a default. */
    if (content.flags & ~known_flags || content.voxel_size == 0 || content.truncation == 0) {
        return hc_fail(error, HC_BAD_FORMAT, "its settings are not valid");
    }
    const uint64_t least_record_bytes = 16; /* a zstd frame's header and checksum */
    return (!(content.flags & HAS_CHANNELS) || read_channels(stored, error)) &&
           (content.blocks / vg_parcel_blocks(&stored->settings) <=
                stored->reader.bytes_left / least_record_bytes ||
            hc_fail(error, HC_BAD_FORMAT, "it is cut short"));
}

bool vg_open_stored(const char *path, vg_stored_grid *stored, hc_error *error)
{
    *stored = (vg_stored_grid){0};
    return vg_reader_open(&stored->reader, path, error) && read_signature(stored, error) &&
           (read_settings(stored, error) ||
            (error->status == HC_BAD_FORMAT && vg_blame_file(stored, error)));
}

static bool read_grid(vg_reader *reader, vg_grid *grid, uint32_t blocks)
{
    hc_device *device = grid->device;
    transfer job = {0};
    bool done = start_transfer(grid, blocks, &job);
    for (uint32_t count = 0; done && (count = next_records(&job)) > 0;) {
        done = vg_read_records(reader, device->workers, job.records, count, &device->error) &&
               vg_unpack(grid, &job.shipment);
    }
    end_transfer(grid, &job);
    return done && vg_read_air(reader, grid) &&
           (reader->bytes_left == 0 ||
            hc_fail(&device->error, HC_BAD_FORMAT, "it goes on after its last block"));
}

bool vg_load(vg_grid *grid, vg_stored_grid *stored)
{
    hc_error *error = &grid->device->error;
    const hc_table_desc *table = &grid->table.desc;
    if (stored->blocks > table->max_capacity) {
        return hc_fail(error, HC_NO_MEMORY,
                       "%.250s has %" PRIu64 " blocks, but %s allows at most %" PRIu64,
                       stored->reader.path, stored->blocks, table->limit_name, table->max_capacity);
    }
    return (read_grid(&stored->reader, grid, (uint32_t)stored->blocks) &&
            vg_write_inexact(grid, stored->inexact)) ||
           (error->status == HC_BAD_FORMAT && vg_blame_file(stored, error));
}
