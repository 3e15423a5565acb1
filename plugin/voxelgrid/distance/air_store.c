#include "plugin/voxelgrid/distance/air_store.h"

#include "plugin/voxelgrid/distance/air_parcel.h"
#include "plugin/voxelgrid/records.h"

enum { RECORD_TILES = 1024, RECORD_BYTES = RECORD_TILES * sizeof(vg_packed_air) };

bool vg_write_air(vg_writer *writer, vg_grid *grid)
{
    if (!grid->desc.records_air) {
        return true;
    }
    hc_device *device = grid->device;
    hc_buffer packed = {0};
    hc_buffer room;
    bool done = hc_allocate(device, &room, HC_HOST, VG_RECORD_ROOM(RECORD_BYTES)) &&
                vg_air_pack(grid, &packed);
    uint64_t count = packed.bytes / sizeof(vg_packed_air);
    vg_record record = {.content = {&count, sizeof count, HC_HOST}, .stored = room.data};
    done = done && vg_write_records(writer, NULL, &record, 1, &device->error);
    for (size_t start = 0; done && start < packed.bytes; start += RECORD_BYTES) {
        record.content.data = (char *)packed.data + start;
        record.content.bytes = HC_MIN(packed.bytes - start, RECORD_BYTES);
        done = vg_write_records(writer, NULL, &record, 1, &device->error);
    }
    hc_release(device, &room);
    hc_release(device, &packed);
    return done;
}

bool vg_read_air(vg_reader *reader, vg_grid *grid)
{
    if (!grid->desc.records_air) {
        return true;
    }
    hc_device *device = grid->device;
    hc_buffer room;
    if (!hc_allocate(device, &room, HC_HOST, RECORD_BYTES + VG_RECORD_ROOM(RECORD_BYTES))) {
        return false;
    }
    uint64_t count = 0;
    uint64_t last_key = 0;
    vg_record record = {.content = {&count, sizeof count, HC_HOST},
                        .stored = (char *)room.data + RECORD_BYTES};
    bool done = vg_read_records(reader, NULL, &record, 1, &device->error);
    for (uint64_t first = 0; done && first < count; first += RECORD_TILES) {
        record.content.data = room.data;
        record.content.bytes = HC_MIN(count - first, RECORD_TILES) * sizeof(vg_packed_air);
        done = vg_read_records(reader, NULL, &record, 1, &device->error) &&
               vg_air_unpack(&grid->air, &record.content, &last_key);
    }
    hc_release(device, &room);
    return done;
}
