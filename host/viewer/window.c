#include "host/viewer/window.h"

#define SCREEN_SHARE 0.75F /* of the work area's height, for a window of no given size */
#define DEFAULT_ASPECT 1.6F

static const char *glfw_cause(void)
{
    const char *description = NULL;
    glfwGetError(&description);
    return description ? description : "unknown cause";
}

static void suit_screen(int *width, int *height)
{
    int room[2] = {0, 0};
    GLFWmonitor *monitor = glfwGetPrimaryMonitor();
    if (monitor) {
        glfwGetMonitorWorkarea(monitor, NULL, NULL, &room[0], &room[1]);
    }
    float fitting = SCREEN_SHARE * MIN((float)room[1], (float)room[0] / DEFAULT_ASPECT);
    *height = MAX((int)fitting, 400);
    *width = (int)(DEFAULT_ASPECT * (float)*height);
}

GLFWwindow *window_open(int width, int height, GError **error)
{
    if (!glfwInit()) {
        (void)HOST_FAIL(error,
                        "cannot open a display: %s. 'slabvox fuse --preview FILE.png' needs none",
                        glfw_cause());
        return NULL;
    }
    /* Not forward-compatible, which would forbid wide lines. */
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0); /* the canvas has its own */
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, width > 0);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "Slabvox");
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "slabvox-view");
    if (width == 0) {
        suit_screen(&width, &height);
    }
    GLFWwindow *window = glfwCreateWindow(width, height, "Slabvox", NULL, NULL);
    if (!window) {
        (void)HOST_FAIL(error, "cannot open a window with OpenGL 3.3: %s", glfw_cause());
        return NULL;
    }
    glfwMakeContextCurrent(window);
    glfwSwapInterval(1);
    return window;
}

window_size window_measure(GLFWwindow *window)
{
    window_size size;
    glfwGetFramebufferSize(window, &size.width, &size.height);
    glfwGetWindowContentScale(window, &size.scale, NULL);
    return (window_size){MAX(size.width, 1), MAX(size.height, 1), size.scale};
}

bool window_sizes_match(window_size a, window_size b)
{
    return a.width == b.width && a.height == b.height && a.scale == b.scale;
}

float window_aspect(window_size size)
{
    return (float)size.width / (float)size.height;
}
