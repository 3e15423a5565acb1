/* The parts of a file: each a 32-bit length, and a zstd frame of that length with a checksum.
 * Several are compressed or expanded at a time, each by a thread. */
#ifndef VOXELGRID_RECORDS_H
#define VOXELGRID_RECORDS_H

#include "plugin/voxelgrid/file.h"

/* No record of so much content is longer. It is more than zstd's own bound, which may change. */
#define VG_RECORD_ROOM(content_bytes) ((content_bytes) + (content_bytes) / 128 + 256)

typedef struct vg_record {
    hc_buffer content; /* the caller's; a record that is read must fill it exactly */
    void *stored;      /* room for VG_RECORD_ROOM(content.bytes) */
    size_t stored_bytes;
    hc_status status;
} vg_record;

/* `workers` may be NULL for one record. */
bool vg_write_records(vg_writer *writer, struct hc_workers *workers, vg_record *records,
                      uint32_t count, hc_error *error);
bool vg_read_records(vg_reader *reader, struct hc_workers *workers, vg_record *records,
                     uint32_t count, hc_error *error);

#endif
