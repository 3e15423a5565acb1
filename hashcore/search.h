/* How a key is found in its bucket's chain of slabs. */
#ifndef HASHCORE_SEARCH_H
#define HASHCORE_SEARCH_H

#include "hashcore/table_view.h"

/* ThreadSanitizer cannot know that a wide load reads each aligned word whole. */
#if defined(__AVX512F__) && !defined(__CUDACC__) && !defined(__SANITIZE_THREAD__)
#define HC_COMPARES_WHOLE_SLABS
#include <immintrin.h>
#endif

/* A key on its way through the table. Where `count` is a constant, the code for other widths
 * vanishes. */
typedef struct hc_query {
    hc_key tag;
    const int32_t *words; /* needed only if there are more than the tag holds */
    int count;
} hc_query;

/* A place on a key's way along its chain. In each slab the way leads through the entries
 * first ^ 0, first ^ 1 and so on: one 32-byte sector, the other of its half, then the other half.
 */
typedef struct hc_probe {
    hc_slab *slab;
    uint32_t first, step;
    uint32_t state; /* as it was last read there */
} hc_probe;

HC_ANYWHERE bool hc_same_key(hc_key a, hc_key b)
{
    return ((a.x ^ b.x) | (a.y ^ b.y) | (a.z ^ b.z)) == 0;
}

HC_ANYWHERE uint64_t hc_join_words(int32_t high, int32_t low)
{
    return (uint64_t)(uint32_t)high << 32 | (uint32_t)low;
}

HC_FN hc_query hc_query_int3(hc_key key)
{
    const hc_query query = {key, NULL, HC_TAG_WORDS};
    return query;
}

HC_FN hc_query hc_query_words(const hc_table_view *table, const int32_t *words, int count)
{
    hc_query query = {{words[0], count > 1 ? words[1] : 0, count > 2 ? words[2] : 0}, words, count};
    if (count > HC_TAG_WORDS) {
        uint64_t digest = table->seed;
        for (int i = 0; i < count; i += 2) {
            digest = hc_mix(digest + hc_join_words(words[i], i + 1 < count ? words[i + 1] : 0));
        }
        query.tag.y = (int32_t)(uint32_t)(digest >> 32);
        query.tag.z = (int32_t)(uint32_t)digest;
    }
    return query;
}

/* Where a key's way begins. */
typedef struct hc_home {
    uint32_t bucket, first;
} hc_home;

HC_FN hc_home hc_home_of(const hc_table_view *table, hc_key tag)
{
    /* Which keys have equal sums depends on the seed. The constant is the fraction of root 5. */
    const uint64_t hash = hc_mix((hc_join_words(tag.x, tag.y) ^ table->seed) +
                                 (uint32_t)tag.z * (2 * table->seed + 0x3C6EF372FE94F82BU));
    /* The last sector has one entry, and so gets half the share of keys. */
    const hc_home home = {(uint32_t)((hash >> 32) * table->bucket_count >> 32),
                          ((uint32_t)hash & 0xFFFF) * HC_SLAB_ENTRIES >> 16 & ~1U};
    return home;
}

HC_FN hc_probe hc_probe_from(const hc_table_view *table, hc_home home)
{
    const hc_probe probe = {&table->buckets[home.bucket], home.first, 0, HC_EMPTY};
    return probe;
}

HC_FN hc_probe hc_start_probe(const hc_table_view *table, hc_key tag)
{
    return hc_probe_from(table, hc_home_of(table, tag));
}

HC_FN hc_entry *hc_entry_at(const hc_probe *probe)
{
    return &probe->slab->entries[probe->first ^ probe->step];
}

HC_FN bool hc_is_at_link(const hc_probe *probe)
{
    return (probe->first ^ probe->step) == HC_SLAB_ENTRIES;
}

/* What else may be happening to the table while a thread reads it. */
typedef enum hc_company {
    HC_ALONE, /* nothing */
    HC_EARLY, /* changes, but any state since the launch began will do */
    HC_RACING /* changes, which must be seen */
} hc_company;

HC_FN hc_entry hc_read_entry(const hc_entry *stored, hc_company company)
{
    hc_entry entry;
    hc_load_record(&entry, stored, company == HC_RACING);
    return entry;
}

/* Whether an entry holds the key or, if it is pending, may turn out to. */
HC_FN bool hc_holds(const hc_table_view *table, hc_entry entry, const hc_query *query,
                    hc_company company)
{
    bool same = (entry.state >= HC_PENDING) & hc_same_key(entry.tag, query->tag);
    if (query->count > HC_TAG_WORDS && same && entry.state != HC_PENDING) {
        if (company != HC_ALONE) {
            hc_fence();
        }
        const int32_t *stored =
            &table->keys[(size_t)(entry.state - HC_FIRST) * (size_t)query->count];
        for (int i = 0; i < query->count; i++) {
            same &= stored[i] == query->words[i];
        }
    }
    return same;
}

/* The most steps that a chain can have. */
HC_FN uint32_t hc_longest_way(const hc_table_view *table)
{
    return (HC_MIN(table->pool.words, 1U << 23) * HC_SLABS_PER_WORD + 1) * (HC_SLAB_ENTRIES + 1);
}

