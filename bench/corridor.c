#include "bench/corridor.h"

#include <string.h>

#define PERIOD 1.6 /* metres */

enum { PERIOD_FRAMES = 32, PERIODS_IN_SIGHT = 5 /* a frame's depth ends at 5 m */ };

/* 4 m wide and 3 m high. */
static const scene_shape shell[] = {
    {SHAPE_PLANE, {170, 140, 100}, {0, -1.503, 0}, .normal = {0, 1, 0}, .tile = PERIOD / 4},
    {SHAPE_PLANE, {235, 235, 225}, {0, 1.503, 0}, .normal = {0, -1, 0}, .tile = PERIOD / 2},
    {SHAPE_PLANE, {120, 160, 190}, {-2.003, 0, 0}, .normal = {1, 0, 0}, .tile = PERIOD / 8},
    {SHAPE_PLANE, {200, 190, 140}, {2.003, 0, 0}, .normal = {-1, 0, 0}},
};

/* These come again in each period. */
static const scene_shape fittings[] = {
    {SHAPE_BOX, {150, 60, 50}, {-1.9, 0, 0.31}, .half_size = {0.17, 1.6, 0.13}},
    {SHAPE_BOX, {60, 110, 70}, {1.6, -1.2, 0.93}, .half_size = {0.35, 0.4, 0.29}, .tile = 0.1},
    {SHAPE_SPHERE, {220, 170, 40}, {2.1, 0.4, 0.5}, .radius = 0.45},
    {SHAPE_SPHERE, {90, 80, 160}, {-0.9, -1.45, 1.1}, .radius = 0.3},
};

/* It sways as a walker does. */
static void place_camera(scene_camera *camera, uint32_t frame, uint32_t frame_count)
{
    const double share = (double)frame / frame_count;
    const double sway = sin(2 * G_PI * share);
    const vec3 eye = {0.05 * sway, 0, PERIOD * share};
    scene_camera_look_at(camera, eye, vec3_add(eye, (vec3){0.1 * sway, -0.05, 1}));
}

bool corridor_render(sensor_input *period, uint32_t width, uint32_t height, const device *place,
                     GError **error)
{
    enum { SHELL = G_N_ELEMENTS(shell), FITTINGS = G_N_ELEMENTS(fittings) };
    scene_shape shapes[SHELL + PERIODS_IN_SIGHT * FITTINGS];
    memcpy(shapes, shell, sizeof shell);
    scene_shape *next = shapes + SHELL;
    for (int number = 0; number < PERIODS_IN_SIGHT; number++) {
        for (int i = 0; i < FITTINGS; i++, next++) {
            *next = fittings[i];
            next->center.z += number * PERIOD;
        }
    }
    const scene_tour tour = {"corridor", {shapes, G_N_ELEMENTS(shapes)}, place_camera};
    const sensor kind = {width, height, SENSOR_NO_NOISE, .tour = &tour};
    return sensor_input_make(period, &kind, PERIOD_FRAMES, place, error);
}

svx_frame corridor_frame(const sensor_input *period, size_t number)
{
    const size_t periods = number / PERIOD_FRAMES;
    svx_frame frame = period->resident[number % PERIOD_FRAMES].frame;
    frame.pose[11] += (double)periods * PERIOD;
    return frame;
}
