/* Calls into the tracker table, and how far poses lie apart. */
#ifndef TESTS_TRACKING_TRACKS_H
#define TESTS_TRACKING_TRACKS_H

#include "tests/plugin/views.h"

enum { FILM_FRAMES = 120 }; /* for a round of the room; about 4 cm and 3 degrees apart */

/* Takes fields of svx_track_desc. */
#define TRACK_DESC(...) (&(svx_track_desc){.struct_size = sizeof(svx_track_desc), __VA_ARGS__})

/* `desc` may be NULL. */
svx_tracking track(svx_map *map, svx_frame frame, const svx_track_desc *desc);

/* Also fuses the frame, and checks that it gets a ticket unless it is lost. */
svx_tracking track_and_fuse(svx_map *map, svx_frame frame, const svx_track_desc *desc);

svx_frame guessed_at(svx_frame frame, const double pose[16]);

/* With its guess shifted, and turned about `axis` by that vector's length in degrees. Both are in
 * the camera's frame. */
svx_frame nudged(svx_frame frame, vec3 shift, vec3 axis);

view *view_of_film(scene_camera camera, uint32_t frame); /* of the room */
scene_camera small_camera(void);                         /* 160x120 */

vec3 position_of(const double pose[16]);
double metres_between(const double a[16], const double b[16]);
double degrees_between(const double a[16], const double b[16]);

#define assert_pose_near(pose, expected, metres, degrees)                                          \
    do {                                                                                           \
        assert_between(metres_between(pose, expected), 0, metres);                                 \
        assert_between(degrees_between(pose, expected), 0, degrees);                               \
    } while (0)

void assert_trackings_equal(svx_tracking found, svx_tracking expected);

#endif
