/* One line of an exact distance transform. Each place on the line has a cost, and the result at p
 * is the least of cost + 2 * (p - place)^2: the lower envelope of some parabolas.
 *
 * A cost is twice a squared distance in voxels, plus 1 if that is to a sheltered site. */
#ifndef DISTANCE_ENVELOPE_H
#define DISTANCE_ENVELOPE_H

#include "plugin/voxelgrid/distance/tiles.h"

enum {
    VG_MAX_RANGE = 512, /* voxels */
    VG_COST_BITS = 20,
    VG_NO_COST = (1 << VG_COST_BITS) - 1,
    VG_MAX_LINE = 1 << (32 - VG_COST_BITS) /* places */
};

static_assert(2 * VG_MAX_RANGE * VG_MAX_RANGE + 1 < VG_NO_COST, "a cost and a place share a word");

typedef struct vg_parabola {
    int place, cost;
} vg_parabola;

/* Starts zeroed but for `stack`, which may be the memory that the costs are read from. Its words
 * are a tile's edge apart, with those of neighbouring lines between them. */
typedef struct vg_envelope {
    uint32_t *stack;
    int size, passed;
    /* The last two while it is built; while it is read, the lowest and the next. */
    vg_parabola first, second;
} vg_envelope;

HC_FN vg_parabola vg_parabola_at(const vg_envelope *envelope, int index)
{
    const uint32_t word = envelope->stack[index * VG_TILE_EDGE];
    const vg_parabola parabola = {(int)(word >> VG_COST_BITS), (int)(word & VG_NO_COST)};
    return parabola;
}

HC_FN int vg_height_at(vg_parabola parabola, int place)
{
    return parabola.cost + 2 * (place - parabola.place) * (place - parabola.place);
}

/* Whether the middle one of three is nowhere the lowest. */
HC_FN bool vg_is_hidden(vg_parabola left, vg_parabola middle, vg_parabola right)
{
    const int rise = vg_height_at(middle, 0) - vg_height_at(left, 0);
    const int next_rise = vg_height_at(right, 0) - vg_height_at(middle, 0);
    return (int64_t)rise * (right.place - middle.place) >=
           (int64_t)next_rise * (middle.place - left.place);
}

/* Call by ascending place, from 0 up. */
HC_FN void vg_envelope_add(vg_envelope *envelope, int place, int cost)
{
    const vg_parabola added = {place, cost};
    if (cost == VG_NO_COST) {
        return;
    }
    while (envelope->size >= 2 && vg_is_hidden(envelope->first, envelope->second, added)) {
        envelope->size--;
        envelope->second = envelope->first;
        envelope->first = vg_parabola_at(envelope, HC_MAX(envelope->size - 2, 0));
    }
    envelope->stack[envelope->size++ * VG_TILE_EDGE] =
        (uint32_t)place << VG_COST_BITS | (uint32_t)cost;
    envelope->first = envelope->second;
    envelope->second = added;
}

HC_FN void vg_envelope_advance(vg_envelope *envelope)
{
    const vg_parabola beyond = {0, 1 << 30}; /* above every other */
    envelope->first = envelope->second;
    envelope->second =
        envelope->passed < envelope->size ? vg_parabola_at(envelope, envelope->passed++) : beyond;
}

HC_FN void vg_envelope_finish(vg_envelope *envelope)
{
    vg_envelope_advance(envelope);
    vg_envelope_advance(envelope);
}

/* Call by ascending place. VG_NO_COST where it is above `most`. */
HC_FN int vg_envelope_at(vg_envelope *envelope, int place, int most)
{
    while (vg_height_at(envelope->second, place) < vg_height_at(envelope->first, place)) {
        vg_envelope_advance(envelope);
    }
    const int cost = vg_height_at(envelope->first, place);
    return cost <= most ? cost : (int)VG_NO_COST;
}

#endif
