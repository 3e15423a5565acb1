/* What a sensor would deliver: noisy frames of a scene, or LiDAR scans of a street. */
#ifndef BENCH_SENSOR_INPUT_H
#define BENCH_SENSOR_INPUT_H

#include "bench/device.h"
#include "data/scene.h"

enum {
    SENSOR_LIDAR = 1 << 0,
    SENSOR_NO_COLOR = 1 << 1,
    SENSOR_SHUFFLED = 1 << 2, /* a LiDAR's points */
    SENSOR_MASK = 1 << 3,     /* hides the middle ninth of the image */
    SENSOR_WEIGHTS = 1 << 4,
    SENSOR_NO_NOISE = 1 << 5,
};

typedef struct sensor {
    uint32_t width, height; /* of depth, pixels; or a LiDAR's columns and beams */
    unsigned flags;
    svx_lens lens;
    svx_weighting weighting;
    uint32_t color_width, color_height; /* not zero for a colour camera of its own */
    double color_offset;                /* metres to the right of the depth camera */
    const scene_tour *tour;             /* default: the sample room */
} sensor;

/* One of the two has a struct_size. */
typedef struct reading {
    svx_frame frame;
    svx_cloud cloud;
} reading;

/* Starts zeroed, and is cleared whether or not making it succeeds. */
typedef struct sensor_input {
    size_t count;
    reading *on_host;
    reading *resident; /* in the memory of the map's device */
    const device *place;
    GPtrArray *uploads;
} sensor_input;

bool sensor_input_make(sensor_input *input, const sensor *kind, size_t count, const device *place,
                       GError **error);
void sensor_input_clear(sensor_input *input);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sensor_input, sensor_input_clear)

#endif
