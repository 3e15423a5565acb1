/* Adds one observation of some voxels to a block's channel, or takes it out. Frames and clouds
 * differ only in how they come by it. All functions are for the whole group. */
#ifndef VOXELGRID_CHANNELS_OBSERVE_H
#define VOXELGRID_CHANNELS_OBSERVE_H

#include "plugin/voxelgrid/channels/fusion.h"
#include "plugin/voxelgrid/channels/sums.h"

enum { VG_NO_ELEMENT = -1 };

typedef struct vg_observe_args {
    vg_blocks blocks;
    vg_channels channels;
    vg_batch batch;
    const char *values; /* these three as in vg_channel_batch */
    size_t slot_bytes;
    uint32_t with_values;
    vg_change change;
} vg_observe_args;

/* In scratch: the observed voxels in any order, and the element that each gets. */
typedef struct vg_observed {
    uint32_t count;
    uint16_t voxels[VG_VOXELS];
    int elements[VG_VOXELS];
} vg_observed;

/* Some components of each element. */
typedef struct vg_components {
    const int16_t *steps;
    int stride;       /* steps from one element to the next */
    int first, count; /* of the channel's */
} vg_components;

HC_FN bool vg_change_applies(const vg_observe_args *args)
{
    return !args->blocks.table.counters->shortage &&
           (args->change != VG_TAKE || !args->blocks.counters->misfit);
}

HC_FN bool vg_takes_part(const vg_observe_args *args, const vg_channel *channel,
                         const vg_values *values)
{
    return (values->steps || args->change == VG_TRY_TAKING) &&
           (args->change == VG_ADD || !(args->blocks.counters->inexact & channel->inexact));
}

/* The values of one channel from a frame of the batch; absent if it has none. */
HC_FN vg_values vg_values_of(const vg_observe_args *args, int frame, int channel)
{
    const vg_values none = HC_ZEROED;
    const size_t start = vg_batch_slot(&args->batch, (uint32_t)frame) * args->slot_bytes;
    return args->with_values >> frame & 1
               ? ((const vg_value_set *)(args->values + start))->items[channel]
               : none;
}

HC_FN void vg_note_cut(const vg_observe_args *args, int frame, int channel, bool cut)
{
    uint32_t *figure =
        &args->batch.tallies[vg_batch_slot(&args->batch, (uint32_t)frame)].figures[VG_CHANNELS_CUT];
    if (cut && !(hc_atomic_load(figure) >> channel & 1)) {
        hc_atomic_or(figure, 1U << channel);
    }
}

HC_FN void vg_note_misfit(vg_part part, bool misfits)
{
    if (misfits) {
        hc_atomic_store(&part.blocks->counters->misfit, VG_MISFIT);
    }
}

/* Comes before the first vg_list_voxel. */
HC_FN void vg_start_list(vg_observed *observed)
{
    hc_barrier();
    if (hc_is_leader()) {
        observed->count = 0;
    }
    hc_barrier();
}

/* For one thread. Returns the voxel's place. */
HC_FN uint32_t vg_list_voxel(vg_observed *observed, int voxel)
{
    const uint32_t place = hc_scratch_add(&observed->count, 1);
    observed->voxels[place] = (uint16_t)voxel;
    return place;
}

/* ---- A vector's sums ---- */

/* A GPU's thread takes four components in one access. */
typedef struct vg_four_sums {
    alignas(16) int32_t items[4];
} vg_four_sums;

typedef struct vg_four_steps {
    alignas(8) int16_t items[4];
} vg_four_steps;

HC_FN void vg_add_four(int32_t *sums, const int16_t *steps, int sign)
{
    vg_four_sums changed = *(vg_four_sums *)sums;
    const vg_four_steps added = *(const vg_four_steps *)steps;
    HC_UNROLL
    for (int i = 0; i < 4; i++) {
        changed.items[i] += sign * added.items[i];
    }
    *(vg_four_sums *)sums = changed;
}

HC_FN void vg_prefetch_element(const void *start, int bytes)
{
    for (int offset = 0; HC_GROUP_THREADS == 1 && offset < bytes; offset += HC_CACHE_LINE) {
        hc_prefetch((const char *)start + offset);
    }
}

/* Called with a constant `width`, of components at a time. */
HC_FN void vg_add_sums_by(vg_part part, const vg_observed *observed, vg_components added, int sign,
                          int width)
{
    enum { AHEAD = 6 }; /* elements; a CPU does not foresee the jumps between them */
    const int team = vg_team_for(added.count / width);
    const int count = (int)observed->count;
    const int size = part.channel->size;
    int32_t *all_sums = vg_sums_in(part, 0) + added.first;
    VG_FOR_ELEMENTS (i, count, team) {
        if (added.count > 1 && i + AHEAD < count && observed->elements[i + AHEAD] >= 0) {
            vg_prefetch_element(all_sums + observed->voxels[i + AHEAD] * size, 4 * added.count);
            vg_prefetch_element(added.steps +
                                    (ptrdiff_t)observed->elements[i + AHEAD] * added.stride,
                                2 * added.count);
        }
        if (observed->elements[i] == VG_NO_ELEMENT) {
            continue;
        }
        int32_t *sums = all_sums + observed->voxels[i] * size;
        const int16_t *steps = added.steps + (ptrdiff_t)observed->elements[i] * added.stride;
        VG_FOR_COMPONENTS (c, added.count / width, team) {
            if (width == 4) {
                vg_add_four(&sums[4 * c], &steps[4 * c], sign);
            } else {
                sums[c] += sign * steps[c];
            }
        }
    }
}

