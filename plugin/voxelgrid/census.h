/* A reduction that counts blocks and finds their extreme keys. */
#ifndef VOXELGRID_CENSUS_H
#define VOXELGRID_CENSUS_H

#include "hashcore/reduce.h"
#include "plugin/voxelgrid/blocks.h"

typedef struct vg_key_range {
    int32_t low[3], high[3]; /* both included */
} vg_key_range;

/* The extremes are kept as maxima of positive numbers, VG_KEY_BIAS plus and minus a key, so that
 * all results can start at zero. */
enum { VG_COUNT, VG_ABOVE, VG_BELOW = VG_ABOVE + 3, VG_CENSUS_RESULTS = VG_BELOW + 3 };

HC_FN void vg_count_key(hc_key key, int32_t *values)
{
    const int32_t words[3] = {key.x, key.y, key.z};
    values[VG_COUNT] = 1;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        values[VG_ABOVE + axis] = VG_KEY_BIAS + words[axis];
        values[VG_BELOW + axis] = VG_KEY_BIAS - words[axis];
    }
}

HC_ANYWHERE hc_reduction vg_census_into(void *results)
{
    hc_reduction reduction = {results, VG_CENSUS_RESULTS, {HC_SUM}};
    for (int i = VG_ABOVE; i < VG_CENSUS_RESULTS; i++) {
        reduction.ops[i] = HC_MAXIMUM;
    }
    return reduction;
}

/* All zero if no block was counted. */
HC_ANYWHERE vg_key_range vg_census_range(const int32_t *census)
{
    vg_key_range range = HC_ZEROED;
    for (int axis = 0; axis < 3 && census[VG_COUNT] > 0; axis++) {
        range.low[axis] = VG_KEY_BIAS - census[VG_BELOW + axis];
        range.high[axis] = census[VG_ABOVE + axis] - VG_KEY_BIAS;
    }
    return range;
}

#endif
