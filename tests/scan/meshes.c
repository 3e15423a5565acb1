#include "tests/scan/meshes.h"

fused_mesh fuse_mesh(const char *scratch, const char *folder, const char *const *options)
{
    const char *path = path_in(scratch, "mesh.ply");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, folder, "--mesh", path, NULL);
    if (options) {
        g_strv_builder_addv(builder, (const char **)options);
    }
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    fused_mesh mesh = {.report = fuse_report((const char *const *)arguments)};
    g_autoptr(ply_reader) reader = ply_reader_open(path, NULL);
    assert_non_null(reader);
    mesh.count = ply_reader_info(reader).count;
    mesh.vertices = g_new(cloud_point, mesh.count);
    assert_true(ply_reader_next(reader, mesh.vertices, mesh.count, NULL));
    return mesh;
}

void fused_mesh_clear(fused_mesh *mesh)
{
    g_clear_pointer(&mesh->report, json_object_unref);
    g_clear_pointer(&mesh->vertices, g_free);
}
