/* The picture, drawn off the screen: it gets smooth edges on any display, and can be read back even
 * where the window is covered. */
#ifndef HOST_VIEWER_CANVAS_H
#define HOST_VIEWER_CANVAS_H

#include "host/scan/image.h"
#include "host/viewer/window.h"

typedef struct canvas {
    int width, height;  /* pixels */
    GLuint scene, flat; /* framebuffers: with depth and several samples a pixel, and without */
    GLuint scene_color, scene_depth, flat_color;
} canvas;

canvas canvas_make(void);

/* The steps of one picture: what is drawn after the first is in 3D, and after the second flat. */
void canvas_begin_scene(canvas *self, window_size size);
void canvas_begin_overlay(const canvas *self);
void canvas_copy_to_window(const canvas *self);

/* Copies the latest picture into an image that starts zeroed. */
bool canvas_read(const canvas *self, image *picture, GError **error);

#endif
