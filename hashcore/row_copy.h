/* A group copies scattered rows, with the widest access that their size and alignment allow. */
#ifndef HASHCORE_ROW_COPY_H
#define HASHCORE_ROW_COPY_H

#include "hashcore/slab_pool.h"

#if defined(__SSE2__) && !defined(__CUDACC__)
#define HC_STORES_PAST_THE_CACHE
#include <emmintrin.h>
#endif

/* Rows of an array, chosen by a list in scratch. */
typedef struct hc_picked_rows {
    void *data;
    size_t stride;         /* bytes */
    const uint32_t *picks; /* HC_NONE: skip a target, and take a source as zeros */
} hc_picked_rows;

/* For a CPU. A group that moves 128 KiB is part of a copy that no cache holds, and stores that go
 * past the cache spare it from reading the target first. */
HC_FN void hc_copy_long_row(char *target, const char *source, uint32_t bytes, uint32_t width,
                            uint32_t rows)
{
#ifdef HC_STORES_PAST_THE_CACHE
    if (width == sizeof(__m128i) && source && (uint64_t)rows * bytes >= 128 << 10) {
        for (size_t at = 0; at < bytes; at += sizeof(__m128i)) {
            _mm_stream_si128((__m128i *)(target + at),
                             _mm_load_si128((const __m128i *)(source + at)));
        }
        return;
    }
#endif
    (void)width;
    (void)rows;
    hc_copy_piece(target, source, bytes); /* the C library's copy is wider than ours */
}

/* Called with a constant `width`. A long row is shared by many threads, a short one by few. */
HC_FN void hc_copy_rows_by(hc_picked_rows to, hc_picked_rows from, uint32_t count, uint32_t bytes,
                           uint32_t width)
{
    const uint32_t pieces = bytes / width;
    uint32_t shift = 0;
    while (1U << shift < HC_MIN(pieces, (uint32_t)HC_GROUP_THREADS)) {
        shift++;
    }
    const uint32_t first_piece = (uint32_t)hc_thread() & ((1U << shift) - 1);
    HC_ITEM_LOOP
    for (uint32_t i = (uint32_t)hc_thread() >> shift; i < count;
         i += (uint32_t)HC_GROUP_THREADS >> shift) {
        if (to.picks[i] == HC_NONE) {
            continue;
        }
        char *target = (char *)to.data + to.picks[i] * to.stride;
        const char *source = from.data && from.picks[i] != HC_NONE
                                 ? (const char *)from.data + from.picks[i] * from.stride
                                 : NULL;
        if (HC_GROUP_THREADS == 1 && pieces > HC_CACHE_LINE / 16) {
            hc_copy_long_row(target, source, bytes, width, count);
            continue;
        }
        HC_ITEM_LOOP
        for (size_t at = (size_t)first_piece * width; at < bytes; at += (size_t)width << shift) {
            hc_copy_piece(target + at, source ? source + at : NULL, width);
        }
    }
}

/* Without from.data, fills the rows with zeros. */
HC_FN void hc_group_copy_rows(hc_picked_rows to, hc_picked_rows from, uint32_t count,
                              uint32_t bytes)
{
    const size_t all = (uintptr_t)to.data | to.stride | (uintptr_t)from.data | from.stride | bytes;
    if (all % 16 == 0) {
        hc_copy_rows_by(to, from, count, bytes, 16);
#ifdef HC_STORES_PAST_THE_CACHE
        _mm_sfence(); /* nothing else orders them */
#endif
    } else if (all % 8 == 0) {
        hc_copy_rows_by(to, from, count, bytes, 8);
    } else if (all % 4 == 0) {
        hc_copy_rows_by(to, from, count, bytes, 4);
    } else if (all % 2 == 0) {
        hc_copy_rows_by(to, from, count, bytes, 2);
    } else {
        hc_copy_rows_by(to, from, count, bytes, 1);
    }
}

#endif
