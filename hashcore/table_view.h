/* A table as kernels see it. */
#ifndef HASHCORE_TABLE_VIEW_H
#define HASHCORE_TABLE_VIEW_H

#include "hashcore/slab_pool.h"

enum {
    HC_TAG_WORDS = 3,
    HC_MAX_KEY_WORDS = 8,
    HC_MAX_VALUE_BUFFERS = 8,
    HC_MAX_WAIT_TURNS = 1 << 27
};

/* Why a key could not be added. */
enum {
    HC_SHORT_OF_ROWS = 1,
    HC_SHORT_OF_SLABS = 2,
    HC_STALLED = 4 /* another thread never finished its entry */
};

typedef struct hc_table_counters {
    alignas(8) uint32_t size; /* rows in use; one 64-bit addition changes it and the next */
    uint32_t erased;          /* entries left as gaps since the last sweep, at most */
    uint32_t apart[30];       /* so that reading the next does not queue behind those additions */
    uint32_t shortage;        /* HC_SHORT_OF_* bits; they stay set until the host clears them */
} hc_table_counters;

typedef struct hc_table_view {
    hc_slab *buckets; /* the first slab of each chain */
    hc_slab_pool pool;
    int32_t *keys; /* by row */
    /* The index heap: a stack of the free rows, at positions from `size` up. Each is stored XOR its
     * position, so that zeroed memory holds them in order. NULL stands for that too, in a table
     * that has never had to erase. */
    uint32_t *heap;
    hc_table_counters *counters;
    uint64_t seed;
    uint32_t bucket_count;
    uint32_t capacity; /* rows */
    int key_words;
    int value_count;
    bool stale_values; /* free rows may hold the values of former keys */
    char *values[HC_MAX_VALUE_BUFFERS];
    uint32_t value_bytes[HC_MAX_VALUE_BUFFERS]; /* of one row */
} hc_table_view;

#endif
