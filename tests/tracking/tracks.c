#include "tests/tracking/tracks.h"

#include <string.h>

svx_tracking track(svx_map *map, svx_frame frame, const svx_track_desc *desc)
{
    svx_tracking found = {.struct_size = sizeof found};
    assert_ok(tracker_api->track(map, &frame, desc, &found, &last_error));
    return found;
}

svx_tracking track_and_fuse(svx_map *map, svx_frame frame, const svx_track_desc *desc)
{
    svx_tracking found = {.struct_size = sizeof found};
    svx_ticket ticket = UINT64_MAX;
    assert_ok(tracker_api->track_and_integrate(map, &frame, desc, &found, &ticket, &last_error));
    if (found.state == SVX_TRACK_LOST) {
        assert_int_equal(ticket, 0);
    } else {
        assert_true(report_of(map, ticket).pixels.used > 0);
    }
    return found;
}

svx_frame guessed_at(svx_frame frame, const double pose[16])
{
    memcpy(frame.pose, pose, sizeof frame.pose);
    return frame;
}

static vec3 turned(vec3 a, vec3 axis)
{
    const double angle = vec3_length(axis) * G_PI / 180;
    const vec3 unit = angle > 0 ? vec3_unit(axis) : axis;
    const vec3 across = vec3_cross(unit, a);
    return vec3_add(vec3_add(a, vec3_scale(across, sin(angle))),
                    vec3_scale(vec3_cross(unit, across), 1 - cos(angle)));
}

svx_frame nudged(svx_frame frame, vec3 shift, vec3 axis)
{
    const vec3 columns[4] = {vec3_turn(frame.pose, turned((vec3){1, 0, 0}, axis)),
                             vec3_turn(frame.pose, turned((vec3){0, 1, 0}, axis)),
                             vec3_turn(frame.pose, turned((vec3){0, 0, 1}, axis)),
                             vec3_move(frame.pose, shift)};
    for (int i = 0; i < 12; i++) {
        frame.pose[i] = vec3_at(columns[i % 4], i / 4);
    }
    return frame;
}

view *view_of_film(scene_camera camera, uint32_t frame)
{
    const scene_tour *tour = scene_find_tour("room-smooth");
    tour->place_camera(&camera, frame, FILM_FRAMES);
    return view_of(&tour->world, camera);
}

scene_camera small_camera(void)
{
    return scene_camera_of_size(160, 120);
}

vec3 position_of(const double pose[16])
{
    return vec3_move(pose, (vec3){0});
}

double metres_between(const double a[16], const double b[16])
{
    return vec3_length(vec3_sub(position_of(a), position_of(b)));
}

double degrees_between(const double a[16], const double b[16])
{
    double squared = 0;
    for (int i = 0; i < 12; i++) {
        squared += i % 4 < 3 ? (a[i] - b[i]) * (a[i] - b[i]) : 0;
    }
    return 2 * asin(fmin(sqrt(squared / 8), 1)) * 180 / G_PI;
}

void assert_trackings_equal(svx_tracking found, svx_tracking expected)
{
    assert_memory_equal(&found, &expected, sizeof found);
}
