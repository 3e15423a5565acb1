/* For work whose items each take their own way, such as rays. A thread takes HC_LANES items at once
 * and keeps each variable as an array by lane, and which items take part as a mask of lanes.
 *
 * A CPU gets SIMD from that. A GPU's thread has one lane, and so runs the plain code for one item.
 *
 *   HC_FOR_LANES(lane)           every lane; for arithmetic without branches
 *   HC_FOR_LANES_IN(lane, mask)  the lanes of a mask, one by one; for look-ups and stores */
#ifndef HASHCORE_LANES_H
#define HASHCORE_LANES_H

#include "hashcore/kernel.h"

#if defined(__AVX2__) && !defined(__CUDACC__) /* earlier SIMD cannot shift each lane by itself */
#define HC_LANES 16
#define HC_FOR_LANES(lane) HC_WIDE HC_INDEPENDENT for (int lane = 0; (lane) < HC_LANES; (lane)++)
#define HC_FOR_LANES_IN(lane, mask) HC_FOR_BITS (lane, mask)
#else
#define HC_LANES 1
#define HC_FOR_LANES(lane) for (int lane = 0; (lane) < 1; (lane)++)
#define HC_FOR_LANES_IN(lane, mask) for (int lane = 0; (lane) < 1 && (mask); (lane)++)
#endif

#define HC_ALL_LANES ((1U << HC_LANES) - 1)

/* Shares out `count` items of a group: this thread takes HC_LANES of them from each `first`. */
#define HC_FOR_PACKETS(first, count)                                                               \
    HC_ITEM_LOOP for (int first = hc_thread() * HC_LANES; (first) < (int)(count);                  \
                      (first) += HC_GROUP_THREADS * HC_LANES)

HC_FN uint32_t hc_lane_bit(bool flag, int lane)
{
    return (uint32_t)flag << lane;
}

HC_FN bool hc_has_lane(uint32_t mask, int lane)
{
    return (mask & 1U << lane) != 0;
}

/* The lanes that have an item, of `count` items in all, if lane 0 has item `first`. */
HC_FN uint32_t hc_lanes_below(uint64_t first, uint64_t count)
{
    return first >= count ? 0 : HC_ALL_LANES >> (HC_LANES - HC_MIN(count - first, HC_LANES));
}

#endif