HC_FN void vg_try_sums(vg_part part, const vg_observed *observed, vg_components taken)
{
    const int team = vg_team_for(taken.count);
    uint32_t misfits = 0;
    VG_FOR_ELEMENTS (i, observed->count, team) {
        const int voxel = observed->voxels[i];
        const int32_t left = vg_counts_in(part)[voxel] - 1;
        if (observed->elements[i] == VG_NO_ELEMENT || left < 0) {
            continue;
        }
        const int32_t *sums = vg_sums_in(part, voxel) + taken.first;
        const int16_t *steps = taken.steps + (ptrdiff_t)observed->elements[i] * taken.stride;
        VG_FOR_COMPONENTS (c, taken.count, team) {
            misfits |= !vg_is_sound_sum(sums[c] - steps[c], (uint32_t)left);
        }
    }
    vg_note_misfit(part, misfits);
}

/* A sum has room for one observation beyond the greatest count. */
HC_FN void vg_change_sums(vg_part part, vg_change change, const vg_observed *observed,
                          vg_components given)
{
    const int sign = change == VG_TAKE ? -1 : 1;
    if (change == VG_TRY_TAKING) {
        vg_try_sums(part, observed, given);
    } else if (given.count == 1) {
        const vg_components one = {given.steps, given.stride, given.first, 1};
        vg_add_sums_by(part, observed, one, sign, 1);
    } else if (HC_GROUP_THREADS > 1 && part.channel->size % 4 == 0) {
        vg_add_sums_by(part, observed, given, sign, 4);
    } else {
        vg_add_sums_by(part, observed, given, sign, 1);
    }
}

/* ---- Counts and votes, which come after all sums ---- */

/* Each observed voxel must have what is taken from it, and none keep more than its weight. */
HC_FN void vg_try_counts(vg_part part, const vg_observed *observed, vg_components taken)
{
    uint64_t excess = 0;
    bool misfits = false;
    HC_FOR_ITEMS (voxel, VG_VOXELS) {
        const uint32_t count = vg_count_in(part, voxel);
        excess += count - HC_MIN(count, vg_weight_in(part, voxel));
    }
    HC_FOR_ITEMS (i, observed->count) {
        const int voxel = observed->voxels[i];
        const ptrdiff_t element = observed->elements[i];
        if (element != VG_NO_ELEMENT) {
            const uint32_t count = vg_count_in(part, voxel);
            excess -= count > vg_weight_in(part, voxel);
            misfits |= part.channel->is_label
                           ? !vg_has_votes_for(vg_ballots_in(part)[voxel],
                                               vg_tag_of(taken.steps[element * taken.stride]))
                           : count == 0;
        }
    }
    excess = hc_group_sum(excess);
    vg_note_misfit(part, misfits || (hc_is_leader() && excess != 0));
}

HC_FN void vg_change_votes(vg_part part, vg_change change, const vg_observed *observed,
                           vg_components given)
{
    vg_ballot *ballots = vg_ballots_in(part);
    const uint32_t limit = part.blocks->max_weight;
    bool lost = false;
    HC_FOR_ITEMS (i, observed->count) {
        const ptrdiff_t element = observed->elements[i];
        if (element != VG_NO_ELEMENT) {
            vg_ballot *ballot = &ballots[observed->voxels[i]];
            const uint32_t tag = vg_tag_of(given.steps[element * given.stride]);
            *ballot = change == VG_TAKE ? vg_shift_votes(*ballot, tag, -1)
                                        : vg_vote(*ballot, tag, limit, &lost);
        }
    }
    vg_note_loss(part, lost);
}

HC_FN void vg_change_counts(vg_part part, vg_change change, const vg_observed *observed,
                            vg_components given)
{
    if (change == VG_TRY_TAKING) {
        vg_try_counts(part, observed, given);
        return;
    }
    if (part.channel->is_label) {
        vg_change_votes(part, change, observed, given);
        return;
    }
    int32_t *counts = vg_counts_in(part);
    int32_t most = 0;
    const int count = (int)observed->count;
    HC_FOR_ITEMS (i, count) {
        int32_t *changed = &counts[observed->voxels[i]];
        *changed += observed->elements[i] == VG_NO_ELEMENT ? 0 : change == VG_TAKE ? -1 : 1;
        most = HC_MAX(most, *changed);
    }
    if (hc_group_any((uint32_t)most > part.blocks->max_weight)) {
        const vg_thinning to_cap = {VG_KEEP_ALL, false};
        vg_thin_part(part, to_cap);
    }
}

#endif
