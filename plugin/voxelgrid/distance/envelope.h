/* Lines of an exact distance transform, one for each lane. Each place on a line has a cost, and the
 * result at p is the least of cost + 2 * (p - place)^2: the lower envelope of some parabolas.
 *
 * A cost is twice a squared distance in voxels, plus 1 if that is to a sheltered site. */
#ifndef DISTANCE_ENVELOPE_H
#define DISTANCE_ENVELOPE_H

#include "hashcore/lanes.h"
#include "plugin/voxelgrid/distance/tiles.h"

enum {
    VG_MAX_RANGE = 512, /* voxels */
    VG_COST_BITS = 20,
    VG_NO_COST = (1 << VG_COST_BITS) - 1,
    VG_MAX_LINE = 1 << (32 - VG_COST_BITS) /* places */
};

static_assert(2 * VG_MAX_RANGE * VG_MAX_RANGE + 1 < VG_NO_COST, "a cost and a place share a word");

/* Starts zeroed but for `stacks`, which may be the memory that the costs are read from. A lane's
 * words are a tile's edge apart, with those of the next lanes between them. */
typedef struct vg_envelopes {
    uint32_t *stacks;
    int size[HC_LANES], passed[HC_LANES];
    /* Two parabolas: while they are added, the last two; then the lowest and the next. */
    int place[2][HC_LANES], cost[2][HC_LANES];
} vg_envelopes;

/* Replaces one of those two by one from the stack, and the other by the one that it was. */
HC_FN void vg_shift_in(vg_envelopes *lines, int lane, int which, uint32_t word)
{
    lines->place[!which][lane] = lines->place[which][lane];
    lines->cost[!which][lane] = lines->cost[which][lane];
    lines->place[which][lane] = (int)(word >> VG_COST_BITS);
    lines->cost[which][lane] = (int)(word & VG_NO_COST);
}

HC_FN int vg_height_at(const vg_envelopes *lines, int lane, int which, int place)
{
    const int way = place - lines->place[which][lane];
    return lines->cost[which][lane] + 2 * way * way;
}

/* The lanes whose last parabola is nowhere the lowest, once there is one more. */
HC_FN uint32_t vg_hidden_by(const vg_envelopes *lines, int place, const int costs[HC_LANES])
{
    uint32_t hidden = 0;
    HC_FOR_LANES (lane) {
        const int middle = vg_height_at(lines, lane, 1, 0);
        const int rise = middle - vg_height_at(lines, lane, 0, 0);
        const int next_rise = costs[lane] + 2 * place * place - middle;
        const int run = lines->place[1][lane] - lines->place[0][lane];
        const int next_run = place - lines->place[1][lane];
        const int bend = (int)(((int64_t)rise * next_run - (int64_t)next_rise * run) >> 32);
        hidden |= hc_lane_bit((lines->size[lane] >= 2) & (bend >= 0), lane);
    }
    return hidden;
}

/* Call by ascending place, from 0 up. */
HC_FN void vg_envelopes_add(vg_envelopes *lines, int place, const int costs[HC_LANES])
{
    uint32_t adding = 0;
    HC_FOR_LANES (lane) {
        adding |= hc_lane_bit(costs[lane] != VG_NO_COST, lane);
    }
    for (uint32_t hidden = adding; hidden;) {
        hidden &= vg_hidden_by(lines, place, costs);
        HC_FOR_LANES_IN (lane, hidden) {
            lines->size[lane]--;
            const int below = HC_MAX(lines->size[lane] - 2, 0);
            vg_shift_in(lines, lane, 0, lines->stacks[below * VG_TILE_EDGE + lane]);
        }
    }
    HC_FOR_LANES_IN (lane, adding) {
        lines->stacks[lines->size[lane] * VG_TILE_EDGE + lane] =
            (uint32_t)place << VG_COST_BITS | (uint32_t)costs[lane];
    }
    HC_FOR_LANES (lane) {
        const bool added = costs[lane] != VG_NO_COST;
        lines->size[lane] += added;
        lines->place[0][lane] = added ? lines->place[1][lane] : lines->place[0][lane];
        lines->cost[0][lane] = added ? lines->cost[1][lane] : lines->cost[0][lane];
        lines->place[1][lane] = added ? place : lines->place[1][lane];
        lines->cost[1][lane] = added ? costs[lane] : lines->cost[1][lane];
    }
}

HC_FN void vg_envelopes_advance(vg_envelopes *lines, uint32_t lanes)
{
    HC_FOR_LANES_IN (lane, lanes) {
        const int next = lines->passed[lane]++;
        const bool has_next = next < lines->size[lane];
        vg_shift_in(lines, lane, 1, has_next ? lines->stacks[next * VG_TILE_EDGE + lane] : 0);
        lines->cost[1][lane] += has_next ? 0 : 1 << 30; /* above every other */
    }
}

HC_FN void vg_envelopes_finish(vg_envelopes *lines)
{
    vg_envelopes_advance(lines, HC_ALL_LANES);
    vg_envelopes_advance(lines, HC_ALL_LANES);
}

/* Call by ascending place. Gives VG_NO_COST for a cost above `most`. */
HC_FN void vg_envelopes_at(vg_envelopes *lines, int place, int most, int costs[HC_LANES])
{
    for (uint32_t behind = HC_ALL_LANES; behind;) {
        behind = 0;
        HC_FOR_LANES (lane) {
            const int height = vg_height_at(lines, lane, 0, place);
            costs[lane] = height <= most ? height : (int)VG_NO_COST;
            behind |= hc_lane_bit(vg_height_at(lines, lane, 1, place) < height, lane);
        }
        vg_envelopes_advance(lines, behind);
    }
}

#endif
