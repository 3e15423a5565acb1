/* The vertices of the mesh that `slabvox fuse` makes of a scan. */
#ifndef TESTS_SCAN_MESHES_H
#define TESTS_SCAN_MESHES_H

#include "host/scan/ply_points.h"
#include "tests/scan/scans.h"

typedef struct fused_mesh {
    JsonObject *report;
    cloud_point *vertices;
    size_t count;
} fused_mesh;

/* The command must succeed without a warning. `options` may be NULL. */
fused_mesh fuse_mesh(const char *scratch, const char *folder, const char *const *options);
void fused_mesh_clear(fused_mesh *mesh);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fused_mesh, fused_mesh_clear)

static inline vec3 vertex_position(const fused_mesh *mesh, size_t index)
{
    const double *position = mesh->vertices[index].position;
    return (vec3){position[0], position[1], position[2]};
}

#endif
