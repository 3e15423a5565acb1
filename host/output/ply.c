#include "host/output/formats.h"
#include "host/output/ply_channels.h"
#include "host/output/records.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

#define COLOR_PROPERTIES "property uchar red\nproperty uchar green\nproperty uchar blue\n"

static uint8_t *pack_element(uint8_t *to, const svx_array *array, uint64_t index, size_t bytes)
{
    memcpy(to, (const uint8_t *)array->data + index * bytes, bytes);
    return to + bytes;
}

static uint8_t *pack_position(uint8_t *to, const svx_mesh *mesh, uint64_t index)
{
    if (!mesh_is_offset(mesh)) {
        return pack_element(to, &mesh->positions, index, TRIPLE_BYTES);
    }
    const float *from_origin = (const float *)mesh->positions.data + 3 * index;
    double in_world[3];
    for (size_t axis = 0; axis < 3; axis++) {
        in_world[axis] = mesh->origin[axis] + from_origin[axis];
    }
    return mempcpy(to, in_world, sizeof in_world);
}

static uint8_t *pack_vertex(uint8_t *record, const void *content, uint64_t index)
{
    const named_mesh *named = content;
    const svx_mesh *mesh = named->mesh;
    record = pack_position(record, mesh, index);
    record = pack_element(record, &mesh->normals, index, TRIPLE_BYTES);
    if (mesh->colors.count) {
        record = pack_element(record, &mesh->colors, index, COLOR_BYTES);
    }
    for (uint32_t i = 0; i < named->map->channel_count; i++) {
        record = pack_element(record, &mesh->channels[i], index,
                              ply_channel_bytes(&named->map->channels[i]));
    }
    return record;
}

static uint8_t *pack_face(uint8_t *record, const void *content, uint64_t index)
{
    const svx_mesh *mesh = content;
    *record = 3;
    return pack_element(record + 1, &mesh->triangles, index, TRIPLE_BYTES);
}

static uint8_t *pack_point(uint8_t *record, const void *content, uint64_t index)
{
    const point_source *source = content;
    const cloud_point point = source->point_at(source->context, index);
    const double *at = point.position;
    const float rounded[3] = {(float)at[0], (float)at[1], (float)at[2]};
    record = source->info.needs_double ? mempcpy(record, at, sizeof point.position)
                                       : mempcpy(record, rounded, sizeof rounded);
    for (size_t i = 0; source->info.has_color && i < COLOR_BYTES; i++) {
        *record++ = (uint8_t)MIN(point.color[i] * UINT8_MAX / source->info.white + 0.5, UINT8_MAX);
    }
    return record;
}

static bool write_header(FILE *file, const char *comment, uint64_t vertices,
                         const char *position_type)
{
    return fprintf(file,
                   "ply\n"
                   "format binary_%s_endian 1.0\n"
                   "comment %s\n"
                   "element vertex %" PRIu64 "\n"
                   "property %s x\nproperty %s y\nproperty %s z\n",
                   G_BYTE_ORDER == G_LITTLE_ENDIAN ? "little" : "big", comment, vertices,
                   position_type, position_type, position_type) >= 0;
}

/* All of the header that describes the vertices. */
static bool write_vertex_header(FILE *file, const char *comment, const named_mesh *named)
{
    const svx_mesh *mesh = named->mesh;
    g_autofree char *channels = ply_channel_properties(named->map);
    return write_header(file, comment, mesh->positions.count,
                        mesh_is_offset(mesh) ? "double" : "float") &&
           fprintf(file, "property float nx\nproperty float ny\nproperty float nz\n%s%s",
                   mesh->colors.count ? COLOR_PROPERTIES : "", channels) >= 0;
}

bool write_mesh_ply(FILE *file, const void *content)
{
    const svx_mesh *mesh = ((const named_mesh *)content)->mesh;
    return write_vertex_header(file, "Slabvox mesh, in metres", content) &&
           fprintf(file,
                   "element face %" PRIu64 "\n"
                   "property list uchar uint vertex_indices\n"
                   "end_header\n",
                   mesh->triangles.count) >= 0 &&
           write_records(file, content, mesh->positions.count, pack_vertex) &&
           write_records(file, mesh, mesh->triangles.count, pack_face);
}

bool write_vertices_ply(FILE *file, const void *content)
{
    const svx_mesh *mesh = ((const named_mesh *)content)->mesh;
    return write_vertex_header(file, "Slabvox surface points, in metres", content) &&
           fputs("end_header\n", file) >= 0 &&
           write_records(file, content, mesh->positions.count, pack_vertex);
}

bool write_points_ply(FILE *file, const void *content)
{
    const cloud_info *info = &((const point_source *)content)->info;
    return write_header(file, "Slabvox points", info->count,
                        info->needs_double ? "double" : "float") &&
           fprintf(file, "%send_header\n", info->has_color ? COLOR_PROPERTIES : "") >= 0 &&
           write_records(file, content, info->count, pack_point);
}
