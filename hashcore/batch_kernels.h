/* The kernels behind batch.c. A group takes consecutive keys of the batch, and goes to the table's
 * counters once for all of them. */
#ifndef HASHCORE_BATCH_KERNELS_H
#define HASHCORE_BATCH_KERNELS_H

#include "hashcore/row_copy.h"
#include "hashcore/table.h"

enum {
    HC_GROUP_KEYS = HC_CUDA_GROUP_THREADS,
    HC_KEY_SLOTS = HC_SLOTS(HC_GROUP_KEYS),
    HC_LOOK_AHEAD = 32 /* a CPU asks for a key's bucket so many keys before it searches it */
};

typedef struct hc_batch_args {
    hc_table_view table;
    hc_batch batch;     /* within the kernels' reach */
    bool may_run_short; /* so look for a shortage before adding to it */
    bool is_retry;      /* so keep the flags that are set */
} hc_batch_args;

/* This thread's share of a group's keys: one on a GPU, all on a CPU. Real keys come in runs of
 * equal ones, so the work is done once for each run. */
typedef struct hc_share {
    uint32_t first; /* in the batch */
    int keys;
    int runs;  /* at least one: to stay in step, a thread without keys takes the batch's last */
    int words; /* of a key */
    uint8_t run_of[HC_KEY_SLOTS];             /* by key; the others are by run */
    uint8_t starts[HC_KEY_SLOTS];             /* its first key */
    int32_t tags[HC_TAG_WORDS][HC_KEY_SLOTS]; /* word by word, for SIMD */
    hc_probe probes[HC_KEY_SLOTS];
} hc_share;

/* With one slot, every index is a constant, and the arrays are registers. */
#define HC_FOR_SHARE(i, count) for (int i = 0; (i) < HC_MIN(count, HC_KEY_SLOTS); (i)++)
#define HC_IN_SHARE(i) (HC_KEY_SLOTS > 1 ? (i) : 0)

HC_FN uint32_t hc_run_start(const hc_share *share, int run)
{
    return share->first + HC_IN_SHARE(share->starts[run]);
}

HC_FN hc_query hc_query_of(const hc_batch_args *args, const hc_share *share, int run)
{
    const hc_query query = {
        {share->tags[0][run], share->tags[1][run], share->tags[2][run]},
        (const int32_t *)hc_piece_at(&args->batch.keys, hc_run_start(share, run)),
        share->words};
    return query;
}

HC_FN hc_query hc_load_query(const hc_batch_args *args, uint32_t index, int words)
{
    const int32_t *key = (const int32_t *)hc_piece_at(&args->batch.keys, index);
    hc_prefetch(hc_piece_at(&args->batch.keys, (uint64_t)index + HC_GROUP_KEYS)); /* next group */
    if (words != HC_TAG_WORDS) {
        return hc_query_words(&args->table, key, words);
    }
    const hc_key tag = {HC_LOAD_ONCE(key), HC_LOAD_ONCE(key + 1), HC_LOAD_ONCE(key + 2)};
    return hc_query_int3(tag);
}

/* Wide keys with equal tags may still differ, and so form no runs. */
HC_FN bool hc_repeats(hc_query query, hc_key before)
{
    return query.count <= HC_TAG_WORDS && hc_same_key(query.tag, before);
}

HC_FN void hc_load_share(const hc_batch_args *args, uint32_t group, int words, hc_share *share)
{
    const uint32_t count = (uint32_t)args->batch.keys.count;
    const uint32_t own = group * HC_GROUP_KEYS + (uint32_t)hc_thread();
    const uint32_t first = HC_MIN(own, count - 1);
    const int keys = own < count ? (int)HC_MIN(count - own, (uint32_t)HC_KEY_SLOTS) : 0;
    int runs = 0;
    hc_key last = {0, 0, 0};
    HC_FOR_SHARE (i, HC_MAX(keys, 1)) {
        const hc_query query = hc_load_query(args, first + (uint32_t)i, words);
        if (i == 0 || !hc_repeats(query, last)) {
            last = query.tag;
            share->tags[0][runs] = last.x;
            share->tags[1][runs] = last.y;
            share->tags[2][runs] = last.z;
            share->starts[runs++] = (uint8_t)i;
        }
        share->run_of[i] = (uint8_t)(runs - 1);
    }
    share->first = first;
    share->keys = keys;
    share->runs = runs;
    share->words = words;
}

