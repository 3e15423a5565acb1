/* Writing many small binary records quickly. */
#ifndef HOST_OUTPUT_RECORDS_H
#define HOST_OUTPUT_RECORDS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { MAX_RECORD_BYTES = 40 };

/* Packs one record and returns its end. */
typedef uint8_t *pack_record(uint8_t *record, const void *content, uint64_t index);

/* Inline, so that `pack` can be too. */
static inline bool write_records(FILE *file, const void *content, uint64_t count, pack_record *pack)
{
    enum { CHUNK_RECORDS = 8192 }; /* so that each write is large and stays in cache */
    uint8_t chunk[CHUNK_RECORDS * MAX_RECORD_BYTES];
    for (uint64_t i = 0; i < count;) {
        uint8_t *end = chunk;
        for (uint64_t stop = i + CHUNK_RECORDS; i < stop && i < count; i++) {
            end = pack(end, content, i);
        }
        if (fwrite(chunk, (size_t)(end - chunk), 1, file) != 1) {
            return false;
        }
    }
    return true;
}

#endif
