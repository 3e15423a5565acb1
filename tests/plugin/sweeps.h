/* The points of one turn of a LiDAR, and clouds made of them. */
#ifndef TESTS_PLUGIN_SWEEPS_H
#define TESTS_PLUGIN_SWEEPS_H

#include "data/lidar.h"
#include "tests/plugin/rig.h"

typedef struct sweep {
    size_t count;
    float *points; /* metres, in the sensor's frame */
    uint8_t *rgb;
    double pose[16];
} sweep;

void sweep_free(sweep *swept);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep, sweep_free)

sweep *sweep_of(const scene *world, scene_lidar lidar);

/* Of the sample room, with 64 beams, from a place that depends on the number. */
sweep *sweep_of_room(uint32_t columns, uint32_t number);

/* In wall_color, from a sensor at `eye` with the world's axes. */
sweep *sweep_of_points(vec3 eye, const vec3 *points, size_t count);

void sweep_shuffle(sweep *swept, uint32_t seed);

svx_cloud cloud_of(const sweep *swept); /* points into the sweep */

/* As frame_copy, with a bit each for points and colours. The colours were RGB8, if there are any.
 */
svx_cloud cloud_copy(svx_cloud cloud, uint32_t placing, svx_format color_format);
void cloud_free(svx_cloud copy);
svx_ticket submit_cloud_copy(svx_map *map, svx_cloud cloud, uint32_t placing,
                             svx_format color_format);

#endif
