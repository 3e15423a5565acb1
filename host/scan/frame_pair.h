/* Two frames of a scan with some motion between them, each fused alone into a coarse map on the
 * CPU. They can then be compared under any reading of their poses for the cost of a few rays. */
#ifndef HOST_SCAN_FRAME_PAIR_H
#define HOST_SCAN_FRAME_PAIR_H

#include "host/scan/observation.h"

/* A way to understand a scan's stored poses. */
typedef struct pose_reading {
    pose_convention convention;
    double stretch; /* of the positions. Depth that is read k times too large needs k */
} pose_reading;

/* Counts of rays, which add up over pairs. */
typedef struct ray_tally {
    uint32_t cast;
    uint32_t agreeing;
    uint32_t
        piercing; /* measured behind the other frame's surface, which occlusion cannot explain */
} ray_tally;

typedef struct lone_frame {
    size_t index; /* in the scan */
    frame_images images;
    observation seen;
    svx_map *map; /* in the frame's own axes */
} lone_frame;

typedef struct frame_pair {
    const svx_plugin *plugin;
    const scan *source;
    lone_frame frames[2];
    double median_range; /* metres, of the first; 0 if it has no valid depth */
} frame_pair;

/* Takes frame `anchor` and finds it a partner. False if there is none, or one of the two is of no
 * use; fusing reports a damaged frame. `pair` is to be cleared either way. */
bool frame_pair_open(frame_pair *pair, const svx_plugin *plugin, const scan *source, size_t anchor);
void frame_pair_clear(frame_pair *pair);

/* Compares each frame with the other's map, and adds the outcome to `tally`. */
void frame_pair_compare(const frame_pair *pair, pose_reading reading, ray_tally *tally);

/* From one frame's pose to another's: in radians, and in metres. */
double frame_turn(const scan *source, size_t from, size_t to);
double frame_shift(const scan *source, size_t from, size_t to);

#endif