HC_FN void hc_prefetch_bucket(const hc_slab *bucket)
{
    hc_prefetch(bucket->entries);
    hc_prefetch(&bucket->entries[HC_SLAB_ENTRIES]);
}

/* Leaves each run's probe as hc_search does. */
HC_FN void hc_search_share(const hc_batch_args *args, hc_company company, hc_share *share)
{
    const hc_table_view *table = &args->table;
    const int runs = share->runs;
    hc_home homes[HC_KEY_SLOTS];
    HC_FOR_SHARE (run, runs) {
        homes[run] = hc_home_of(table, hc_query_of(args, share, run).tag);
    }
    HC_FOR_SHARE (run, HC_MIN(runs, (int)HC_LOOK_AHEAD)) {
        hc_prefetch_bucket(&table->buckets[homes[run].bucket]);
    }
    HC_FOR_SHARE (run, runs) {
        if (run + HC_LOOK_AHEAD < HC_MIN(runs, (int)HC_KEY_SLOTS)) {
            hc_prefetch_bucket(&table->buckets[homes[run + HC_LOOK_AHEAD].bucket]);
        }
        const hc_query query = hc_query_of(args, share, run);
        hc_probe probe = hc_probe_from(table, homes[run]);
        hc_search(table, &query, company, &probe);
        share->probes[run] = probe;
    }
}

HC_FN void hc_write_result(const hc_batch *batch, uint32_t index, uint32_t row, bool flag)
{
    if (batch->rows.count > 0) {
        HC_STORE_ONCE((uint32_t *)hc_piece_at(&batch->rows, index), row);
    }
    if (batch->flags.count > 0) {
        HC_STORE_ONCE((uint8_t *)hc_piece_at(&batch->flags, index), (uint8_t)flag);
    }
}

/* Defines kernels for any width and for int3, from a function that takes the width. Its own
 * barriers keep one group's use of scratch apart from the next one's. */
