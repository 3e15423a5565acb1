#include "host/viewer/range_pool.h"

static int compare_addresses(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    const slot_range *a = left;
    const slot_range *b = right;
    if (a->page != b->page) {
        return a->page < b->page ? -1 : 1;
    }
    return (a->first > b->first) - (a->first < b->first);
}

static slot_range *gap_of(GTreeNode *node)
{
    return node ? g_tree_node_key(node) : NULL;
}

static slot_range *add_gap(range_pool *pool, slot_range range)
{
    slot_range *gap = g_memdup2(&range, sizeof range);
    g_tree_insert(pool->gaps, gap, NULL);
    return gap;
}

range_pool range_pool_make(uint32_t page_slots)
{
    range_pool pool = {.page_slots = page_slots,
                       .gaps = g_tree_new_full(compare_addresses, NULL, g_free, NULL)};
    add_gap(&pool, (slot_range){.page = UINT32_MAX}); /* empty, so that every range has a next */
    return pool;
}

void range_pool_clear(range_pool *pool)
{
    g_clear_pointer(&pool->gaps, g_tree_unref);
}

bool slot_range_follows(const slot_range *earlier, const slot_range *later)
{
    return earlier->page == later->page && earlier->first + earlier->count == later->first;
}

/* Searches from `node` up to `end`, which is NULL for the end of the pool. */
static slot_range *first_fit(GTreeNode *node, const GTreeNode *end, uint32_t count)
{
    for (; node != end; node = g_tree_node_next(node)) {
        if (gap_of(node)->count >= count) {
            return gap_of(node);
        }
    }
    return NULL;
}

slot_range range_pool_take(range_pool *pool, uint32_t count)
{
    GTreeNode *start = g_tree_lower_bound(pool->gaps, &pool->last);
    slot_range *gap = first_fit(start, NULL, count);
    if (!gap) {
        gap = first_fit(g_tree_node_first(pool->gaps), start, count);
    }
    if (!gap) {
        gap = add_gap(pool, (slot_range){pool->pages++, 0, pool->page_slots});
    }
    pool->last = (slot_range){gap->page, gap->first, count};
    if (gap->count == count) {
        g_tree_remove(pool->gaps, gap);
    } else { /* a gap that shrinks or grows keeps its place among the others */
        gap->first += count;
        gap->count -= count;
    }
    return pool->last;
}

void range_pool_give_back(range_pool *pool, slot_range range)
{
    GTreeNode *next = g_tree_upper_bound(pool->gaps, &range);
    slot_range *after = gap_of(next);
    slot_range *before = gap_of(g_tree_node_previous(next));
    if (slot_range_follows(&range, after)) {
        range.count += after->count;
        g_tree_remove(pool->gaps, after);
    }
    if (before && slot_range_follows(before, &range)) {
        before->count += range.count;
    } else {
        add_gap(pool, range);
    }
}
