/* Rendered depth and colour images, and frames made of them. */
#ifndef TESTS_PLUGIN_VIEWS_H
#define TESTS_PLUGIN_VIEWS_H

#include "data/scene.h"
#include "tests/plugin/rig.h"

#define WALL_DEPTH 1.003 /* metres; off the lattice of the default 1 cm voxels */

typedef struct view {
    scene_camera camera;
    size_t pixels;
    float *depth; /* metres */
    uint8_t *rgb;
} view;

void view_free(view *seen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(view, view_free)

extern const uint8_t wall_color[3];

scene_camera vga_camera(void);
scene_camera camera_at(scene_camera camera, vec3 eye, vec3 target);

/* With a focal length of `focal` pixels. */
scene_camera zoomed_camera(uint32_t width, uint32_t height, double focal);

/* 16x16 pixels that span 10 cm at 1 m, for frames that cost next to nothing. */
scene_camera tiny_camera(void);

view *view_of(const scene *world, scene_camera camera);
view *view_of_wall(scene_camera camera, double depth); /* facing the camera, in wall_color */

/* The views of a tour in data/scenes.c, in an array that owns them. */
GPtrArray *views_of_tour(const char *name, uint32_t width, uint32_t height, uint32_t frames);
void add_noise(GPtrArray *views);

/* F32 depth and RGB8 colour, pointing into the view. */
svx_frame frame_of(const view *seen);
svx_frame without_color(svx_frame frame);

/* The depth of one view, with the other as its colour camera. */
svx_frame frame_of_pair(const view *depth, const view *color);

svx_image bytes_over(const view *seen, const uint8_t *bytes); /* a mask or weights of its size */

/* The view as a camera with a negative fy would store it: bottom row first. */
view *view_upside_down(const view *seen);

vec3 in_camera(const scene_camera *camera, vec3 point);      /* from the world into its frame */
lens_point pixel_of(const scene_camera *camera, vec3 local); /* of a point in its frame */

svx_camera camera_of(scene_camera camera);

void submit_wall(svx_map *map, scene_camera camera, double depth); /* in colour if the map has it */
void submit_all(svx_map *map, const GPtrArray *views);

/* How a host holds its images. Zero means F32, RGB8, host memory and no padding. */
typedef struct layout {
    svx_format depth_format, color_format;
    svx_memory depth_memory, color_memory;
    size_t padding; /* pixels after each row of depth; bytes after each row of colour */
} layout;

/* U16 depth has this many units a metre. A power of two, so that F32 holds the same values. */
enum { U16_DEPTH_SCALE = 4096 };

/* Submits a copy of the view in that layout, and overwrites the copy as soon as that is allowed. */
void submit_as(svx_map *map, const view *seen, layout form);

/* A copy of a frame with unpadded images in host memory. The four low bits of `placing` move depth,
 * colour, mask and weights to last_memory(), and the next one pads their rows. */
enum { ALL_MOVED = 15, PADDED = 16 };
svx_frame frame_copy(svx_frame frame, uint32_t placing);
void frame_free(svx_frame copy); /* overwrites it first */
svx_ticket submit_copy(svx_map *map, svx_frame frame, uint32_t placing);

#endif
