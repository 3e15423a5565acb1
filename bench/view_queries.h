/* The cases that look into a map: from a camera, along rays and at points. */
#ifndef BENCH_VIEW_QUERIES_H
#define BENCH_VIEW_QUERIES_H

#include "bench/scan_bench.h"

/* How a raycast differs from 640x480 with depth, normal and colour, from the frame's pose. */
enum {
    ONLY_DEPTH = FIRST_OWN_FLAG << 0,
    THUMBNAIL = FIRST_OWN_FLAG << 1,
    FULL_HD = FIRST_OWN_FLAG << 2,
    OVERVIEW = FIRST_OWN_FLAG << 3, /* from the view that frames the whole map */
};

bool time_frustum(trial *run, GError **error);

bool prepare_raycast(trial *run, GError **error);
bool time_raycast(trial *run, GError **error);

/* One ray, along the axis of the frame's camera. */
bool prepare_pick(trial *run, GError **error);
bool time_pick(trial *run, GError **error);

/* A million rays from anywhere within the map's bounds, in any direction. */
bool prepare_rays(trial *run, GError **error);
bool time_rays(trial *run, GError **error);

/* A million points within a voxel of the surface, in no order. */
bool prepare_sample(trial *run, GError **error);
bool time_sample(trial *run, GError **error);

/* 128 voxels a side, around a point of the surface. */
bool prepare_box(trial *run, GError **error);
bool time_box(trial *run, GError **error);

/* Acquiring and releasing it. */
bool time_raw_view(trial *run, GError **error);

#endif
