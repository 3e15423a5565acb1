/* The meshes of slabvox_files.h. */
#include "host/files/status.h"
#include "host/output/formats.h"
#include "host/output/output.h"
#include "host/output/ply_channels.h"
#include "host/scan/file.h"

static const char *misfit(const svx_mesh *mesh, const svx_channel *channels, uint32_t count)
{
    if (mesh->positions.memory == SVX_MEMORY_DEVICE) {
        return "the mesh is in GPU memory";
    }
    if (count > SVX_MAX_CHANNELS || (count > 0 && !channels)) {
        return "channels is NULL, or channel_count is too high";
    }
    for (uint32_t i = 0; i < count; i++) {
        if (mesh->channels[i].count != mesh->positions.count ||
            (mesh->positions.count > 0 &&
             mesh->channels[i].stride != ply_channel_bytes(&channels[i]))) {
            return "the mesh was not extracted with those channels";
        }
    }
    return NULL;
}

EXPORTED svx_status svx_mesh_write(const char *path, const svx_mesh *mesh,
                                   const svx_channel *channels, uint32_t channel_count,
                                   uint32_t flags, svx_error *error)
{
    const char *wrong =
        path && mesh ? misfit(mesh, channels, channel_count) : "path or mesh is NULL";
    if (wrong) {
        return set_status(error, SVX_ERROR_ARGUMENT, wrong);
    }
    const bool as_points = flags & SVX_MESH_AS_POINTS;
    const bool as_glb = !as_points && path_has_extension(path, "glb");
    if (!as_glb && !path_has_extension(path, "ply")) {
        g_autofree char *message = g_strdup_printf("cannot write %s: the name must end in .ply%s",
                                                   path, as_points ? "" : " or .glb");
        return set_status(error, SVX_ERROR_ARGUMENT, message);
    }
    svx_map_info map = {.channel_count = channel_count};
    for (uint32_t i = 0; i < channel_count; i++) {
        map.channels[i] = channels[i];
    }
    const named_mesh named = {mesh, &map};
    const output file =
        as_glb ? (output){path, write_mesh_glb, mesh}
               : (output){path, as_points ? write_vertices_ply : write_mesh_ply, &named};
    g_autoptr(GError) cause = NULL;
    if (!as_glb || glb_check_mesh(mesh, path, &cause)) {
        (void)output_write_in_library(&file, &cause);
    }
    return file_status(error, cause);
}
