/* Finds out what size of image a scan's intrinsics are for. */
#ifndef HOST_SCAN_CAMERA_FIT_H
#define HOST_SCAN_CAMERA_FIT_H

#include "host/scan/draft.h"

/* Completes the cameras of the selected frames, going by the first depth image. */
bool draft_fit_cameras(scan_draft *draft, GError **error);

#endif
