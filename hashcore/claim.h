/* The steps of adding and removing a key, from which slab_hash.h and the batched kernels are built.
 *
 * Adding takes three: claim the first gap of the key's chain, show the key there as pending, then
 * publish a row. No thread passes a claimed entry, which is why equal keys always meet. A pending
 * entry holds up only its own key, so a whole group can fetch its rows with one atomic. */
#ifndef HASHCORE_CLAIM_H
#define HASHCORE_CLAIM_H

#include "hashcore/search.h"

HC_FN void hc_report_shortage(const hc_table_view *table, uint32_t shortage)
{
    hc_atomic_or(&table->counters->shortage, shortage);
}

/* Whether a shortage is on record and still holds. Threads that went on claiming then would queue
 * up by the thousand, each to fail in its turn. */
HC_FN bool hc_is_exhausted(const hc_table_view *table)
{
    const uint32_t shortage = hc_atomic_load(&table->counters->shortage);
    return shortage > HC_SHORT_OF_ROWS ||
           (shortage && hc_atomic_load(&table->counters->size) >= table->capacity);
}

/* From a slab's end to the next slab, which is added if there is none. False if there is no slab to
 * be had; true without moving if another thread is adding one. */
HC_FN bool hc_extend_probe(const hc_table_view *table, hc_probe *probe)
{
    uint32_t *word = hc_link_of(probe->slab);
    uint32_t link = hc_atomic_swap_if(word, HC_EMPTY, HC_CLAIMED);
    if (link == HC_EMPTY) {
        const uint32_t slab = hc_slab_allocate(&table->pool, (uint32_t)hc_mix((uintptr_t)word));
        link = slab == HC_NONE ? (uint32_t)HC_EMPTY : HC_FIRST + slab;
        hc_atomic_store(word, link);
        if (slab == HC_NONE) {
            hc_report_shortage(table, HC_SHORT_OF_SLABS);
            return false;
        }
    }
    if (link >= HC_FIRST) {
        probe->slab = &table->pool.slabs[link - HC_FIRST];
        probe->step = 0;
    } else {
        hc_yield();
    }
    return true;
}

enum { HC_TURNS_BETWEEN_LOOKS = 16 }; /* for a shortage; few claims take so many */

typedef enum hc_claim {
    HC_CLAIM_UNDECIDED,
    HC_CLAIM_WON,    /* the probe is at a pending entry, which the caller must publish */
    HC_CLAIM_MET,    /* the probe is at the key's entry, or at a pending one: try again later */
    HC_CLAIM_REFUSED /* the shortage is recorded */
} hc_claim;

/* One turn of hc_claim_entry. It takes one trip to memory, or two at a gap. */
HC_FN hc_claim hc_claim_turn(const hc_table_view *table, const hc_query *query, hc_probe *probe)
{
    if (probe->step > HC_SLAB_ENTRIES) {
        return hc_extend_probe(table, probe) ? HC_CLAIM_UNDECIDED : HC_CLAIM_REFUSED;
    }
    const hc_entry pending = {query->tag, HC_PENDING};
    hc_entry seen = {{0, 0, 0}, HC_EMPTY};
    if (hc_swap_record_if(hc_entry_at(probe), &seen, &pending, HC_CLAIMED) ||
        (seen.state == HC_ERASED &&
         hc_swap_record_if(hc_entry_at(probe), &seen, &pending, HC_CLAIMED))) {
        return HC_CLAIM_WON;
    }
    probe->state = seen.state;
    if (hc_holds(table, seen, query, HC_RACING)) {
        return HC_CLAIM_MET;
    }
    if (seen.state >= HC_PENDING) {
        probe->step++;
        probe->step += hc_is_at_link(probe);
    } else {
        hc_yield();
    }
    return HC_CLAIM_UNDECIDED;
}

/* Goes on from where hc_search failed. The threads of a warp keep in step, so that their trips to
 * memory overlap. */
