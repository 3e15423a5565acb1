/* Filling a fresh map with frames decoded beforehand. Making the map is left out of the time, and
 * the last synchronisation counts. */
#ifndef BENCH_FILLING_H
#define BENCH_FILLING_H

#include "bench/scan_bench.h"

/* How a case differs from queueing frames with colour into a presized map. */
enum {
    WAIT_AFTER_EACH = FIRST_OWN_FLAG << 0,
    DEPTH_ONLY = FIRST_OWN_FLAG << 1,
    NO_SIZE_HINT = FIRST_OWN_FLAG << 2,
    SLOWEST_FRAME = FIRST_OWN_FLAG << 3,
    CARVING = FIRST_OWN_FLAG << 4,
    WEIGHT_CAP = FIRST_OWN_FLAG << 5,
    FREE_SPACE = FIRST_OWN_FLAG << 6,
    HALF_BUDGET = FIRST_OWN_FLAG << 7,
};

bool create_trial_map(const trial *run, svx_map **map, GError **error);

/* For a case that is PINNED: copies the frames into one lent buffer. */
bool prepare_pinned_frames(trial *run, GError **error);

/* Fuses all frames, and sets the time of one. */
bool fill_map(trial *run, svx_map *map, GError **error);

/* The same, untimed, for the frames from `first` up to `end`. */
bool fuse_frames(trial *run, svx_map *map, size_t first, size_t end, GError **error);

/* A time counts only if the same work was done. */
bool check_same_map(trial *run, svx_map *map, GError **error);

/* Its amount is the bytes paged under a budget, and else the blocks. */
bool time_fusion(trial *run, GError **error);

#endif
