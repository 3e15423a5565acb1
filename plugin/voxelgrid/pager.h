/* Between touching and fusing, in a map that has outgrown its budget: bring the touched blocks into
 * the device's own memory.
 *
 * The rows from resident_rows on lie in host memory, at addresses that kernels can use like any
 * others. So paging is only a swap of two rows, and no other step needs to know of it. A hand goes
 * round the resident rows, and gives up the one that has gone longest without being swapped. */
#ifndef VOXELGRID_PAGER_H
#define VOXELGRID_PAGER_H

#include "plugin/voxelgrid/claims.h"
#include "plugin/voxelgrid/voxel.h"

typedef struct vg_page_args {
    vg_blocks blocks;
    uint64_t revision;
} vg_page_args;

/* Gives `marks` to a resident row that the batch does not touch. Each turn of the hand passes only
 * rows that end up marked, so the batch as a whole goes round once at most. */
HC_FN uint32_t vg_claim_resident_row(const vg_blocks *blocks, uint32_t marks)
{
    HC_ROLLED
    for (uint32_t turn = 0; turn < blocks->resident_rows; turn++) {
        const uint32_t row =
            (uint32_t)(hc_atomic_add64(&blocks->counters->hand, 1) % blocks->resident_rows);
        if (hc_atomic_swap_if(&blocks->states[row].marks, 0, marks) == 0) {
            return row;
        }
    }
    return HC_NONE;
}

/* Points a key's entry at another row. False if it does not lead to `from`, which is then free. */
HC_FN bool vg_redirect(const hc_table_view *table, hc_key key, uint32_t from, uint32_t to)
{
    const hc_query query = hc_query_int3(key);
    hc_probe probe = hc_start_probe(table, key);
    const bool found = hc_search_row(table, &query, HC_RACING, &probe) == from;
    if (found) {
        hc_publish(hc_entry_at(&probe), to);
    }
    return found;
}

/* All but the marks, which other groups are trying. */
HC_FN void vg_swap_states(vg_block_state *a, vg_block_state *b)
{
    enum { START = offsetof(vg_block_state, active), BYTES = sizeof(vg_block_state) - START };
    char kept[BYTES];
    memcpy(kept, (char *)a + START, BYTES);
    memcpy((char *)a + START, (char *)b + START, BYTES);
    memcpy((char *)b + START, kept, BYTES);
}

HC_FN void vg_swap_owners(const vg_page_args *args, uint32_t cold, uint32_t hot)
{
    const vg_blocks *blocks = &args->blocks;
    const hc_table_view *table = &blocks->table;
    const hc_query coming = hc_query_int3(vg_key_at(blocks, cold));
    const hc_query going = hc_query_int3(vg_key_at(blocks, hot));
    vg_block_state *state = &blocks->states[cold];
    vg_swap_states(state, &blocks->states[hot]);
    state->marks = 0;
    if (!vg_redirect(table, going.tag, hot, cold)) {
        const uint32_t position = state->place ^ hot;
        hc_put_row(table, position, cold);
        state->place = position ^ cold;
    }
    vg_redirect(table, coming.tag, cold, hot);
    hc_store_key(table, &coming, hot);
    hc_store_key(table, &going, cold);
    hc_atomic_store64(&blocks->page_revisions[hot / VG_PAGE_ROWS], args->revision);
    hc_atomic_store64(&blocks->page_revisions[cold / VG_PAGE_ROWS], args->revision);
}

/* A block that is not active is all zeros, and need not be fetched from the host. */
HC_FN void vg_swap_voxels(const vg_blocks *blocks, uint32_t cold, uint32_t hot, bool fetch)
{
    vg_voxel coming[VG_VOXEL_SLOTS] = HC_ZEROED;
    if (fetch) {
        HC_FOR_SLOTS (slot, VG_VOXELS) {
            coming[slot] = vg_load_voxel(blocks, cold, hc_slot_item(slot));
        }
    }
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        const int index = hc_slot_item(slot);
        vg_store_voxel(blocks, cold, index, vg_load_voxel(blocks, hot, index));
        vg_store_voxel(blocks, hot, index, coming[slot]);
    }
    for (uint32_t first = 0; first < blocks->channel_words; first += VG_VOXELS) {
        int32_t *cold_words = vg_channel_row(blocks, cold) + first;
        int32_t *hot_words = vg_channel_row(blocks, hot) + first;
        int32_t words[VG_VOXEL_SLOTS];
        HC_FOR_SLOTS (slot, VG_VOXELS) {
            words[slot] = fetch ? cold_words[hc_slot_item(slot)] : 0;
        }
        HC_FOR_SLOTS (slot, VG_VOXELS) {
            const int index = hc_slot_item(slot);
            cold_words[index] = hot_words[index];
            hot_words[index] = words[slot];
        }
    }
}

HC_FN void vg_page_in(const vg_page_args *args, uint32_t group)
{
    HC_SCRATCH uint32_t hot;
    const vg_blocks *blocks = &args->blocks;
    const uint32_t touched = blocks->counters->work_count;
    if (touched > blocks->resident_rows) { /* within the budget, they are fused where they lie */
        if (touched > blocks->budget_rows && group == 0 && hc_is_leader()) {
            hc_report_shortage(&blocks->table, VG_OVER_BUDGET);
        }
        return;
    }
    const uint32_t cold = blocks->work[group];
    if (cold < blocks->resident_rows || vg_is_short(blocks)) {
        return;
    }
    const bool fetch = blocks->states[cold].active;
    if (hc_is_leader()) {
        hot = vg_claim_resident_row(blocks, blocks->states[cold].marks);
    }
    hc_barrier();
    if (hot == HC_NONE) { /* it is fused where it lies */
        return;
    }
    vg_swap_voxels(blocks, cold, hot, fetch);
    if (hc_is_leader()) {
        vg_swap_owners(args, cold, hot);
        blocks->work[group] = hot;
    }
}
HC_KERNEL(vg_page_in, vg_page_args)

#endif
