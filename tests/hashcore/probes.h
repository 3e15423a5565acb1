/* Small kernels that let tests reach what only kernels can call. */
#ifndef TESTS_HASHCORE_PROBES_H
#define TESTS_HASHCORE_PROBES_H

#include "hashcore/group_map.h"
#include "hashcore/reduce.h"
#include "hashcore/slab_hash.h"

enum { PROBE_GROUP_ITEMS = 100 };

typedef struct probe_totals {
    uint64_t sum;
    uint32_t any, bits, scan_total, visits;
    uint32_t scanned[PROBE_GROUP_ITEMS];
} probe_totals;

typedef struct probe_group_args {
    const uint32_t *values; /* PROBE_GROUP_ITEMS for each group */
    probe_totals *totals;   /* one for each group */
} probe_group_args;

HC_FN void probe_group(const probe_group_args *args, uint32_t group)
{
    HC_SCRATCH uint32_t values[PROBE_GROUP_ITEMS];
    probe_totals *totals = &args->totals[group];
    uint64_t sum = 0;
    bool any = false;
    uint32_t bits = 0;
    hc_group_copy(values, &args->values[(size_t)group * PROBE_GROUP_ITEMS], sizeof values);
    hc_barrier();
    HC_FOR_SLOTS (slot, PROBE_GROUP_ITEMS) {
        uint32_t value = values[hc_slot_item(slot)];
        sum += value;
        any |= value % 100 == 0;
        bits |= 1U << value % 256 / 8;
    }
    sum = hc_group_sum(sum);
    any = hc_group_any(any);
    bits = hc_group_or(bits);
    uint32_t scan_total = hc_group_scan(values, PROBE_GROUP_ITEMS);
    hc_group_copy(totals->scanned, values, sizeof values);
    if (hc_is_leader()) {
        totals->sum = sum;
        totals->any = any;
        totals->bits = bits;
        totals->scan_total = scan_total;
        hc_atomic_add(&totals->visits, 1);
    }
}
HC_KERNEL(probe_group, probe_group_args)

enum { PROBE_MAP_BITS = 8, PROBE_MAP_SLOTS = 1 << PROBE_MAP_BITS };

typedef struct probe_map_args {
    const uint64_t *keys;
    uint32_t count, max_probes;
    uint8_t *accepted; /* for each key */
    int32_t *numbers;  /* for each key */
    uint64_t *members; /* the size, then the keys by number */
} probe_map_args;

HC_FN void probe_map(const probe_map_args *args, uint32_t group)
{
    HC_SCRATCH HC_GROUP_MAP_STORAGE(PROBE_MAP_BITS) storage;
    const hc_group_map map = HC_GROUP_MAP(storage, args->max_probes);
    (void)group;
    hc_group_map_clear(&map, hc_thread(), HC_GROUP_THREADS);
    hc_barrier();
    HC_FOR_ITEMS (i, args->count) {
        args->accepted[i] = hc_group_map_insert(&map, args->keys[i]);
    }
    hc_barrier();
    HC_FOR_ITEMS (i, args->count) {
        args->numbers[i] = hc_group_map_find(&map, args->keys[i]);
    }
    HC_FOR_ITEMS (i, hc_group_map_size(&map)) {
        args->members[1 + i] = hc_group_map_key(&map, i);
    }
    if (hc_is_leader()) {
        args->members[0] = hc_group_map_size(&map);
    }
}
HC_KERNEL(probe_map, probe_map_args)

typedef struct probe_slab_args {
    hc_extent extent;
    hc_slab_pool pool;
    uint32_t *slabs;
} probe_slab_args;

HC_FN void probe_allocate(const probe_slab_args *args, hc_index index)
{
    const uint32_t slab = hc_slab_allocate(&args->pool, (uint32_t)hc_mix(index.flat));
    args->slabs[index.flat] = slab;
    if (slab != HC_NONE) {
        /* A slab comes zeroed, so this shows as 1 to its one owner. */
        args->slabs[index.flat] = ++*hc_link_of(&args->pool.slabs[slab]) == 1 ? slab : HC_NONE - 1;
    }
}
HC_EACH_KERNEL(probe_allocate, probe_slab_args)

HC_FN void probe_free(const probe_slab_args *args, hc_index index)
{
    hc_slab_free(&args->pool, args->slabs[index.flat]);
}
HC_EACH_KERNEL(probe_free, probe_slab_args)

typedef struct probe_churn_args {
    hc_extent extent; /* the keys, then how many threads have each */
    hc_table_view table;
    int32_t first_key;
    bool erasing;
    uint32_t *tally; /* threads that added or erased a key, that got no row, and that saw a fault */
} probe_churn_args;

