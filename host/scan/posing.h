/* Pairs a scan's frames with the poses of a trajectory: by stamp, time or number, or in order. */
#ifndef HOST_SCAN_POSING_H
#define HOST_SCAN_POSING_H

#include "host/scan/draft.h"

/* Replaces the poses of all frames with those at `path`, in any form that trajectory_read takes. */
bool draft_read_trajectory(scan_draft *draft, const char *path, GError **error);

/* The same for the first of `names` that is in the scan's folder; the error names the very first.
 */
bool draft_find_trajectory(scan_draft *draft, const char *const *names, GError **error);

/* For folders of no particular dataset: poses.txt and the like. */
bool draft_find_usual_trajectory(scan_draft *draft, GError **error);

#endif
