/* Whether a scan's frames fit together and, if not, under which options they would. */
#ifndef HOST_CLI_POSE_CHECK_H
#define HOST_CLI_POSE_CHECK_H

#include "host/cli/fusion.h"

#define USUAL_DEPTH_SCALES                                                                         \
    {                                                                                              \
        1000, 5000                                                                                 \
    } /* units per metre */

typedef struct pose_verdict {
    char *warning; /* NULL if nothing speaks against the poses; the caller frees it */
    enum { BLAMES_NOTHING, BLAMES_POSES, BLAMES_DEPTH_SCALE } blames;
    double median_range; /* metres, of a typical frame, in range or not; 0 if unknown */
} pose_verdict;

/* Reads a few frames again, and touches no map but its own: it may run while the scan is fused. */
pose_verdict pose_check(const fusion *job);

#endif
