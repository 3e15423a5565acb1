/* Slabs, and the allocator for those that extend a bucket's chain, as kernels see them.
 *
 * The pool is a run of super-blocks, each with a bitmap of its slabs; the last may be short. Within
 * one launch, threads may allocate or free, but not both. */
#ifndef HASHCORE_SLAB_POOL_H
#define HASHCORE_SLAB_POOL_H

#include "hashcore/kernel.h"

enum {
    HC_SLAB_ENTRIES = 7,
    HC_SLABS_PER_WORD = 32,
    HC_SUPER_BLOCK_WORDS = 32, /* its bitmap is one cache line */
    HC_SUPER_BLOCK_SLABS = HC_SUPER_BLOCK_WORDS * HC_SLABS_PER_WORD
};

/* An entry's state and a slab's link share these values. Zeroed memory is an empty table, and no
 * key has to be reserved as a marker. */
enum {
    HC_EMPTY = 0,   /* never used; nothing lies beyond it */
    HC_ERASED = 1,  /* free, but keys may lie beyond it */
    HC_CLAIMED = 2, /* a thread is filling it in, and will not wait for anything meanwhile */
    HC_PENDING = 3, /* it has its key, and waits for a row */
    HC_FIRST = 4    /* HC_FIRST + n holds row n, or links to slab n of the pool */
};

#define HC_NONE UINT32_MAX /* no row, or no slab */

typedef struct hc_key {
    int32_t x, y, z;
} hc_key;

typedef struct hc_entry {
    alignas(16) hc_key tag; /* a key of up to three words, or a digest of a wider one */
    uint32_t state;
} hc_entry;

typedef struct hc_slab {
    hc_entry entries[HC_SLAB_ENTRIES + 1]; /* the state of the last is the link */
} hc_slab;

static_assert(sizeof(hc_slab) == 128, "a slab is one cache line of the GPU");

typedef struct hc_slab_pool {
    hc_slab *slabs;  /* the free ones are zero */
    uint32_t *taken; /* a bit for each slab */
    uint32_t words;  /* of `taken` */
} hc_slab_pool;

HC_FN uint32_t *hc_link_of(hc_slab *slab)
{
    return &slab->entries[HC_SLAB_ENTRIES].state;
}

HC_FN uint32_t hc_without_lowest_bits(uint32_t mask, uint32_t count)
{
    HC_ROLLED
    for (uint32_t i = 0; i < count && mask; i++) {
        mask &= mask - 1;
    }
    return mask;
}

HC_FN uint32_t hc_rotate(uint32_t bits, uint32_t left)
{
    return bits << left % 32 | bits >> (32 - left % 32) % 32;
}

/* Sets up to `count` clear bits of a word, and returns them. Rivals that start from different bits
 * seldom want the same. */
HC_FN uint32_t hc_take_bits(uint32_t *word, uint32_t count, uint32_t from_bit)
{
    uint32_t won = 0;
    uint32_t clear = UINT32_MAX;                  /* a wrong guess tells as much as a load would */
    while (clear && hc_count_bits(won) < count) { /* each turn rules out at least one bit */
        const uint32_t spare =
            hc_without_lowest_bits(hc_rotate(clear, 32 - from_bit), count - hc_count_bits(won));
        const uint32_t wanted = clear ^ hc_rotate(spare, from_bit);
        const uint32_t before = hc_atomic_or(word, wanted);
        won |= wanted & ~before;
        clear &= ~(before | wanted);
    }
    return won;
}

/* Returns a free slab's index, or HC_NONE after one pass over full bitmaps. The threads of a warp
 * that arrive together search as one, from a place that the random `hint` chooses. */
HC_FN uint32_t hc_slab_allocate(const hc_slab_pool *pool, uint32_t hint)
{
    const uint32_t peers = hc_warp_peers((uintptr_t)pool->taken);
    const int leader = hc_lowest_bit(peers);
    uint32_t word = (uint32_t)((uint64_t)hc_warp_shuffle(peers, hint, leader) * pool->words >> 32);
    uint32_t slab = HC_NONE;
    HC_ROLLED
    for (uint32_t step = 0; step < pool->words && hc_warp_any(peers, slab == HC_NONE); step++) {
        const uint32_t waiting = hc_warp_ballot(peers, slab == HC_NONE);
        uint32_t won = 0;
        if (hc_warp_lane() == leader) {
            won = hc_take_bits(&pool->taken[word], hc_count_bits(waiting), hint % 32);
        }
        won = hc_without_lowest_bits(hc_warp_shuffle(peers, won, leader),
                                     hc_count_bits(waiting & ((1U << hc_warp_lane()) - 1)));
        if (slab == HC_NONE && won) {
            slab = word * HC_SLABS_PER_WORD + (uint32_t)hc_lowest_bit(won);
        }
        word = word + 1 < pool->words ? word + 1 : 0;
    }
    return slab;
}

HC_FN void hc_slab_free(const hc_slab_pool *pool, uint32_t slab)
{
    const hc_entry empty = {{0, 0, 0}, HC_EMPTY};
    for (int i = 0; i <= HC_SLAB_ENTRIES; i++) {
        pool->slabs[slab].entries[i] = empty;
    }
    /* The bit is set, so subtracting clears it. */
    hc_atomic_add(&pool->taken[slab / HC_SLABS_PER_WORD], 0U - (1U << slab % HC_SLABS_PER_WORD));
}

#endif
