/* Binary glTF 2.0: a header, a JSON chunk, and a chunk with the mesh's arrays one after another.
 * Every element is a multiple of 4 bytes, so the arrays need neither padding nor strides. */
#include "host/output/formats.h"
#include "host/output/records.h"
#include "host/output/srgb.h"

#include <json-glib/json-glib.h>
#include <math.h>
#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER ==
                G_LITTLE_ENDIAN); /* as glTF is; the arrays are written as they are */

enum {
    GLB_MAGIC = 0x46546C67,
    GLB_VERSION = 2,
    JSON_CHUNK = 0x4E4F534A,
    BINARY_CHUNK = 0x004E4942
};
enum { UNSIGNED_INT = 5125, FLOAT = 5126, VERTEX_BUFFER = 34962, INDEX_BUFFER = 34963 };
enum { MAX_PREAMBLE_BYTES = 4096 /* the headers and the JSON */ };

/* The arrays in the file's order, which also numbers their buffer views and accessors. */
enum { TRIANGLES, POSITIONS, NORMALS, COLORS };

/* The default material would be a metal. One side only, as for rays, so that rooms lie open. */
static const char scene_json[] =
    "{\"asset\": {\"version\": \"2.0\", \"generator\": \"Slabvox\"},"
    " \"scene\": 0, \"scenes\": [{\"nodes\": [0]}], \"nodes\": [{\"mesh\": 0}],"
    " \"materials\": [{\"pbrMetallicRoughness\": {\"metallicFactor\": 0}}],"
    " \"meshes\": [{\"primitives\": [{\"material\": 0, \"indices\": 0,"
    "                                \"attributes\": {\"POSITION\": 1, \"NORMAL\": 2}}]}],"
    " \"accessors\": [], \"bufferViews\": [], \"buffers\": [{}]}";

static uint64_t binary_bytes(const svx_mesh *mesh)
{
    return TRIPLE_BYTES * (mesh->triangles.count + mesh->positions.count + mesh->normals.count +
                           mesh->colors.count);
}

bool glb_check_mesh(const svx_mesh *mesh, const char *path, GError **error)
{
    if (mesh->triangles.count == 0) {
        return HOST_FAIL(error, "cannot write %s: glTF has no empty meshes", path);
    }
    return binary_bytes(mesh) <= UINT32_MAX - MAX_PREAMBLE_BYTES ||
           HOST_FAIL(
               error,
               "cannot write %s: the mesh takes %.2f GiB, and a GLB file ends at 4 GiB. Write "
               "PLY, or use a larger --voxel",
               path, (double)binary_bytes(mesh) / (1 << 30));
}

static JsonObject *element_of(JsonObject *parent, const char *list, guint index)
{
    return json_array_get_object_element(json_object_get_array_member(parent, list), index);
}

static JsonObject *append_to(JsonObject *parent, const char *list)
{
    JsonObject *element = json_object_new();
    json_array_add_object_element(json_object_get_array_member(parent, list), element);
    return element;
}

static void add_array(JsonObject *gltf, int which, uint64_t offset, uint64_t triples)
{
    bool is_index = which == TRIANGLES;
    JsonObject *view = append_to(gltf, "bufferViews");
    json_object_set_int_member(view, "buffer", 0);
    json_object_set_int_member(view, "byteOffset", (gint64)offset);
    json_object_set_int_member(view, "byteLength", (gint64)(triples * TRIPLE_BYTES));
    json_object_set_int_member(view, "target", is_index ? INDEX_BUFFER : VERTEX_BUFFER);
    JsonObject *accessor = append_to(gltf, "accessors");
    json_object_set_int_member(accessor, "bufferView", which);
    json_object_set_int_member(accessor, "componentType", is_index ? UNSIGNED_INT : FLOAT);
    json_object_set_string_member(accessor, "type", is_index ? "SCALAR" : "VEC3");
    json_object_set_int_member(accessor, "count", (gint64)(is_index ? 3 * triples : triples));
}

