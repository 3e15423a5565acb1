/* The meshes of slabvox_files.h. */
#include "host/files/status.h"
#include "host/output/formats.h"
#include "host/output/output.h"
#include "host/output/ply_channels.h"
#include "host/output/records.h"
#include "host/scan/file.h"

#include <string.h>

/* Whether the writers can read it as `count` unpadded elements of so many bytes. */
static bool holds(const svx_array *array, uint64_t count, size_t bytes)
{
    return array->count == count &&
           (count == 0 || (array->data && array->memory != SVX_MEMORY_DEVICE &&
                           (array->stride == 0 || array->stride == bytes)));
}

static bool holds_triples(const svx_array *array, uint64_t count, svx_format format)
{
    return holds(array, count, format == SVX_FORMAT_RGB8 ? COLOR_BYTES : TRIPLE_BYTES) &&
           (count == 0 || array->format == format);
}

static bool corners_are_below(const svx_array *triangles, uint64_t vertices)
{
    uint32_t highest = 0;
    for (uint64_t i = 0; i < 3 * triangles->count; i++) {
        uint32_t corner = 0;
        memcpy(&corner, (const char *)triangles->data + i * sizeof corner, sizeof corner);
        highest = MAX(highest, corner);
    }
    return triangles->count == 0 || highest < vertices;
}

static const char *mesh_misfit(const svx_mesh *mesh)
{
    if (mesh->struct_size < sizeof *mesh) {
        return "mesh.struct_size is not the struct's size";
    }
    if (mesh->positions.memory == SVX_MEMORY_DEVICE) {
        return "the mesh is in GPU memory";
    }
    const uint64_t vertices = mesh->positions.count;
    if (vertices > UINT32_MAX || !holds_triples(&mesh->positions, vertices, SVX_FORMAT_F32X3) ||
        !holds_triples(&mesh->normals, vertices, SVX_FORMAT_F32X3)) {
        return "mesh.positions and mesh.normals must be unpadded F32X3, with one for each vertex";
    }
    if (!holds_triples(&mesh->colors, mesh->colors.count ? vertices : 0, SVX_FORMAT_RGB8)) {
        return "mesh.colors must be empty, or unpadded RGB8 with one for each vertex";
    }
    if (!holds_triples(&mesh->triangles, mesh->triangles.count, SVX_FORMAT_U32X3)) {
        return "mesh.triangles must be unpadded U32X3";
    }
    return corners_are_below(&mesh->triangles, vertices)
               ? NULL
               : "mesh.triangles names a vertex that the mesh does not have";
}

/* The name goes into the file's header. */
static bool has_plain_name(const svx_channel *channel)
{
    return memchr(channel->name, 0, sizeof channel->name) &&
           g_regex_match_simple("^[A-Za-z0-9_]+\\z", channel->name, G_REGEX_RAW, 0);
}

/* Copies the channels into `map`, with their defaults. */
static const char *channels_misfit(const svx_mesh *mesh, const svx_channel *channels,
                                   svx_map_info *map)
{
    if (map->channel_count > SVX_MAX_CHANNELS || (map->channel_count > 0 && !channels)) {
        return "channels is NULL, or channel_count is too high";
    }
    for (uint32_t i = 0; i < map->channel_count; i++) {
        svx_channel *channel = &map->channels[i];
        *channel = channels[i];
        channel->size = MAX(channel->size, 1);
        if (!has_plain_name(channel) || channel->size > SVX_MAX_CHANNEL_SIZE) {
            return "a channel's name is not of letters, digits and _, or its size is too large";
        }
        const svx_array *values = &mesh->channels[i];
        const svx_format format =
            channel->kind == SVX_CHANNEL_LABEL ? SVX_FORMAT_U16 : SVX_FORMAT_F32;
        if (!holds(values, mesh->positions.count, ply_channel_bytes(channel)) ||
            (values->count > 0 && values->format != format)) {
            return "the mesh was not extracted with those channels";
        }
    }
    return NULL;
}

EXPORTED svx_status svx_mesh_write(const char *path, const svx_mesh *mesh,
                                   const svx_channel *channels, uint32_t channel_count,
                                   uint32_t flags, svx_error *error)
{
    if (!path || !mesh || flags & ~(uint32_t)SVX_MESH_AS_POINTS) {
        return set_status(error, SVX_ERROR_ARGUMENT,
                          "path or mesh is NULL, or flags has a bit that is not known");
    }
    svx_map_info map = {.channel_count = channel_count};
    const char *wrong = mesh_misfit(mesh);
    wrong = wrong ? wrong : channels_misfit(mesh, channels, &map);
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
