/* How the blocks that a frame or a cloud touches get their rows. */
#ifndef VOXELGRID_CLAIMS_H
#define VOXELGRID_CLAIMS_H

#include "plugin/voxelgrid/blocks.h"

enum { VG_ROLL_BITS = 1 << 26 };

/* A dry run counts the blocks in a few megabytes, and gives no rows. Keys that share a bit count
 * once, so it never counts too many. */
typedef struct vg_roll {
    uint32_t count;
    uint32_t bits[VG_ROLL_BITS / 32];
} vg_roll;

typedef struct vg_claims {
    vg_blocks blocks;
    vg_roll *roll;       /* NULL unless this is a dry run; starts zeroed */
    uint32_t roll_limit; /* a greater count is reported as a shortage */
} vg_claims;

HC_FN bool vg_is_short(const vg_blocks *blocks)
{
    return hc_atomic_load(&blocks->table.counters->shortage) != 0;
}

HC_FN void vg_enrol(const vg_claims *claims, uint64_t packed_key)
{
    const uint32_t bit = (uint32_t)hc_mix(packed_key) % VG_ROLL_BITS;
    uint32_t *word = &claims->roll->bits[bit / 32];
    const uint32_t mask = 1U << bit % 32;
    if (!(hc_atomic_load(word) & mask) && !(hc_atomic_or(word, mask) & mask) &&
        hc_atomic_add(&claims->roll->count, 1) >= claims->roll_limit) {
        hc_report_shortage(&claims->blocks.table, HC_SHORT_OF_ROWS);
    }
}

/* Both give HC_NONE if there is none to be had. Free rows must hold zeros. */
HC_FN uint32_t vg_claim_row(const hc_table_view *table, hc_key key)
{
    const hc_query query = hc_query_int3(key);
    hc_entry *won = NULL;
    const uint32_t row = hc_find_or_claim(table, &query, &won);
    return won ? hc_complete_entry(table, &query, won, false, NULL) : row;
}

HC_FN uint32_t vg_row_for(const vg_claims *claims, uint64_t packed_key)
{
    if (claims->roll) {
        vg_enrol(claims, packed_key);
        return HC_NONE;
    }
    return vg_claim_row(&claims->blocks.table, vg_unpack_key(packed_key));
}

HC_FN void vg_add_to_work(const vg_blocks *blocks, uint32_t row)
{
    blocks->work[hc_atomic_add(&blocks->counters->work_count, 1)] = row;
}

#endif