HC_FN bool hc_ends_search(const hc_table_view *table, hc_entry entry, const hc_query *query,
                          hc_company company)
{
    return (entry.state == HC_EMPTY) | hc_holds(table, entry, query, company);
}

/* hc_search for a GPU, where each 32 bytes that are read cost time, and so does each branch. */
HC_FN bool hc_search_by_sector(const hc_table_view *table, const hc_query *query,
                               hc_company company, hc_probe *probe)
{
    hc_probe at = *probe;
    uint32_t link = HC_EMPTY;
    uint32_t least = UINT32_MAX; /* of the states passed, less one: that leaves out HC_EMPTY */
    HC_ROLLED
    for (uint32_t steps = 0; steps < hc_longest_way(table); steps += 2) {
        const hc_entry left = hc_read_entry(hc_entry_at(&at), company);
        const hc_entry right = hc_read_entry(hc_entry_at(&at) + 1, company);
        const bool has_link = (at.first ^ at.step) == HC_SLAB_ENTRIES - 1;
        const bool ends_left = hc_ends_search(table, left, query, company);
        least = HC_MIN(least, HC_MIN(left.state - 1, right.state - 1));
        if (ends_left | (!has_link && hc_ends_search(table, right, query, company))) {
            at.state = ends_left ? left.state : right.state;
            at.step += !ends_left;
            break;
        }
        link = has_link ? right.state : link;
        at.step += 2;
        if (at.step > HC_SLAB_ENTRIES) {
            if (link < HC_FIRST) {
                break;
            }
            at.slab = &table->pool.slabs[link - HC_FIRST];
            at.step = 0;
        }
    }
    const bool found = at.state != HC_EMPTY;
    const bool passed_gap = least < HC_PENDING - 1;
    if (found || !passed_gap) {
        *probe = at;
    }
    return found;
}

/* A bit for each entry that may hold the tag. A quick test, which may be out of date. */
HC_FN uint32_t hc_entries_like(const hc_slab *slab, hc_key tag)
{
#ifdef HC_COMPARES_WHOLE_SLABS
    const __m512i starts = _mm512_permutex2var_epi64(_mm512_load_si512(&slab->entries[0]),
                                                     _mm512_set_epi64(14, 12, 10, 8, 6, 4, 2, 0),
                                                     _mm512_load_si512(&slab->entries[4]));
    return _mm512_mask_cmpeq_epi64_mask((1 << HC_SLAB_ENTRIES) - 1, starts,
                                        _mm512_set1_epi64((long long)hc_join_words(tag.y, tag.x)));
#else
    uint32_t alike = 0;
    HC_UNROLL
    for (int i = 0; i < HC_SLAB_ENTRIES; i++) {
        alike |= (uint32_t)hc_record_starts_with(&slab->entries[i], &tag) << i;
    }
    return alike;
#endif
}

/* hc_search for a CPU, where each branch that cannot be foreseen costs time. If it fails, it leaves
 * `probe` at its start. */
HC_FN bool hc_search_by_slab(const hc_table_view *table, const hc_query *query, hc_company company,
                             hc_probe *probe)
{
    hc_probe at = *probe;
    for (uint32_t steps = 0; steps < hc_longest_way(table); steps += HC_SLAB_ENTRIES + 1) {
        HC_FOR_BITS (i, hc_entries_like(at.slab, query->tag)) {
            const hc_entry entry = hc_read_entry(&at.slab->entries[i], company);
            if (hc_holds(table, entry, query, company)) {
                const hc_probe found = {at.slab, at.first, at.first ^ (uint32_t)i, entry.state};
                *probe = found;
                return true;
            }
        }
        const uint32_t link = hc_read_entry(&at.slab->entries[HC_SLAB_ENTRIES], company).state;
        if (link < HC_FIRST) {
            break;
        }
        at.slab = &table->pool.slabs[link - HC_FIRST];
    }
    return false;
}

/* Moves `probe` from its start to the key's entry and returns true; or returns false, and leaves it
 * at a place before which the chain holds only other keys, with the state HC_EMPTY. The whole chain
 * is searched, since the key may lie beyond a gap that an erasure left. */
HC_FN bool hc_search(const hc_table_view *table, const hc_query *query, hc_company company,
                     hc_probe *probe)
{
    return HC_GROUP_THREADS == 1 ? hc_search_by_slab(table, query, company, probe)
                                 : hc_search_by_sector(table, query, company, probe);
}

/* The row that a search came to, or HC_NONE. */
HC_FN uint32_t hc_row_of(const hc_probe *probe)
{
    return probe->state >= HC_FIRST ? probe->state - HC_FIRST : HC_NONE;
}

/* The key's row, or HC_NONE. Leaves `probe` as hc_search does. */
HC_FN uint32_t hc_search_row(const hc_table_view *table, const hc_query *query, hc_company company,
                             hc_probe *probe)
{
    /* A pending entry is waited for: it may yet become a gap, or prove to be another wide key, and
     * so must not hide the key behind it. */
    HC_ROLLED
    for (uint32_t turn = 0; turn < HC_MAX_WAIT_TURNS; turn++) {
        hc_probe at = *probe;
        hc_search(table, query, company, &at);
        if (company != HC_RACING || at.state != HC_PENDING) {
            *probe = at;
            return hc_row_of(probe);
        }
        hc_yield();
    }
    return HC_NONE;
}

#endif
