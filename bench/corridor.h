/* An endless corridor along z. It repeats, so a few frames serve for any length of it. */
#ifndef BENCH_CORRIDOR_H
#define BENCH_CORRIDOR_H

#include "bench/sensor_input.h"

/* Renders one period, into the memory of `place`. The rules of sensor_input_make hold. */
bool corridor_render(sensor_input *period, uint32_t width, uint32_t height, const device *place,
                     GError **error);

/* The frame with that number, of a camera that goes on by 5 cm a frame. */
svx_frame corridor_frame(const sensor_input *period, size_t number);

#endif
