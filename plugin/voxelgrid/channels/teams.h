/* Shares out elements of many components. On a GPU a team of neighbouring threads takes an element,
 * so that their accesses coalesce. On a CPU the loop over components becomes SIMD. */
#ifndef VOXELGRID_CHANNELS_TEAMS_H
#define VOXELGRID_CHANNELS_TEAMS_H

#include "hashcore/kernel.h"

/* A team has 2 to the power of this many threads. */
HC_FN int vg_team_for(int components)
{
    int team = 0;
    while (2 << team <= HC_MIN(components, HC_GROUP_THREADS)) {
        team++;
    }
    return team;
}

#define VG_FOR_ELEMENTS(element, count, team)                                                      \
    HC_ROLLED for (int element = hc_thread() >> (team); (element) < (int)(count);                  \
                   (element) += HC_GROUP_THREADS >> (team))

#define VG_FOR_COMPONENTS(component, count, team)                                                  \
    for (int component = hc_thread() & ((1 << (team)) - 1), component##_end = (count);             \
         (component) < component##_end; (component) += 1 << (team))

#endif
