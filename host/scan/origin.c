/* Where a map's origin goes, so that its floats resolve a scan in survey coordinates. */
#include "host/scan/scan.h"

#include <math.h>

/* Within both of these of zero, a float is off by at most 0.03 mm and 1/500 of a voxel. */
#define NEAR_METRES 1000.0
#define NEAR_VOXELS 65536.0

#define STEP_BLOCKS 125.0 /* 1,000 voxels, which makes the origin a round number */

void scan_choose_origin(const scan *source, double voxel_size, double origin[3])
{
    const double *first = source->first_position;
    const double farthest = fmax(fabs(first[0]), fmax(fabs(first[1]), fabs(first[2])));
    const bool is_far =
        isfinite(farthest) && farthest > fmin(NEAR_METRES, NEAR_VOXELS * voxel_size);
    const double step = STEP_BLOCKS * SVX_BLOCK_EDGE * voxel_size;
    for (int axis = 0; axis < 3; axis++) {
        origin[axis] = is_far ? round(first[axis] / step) * step + 0.0 : 0; /* never minus zero */
    }
}