/* Changes one key while it checks on the key -1, which stays. A key's value is its first word. */
HC_FN void probe_churn(const probe_churn_args *args, hc_index index)
{
    const hc_table_view *table = &args->table;
    const int32_t key[HC_MAX_KEY_WORDS] = {args->first_key + (int32_t)index.at[0]};
    const int32_t staying[HC_MAX_KEY_WORDS] = {-1};
    const void *values[HC_MAX_VALUE_BUFFERS] = {key};
    bool changed = false;
    if (args->erasing) {
        changed = hc_erase(table, key) != HC_NONE;
    } else if (hc_insert(table, key, values, &changed) == HC_NONE) {
        hc_atomic_add(&args->tally[1], 1);
    }
    const uint32_t row = hc_find(table, key);
    const bool wrong = hc_find(table, staying) == HC_NONE ||
                       (row != HC_NONE && (args->erasing || *hc_key_at(table, row) != key[0] ||
                                           *(const int32_t *)hc_value_at(table, 0, row) != key[0]));
    hc_atomic_add(&args->tally[0], changed);
    hc_atomic_add(&args->tally[2], wrong);
}
HC_EACH_KERNEL(probe_churn, probe_churn_args)

typedef struct probe_each_args {
    hc_extent extent;
    uint32_t *out;
} probe_each_args;

/* Adds, so that an index that is visited twice shows. */
HC_FN void probe_index(const probe_each_args *args, hc_index index)
{
    args->out[index.flat] +=
        1 + (index.at[0] | index.at[1] << 10 | index.at[2] << 17 | index.at[3] << 24);
}
HC_EACH_KERNEL(probe_index, probe_each_args)

/* Writes 1 if the warp's operations agree with what each lane can work out alone. */
HC_FN void probe_warp(const probe_each_args *args, hc_index index)
{
    const int lane = hc_warp_lane();
    const uint32_t peers = hc_warp_peers((uint64_t)lane % 2);
    const int leader = hc_lowest_bit(peers);
    const uint32_t thirds = hc_warp_ballot(peers, lane % 3 == 0);
    const bool any_last = hc_warp_any(peers, lane == 31);
    const bool any_first = hc_warp_any(peers, lane == 0);
    const uint32_t shuffled = hc_warp_shuffle(peers, (uint32_t)lane + 100, leader);
    args->out[index.flat] = (peers >> lane & 1) && !(peers & 0xAAAAAAAAU >> lane % 2) &&
                            thirds == (peers & 0x49249249U) && any_last == (bool)(peers >> 31) &&
                            any_first == (bool)(peers & 1) && shuffled == (uint32_t)leader + 100;
}
HC_EACH_KERNEL(probe_warp, probe_each_args)

/* Counts the quotients that differ from the language's own. Each index gives another mantissa. */
HC_FN void probe_division(const probe_each_args *args, hc_index index)
{
    const uint64_t random = hc_mix(index.flat);
    const uint32_t lowest = hc_bits_of_float(0x1p-60F);
    const uint32_t span = hc_bits_of_float(0x1p60F) - lowest;
    const float a = hc_float_from_bits(lowest + (uint32_t)random % span);
    const float b = hc_float_from_bits((lowest + (uint32_t)(random >> 32) % span) >> 23 << 23 |
                                       (uint32_t)index.flat);
    if (hc_reciprocal(b) != 1.0F / b || hc_reciprocal(-b) != -1.0F / b ||
        hc_divide(a, b) != a / b) {
        hc_atomic_add(args->out, 1);
    }
}
HC_EACH_KERNEL(probe_division, probe_each_args)

typedef struct probe_reduce_args {
    hc_extent extent;
    hc_reduction reduction;
    double shift;
} probe_reduce_args;

/* Whole numbers whose sums are exact in every type. Every third index is left out. */
HC_ANYWHERE double probe_value(hc_index index, int result, double shift)
{
    return (double)((index.at[0] * 7 + index.at[1] * 5 + index.at[2] * 3 + index.at[3] +
                     (uint32_t)result) %
                    101) +
           shift;
}

#define PROBE_REDUCTION(name, suffix, declared, filled)                                            \
    HC_FN bool name(const probe_reduce_args *args, hc_index index, hc_##suffix *values)            \
    {                                                                                              \
        for (int i = 0; i < (filled); i++) {                                                       \
            values[i] = (hc_##suffix)probe_value(index, i, args->shift);                           \
        }                                                                                          \
        return index.flat % 3 != 0;                                                                \
    }                                                                                              \
    HC_REDUCE_KERNEL(name, probe_reduce_args, suffix, declared)

PROBE_REDUCTION(probe_i32, i32, 3, 3)
PROBE_REDUCTION(probe_i64, i64, 3, 3)
PROBE_REDUCTION(probe_f32, f32, 3, 3)
PROBE_REDUCTION(probe_f64, f64, HC_AT_RUN_TIME, args->reduction.count)

#endif
