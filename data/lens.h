/* OpenCV's lens models in double precision, sharing nothing with the plugin's. */
#ifndef DATA_LENS_H
#define DATA_LENS_H

#include "data/vec3.h"

#include <slabvox.h>
#include <stdbool.h>

/* Pixel (u, v) lies at ((u - cx) / fx, (v - cy) / fy). */
typedef struct lens_point {
    double x, y;
} lens_point;

/* Where a point in the camera's frame is seen. Only a fisheye takes one that is not in front. */
lens_point lens_project(const svx_lens *lens, vec3 point);

/* The ray that is seen at `seen`: of unit length for a fisheye, else with a z of one. False if the
 * model folds back before it gets that far from the centre. */
bool lens_find_ray(const svx_lens *lens, lens_point seen, vec3 *ray);

#endif
