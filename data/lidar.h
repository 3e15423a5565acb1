/* A spinning LiDAR in an analytic scene. Its frame has x forward, y left and z up. */
#ifndef DATA_LIDAR_H
#define DATA_LIDAR_H

#include "data/scene.h"

typedef struct scene_lidar {
    uint32_t beams, columns;
    double lowest, highest; /* degrees above the horizon of the first and the last beam */
    double max_range;       /* metres */
    double pose[16];        /* sensor-to-world, row-major */
} scene_lidar;

/* Stands the sensor upright, facing `heading` radians to the left of the world's x. */
void scene_lidar_place(scene_lidar *lidar, vec3 eye, double heading);

/* Fills unpadded arrays with a point in the sensor's frame and its RGB for each beam, column after
 * column. A missing return is zero in both. */
void scene_lidar_scan(const scene *world, const scene_lidar *lidar, float *points, uint8_t *rgb);

/* Puts such a scan in a seeded, random order. */
void scene_lidar_shuffle(float *points, uint8_t *rgb, size_t count, uint32_t seed);

/* 160 m of a street along x, with houses, cars, poles and trees. y is up. */
const scene *scene_street(void);

/* A sensor of 120,000 points on the roof of a car that drives along it, a metre for each scan. */
scene_lidar scene_street_lidar(uint32_t scan);

#endif
