/* The votes for the labels of one voxel.
 *
 * A slot holds votes in its high half and a label's tag in the low one, or is zero. Slots descend,
 * so the first is the winner, and equal votes give equal bits in whatever order they came. */
#ifndef VOXELGRID_CHANNELS_BALLOT_H
#define VOXELGRID_CHANNELS_BALLOT_H

#include "plugin/voxelgrid/channels/channel.h"

enum { VG_ONE_VOTE = 1 << 16, VG_TAG_BITS = VG_ONE_VOTE - 1 };

typedef struct vg_ballot {
    alignas(16) uint32_t slots[VG_BALLOT_SLOTS];
} vg_ballot;

HC_FN vg_ballot *vg_ballots_of(const vg_blocks *blocks, const vg_channel *channel, uint32_t row)
{
    return (vg_ballot *)vg_counts_of(blocks, channel, row);
}

/* Tags descend as labels ascend, and that of VG_NO_LABEL is zero. `value` is in steps. */
HC_FN uint32_t vg_tag_of(int value)
{
    return (uint32_t)(VG_NO_LABEL - VG_HALF_SPAN - value);
}

HC_FN uint16_t vg_winner(vg_ballot ballot)
{
    return (uint16_t)(VG_NO_LABEL - (ballot.slots[0] & VG_TAG_BITS));
}

HC_FN uint32_t vg_total_votes(vg_ballot ballot)
{
    uint32_t total = 0;
    HC_UNROLL
    for (int i = 0; i < VG_BALLOT_SLOTS; i++) {
        total += ballot.slots[i] / VG_ONE_VOTE;
    }
    return total;
}

HC_FN bool vg_has_votes_for(vg_ballot ballot, uint32_t tag)
{
    bool found = false;
    HC_UNROLL
    for (int i = 0; i < VG_BALLOT_SLOTS; i++) {
        found |= (ballot.slots[i] & VG_TAG_BITS) == tag;
    }
    return found;
}

/* Frees the slots without votes, and sorts. */
HC_FN vg_ballot vg_tidy(vg_ballot ballot)
{
    uint32_t *slots = ballot.slots;
    HC_UNROLL
    for (int i = 0; i < VG_BALLOT_SLOTS; i++) {
        slots[i] = slots[i] < VG_ONE_VOTE ? 0 : slots[i];
        HC_UNROLL
        for (int j = i; j > 0; j--) {
            const uint32_t lower = HC_MIN(slots[j - 1], slots[j]);
            slots[j - 1] = HC_MAX(slots[j - 1], slots[j]);
            slots[j] = lower;
        }
    }
    return ballot;
}

/* For a label that has a slot. */
HC_FN vg_ballot vg_shift_votes(vg_ballot ballot, uint32_t tag, int votes)
{
    HC_UNROLL
    for (int i = 0; i < VG_BALLOT_SLOTS; i++) {
        ballot.slots[i] += (ballot.slots[i] & VG_TAG_BITS) == tag ? (uint32_t)votes << 16 : 0;
    }
    return vg_tidy(ballot);
}

/* Adds one slot's worth of votes, which the total must have room for.
 *
 * With one label too many, all lose as many votes as the weakest has (Misra and Gries). A label
 * with over half of all votes loses no more than the others together, and so still wins. */
HC_FN vg_ballot vg_add_votes(vg_ballot ballot, uint32_t slot, bool *lost)
{
    if (vg_has_votes_for(ballot, slot & VG_TAG_BITS)) {
        return vg_shift_votes(ballot, slot & VG_TAG_BITS, (int)(slot / VG_ONE_VOTE));
    }
    uint32_t *last = &ballot.slots[VG_BALLOT_SLOTS - 1];
    const uint32_t loss = HC_MIN(*last, slot) & ~(uint32_t)VG_TAG_BITS;
    *last = HC_MAX(*last, slot);
    ballot = vg_tidy(ballot);
    if (loss == 0) {
        return ballot;
    }
    *lost = true;
    HC_UNROLL
    for (int i = 0; i < VG_BALLOT_SLOTS; i++) {
        ballot.slots[i] -= loss;
    }
    ballot.slots[0] += ballot.slots[0] < VG_ONE_VOTE ? VG_ONE_VOTE : 0; /* better than no label */
    return vg_tidy(ballot);
}

/* One observation. A full ballot moves a vote to it from every rival, to follow a change. Taking
 * only the strongest's would pull a leader that has under half of the votes down to a tie. */
HC_FN vg_ballot vg_vote(vg_ballot ballot, uint32_t tag, uint32_t limit, bool *lost)
{
    uint32_t votes = VG_ONE_VOTE;
    if (vg_total_votes(ballot) >= limit) {
        votes = 0;
        HC_UNROLL
        for (int i = 0; i < VG_BALLOT_SLOTS; i++) {
            const bool is_rival = ballot.slots[i] && (ballot.slots[i] & VG_TAG_BITS) != tag;
            ballot.slots[i] -= is_rival ? VG_ONE_VOTE : 0;
            votes += is_rival ? VG_ONE_VOTE : 0;
        }
        ballot = vg_tidy(ballot);
        *lost = true;
    } else if ((ballot.slots[0] & VG_TAG_BITS) == tag) {
        ballot.slots[0] += VG_ONE_VOTE;
        return ballot;
    }
    return vg_add_votes(ballot, votes | tag, lost);
}

/* The same shares of a lower total. What rounding leaves goes to the winner, which so stays one. */
HC_FN vg_ballot vg_thin_ballot(vg_ballot ballot, uint32_t total)
{
    const uint32_t before = vg_total_votes(ballot);
    uint32_t left = total;
    HC_UNROLL
    for (int i = VG_BALLOT_SLOTS - 1; i >= 0; i--) {
        const uint32_t votes = i > 0 ? ballot.slots[i] / VG_ONE_VOTE * total / before : left;
        ballot.slots[i] = votes * VG_ONE_VOTE | (ballot.slots[i] & VG_TAG_BITS);
        left -= votes;
    }
    return vg_tidy(ballot);
}

HC_FN vg_ballot vg_pool_ballots(vg_ballot ballot, vg_ballot added, uint32_t limit, bool *lost)
{
    const uint32_t own = vg_total_votes(ballot);
    const uint32_t total = own + vg_total_votes(added);
    if (total > limit) {
        const uint32_t kept = own * limit / total;
        ballot = own ? vg_thin_ballot(ballot, kept) : ballot;
        added = vg_thin_ballot(added, limit - kept);
        *lost = true;
    }
    HC_UNROLL
    for (int i = 0; i < VG_BALLOT_SLOTS; i++) {
        ballot = added.slots[i] ? vg_add_votes(ballot, added.slots[i], lost) : ballot;
    }
    return ballot;
}

/* Whether some votes could have given it. */
HC_FN bool vg_is_sound_ballot(vg_ballot ballot, uint32_t limit)
{
    bool sound = vg_total_votes(ballot) <= limit;
    HC_UNROLL
    for (int i = 0; i < VG_BALLOT_SLOTS; i++) {
        const uint32_t slot = ballot.slots[i];
        sound &= slot == 0 || (slot >= VG_ONE_VOTE && (slot & VG_TAG_BITS) != 0);
        HC_UNROLL
        for (int j = 0; j < i; j++) {
            sound &=
                slot == 0 || (slot < ballot.slots[j] && (slot ^ ballot.slots[j]) & VG_TAG_BITS);
        }
    }
    return sound;
}

#endif
