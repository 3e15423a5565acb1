/* Calls of the edit table that fail the test unless they succeed, and input for them. */
#ifndef TESTS_PLUGIN_EDITS_H
#define TESTS_PLUGIN_EDITS_H

#include "tests/plugin/subjects.h"
#include "tests/plugin/sweeps.h"
#include "tests/plugin/voxels.h"

#define ROOM_VOXEL 0.04 /* metres */

/* Takes fields of svx_map_desc. */
#define NEW_ROOM_MAP(...) NEW_MAP(.voxel_size = ROOM_VOXEL, __VA_ARGS__)

GPtrArray *room_views(uint32_t count); /* small and noisy */

/* Submits every `step`th view from `first` on. */
void submit_some(svx_map *map, const GPtrArray *views, uint32_t first, uint32_t step);

/* These two do not wait. */
svx_ticket remove_frame(svx_map *map, svx_frame frame);
svx_ticket remove_cloud(svx_map *map, svx_cloud cloud);

void merge(svx_map *map, svx_map *source, const double *pose);

/* Compares geometry_exact and color_exact. */
void assert_exactness(svx_map *map, bool geometry, bool color);

/* A frame of two blocks around (3, 3, 100) in a default map, for tests that need thousands. */
view *view_of_patch(double depth);

#endif
