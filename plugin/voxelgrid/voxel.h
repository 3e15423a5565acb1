/* One voxel's sums, for the steps that do more with them than add. */
#ifndef VOXELGRID_VOXEL_H
#define VOXELGRID_VOXEL_H

#include "plugin/voxelgrid/blocks.h"

enum { VG_VOXEL_SLOTS = HC_SLOTS(VG_VOXELS) };
enum { VG_MAX_PRIMARY = 255 }; /* of red, green or blue */

typedef struct vg_voxel {
    int32_t tsdf;
    uint32_t weight;
    uint64_t color; /* zero in a map without colour */
} vg_voxel;

HC_FN vg_voxel vg_load_voxel(const vg_blocks *blocks, uint32_t row, int index)
{
    const vg_voxel voxel = {blocks->tsdf[row].voxels[index], blocks->weight[row].voxels[index],
                            blocks->color ? blocks->color[row].voxels[index] : 0};
    return voxel;
}

HC_FN void vg_store_voxel(const vg_blocks *blocks, uint32_t row, int index, vg_voxel voxel)
{
    blocks->tsdf[row].voxels[index] = voxel.tsdf;
    blocks->weight[row].voxels[index] = (uint16_t)voxel.weight;
    if (blocks->color) {
        blocks->color[row].voxels[index] = voxel.color;
    }
}

/* Whether some observations could have given these sums. Every step keeps this true. */
HC_FN bool vg_is_sound_geometry(int32_t tsdf, uint32_t weight)
{
    const int32_t limit = (int32_t)weight * VG_TRUNCATION_UNITS;
    return (tsdf <= limit) & (tsdf >= -limit);
}

HC_FN bool vg_is_sound_color(uint64_t color)
{
    const uint32_t limit = vg_color_count(color) * VG_MAX_PRIMARY;
    return (vg_color_sum(color, 0) <= limit) & (vg_color_sum(color, 1) <= limit) &
           (vg_color_sum(color, 2) <= limit);
}

/* The sum of `count` values, none beyond plus or minus `most`, that have this mean. */
HC_FN int32_t vg_sum_with_mean(float mean, uint32_t count, int32_t most)
{
    const float sum = hc_min(hc_max(mean, -(float)most), (float)most) * (float)(int32_t)count;
    const int32_t whole = (int32_t)(sum + (sum < 0.0F ? -0.5F : 0.5F));
    const int32_t limit = (int32_t)count * most;
    return HC_MIN(HC_MAX(whole, -limit), limit);
}

HC_FN uint64_t vg_color_with_means(const float means[3], uint32_t count)
{
    return vg_pack_color((uint32_t)vg_sum_with_mean(means[0], count, VG_MAX_PRIMARY),
                         (uint32_t)vg_sum_with_mean(means[1], count, VG_MAX_PRIMARY),
                         (uint32_t)vg_sum_with_mean(means[2], count, VG_MAX_PRIMARY), count);
}

/* The same means with no more than this weight and count of colours. */
HC_FN vg_voxel vg_thin(vg_voxel voxel, uint32_t weight, uint32_t count)
{
    const float means[3] = {vg_color_mean(voxel.color, 0), vg_color_mean(voxel.color, 1),
                            vg_color_mean(voxel.color, 2)};
    const int32_t tsdf = vg_sum_with_mean(vg_distance_mean(voxel.tsdf, (int32_t)voxel.weight),
                                          weight, VG_TRUNCATION_UNITS);
    const uint64_t color = vg_color_with_means(means, count);
    const vg_voxel thinner = {weight < voxel.weight ? tsdf : voxel.tsdf,
                              HC_MIN(weight, voxel.weight),
                              count < vg_color_count(voxel.color) ? color : voxel.color};
    return thinner;
}

/* The VG_INEXACT_* bits that thinning has earned. */
HC_FN uint32_t vg_losses(vg_voxel before, vg_voxel after)
{
    return (after.weight < before.weight ? (uint32_t)VG_INEXACT_GEOMETRY : 0U) |
           (after.color != before.color ? (uint32_t)VG_INEXACT_COLOR : 0U);
}

HC_FN void vg_note_inexact(const vg_blocks *blocks, uint32_t inexact)
{
    if (inexact & ~hc_atomic_load(&blocks->counters->inexact)) {
        hc_atomic_or(&blocks->counters->inexact, inexact);
    }
}

/* Brings this thread's voxels of a block down to the map's max_weight. */
HC_FN void vg_cap_block(const vg_blocks *blocks, uint32_t row)
{
    const uint32_t cap = blocks->max_weight;
    uint32_t inexact = 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        const vg_voxel voxel = vg_load_voxel(blocks, row, hc_slot_item(slot));
        const vg_voxel capped = vg_thin(voxel, cap, HC_MIN(cap, (uint32_t)VG_MAX_COLOR_COUNT));
        inexact |= vg_losses(voxel, capped);
        vg_store_voxel(blocks, row, hc_slot_item(slot), capped);
    }
    vg_note_inexact(blocks, inexact);
}

/* ---- For one thread, once the group has changed a block ---- */

HC_FN void vg_note_change(const vg_blocks *blocks, uint32_t row, uint64_t revision)
{
    blocks->states[row].changed = revision;
    hc_atomic_store64(&blocks->page_revisions[row / VG_PAGE_ROWS], revision);
}

HC_FN void vg_activate(const vg_blocks *blocks, uint32_t row, uint64_t revision)
{
    blocks->states[row].active = 1;
    blocks->states[row].born = revision;
    hc_atomic_add(&blocks->counters->active, 1);
}

/* ---- For the whole group, after a change of any kind. Each thread says whether its voxels have
 * weight, and the leader learns whether the change has emptied the block. ---- */

HC_FN bool vg_conclude_change(const vg_blocks *blocks, uint32_t row, bool has_weight,
                              uint64_t revision)
{
    has_weight = hc_group_any(has_weight);
    vg_block_state *state = &blocks->states[row];
    if (!hc_is_leader() || (!has_weight && !state->active)) {
        return false;
    }
    if (!state->active) {
        vg_activate(blocks, row, revision);
    }
    vg_note_change(blocks, row, revision);
    state->may_be_empty |= !has_weight; /* stays set, since a removal may be undone */
    return !has_weight;
}

/* `losses` are those of this thread's voxels. If no thread has any, nothing has changed. */
HC_FN bool vg_conclude_thinning(const vg_blocks *blocks, uint32_t row, uint32_t losses,
                                bool has_weight, uint64_t revision)
{
    vg_note_inexact(blocks, losses);
    return hc_group_any(losses != 0) && vg_conclude_change(blocks, row, has_weight, revision);
}

#endif
