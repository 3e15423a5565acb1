/* Reads the PLY mesh that `slabvox fuse` wrote. */
#ifndef TESTS_HOST_MESH_PLY_H
#define TESTS_HOST_MESH_PLY_H

#include "tests/host/command.h"

enum { FLOAT_TRIPLE_BYTES = 12, COLOR_BYTES = 3, FACE_BYTES = 13 };

typedef struct ply {
    char *contents;
    const uint8_t *vertices, *faces;
    size_t vertex_count, face_count, vertex_bytes;
    size_t position_bytes; /* doubles if the map's origin is not zero */
} ply;

/* Checks the header and the file's size against the report. The caller frees `contents`. */
ply read_ply(const char *path, JsonObject *report, bool colored);

enum { POSITION, NORMAL };
vec3 vertex_part(const ply *mesh, size_t index, size_t part);
const uint8_t *vertex_color(const ply *mesh, size_t index);

#endif
