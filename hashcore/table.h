/* The slab hash as the host sees it.
 *
 * A key owns a row: one element of the key buffer and of each value buffer. Growth moves no row and
 * no buffer. Calls are queued on the table's device, and wait only where they say so or an array is
 * out of the kernels' reach. */
#ifndef HASHCORE_TABLE_H
#define HASHCORE_TABLE_H

#include "hashcore/slab_hash.h"
#include "hashcore/slab_store.h"
#include "hashcore/transfer.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    HC_MAX_ROWS = 1 << 30, /* also the most keys in a batch */
    HC_KEYS_PER_BUCKET = 4,
    HC_GAP_DIVISOR = 8, /* the slab pool allows for gaps of this share of the capacity */
    HC_KEY_BUFFER = -1  /* in place of the number of a value buffer */
};

/* Zero selects the default. */
typedef struct hc_table_desc {
    int key_words;                              /* 1 to HC_MAX_KEY_WORDS; default 3 */
    uint32_t value_bytes[HC_MAX_VALUE_BUFFERS]; /* a row of each buffer, up to the first zero */
    uint64_t capacity;                          /* rows to start with */
    uint64_t max_capacity;                      /* default: what the device's memory limit holds */
    const char *limit_name;                     /* what messages call max_capacity */
    uint64_t seed;
    uint32_t keys_per_bucket; /* HC_MAX_ROWS makes every key collide */
    uint32_t growth_divisor;  /* a step of growth is this share of the capacity; default 4 */

    /* A bit for each value buffer whose rows from `resident_rows` on lie in host memory. If the
     * device runs out earlier, that number falls to the capacity. With any bit set, max_capacity is
     * required, and is not cut down to the device's limit. */
    uint32_t spilling_buffers;
    uint32_t resident_rows;
    uint64_t most_spilled_rows; /* max_capacity then falls too, to keep to this */
    const char *spill_limit_name;
} hc_table_desc;

typedef struct hc_table {
    hc_device *device;
    hc_table_desc desc; /* with the defaults filled in */
    hc_table_view view; /* out of date once the table has grown */
    hc_region values[HC_MAX_VALUE_BUFFERS];
    hc_region keys, heap, buckets;
    hc_slab_store slabs;
    hc_mirror counters; /* its host side takes signals */
    hc_table_counters known_counters;
    bool counters_current; /* no queued work can have changed them since they were read */
    bool unchecked;        /* an insertion has not waited since they were read */
    bool lost_keys; /* such an insertion ran short, which hc_table_finish has yet to report */
    bool exposed;   /* other kernels may change the table at any time */
                    /* Bounds that spare insertions from asking the device. */
    uint64_t most_keys, most_entries;
} hc_table;

/* ---- table.c: memory and growth ---- */

/* Destroy the table even if creating it fails. */
bool hc_table_create(hc_table *table, hc_device *device, const hc_table_desc *desc);
void hc_table_destroy(hc_table *table);

/* Grows to at least `capacity` rows. A failure leaves the table as it was. */
bool hc_table_reserve(hc_table *table, uint64_t capacity);

/* The rows that it would next grow by. */
uint32_t hc_table_step(const hc_table *table);

/* Grows in whatever `shortage` names, by a step or by `rows` if that is more, and clears the record
 * of it. */
bool hc_table_relieve(hc_table *table, uint32_t shortage, uint32_t rows);
bool hc_table_clear_shortage(hc_table *table);

bool hc_table_clear(hc_table *table);

/* Gives the table an index heap, which it needs before its first erasure. */
bool hc_table_allow_erasing(hc_table *table);

/* Makes table->view fit for the functions of slab_hash.h in any kernel. */
bool hc_table_expose(hc_table *table);

/* Closes the gaps that erasures left, and returns empty slabs to the allocator. Insertion does so
 * by itself when gaps would lengthen the chains. */
bool hc_table_sweep(hc_table *table);

/* Waits, unless they are known. */
bool hc_table_read_counters(hc_table *table, hc_table_counters *counters);

/* ---- batch.c: operations on many keys ---- */

/* Arrays in any space. One with a count of zero is left out; the others have one for each key. */
typedef struct hc_batch {
    hc_rows keys;
    hc_rows rows;                         /* output, uint32: the key's row, or HC_NONE */
    hc_rows flags;                        /* output, uint8 */
    hc_rows values[HC_MAX_VALUE_BUFFERS]; /* hc_table_insert only */
} hc_batch;

/* Gives each key a row if it has none. Of equal new keys one gets the flag, and its values go into
 * the row; a buffer without values gets zeros, so that without any this activates. Waits unless the
 * table is known to have room for all. If it cannot grow, fails with the outputs written: the keys
 * left out have HC_NONE. */
bool hc_table_insert(hc_table *table, const hc_batch *batch);

/* Waits for all calls. Fails if an insertion that did not wait left keys out after all, which takes
 * keys that were chosen to collide under the table's seed. */
bool hc_table_finish(hc_table *table);

/* The flag is set for a key that is present. */
bool hc_table_find(hc_table *table, const hc_batch *batch);

/* The flag is set, and the former row given, for one of each set of equal keys that was present. */
bool hc_table_erase(hc_table *table, const hc_batch *batch);

/* Copy between `elements` and the `rows` (uint32) of a buffer. A row that is not below the capacity
 * reads as zeros and is not written. */
bool hc_table_read(hc_table *table, int buffer, const hc_rows *rows, const hc_rows *elements);
bool hc_table_write(hc_table *table, int buffer, const hc_rows *rows, const hc_rows *elements);

/* ---- census.c: what a table holds. These may wait. ---- */

/* Allocate `list` on the device and fill it with uint32: the rows in use, ascending; or each
 * bucket's number of keys. Release it even on failure. */
bool hc_table_list_rows(hc_table *table, hc_buffer *list);
bool hc_table_list_bucket_sizes(hc_table *table, hc_buffer *list);

typedef struct hc_table_census {
    uint32_t size, capacity, buckets;
    double load_factor; /* keys for each entry of a bucket's first slab */
    uint32_t pool_slabs, taken_slabs;
    size_t bytes; /* in use, key and value buffers aside */
} hc_table_census;

/* Sweeps first. */
bool hc_table_take_census(hc_table *table, hc_table_census *census);

#ifdef __cplusplus
}
#endif

#endif
