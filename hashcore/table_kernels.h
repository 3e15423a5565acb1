/* The kernels behind table.c and census.c: work on a table as a whole. */
#ifndef HASHCORE_TABLE_KERNELS_H
#define HASHCORE_TABLE_KERNELS_H

#include "hashcore/each.h"
#include "hashcore/slab_hash.h"

typedef struct hc_table_args {
    hc_extent extent;
    hc_table_view table;
    uint32_t *list; /* an item for each of the extent */
} hc_table_args;

/* Sends the counters to the host, in a third of the time that a copy takes. */
typedef struct hc_send_args {
    const hc_table_counters *counters;
    hc_table_counters *signals;
} hc_send_args;

HC_FN void hc_send_counters(const hc_send_args *args, uint32_t group)
{
    (void)group;
    if (hc_is_leader()) {
        const hc_table_counters counters = *args->counters;
        hc_signal(&args->signals->size, counters.size);
        hc_signal(&args->signals->erased, HC_MIN(counters.erased, UINT32_MAX - 1));
        hc_signal(&args->signals->shortage, counters.shortage);
    }
}
HC_SCRATCHLESS_KERNEL(hc_send_counters, hc_send_args)

/* Enters the listed rows, whose keys are in the key buffer, into emptied buckets. */
HC_FN void hc_relink_row(const hc_table_args *args, hc_index index)
{
    const hc_table_view *table = &args->table;
    const uint32_t row = args->list[index.flat];
    const hc_query query = hc_query_words(table, hc_key_at(table, row), table->key_words);
    hc_entry *won = NULL;
    hc_find_or_claim(table, &query, &won);
    if (won) {
        hc_publish(won, row);
    }
}
HC_EACH_KERNEL(hc_relink_row, hc_table_args)

HC_FN hc_slab *hc_next_slab(const hc_table_view *table, hc_slab *slab)
{
    const uint32_t link = *hc_link_of(slab);
    return link >= HC_FIRST ? &table->pool.slabs[link - HC_FIRST] : NULL;
}

