#include "hashcore/cuda/packing.h"

#include <glib.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>

/* Memory that the bus or another core reads next is of no use in this core's cache, and fetching it
 * there first would double the time. Four streams of loads hide each other's latency. */
static void copy_past_cache(char *to, const char *from, size_t bytes)
{
    enum { STREAMS = 4, LINE = 64, AHEAD = 8 * LINE, LEAST_BYTES = 16 * LINE };
    if (bytes < LEAST_BYTES) {
        memcpy(to, from, bytes);
        return;
    }
    const size_t head = -(uintptr_t)to % LINE;
    const size_t share = (bytes - head) / STREAMS / LINE * LINE;
    const size_t tail = head + STREAMS * share;
    memcpy(to, from, head);
    for (size_t start = head; start < head + share; start += LINE) {
        for (size_t line = start; line < tail; line += share) {
            __builtin_prefetch(from + MIN(line + AHEAD, bytes), 0, 2);
            for (size_t at = line; at < line + LINE; at += sizeof(__m128i)) {
                _mm_stream_si128((void *)(to + at), _mm_loadu_si128((const void *)(from + at)));
            }
        }
    }
    memcpy(to + tail, from + tail, bytes - tail);
    _mm_sfence();
}
#else
#define copy_past_cache memcpy
#endif

void hc_move_packed(const hc_rows *rows, char *packed, size_t first, size_t end,
                    hc_direction direction)
{
    const size_t run_bytes = rows->stride == rows->bytes ? end : rows->bytes;
    size_t offset = first % run_bytes;
    for (size_t run = first / run_bytes; first < end; run++) {
        char *own = (char *)rows->data + run * rows->stride + offset;
        const size_t bytes = MIN(run_bytes - offset, end - first);
        copy_past_cache(direction == HC_INPUT ? packed : own, direction == HC_INPUT ? own : packed,
                        bytes);
        packed += bytes;
        first += bytes;
        offset = 0;
    }
}
