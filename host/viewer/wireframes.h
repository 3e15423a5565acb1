/* Draws the edges of the active blocks, with those of the latest frame highlighted. */
#ifndef HOST_VIEWER_WIREFRAMES_H
#define HOST_VIEWER_WIREFRAMES_H

#include "host/viewer/live_map.h"
#include "host/viewer/shader.h"

typedef struct key_buffer {
    vertex_buffer vertices;
    size_t count, capacity; /* keys */
} key_buffer;

typedef struct wireframes {
    GLuint program;
    key_buffer active, latest;
} wireframes;

bool wireframes_open(wireframes *self, double voxel_size, GError **error);
void wireframes_apply(wireframes *self, const map_update *update);
void wireframes_draw(const wireframes *self, const camera *view, window_size size);

#endif
