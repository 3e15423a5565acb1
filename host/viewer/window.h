/* The program's one window, with an OpenGL 3.3 context. */
#ifndef HOST_VIEWER_WINDOW_H
#define HOST_VIEWER_WINDOW_H

#include "host/scan/error.h"

#include <epoxy/gl.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

typedef struct window_size {
    int width, height; /* pixels, at least 1 */
    float scale;       /* pixels to one of an ordinary monitor's */
} window_size;

/* A size of 0 suits the screen. The context is current on return, and all that is made in it goes
 * with glfwDestroyWindow. GLFW itself is never ended: that would unload the driver, and leak
 * checkers would then report all that the driver keeps. */
GLFWwindow *window_open(int width, int height, GError **error);

window_size window_measure(GLFWwindow *window);
bool window_sizes_match(window_size a, window_size b);
float window_aspect(window_size size); /* the width over the height */

#endif
