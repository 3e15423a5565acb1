/* Generated input and its true surface for scenes.py, in plain arrays, so that no struct has a twin
 * there. Names must be those of scene_find_tour; a world may also be "street". */
#ifndef BENCH_SCENE_MODULE_H
#define BENCH_SCENE_MODULE_H

#include <stdint.h>

void scenes_depth_frame(const char *tour_name, uint32_t index, uint32_t count, uint32_t noisy,
                        uint32_t width, uint32_t height, uint16_t *millimetres,
                        double intrinsics[4], double pose[16]);

uint32_t scenes_street_points(void);
void scenes_street_scan(uint32_t index, float *points, double pose[16]);

/* From the true surface, unsigned, in metres. */
double scenes_mean_distance(const char *world_name, const double *points, uint32_t count);

#endif
