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

/* Three sweeps of a LiDAR in the generator's room, as shuffled PLY files with some points at zero,
 * and poses.txt. `change` may be NULL. */
const char *write_room_sweeps(const char *folder, pose_change *change);

#endif
