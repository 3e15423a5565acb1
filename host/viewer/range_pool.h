/* Hands out ranges of slots in pages of one size, and adds a page when none has room. It only keeps
 * the books: the pages themselves are the caller's. */
#ifndef HOST_VIEWER_RANGE_POOL_H
#define HOST_VIEWER_RANGE_POOL_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct slot_range {
    uint32_t page;
    uint32_t first, count; /* slots within the page */
} slot_range;

typedef struct range_pool {
    uint32_t page_slots;
    uint32_t pages;
    GTree *gaps;     /* the free slot_ranges, as keys, by address; no two touch */
    slot_range last; /* the latest one taken */
} range_pool;

range_pool range_pool_make(uint32_t page_slots);
void range_pool_clear(range_pool *pool);

/* `count` is from 1 to a page. The search goes on from the latest range taken, so that successive
 * ones tend to be adjacent and can be filled by one copy. */
slot_range range_pool_take(range_pool *pool, uint32_t count);
void range_pool_give_back(range_pool *pool, slot_range range);

bool slot_range_follows(const slot_range *earlier, const slot_range *later);

#endif
