/* Draws the sensor's path and frustum, and the marker of a picked voxel. */
#ifndef HOST_VIEWER_MARKS_H
#define HOST_VIEWER_MARKS_H

#include "host/viewer/live_map.h"
#include "host/viewer/shader.h"

typedef struct marks {
    const fusion *job;
    GLuint program;
    vertex_buffer path;    /* the position of every frame's camera, or of those tracked so far */
    size_t tracked;        /* the latter's number */
    vertex_buffer scratch; /* the shape being drawn */
} marks;

bool marks_open(marks *self, const fusion *job, GError **error);
void marks_apply(marks *self, const map_update *update);
void marks_draw_path(const marks *self, const map_update *update, const camera *view,
                     window_size size);
void marks_draw_pick(const marks *self, const pick *picked, const camera *view, window_size size);

#endif
