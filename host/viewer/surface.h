/* Draws the mesh, with one call for each page of pieces. */
#ifndef HOST_VIEWER_SURFACE_H
#define HOST_VIEWER_SURFACE_H

#include "host/viewer/live_map.h"
#include "host/viewer/options.h"
#include "host/viewer/shader.h"

typedef struct surface {
    GLuint program;
    GArray *pages; /* of vertex_buffer */
} surface;

bool surface_open(surface *self, GError **error);
void surface_close(surface *self);

void surface_apply(surface *self, const mesh_patch *patch);

/* `patch` is the latest one applied. */
void surface_draw(const surface *self, const mesh_patch *patch, const camera *view, view_mode mode);

#endif
