/* Scans with poses of a test's choice. Each function returns its folder. */
#ifndef TESTS_HOST_SCANS_H
#define TESTS_HOST_SCANS_H

#include "tests/host/files.h"

#include "data/scene.h"

/* Rewrites the sensor-to-world pose of the frame at that position. */
typedef void pose_change(double pose[16], size_t position);

extern const vec3 survey_point; /* metres */
void move_to_survey_point(double pose[16], size_t position);
void invert(double pose[16], size_t position);

/* Makes `folder` a copy of a 7-Scenes scan, with frames named frame-0 and up. */
const char *copy_reposed(const char *from, const char *folder, pose_change *change);

/* Depth images in the 7-Scenes layout, from a smooth round of the generator's room in WALK_STOPS
 * steps. `stops` lists those to take, and ends with -1; ASTRAY is a close-up of a ball. Only the
 * first `posed` get a pose file. `change` may be NULL. */
enum { WALK_STOPS = 120, ASTRAY = WALK_STOPS, WALK_WIDTH = 160, WALK_HEIGHT = 120 };
#define STOPS(...) ((const int[]){__VA_ARGS__, -1})
const char *write_walk(const char *folder, const int *stops, size_t posed, pose_change *change);
scene_camera walk_camera(int stop);

/* Three sweeps of a LiDAR in the generator's room, as shuffled PLY files with some points at zero,
 * and poses.txt. `change` may be NULL. */
const char *write_room_sweeps(const char *folder, pose_change *change);

#endif
