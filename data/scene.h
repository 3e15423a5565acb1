/* Analytic scenes whose true distance is known, and a depth camera that looks at them. Metres. */
#ifndef DATA_SCENE_H
#define DATA_SCENE_H

#include "data/lens.h"

#include <stddef.h>
#include <stdint.h>

typedef enum { SHAPE_PLANE, SHAPE_SPHERE, SHAPE_BOX } scene_shape_kind;

typedef struct scene_shape {
    scene_shape_kind kind;
    uint8_t color[3];
    vec3 center;    /* of a plane: any point on it */
    vec3 normal;    /* planes: unit length, towards free space */
    vec3 half_size; /* boxes, which are parallel to the axes */
    double radius;  /* spheres */
    double tile;    /* if not zero, squares of this side in x and z are in turn darker */
} scene_shape;

typedef struct scene {
    const scene_shape *shapes;
    size_t count;
} scene;

/* A camera in the plugin's conventions. */
typedef struct scene_camera {
    uint32_t width, height; /* pixels */
    double fx, fy, cx, cy;  /* pixels */
    double pose[16];        /* camera-to-world, row-major */
    svx_lens lens;
} scene_camera;

/* Positive in free space. Exact there; a lower bound on the depth inside shapes that overlap. */
double scene_distance(const scene *world, vec3 point);

/* Follows a ray, given in the frame of a sensor with that pose. Gives the multiple of it that
 * reaches a surface, and the colour there; zero in both if there is none. */
double scene_trace(const scene *world, const double pose[16], vec3 ray, uint8_t *rgb);

/* At the origin, looking along z, with a Kinect's field of view: fx is 525 at 640 pixels. */
scene_camera scene_camera_of_size(uint32_t width, uint32_t height);

/* Sets the pose. The image's top is towards +y, unless the camera looks along y. */
void scene_camera_look_at(scene_camera *camera, vec3 eye, vec3 target);

/* The world position of pixel (u, v) at `depth` along the camera's z. */
vec3 scene_camera_unproject(const scene_camera *camera, double u, double v, double depth);

/* Fills unpadded images of depth and RGB. A ray that hits nothing gives zero in both, as does a
 * pixel beyond the lens. Depth is negative where a fisheye looks backwards. */
void scene_render(const scene *world, const scene_camera *camera, float *depth, uint8_t *rgb);

/* Adds a Kinect's axial noise, Gaussian with a deviation of 1.2 mm + 1.9 mm * (z / m - 0.4)^2. */
void scene_add_noise(float *depth, size_t pixels, uint32_t seed);

/* Rounds as a sensor does. Depth that does not fit becomes zero. */
void scene_depth_to_millimetres(const float *depth, size_t pixels, uint16_t *millimetres);

/* A scene with a camera path that shows all of it in any number of frames. */
typedef struct scene_tour {
    const char *name;
    scene world;
    void (*place_camera)(scene_camera *camera, uint32_t frame, uint32_t frame_count);
} scene_tour;

/* "room", "room-grazing", "room-smooth" or "sphere"; NULL for any other name. */
const scene_tour *scene_find_tour(const char *name);

#endif