/* Visits a bucket's chain, which cannot be longer than the pool. */
#define HC_FOR_CHAIN(slab, table, bucket)                                                          \
    for (uint32_t slab##_length = 0, slab##_once = 1; slab##_once; slab##_once = 0)                \
        for (hc_slab * (slab) = &(table)->buckets[bucket];                                         \
             (slab) && slab##_length <= (table)->pool.words * HC_SLABS_PER_WORD;                   \
             (slab) = hc_next_slab(table, slab), slab##_length++)

HC_FN uint32_t hc_count_entries(const hc_slab *slab, uint32_t least, uint32_t most)
{
    uint32_t count = 0;
    for (int i = 0; i < HC_SLAB_ENTRIES; i++) {
        count += slab->entries[i].state >= least && slab->entries[i].state <= most;
    }
    return count;
}

HC_FN void hc_size_bucket(const hc_table_args *args, hc_index index)
{
    uint32_t size = 0;
    HC_FOR_CHAIN (slab, &args->table, index.flat) {
        size += hc_count_entries(slab, HC_FIRST, UINT32_MAX);
    }
    args->list[index.flat] = size;
}
HC_EACH_KERNEL(hc_size_bucket, hc_table_args)

/* Puts an entry where a search would first meet an empty one, in a slab that has one. */
HC_FN void hc_settle_entry(const hc_table_view *table, hc_slab *slab, hc_entry entry)
{
    hc_probe probe = hc_start_probe(table, entry.tag);
    probe.slab = slab;
    while (probe.step < HC_SLAB_ENTRIES &&
           (hc_is_at_link(&probe) || hc_entry_at(&probe)->state != HC_EMPTY)) {
        probe.step++;
    }
    *hc_entry_at(&probe) = entry;
}

/* Closes the gaps of one chain by moving its entries forward, and frees the slabs left empty. */
HC_FN void hc_sweep_bucket(const hc_table_args *args, hc_index index)
{
    const hc_table_view *table = &args->table;
    uint32_t gaps = 0;
    HC_FOR_CHAIN (slab, table, index.flat) {
        gaps += hc_count_entries(slab, HC_ERASED, HC_ERASED);
    }
    if (gaps == 0) {
        return;
    }
    hc_slab *last = &table->buckets[index.flat]; /* the one being filled */
    uint32_t in_last = 0;
    const hc_entry empty = {{0, 0, 0}, HC_EMPTY};
    HC_FOR_CHAIN (slab, table, index.flat) {
        const hc_slab old = *slab;
        for (int i = 0; i < HC_SLAB_ENTRIES; i++) {
            slab->entries[i] = empty;
        }
        HC_UNROLL
        for (int i = 0; i < HC_SLAB_ENTRIES; i++) {
            if (old.entries[i].state < HC_FIRST) {
                continue;
            }
            if (in_last++ == HC_SLAB_ENTRIES) {
                last = hc_next_slab(table, last);
                in_last = 1;
            }
            hc_settle_entry(table, last, old.entries[i]);
        }
    }
    uint32_t link = *hc_link_of(last);
    *hc_link_of(last) = HC_EMPTY;
    while (link >= HC_FIRST) { /* freeing clears a link, so even a loop would end */
        const uint32_t slab = link - HC_FIRST;
        link = *hc_link_of(&table->pool.slabs[slab]);
        hc_slab_free(&table->pool, slab);
    }
}
HC_EACH_KERNEL(hc_sweep_bucket, hc_table_args)

/* ---- Listing rows: all but those on the heap. No slab is read. ---- */

enum { HC_LIST_WORDS = HC_CUDA_GROUP_THREADS, HC_LIST_ROWS = 32 * HC_LIST_WORDS }; /* a group's */

typedef struct hc_list_args {
    hc_extent extent;
    hc_table_view table;
    uint32_t size;
    uint32_t *free_rows;   /* a bitmap for whole groups; NULL if they are the rows from `size` up */
    uint64_t *free_before; /* for each group */
    uint32_t *rows;
} hc_list_args;

HC_FN void hc_mark_free_row(const hc_list_args *args, hc_index index)
{
    const uint32_t row = hc_row_at(&args->table, args->size + (uint32_t)index.flat);
    hc_atomic_or(&args->free_rows[row / 32], 1U << row % 32);
}
HC_EACH_KERNEL(hc_mark_free_row, hc_list_args)

HC_FN void hc_count_free_rows(const hc_list_args *args, uint32_t group)
{
    uint64_t count = 0;
    HC_FOR_ITEMS (word, HC_LIST_WORDS) {
        count += hc_count_bits(args->free_rows[group * HC_LIST_WORDS + (uint32_t)word]);
    }
    count = hc_group_sum(count);
    if (hc_is_leader()) {
        args->free_before[group] = count;
    }
}
HC_KERNEL(hc_count_free_rows, hc_list_args)

HC_FN void hc_list_rows(const hc_list_args *args, uint32_t group)
{
    HC_SCRATCH uint32_t words[HC_LIST_WORDS];
    HC_SCRATCH uint32_t free_before[HC_LIST_WORDS];
    const uint32_t first = group * HC_LIST_ROWS;
    if (!args->free_rows) {
        HC_FOR_SLOTS_IN (slot, HC_LIST_ROWS, 0, (int)(args->size - first)) {
            args->rows[(size_t)first + (size_t)hc_slot_item(slot)] =
                first + (uint32_t)hc_slot_item(slot);
        }
        return;
    }
    HC_FOR_ITEMS (word, HC_LIST_WORDS) {
        words[word] = args->free_rows[group * HC_LIST_WORDS + (uint32_t)word];
        free_before[word] = hc_count_bits(words[word]);
    }
    hc_group_scan(free_before, HC_LIST_WORDS);
    const uint32_t free_earlier = (uint32_t)args->free_before[group];
    HC_FOR_ITEMS (i, HC_MIN(args->table.capacity - first, (uint32_t)HC_LIST_ROWS)) {
        const uint32_t row = first + (uint32_t)i;
        const uint32_t word = words[i / 32];
        if (!(word >> i % 32 & 1)) {
            args->rows[row - free_earlier - free_before[i / 32] -
                       hc_count_bits(word & ((1U << i % 32) - 1))] = row;
        }
    }
}
HC_KERNEL(hc_list_rows, hc_list_args)

#endif
