/* What names a frame in a trajectory: its time or, in a scan without times, its index. */
#ifndef HOST_SCAN_STAMPS_H
#define HOST_SCAN_STAMPS_H

#include "host/scan/draft.h"

/* Stamps the frames that have a depth file, so the stamps depend on neither poses nor --frames. */
void draft_stamp_frames(scan_draft *draft);

/* Of draft_frame: those frames, by ascending stamp. */
GPtrArray *draft_stamped_frames(const scan_draft *draft);

/* The one of them with that time, to within a rounding, or with that index; else NULL. */
draft_frame *stamped_at_time(const GPtrArray *stamped, double time);
draft_frame *stamped_at_index(const GPtrArray *stamped, double index);

#endif
