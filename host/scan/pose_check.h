/* Whether a scan's frames fit together and, if not, under which options they would. */
#ifndef HOST_SCAN_POSE_CHECK_H
#define HOST_SCAN_POSE_CHECK_H

#include "host/scan/observation.h"

#define USUAL_DEPTH_SCALES 1000, 5000 /* units per metre */

typedef struct pose_verdict {
    char *warning; /* NULL if nothing speaks against the poses; the caller frees it */
    enum { BLAMES_NOTHING, BLAMES_POSES, BLAMES_DEPTH_SCALE } blames;
    double median_range; /* metres, of a typical frame, in range or not; 0 if unknown */
} pose_verdict;

/* Reads a few frames again, and touches no map but its own: it may run while the scan is fused.
 * `convention` is the one that the scan was opened with. Needs the core and the sensor table. */
pose_verdict pose_check(const svx_plugin *plugin, const scan *source, pose_convention convention);

#endif
