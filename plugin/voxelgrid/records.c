#include "plugin/voxelgrid/records.h"

#include "hashcore/workers.h"

#include <zstd.h>
#include <zstd_errors.h>

enum {
    LEVEL = 1,
    DESCRIPTOR_BYTE = 4, /* of a zstd frame, with this flag */
    HAS_CHECKSUM = 4
};

static void compress_records(const void *args, uint32_t first, uint32_t end)
{
    for (vg_record *record = (vg_record *)args + first; first < end; first++, record++) {
        ZSTD_CCtx *context = ZSTD_createCCtx();
        record->status = HC_NO_MEMORY; /* with enough room, nothing else can go wrong */
        if (context) {
            (void)ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, LEVEL);
            (void)ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
            record->stored_bytes =
                ZSTD_compress2(context, record->stored, VG_RECORD_ROOM(record->content.bytes),
                               record->content.data, record->content.bytes);
            record->status = ZSTD_isError(record->stored_bytes) ? HC_NO_MEMORY : HC_OK;
        }
        (void)ZSTD_freeCCtx(context);
    }
}

static void expand_records(const void *args, uint32_t first, uint32_t end)
{
    for (vg_record *record = (vg_record *)args + first; first < end; first++, record++) {
        const uint8_t *frame = record->stored;
        const size_t bytes = ZSTD_decompress(record->content.data, record->content.bytes, frame,
                                             record->stored_bytes);
        const bool sound =
            bytes == record->content.bytes && frame[DESCRIPTOR_BYTE] & HAS_CHECKSUM &&
            ZSTD_findFrameCompressedSize(frame, record->stored_bytes) == record->stored_bytes;
        record->status = sound                                                      ? HC_OK
                         : ZSTD_getErrorCode(bytes) == ZSTD_error_memory_allocation ? HC_NO_MEMORY
                                                                                    : HC_BAD_FORMAT;
    }
}

static bool run(hc_workers *workers, hc_loop_body body, vg_record *records, uint32_t count,
                hc_error *error)
{
    hc_workers_run(workers, body, records, count);
    for (uint32_t i = 0; i < count; i++) {
        if (records[i].status != HC_OK) {
            return hc_fail(error, records[i].status, "%s",
                           records[i].status == HC_NO_MEMORY ? "out of host memory for zstd"
                                                             : "a part of it fails its checks");
        }
    }
    return true;
}

bool vg_write_records(vg_writer *writer, hc_workers *workers, vg_record *records, uint32_t count,
                      hc_error *error)
{
    bool done = run(workers, compress_records, records, count, error);
    for (uint32_t i = 0; done && i < count; i++) {
        const uint32_t length = (uint32_t)records[i].stored_bytes;
        done = vg_write(writer, &length, sizeof length, error) &&
               vg_write(writer, records[i].stored, length, error);
    }
    return done;
}

bool vg_read_records(vg_reader *reader, hc_workers *workers, vg_record *records, uint32_t count,
                     hc_error *error)
{
    bool done = true;
    for (uint32_t i = 0; done && i < count; i++) {
        uint32_t length = 0;
        done = vg_read(reader, &length, sizeof length, error) &&
               (length <= VG_RECORD_ROOM(records[i].content.bytes) ||
                hc_fail(error, HC_BAD_FORMAT, "a part of it claims to be too long")) &&
               vg_read(reader, records[i].stored, length, error);
        records[i].stored_bytes = length;
    }
    return done && run(workers, expand_records, records, count, error);
}