static void add_bounds(JsonObject *accessor, const svx_array *positions)
{
    const float(*points)[3] = (const float(*)[3])positions->data;
    float low[3] = {INFINITY, INFINITY, INFINITY};
    float high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (uint64_t i = 0; i < positions->count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = MIN(low[axis], points[i][axis]);
            high[axis] = MAX(high[axis], points[i][axis]);
        }
    }
    JsonArray *min = json_array_new();
    JsonArray *max = json_array_new();
    for (int axis = 0; axis < 3; axis++) {
        json_array_add_double_element(min, low[axis]);
        json_array_add_double_element(max, high[axis]);
    }
    json_object_set_array_member(accessor, "min", min);
    json_object_set_array_member(accessor, "max", max);
}

/* Positions can only be floats, but the numbers of the JSON are as exact as their text. */
static void add_translation(JsonObject *node, const double origin[3])
{
    JsonArray *translation = json_array_new();
    for (int axis = 0; axis < 3; axis++) {
        json_array_add_double_element(translation, origin[axis]);
    }
    json_object_set_array_member(node, "translation", translation);
}

static char *describe(const svx_mesh *mesh)
{
    g_autoptr(JsonNode) root = json_from_string(scene_json, NULL);
    JsonObject *gltf = json_node_get_object(root);
    uint64_t offset = 0;
    for (int which = TRIANGLES; which <= (mesh->colors.count ? COLORS : NORMALS); which++) {
        uint64_t triples = which == TRIANGLES ? mesh->triangles.count : mesh->positions.count;
        add_array(gltf, which, offset, triples);
        offset += triples * TRIPLE_BYTES;
    }
    json_object_set_int_member(element_of(gltf, "buffers", 0), "byteLength", (gint64)offset);
    add_bounds(element_of(gltf, "accessors", POSITIONS), &mesh->positions);
    if (mesh_is_offset(mesh)) {
        add_translation(element_of(gltf, "nodes", 0), mesh->origin);
    }
    if (mesh->colors.count) {
        JsonObject *primitive = element_of(element_of(gltf, "meshes", 0), "primitives", 0);
        json_object_set_int_member(json_object_get_object_member(primitive, "attributes"),
                                   "COLOR_0", COLORS);
    }
    return json_to_string(root, FALSE);
}

static bool write_preamble(FILE *file, const svx_mesh *mesh)
{
    g_autofree char *json = describe(mesh);
    uint32_t json_bytes = ((uint32_t)strlen(json) + 3) / 4 * 4; /* padded with spaces */
    const uint32_t binary_header[] = {(uint32_t)binary_bytes(mesh), BINARY_CHUNK};
    uint32_t header[] = {GLB_MAGIC, GLB_VERSION, 0, json_bytes, JSON_CHUNK};
    header[2] = (uint32_t)(sizeof header + json_bytes + sizeof binary_header + binary_bytes(mesh));
    return fwrite(header, sizeof header, 1, file) == 1 &&
           fprintf(file, "%-*s", (int)json_bytes, json) >= 0 &&
           fwrite(binary_header, sizeof binary_header, 1, file) == 1;
}

static bool write_triples(FILE *file, const svx_array *array)
{
    return fwrite(array->data, TRIPLE_BYTES, array->count, file) == array->count;
}

typedef struct color_source {
    const uint8_t *srgb;
    srgb_table table;
} color_source;

/* glTF's vertex colours are linear, and bytes of linear light would show bands in dark tones. */
static uint8_t *pack_color(uint8_t *record, const void *content, uint64_t index)
{
    const color_source *colors = content;
    for (uint64_t i = 3 * index; i < 3 * index + 3; i++) {
        record = mempcpy(record, &colors->table.linear[colors->srgb[i]], sizeof(float));
    }
    return record;
}

bool write_mesh_glb(FILE *file, const void *content)
{
    const svx_mesh *mesh = content;
    const color_source colors = {mesh->colors.data, srgb_table_make()};
    return write_preamble(file, mesh) && write_triples(file, &mesh->triangles) &&
           write_triples(file, &mesh->positions) && write_triples(file, &mesh->normals) &&
           write_records(file, &colors, mesh->colors.count, pack_color);
}
