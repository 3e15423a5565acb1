/* Completes the frames of a scan whose poses are to be found by tracking. */
#ifndef HOST_SCAN_START_H
#define HOST_SCAN_START_H

#include "host/scan/draft.h"

/* Makes sure that the draft's frame `first` has a pose to start from, and says which. */
void draft_choose_start(scan_draft *draft, guint first);

/* Where one file holds a frame's pose and its intrinsics, a frame without it lacks both. */
void draft_lend_intrinsics(scan_draft *draft);

#endif
