/* What is said of one point, voxel or cell, and writing it to the host's arrays. */
#ifndef DISTANCE_ANSWER_H
#define DISTANCE_ANSWER_H

#include "plugin/voxelgrid/distance/air_view.h"
#include "plugin/voxelgrid/distance/reading.h"

typedef struct vg_answer {
    float distance; /* metres */
    float slope[3]; /* of any length */
    int state;
} vg_answer;

HC_FN void vg_give_answer(const hc_rows arrays[VG_READ_ARRAYS], uint64_t index,
                          const vg_answer *answer)
{
    if (arrays[VG_READ_DISTANCE].count > 0) {
        *(float *)hc_piece_at(&arrays[VG_READ_DISTANCE], index) = answer->distance;
    }
    if (arrays[VG_READ_GRADIENT].count > 0) {
        float *gradient = (float *)hc_piece_at(&arrays[VG_READ_GRADIENT], index);
        const float scale = 1.0F / sqrtf(hc_max(vg_squared_length(answer->slope), 1e-30F));
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            gradient[axis] = answer->slope[axis] * scale;
        }
    }
    if (arrays[VG_READ_STATE].count > 0) {
        *(uint8_t *)hc_piece_at(&arrays[VG_READ_STATE], index) = (uint8_t)answer->state;
    }
}

HC_FN vg_space_cursor vg_new_space_cursor(void)
{
    const vg_space_cursor cursor = {vg_new_cursor(), vg_new_cursor()};
    return cursor;
}

#endif
