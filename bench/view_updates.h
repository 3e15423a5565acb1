/* The cases that keep a viewer's copy of a map up to date. */
#ifndef BENCH_VIEW_UPDATES_H
#define BENCH_VIEW_UPDATES_H

#include "bench/scan_bench.h"

/* Since the call before. */
bool time_changes(trial *run, GError **error);
bool time_changed_pieces(trial *run, GError **error);

bool time_all_pieces(trial *run, GError **error);
bool time_stream(trial *run, GError **error);
bool time_points(trial *run, GError **error);

/* A map of a flat wall, of about 1,000 or 100,000 blocks, in place of the scan's. */
bool prepare_small_wall(trial *run, GError **error);
bool prepare_large_wall(trial *run, GError **error);

bool observe_wall_corner(trial *run, GError **error);

/* After that. */
bool time_corner_changes(trial *run, GError **error);
bool time_corner_pieces(trial *run, GError **error);

typedef struct tally {
    const svx_api *api;
    double triangles;
} tally;

/* Takes a stream, and adds its triangles to the tally at `context`. */
int32_t count_triangles(void *context, const svx_pieces *part, double progress);

#endif
