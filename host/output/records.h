/* Writing many small binary records quickly. */
#ifndef HOST_OUTPUT_RECORDS_H
#define HOST_OUTPUT_RECORDS_H

#include "slabvox.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { TRIPLE_BYTES = 12 /* three floats or three indices */, COLOR_BYTES = 3 };

/* A vertex with as many channels as a map can have. */
enum { MAX_RECORD_BYTES = 40 + SVX_MAX_CHANNELS * SVX_MAX_CHANNEL_SIZE * sizeof(float) };

/* Packs one record and returns its end. */
typedef uint8_t *pack_record(uint8_t *record, const void *content, uint64_t index);

/* Inline, so that `pack` can be too. */
static inline bool write_records(FILE *file, const void *content, uint64_t count, pack_record *pack)
{
    enum { CHUNK_BYTES = 256 << 10 }; /* so that each write is large and stays in cache */
    uint8_t chunk[CHUNK_BYTES + MAX_RECORD_BYTES];
    for (uint64_t i = 0; i < count;) {
        uint8_t *end = chunk;
        for (; end < chunk + CHUNK_BYTES && i < count; i++) {
            end = pack(end, content, i);
        }
        if (fwrite(chunk, (size_t)(end - chunk), 1, file) != 1) {
            return false;
        }
    }
    return true;
}

#endif
