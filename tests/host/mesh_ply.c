#include "tests/host/mesh_ply.h"

ply read_ply(const char *path, JsonObject *report, bool colored)
{
    ply mesh = {.vertex_count = count_of(report, "vertices"),
                .face_count = count_of(report, "triangles"),
                .vertex_bytes = PLAIN_VERTEX_BYTES + (colored ? COLOR_BYTES : 0)};
    g_autofree char *header = g_strdup_printf(
        "ply\nformat binary_little_endian 1.0\ncomment Slabvox mesh, in metres\n"
        "element vertex %zu\nproperty float x\nproperty float y\nproperty float z\n"
        "property float nx\nproperty float ny\nproperty float nz\n%s"
        "element face %zu\nproperty list uchar uint vertex_indices\nend_header\n",
        mesh.vertex_count,
        colored ? "property uchar red\nproperty uchar green\nproperty uchar blue\n" : "",
        mesh.face_count);
    gsize size = 0;
    assert_true(g_file_get_contents(path, &mesh.contents, &size, NULL));
    assert_true(g_str_has_prefix(mesh.contents, header));
    assert_int_equal(size, strlen(header) + mesh.vertex_count * mesh.vertex_bytes +
                               mesh.face_count * FACE_BYTES);
    mesh.vertices = (const uint8_t *)mesh.contents + strlen(header);
    mesh.faces = mesh.vertices + mesh.vertex_count * mesh.vertex_bytes;
    return mesh;
}

vec3 vertex_part(const ply *mesh, size_t index, size_t part)
{
    float xyz[3];
    assert_true(index < mesh->vertex_count);
    memcpy(xyz, mesh->vertices + index * mesh->vertex_bytes + part * sizeof xyz, sizeof xyz);
    return (vec3){xyz[0], xyz[1], xyz[2]};
}
