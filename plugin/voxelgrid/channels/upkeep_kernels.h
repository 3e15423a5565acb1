/* The kernels behind upkeep.c. */
#ifndef VOXELGRID_CHANNELS_UPKEEP_KERNELS_H
#define VOXELGRID_CHANNELS_UPKEEP_KERNELS_H

#include "plugin/voxelgrid/channels/sums.h"
#include "plugin/voxelgrid/channels/values.h"

typedef struct vg_upkeep_args {
    vg_blocks blocks;
    vg_channels channels;
} vg_upkeep_args;

HC_FN vg_part vg_part_of(const vg_upkeep_args *grid, int channel, uint32_t row)
{
    const vg_part part = {&grid->blocks, &grid->channels.items[channel], row};
    return part;
}

typedef struct vg_follow_args {
    vg_upkeep_args grid;
    uint64_t factor, revision;
    bool in_view; /* for the rows that carve.h has listed; else for all */
} vg_follow_args;

HC_FN void vg_follow_weights(const vg_follow_args *args, uint32_t group)
{
    const vg_blocks *blocks = &args->grid.blocks;
    const uint32_t row = args->in_view ? blocks->work[blocks->counters->work_count + group] : group;
    const vg_thinning how = {args->factor, true};
    HC_ROLLED
    for (int i = 0; i < args->grid.channels.count && blocks->states[row].active; i++) {
        if (vg_thin_part(vg_part_of(&args->grid, i, row), how) && hc_is_leader()) {
            vg_note_change(blocks, row, args->revision);
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_follow_weights, vg_follow_args)

typedef struct vg_replace_args {
    vg_upkeep_args grid;
    hc_rows keys;
    const vg_value_set *values;
} vg_replace_args;

/* A value counts as often as its voxel weighs. `first` is the block's first element. */
HC_FN void vg_replace_part(vg_part part, vg_values values, size_t first)
{
    const int size = part.channel->size;
    const int team = vg_team_for(size);
    VG_FOR_ELEMENTS (voxel, VG_VOXELS, team) {
        const size_t element = first + (size_t)voxel;
        const bool given = values.steps && values.states[element] != VG_ABSENT;
        const int count = given ? (int)vg_weight_in(part, voxel) : 0;
        if (part.channel->is_label) {
            const vg_ballot ballot = {
                {count ? (uint32_t)count * VG_ONE_VOTE | vg_tag_of(values.steps[element]) : 0}};
            vg_ballots_in(part)[voxel] = ballot;
            continue;
        }
        int32_t *sums = vg_sums_in(part, voxel);
        VG_FOR_COMPONENTS (i, size, team) {
            sums[i] = count ? count * values.steps[element * (size_t)size + (size_t)i] : 0;
        }
        VG_FOR_COMPONENTS (only, 1, team) {
            vg_counts_in(part)[voxel] = count;
        }
    }
}

HC_FN void vg_replace_channels(const vg_replace_args *args, uint32_t group)
{
    const vg_values none = HC_ZEROED;
    const uint32_t row =
        vg_find(&args->grid.blocks, *(const hc_key *)hc_piece_at(&args->keys, group));
    HC_ROLLED
    for (int i = 0; i < args->grid.channels.count; i++) {
        vg_replace_part(vg_part_of(&args->grid, i, row),
                        args->values ? args->values->items[i] : none, (size_t)group * VG_VOXELS);
    }
}
HC_SCRATCHLESS_KERNEL(vg_replace_channels, vg_replace_args)

typedef struct vg_inspect_args {
    vg_upkeep_args grid;
    uint32_t *faults;
    uint32_t fault;
} vg_inspect_args;

/* Judges this thread's share. */
HC_FN bool vg_is_sound_part(vg_part part)
{
    const uint32_t limit = part.blocks->max_weight;
    const int team = vg_team_for(part.channel->size);
    uint32_t unsound = 0;
    VG_FOR_ELEMENTS (voxel, VG_VOXELS, team) {
        if (part.channel->is_label) {
            unsound |= !vg_is_sound_ballot(vg_ballots_in(part)[voxel], limit);
            continue;
        }
        const uint32_t count = vg_count_in(part, voxel);
        const int32_t *sums = vg_sums_in(part, voxel);
        unsound |= count > limit;
        VG_FOR_COMPONENTS (i, part.channel->size, team) {
            unsound |= !vg_is_sound_sum(sums[i], HC_MIN(count, limit));
        }
    }
    return !unsound;
}

HC_FN void vg_inspect_channels(const vg_inspect_args *args, uint32_t group)
{
    HC_ROLLED
    for (int i = 0; i < args->grid.channels.count; i++) {
        if (!vg_is_sound_part(vg_part_of(&args->grid, i, args->grid.blocks.work[group]))) {
            hc_atomic_or(args->faults, args->fault);
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_inspect_channels, vg_inspect_args)

typedef struct vg_sum_up_args {
    vg_blocks blocks;
    uint64_t *digest;
} vg_sum_up_args;

HC_FN void vg_sum_up_channels(const vg_sum_up_args *args, uint32_t row)
{
    const vg_blocks *blocks = &args->blocks;
    if (!blocks->states[row].active) {
        return;
    }
    const int32_t *words = vg_channel_row(blocks, row);
    uint64_t sum = 0;
    HC_FOR_ITEMS (i, blocks->channel_words) {
        const uint64_t mixed = hc_mix((uint64_t)i << 32 | (uint32_t)words[i]);
        sum += words[i] ? mixed : 0;
    }
    sum = hc_group_sum(sum);
    if (hc_is_leader() && sum != 0) {
        hc_atomic_add64(args->digest, hc_mix(hc_mix(~vg_packed_key_at(blocks, row)) + sum));
    }
}
HC_KERNEL(vg_sum_up_channels, vg_sum_up_args)

#endif
