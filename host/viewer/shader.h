/* Shader programs, and the camera that they share. */
#ifndef HOST_VIEWER_SHADER_H
#define HOST_VIEWER_SHADER_H

#include "host/viewer/orbit.h"
#include "host/viewer/window.h"

/* The sources are GLSL 3.30 without its version line. They may use `vec3 eye` and
 * `vec4 project(vec3 position)`. A NULL fragment shader fills with `vec4 color`, a uniform. */
bool shader_build(const char *vertex, const char *fragment, GLuint *program, GError **error);

void shader_use(GLuint program, const camera *view);

/* `color` is red, green, blue and opacity. */
void shader_set_color(GLuint program, vec4s color);

/* Makes a vertex array and its one buffer, and leaves both bound. */
typedef struct vertex_buffer {
    GLuint array, buffer;
} vertex_buffer;

vertex_buffer vertex_buffer_make(void);
void vertex_buffer_bind(vertex_buffer vertices);

#endif
