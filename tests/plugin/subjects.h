/* Maps that several suites look at, and seeded histories of a map. */
#ifndef TESTS_PLUGIN_SUBJECTS_H
#define TESTS_PLUGIN_SUBJECTS_H

#include "tests/plugin/views.h"
#include "tests/plugin/voxels.h"

#define BACK_WALL_DEPTH 2.003 /* metres */

/* Walls that face the origin and fill a default camera's view: one at WALL_DEPTH that was seen
 * once, and one at BACK_WALL_DEPTH that was seen twice. Their voxels are 1/64 m. */
svx_map *new_two_walls(uint32_t flags);

/* Each voxel from `low` to `high` on all axes differs in sign from its six neighbours, so every
 * cell has surface. A sketch map. */
svx_map *new_checkerboard(int low, int high);

/* One sheet of about 17,000 blocks, in a map for new_sheet_map. Sheets do not meet. */
svx_map *new_sheet_map(void);
void submit_sheet(svx_map *map, int number);

vec3 random_point(GRand *random, double reach); /* within `reach` of the origin on each axis */

#define HISTORY_VOXEL (1.0 / 64) /* metres; a power of two, so that lattice points are floats */
#define HISTORY_REACH 0.4        /* metres; nearly all of a history lies within this */

/* Takes fields of svx_map_desc. */
#define NEW_HISTORY_MAP(...) NEW_MAP(.voxel_size = HISTORY_VOXEL, __VA_ARGS__)

/* A small coloured patch with a step in it, somewhere near the origin. Patches cut through each
 * other, so later ones move and wear away the surfaces of earlier ones. */
view *random_patch(GRand *random);

/* Submits a few patches or erases some active blocks, whose keys it appends to `erased` unless that
 * is NULL. Equal maps take the same step for the same number. */
void take_step(svx_map *map, uint32_t number, GArray *erased);

svx_map *new_map_after_steps(uint32_t steps); /* those numbered from zero */

scene_camera history_camera(uint32_t number); /* sees a history from some side */

#endif