HC_FN hc_claim hc_claim_entry(const hc_table_view *table, const hc_query *query, hc_probe *probe)
{
    const uint32_t lanes = hc_warp_peers(0);
    hc_claim claim = HC_CLAIM_UNDECIDED;
    HC_ROLLED
    for (uint32_t turn = 0; turn < hc_longest_way(table) + HC_MAX_WAIT_TURNS; turn++) {
        if (claim == HC_CLAIM_UNDECIDED) {
            const bool gives_up = turn % HC_TURNS_BETWEEN_LOOKS == HC_TURNS_BETWEEN_LOOKS - 1 &&
                                  hc_is_exhausted(table);
            claim = gives_up ? HC_CLAIM_REFUSED : hc_claim_turn(table, query, probe);
        }
        if (!hc_warp_any(lanes, claim == HC_CLAIM_UNDECIDED)) {
            return claim;
        }
    }
    hc_report_shortage(table, HC_STALLED);
    return claim == HC_CLAIM_UNDECIDED ? HC_CLAIM_REFUSED : claim;
}

/* Frees `count` consecutive positions, for hc_put_row, and returns the first. As many entries have
 * become gaps. */
HC_FN uint32_t hc_return_positions(const hc_table_view *table, uint32_t count)
{
    const uint64_t change = ((uint64_t)count << 32) - count;
    return (uint32_t)hc_atomic_add64((uint64_t *)table->counters, change) - count;
}

/* Takes `count` consecutive positions of the heap and returns the first. Those from the table's
 * capacity on hold no row. */
HC_FN uint32_t hc_take_positions(const hc_table_view *table, uint32_t count)
{
    const uint32_t first = hc_atomic_add(&table->counters->size, count);
    if (first + count > table->capacity) {
        hc_return_positions(table, HC_MIN(first + count - table->capacity, count));
        hc_report_shortage(table, HC_SHORT_OF_ROWS);
    }
    return first;
}

HC_FN uint32_t hc_row_at(const hc_table_view *table, uint32_t position)
{
    if (position >= table->capacity) {
        return HC_NONE;
    }
    return table->heap ? table->heap[position] ^ position : position;
}

HC_FN void hc_put_row(const hc_table_view *table, uint32_t position, uint32_t row)
{
    table->heap[position] = row ^ position;
}

HC_FN void hc_store_key(const hc_table_view *table, const hc_query *query, uint32_t row)
{
    int32_t *stored = &table->keys[(size_t)row * (size_t)query->count];
    const int32_t tag[HC_TAG_WORDS] = {query->tag.x, query->tag.y, query->tag.z};
    if (query->count > HC_TAG_WORDS) {
        for (int i = 0; i < query->count; i++) {
            stored[i] = query->words[i];
        }
        hc_fence(); /* other threads confirm a match here, once they see the row */
        return;
    }
    HC_UNROLL
    for (int i = 0; i < HC_TAG_WORDS; i++) {
        if (i < query->count) {
            HC_STORE_ONCE(&stored[i], tag[i]);
        }
    }
}

/* Ends an entry's wait: with a row, or with HC_NONE as a gap. Returns its new state. */
HC_FN uint32_t hc_publish(hc_entry *entry, uint32_t row)
{
    const uint32_t state = row == HC_NONE ? (uint32_t)HC_ERASED : HC_FIRST + row;
    hc_store_last_word(entry, state);
    return state;
}

/* Turns the entry that a search came to into a gap and returns its row, which the caller must put
 * on the heap; or returns HC_NONE if there is no such entry or a twin was first. */
HC_FN uint32_t hc_unlink_at(const hc_probe *probe)
{
    return probe->state >= HC_FIRST && hc_atomic_swap_if(&hc_entry_at(probe)->state, probe->state,
                                                         HC_ERASED) == probe->state
               ? hc_row_of(probe)
               : HC_NONE;
}

HC_FN uint32_t hc_unlink(const hc_table_view *table, const hc_query *query, hc_probe probe)
{
    hc_search(table, query, HC_EARLY, &probe);
    return hc_unlink_at(&probe);
}

#endif