#define HC_BATCH_KERNELS(name)                                                                     \
    HC_FN void name##_any(const hc_batch_args *args, uint32_t group)                               \
    {                                                                                              \
        name(args, group, args->table.key_words);                                                  \
    }                                                                                              \
    HC_FN void name##_int3(const hc_batch_args *args, uint32_t group)                              \
    {                                                                                              \
        name(args, group, HC_TAG_WORDS);                                                           \
    }                                                                                              \
    HC_SCRATCHLESS_KERNEL(name##_any, hc_batch_args)                                               \
    HC_SCRATCHLESS_KERNEL(name##_int3, hc_batch_args)

/* ---- Find ---- */

HC_FN void hc_find_keys(const hc_batch_args *args, uint32_t group, int words)
{
    hc_share share;
    hc_load_share(args, group, words, &share);
    hc_search_share(args, HC_ALONE, &share);
    HC_FOR_SHARE (i, share.keys) {
        const uint32_t row = hc_row_of(&share.probes[HC_IN_SHARE(share.run_of[i])]);
        hc_write_result(&args->batch, share.first + (uint32_t)i, row, row != HC_NONE);
    }
}
HC_BATCH_KERNELS(hc_find_keys)

/* ---- Erase ---- */

HC_FN void hc_erase_keys(const hc_batch_args *args, uint32_t group, int words)
{
    HC_SCRATCH uint32_t first_position;
    hc_share share;
    uint32_t rows[HC_KEY_SLOTS];
    uint32_t erased = 0;
    hc_load_share(args, group, words, &share);
    hc_search_share(args, HC_EARLY, &share);
    HC_FOR_SHARE (i, share.keys) {
        rows[i] = hc_unlink_at(&share.probes[HC_IN_SHARE(share.run_of[i])]);
        erased += rows[i] != HC_NONE;
        hc_write_result(&args->batch, share.first + (uint32_t)i, rows[i], rows[i] != HC_NONE);
    }
    uint32_t total = 0;
    uint32_t rank = hc_group_prefix(erased, &total);
    if (hc_is_leader()) {
        first_position = total > 0 ? hc_return_positions(&args->table, total) : 0;
    }
    hc_barrier();
    HC_FOR_SHARE (i, share.keys) {
        if (rows[i] != HC_NONE) {
            hc_put_row(&args->table, first_position + rank++, rows[i]);
        }
    }
}
HC_BATCH_KERNELS(hc_erase_keys)

/* ---- Insert and activate ---- */

/* Where a run stands. At either of the last two, its probe's state gives the row, if it has one. */
typedef enum hc_stage_of_run {
    HC_RUN_OPEN, /* its probe is where claiming begins, or at another thread's pending entry */
    HC_RUN_WON,  /* its probe is at a pending entry of this thread's */
    HC_RUN_ADDED,
    HC_RUN_SETTLED
} hc_stage_of_run;

/* Claims entries for the open runs, and returns how many this thread won. One that meets a pending
 * entry stays open: waiting here could hold up the very thread that it waits for. */
HC_FN uint32_t hc_claim_entries(const hc_batch_args *args, hc_share *share, hc_stage_of_run *stages)
{
    const hc_table_view *table = &args->table;
    const bool is_short = args->may_run_short && hc_is_exhausted(table);
    uint32_t won = 0;
    HC_FOR_SHARE (run, share->runs) {
        hc_probe probe = share->probes[run];
        if (stages[run] != HC_RUN_OPEN || probe.state == HC_PENDING) {
            continue;
        }
        const hc_query query = hc_query_of(args, share, run);
        const hc_claim claim = is_short ? HC_CLAIM_REFUSED : hc_claim_entry(table, &query, &probe);
        if (claim == HC_CLAIM_WON) {
            stages[run] = HC_RUN_WON;
            won++;
        } else if (claim == HC_CLAIM_REFUSED) {
            stages[run] = HC_RUN_SETTLED;
            probe.state = HC_EMPTY;
        } else if (probe.state != HC_PENDING) {
            stages[run] = HC_RUN_SETTLED;
        }
        share->probes[run] = probe;
    }
    return won;
}

HC_FN void hc_fill_new_rows(const hc_batch_args *args, uint32_t won, hc_share *share,
                            hc_stage_of_run *stages)
{
    HC_SCRATCH uint32_t first_position;
    HC_SCRATCH uint32_t rows[HC_GROUP_KEYS];
    HC_SCRATCH uint32_t inputs[HC_GROUP_KEYS];
    const hc_table_view *table = &args->table;
    uint32_t total = 0;
    uint32_t rank = hc_group_prefix(won, &total);
    if (total == 0) {
        hc_yield();
        return;
    }
    if (hc_is_leader()) {
        first_position = hc_take_positions(table, total);
    }
    hc_barrier();
    HC_FOR_SHARE (run, share->runs) {
        if (stages[run] != HC_RUN_WON) {
            continue;
        }
        const hc_query query = hc_query_of(args, share, run);
        const uint32_t row = hc_row_at(table, first_position + rank);
        if (row != HC_NONE) {
            hc_store_key(table, &query, row);
        }
        share->probes[run].state = hc_publish(hc_entry_at(&share->probes[run]), row);
        stages[run] = row != HC_NONE ? HC_RUN_ADDED : HC_RUN_SETTLED;
        rows[rank] = row;
        inputs[rank++] = hc_run_start(share, run);
    }
    hc_barrier();
    HC_ROLLED
    for (int i = 0; i < table->value_count; i++) {
        const hc_picked_rows to = {table->values[i], table->value_bytes[i], rows};
        const hc_picked_rows from = {args->batch.values[i].data, args->batch.values[i].stride,
                                     inputs};
        if (from.data || table->stale_values) {
            hc_group_copy_rows(to, from, total, table->value_bytes[i]);
        }
    }
}

/* Settles a run if its probe has come to a row, and returns whether it is open instead. */
HC_FN bool hc_stays_open(const hc_probe *probe, hc_stage_of_run *stage)
{
    *stage = probe->state >= HC_FIRST ? HC_RUN_SETTLED : HC_RUN_OPEN;
    return *stage == HC_RUN_OPEN;
}

/* Returns whether any of this thread's runs stays open. */
HC_FN bool hc_search_again(const hc_batch_args *args, hc_share *share, hc_stage_of_run *stages)
{
    bool any_open = false;
    HC_FOR_SHARE (run, share->runs) {
        if (stages[run] == HC_RUN_OPEN) {
            const hc_query query = hc_query_of(args, share, run);
            share->probes[run] = hc_start_probe(&args->table, query.tag);
            hc_search(&args->table, &query, HC_RACING, &share->probes[run]);
            any_open |= hc_stays_open(&share->probes[run], &stages[run]);
        }
    }
    return any_open;
}

/* On a GPU a run of equal keys lies across the lanes of a warp. Returns its first. */
HC_FN int hc_first_lane_of_run(hc_query query)
{
    const int lane = hc_warp_lane();
    const hc_key before = {(int32_t)hc_warp_shuffle(UINT32_MAX, (uint32_t)query.tag.x, lane - 1),
                           (int32_t)hc_warp_shuffle(UINT32_MAX, (uint32_t)query.tag.y, lane - 1),
                           (int32_t)hc_warp_shuffle(UINT32_MAX, (uint32_t)query.tag.z, lane - 1)};
    const uint32_t firsts = hc_warp_ballot(UINT32_MAX, lane == 0 || !hc_repeats(query, before));
    return hc_highest_bit(firsts & UINT32_MAX >> (31 - lane));
}

HC_FN void hc_add_open_runs(const hc_batch_args *args, hc_share *share, hc_stage_of_run *stages)
{
    const int leader = hc_first_lane_of_run(hc_query_of(args, share, 0));
    if (leader != hc_warp_lane() || share->keys == 0) {
        stages[0] = HC_RUN_SETTLED;
    }
    HC_ROLLED
    for (uint32_t round = 0;; round++) {
        hc_fill_new_rows(args, hc_claim_entries(args, share, stages), share, stages);
        if (!hc_group_any(hc_search_again(args, share, stages))) {
            break;
        }
        if (round == HC_MAX_WAIT_TURNS) {
            hc_report_shortage(&args->table, HC_STALLED);
            break;
        }
    }
    share->probes[0].state = hc_warp_shuffle(UINT32_MAX, share->probes[0].state, leader);
}

HC_FN void hc_insert_keys(const hc_batch_args *args, uint32_t group, int words)
{
    hc_share share;
    hc_stage_of_run stages[HC_KEY_SLOTS];
    bool any_open = false;
    hc_load_share(args, group, words, &share);
    hc_search_share(args, HC_EARLY, &share);
    HC_FOR_SHARE (run, share.runs) {
        any_open |= hc_stays_open(&share.probes[run], &stages[run]);
    }
    if (hc_group_any(any_open)) {
        hc_add_open_runs(args, &share, stages);
    }
    const hc_rows *flags = &args->batch.flags;
    HC_FOR_SHARE (i, share.keys) {
        const int run = HC_IN_SHARE(share.run_of[i]);
        const uint32_t index = share.first + (uint32_t)i;
        const bool is_new =
            (stages[run] == HC_RUN_ADDED && hc_run_start(&share, run) == index) ||
            (args->is_retry && flags->count > 0 && *(const uint8_t *)hc_piece_at(flags, index));
        hc_write_result(&args->batch, index, hc_row_of(&share.probes[run]), is_new);
    }
}
HC_BATCH_KERNELS(hc_insert_keys)

/* ---- Rows in and out ---- */

typedef struct hc_transfer_args {
    hc_rows buffer; /* of the table; count is its capacity */
    hc_rows rows, elements;
    bool into_table;
} hc_transfer_args;

HC_FN void hc_transfer_rows(const hc_transfer_args *args, uint32_t group)
{
    HC_SCRATCH uint32_t rows[HC_GROUP_KEYS];
    HC_SCRATCH uint32_t indices[HC_GROUP_KEYS];
    const uint32_t first = group * HC_GROUP_KEYS;
    const uint32_t count = (uint32_t)HC_MIN(args->rows.count - first, (size_t)HC_GROUP_KEYS);
    HC_FOR_ITEMS (i, count) {
        indices[i] = first + (uint32_t)i;
        const uint32_t row = *(const uint32_t *)hc_piece_at(&args->rows, indices[i]);
        rows[i] = row < args->buffer.count ? row : HC_NONE;
    }
    hc_barrier();
    const hc_picked_rows inside = {args->buffer.data, args->buffer.stride, rows};
    const hc_picked_rows outside = {args->elements.data, args->elements.stride, indices};
    hc_group_copy_rows(args->into_table ? inside : outside, args->into_table ? outside : inside,
                       count, (uint32_t)args->buffer.bytes);
}
HC_KERNEL(hc_transfer_rows, hc_transfer_args)

#endif
