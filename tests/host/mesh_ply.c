#include "tests/host/mesh_ply.h"

ply read_ply(const char *path, JsonObject *report, bool colored)
{
    bool in_doubles = vec3_length(triple_of(report, "origin")) > 0;
    const char *type = in_doubles ? "double" : "float";
    ply mesh = {.vertex_count = count_of(report, "vertices"),
                .face_count = count_of(report, "triangles"),
                .position_bytes = in_doubles ? sizeof(vec3) : FLOAT_TRIPLE_BYTES};
    mesh.vertex_bytes = mesh.position_bytes + FLOAT_TRIPLE_BYTES + (colored ? COLOR_BYTES : 0);
    g_autofree char *header = g_strdup_printf(
        "ply\nformat binary_little_endian 1.0\ncomment Slabvox mesh, in metres\n"
        "element vertex %zu\nproperty %s x\nproperty %s y\nproperty %s z\n"
        "property float nx\nproperty float ny\nproperty float nz\n%s"
        "element face %zu\nproperty list uchar uint vertex_indices\nend_header\n",
        mesh.vertex_count, type, type, type,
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
    assert_true(index < mesh->vertex_count);
    const uint8_t *bytes =
        mesh->vertices + index * mesh->vertex_bytes + part * mesh->position_bytes;
    if (part == POSITION && mesh->position_bytes == sizeof(vec3)) {
        vec3 position;
        memcpy(&position, bytes, sizeof position);
        return position;
    }
    float xyz[3];
    memcpy(xyz, bytes, sizeof xyz);
    return (vec3){xyz[0], xyz[1], xyz[2]};
}

const uint8_t *vertex_color(const ply *mesh, size_t index)
{
    return mesh->vertices + (index + 1) * mesh->vertex_bytes - COLOR_BYTES;
}
