/* The GLB mesh and the surface points hold what the PLY mesh holds. */
#include "host/output/formats.h"
#include "tests/host/mesh_ply.h"
#include "tests/host/scans.h"

#include <png.h>
#include <unistd.h>

enum { GLTF_UNSIGNED_INT = 5125, GLTF_FLOAT = 5126, TRIPLE_BYTES = 12 };

typedef struct glb {
    char *contents;
    JsonObject *gltf;
    const char *binary;
    size_t binary_bytes;
} glb;

static JsonObject *item(JsonObject *parent, const char *list, size_t index)
{
    JsonArray *items = json_object_get_array_member(parent, list);
    assert_true(items && index < json_array_get_length(items));
    return json_array_get_object_element(items, (guint)index);
}

static glb read_glb(const char *path)
{
    glb file = {0};
    gsize size = 0;
    assert_true(g_file_get_contents(path, &file.contents, &size, NULL));
    uint32_t words[5];
    memcpy(words, file.contents, sizeof words);
    assert_memory_equal(&words[0], "glTF", 4);
    assert_int_equal(words[1], 2);
    assert_int_equal(words[2], size);
    assert_int_equal(words[3] % 4, 0);
    assert_memory_equal(&words[4], "JSON", 4);
    g_autofree char *text = g_strndup(file.contents + sizeof words, words[3]);
    assert_int_equal(strlen(text), words[3]); /* the padding is not zeros */
    g_autoptr(JsonNode) root = json_from_string(text, NULL);
    assert_non_null(root);
    file.gltf = json_node_dup_object(root);

    const char *chunk = file.contents + sizeof words + words[3];
    memcpy(words, chunk, 8);
    assert_memory_equal(&words[1], "BIN", 4);
    file.binary = chunk + 8;
    file.binary_bytes = words[0];
    assert_ptr_equal(file.binary + file.binary_bytes, file.contents + size);
    assert_int_equal(count_of(item(file.gltf, "buffers", 0), "byteLength"), file.binary_bytes);
    return file;
}

/* The data of an accessor that must be of `triples` unpadded triples. */
static const void *accessor_data(const glb *file, size_t index, size_t component, size_t triples)
{
    JsonObject *accessor = item(file->gltf, "accessors", index);
    JsonObject *view = item(file->gltf, "bufferViews", count_of(accessor, "bufferView"));
    bool is_vector = component == GLTF_FLOAT;
    assert_int_equal(count_of(accessor, "componentType"), component);
    assert_string_equal(json_object_get_string_member(accessor, "type"),
                        is_vector ? "VEC3" : "SCALAR");
    assert_int_equal(count_of(accessor, "count"), is_vector ? triples : 3 * triples);
    assert_int_equal(count_of(view, "byteLength"), triples * TRIPLE_BYTES);
    size_t offset = count_of(view, "byteOffset");
    assert_int_equal(offset % 4, 0);
    assert_true(offset + triples * TRIPLE_BYTES <= file->binary_bytes);
    return file->binary + offset;
}

static void assert_bounds(JsonObject *accessor, const ply *mesh, vec3 origin)
{
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            low = fmin(low, vec3_at(vertex_part(mesh, i, POSITION), axis));
            high = fmax(high, vec3_at(vertex_part(mesh, i, POSITION), axis));
        }
        assert_near(vec3_at(vec3_add(origin, triple_of(accessor, "min")), axis), low, 0);
        assert_near(vec3_at(vec3_add(origin, triple_of(accessor, "max")), axis), high, 0);
    }
}

static void assert_linear_colors(const float *linear, const ply *mesh)
{
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++) {
        double coded =
            linear[i] > 0.0031308 ? 1.055 * pow(linear[i], 1 / 2.4) - 0.055 : 12.92 * linear[i];
        uint8_t byte = vertex_color(mesh, i / 3)[i % 3];
        assert_near(255 * coded, byte, 0.01);
    }
}

static void assert_same_mesh(const glb *file, const ply *mesh, bool colored)
{
    JsonObject *node = item(file->gltf, "nodes", 0);
    bool is_moved = mesh->position_bytes != FLOAT_TRIPLE_BYTES;
    assert_int_equal(json_object_get_size(node), 1 + is_moved); /* and nothing turns it */
    const vec3 origin = is_moved ? triple_of(node, "translation") : (vec3){0, 0, 0};
    JsonObject *primitive =
        item(item(file->gltf, "meshes", count_of(node, "mesh")), "primitives", 0);
    JsonObject *material = item(file->gltf, "materials", count_of(primitive, "material"));
    assert_near(
        json_object_get_double_member_with_default(
            json_object_get_object_member(material, "pbrMetallicRoughness"), "metallicFactor", 1),
        0, 0);

    JsonObject *attributes = json_object_get_object_member(primitive, "attributes");
    const char *const names[] = {[POSITION] = "POSITION", [NORMAL] = "NORMAL"};
    for (size_t part = POSITION; part <= NORMAL; part++) {
        const float *data =
            accessor_data(file, count_of(attributes, names[part]), GLTF_FLOAT, mesh->vertex_count);
        for (size_t i = 0; i < mesh->vertex_count; i++, data += 3) {
            vec3 value = {data[0], data[1], data[2]};
            value = part == POSITION ? vec3_add(origin, value) : value;
            assert_near(vec3_length(vec3_sub(value, vertex_part(mesh, i, part))), 0, 0);
        }
    }
    assert_bounds(item(file->gltf, "accessors", count_of(attributes, "POSITION")), mesh, origin);
    const char *corners =
        accessor_data(file, count_of(primitive, "indices"), GLTF_UNSIGNED_INT, mesh->face_count);
    for (size_t i = 0; i < mesh->face_count; i++) {
        assert_memory_equal(corners + i * TRIPLE_BYTES, mesh->faces + i * FACE_BYTES + 1,
                            TRIPLE_BYTES);
    }
    assert_int_equal(json_object_has_member(attributes, "COLOR_0"), colored);
    if (colored) {
        assert_linear_colors(
            accessor_data(file, count_of(attributes, "COLOR_0"), GLTF_FLOAT, mesh->vertex_count),
            mesh);
    }
}

/* The file must be the mesh's, without its faces and under another comment. */
static void assert_same_points(const char *path, const ply *mesh)
{
    g_autofree char *contents = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents(path, &contents, &size, NULL));
    const char *vertex_element = strstr(mesh->contents, "element vertex");
    g_autofree char *header = g_strdup_printf(
        "ply\nformat binary_little_endian 1.0\ncomment Slabvox surface points, in "
        "metres\n%.*send_header\n",
        (int)(strstr(vertex_element, "element face") - vertex_element), vertex_element);
    assert_true(g_str_has_prefix(contents, header));
    assert_int_equal(size, strlen(header) + mesh->vertex_count * mesh->vertex_bytes);
    assert_memory_equal(contents + strlen(header), mesh->vertices, size - strlen(header));
}

static void assert_formats_agree(const char *scan, const char *min_weight, bool colored)
{
    const char *ply_path = path_in(scan, "mesh.ply");
    const char *glb_path = path_in(scan, "mesh.GlB");
    const char *points_path = path_in(scan, "points.ply");
    g_autoptr(JsonObject) report = fuse_report(WORDS(scan, min_weight, "--mesh", ply_path));
    json_object_unref(
        fuse_report(WORDS(scan, min_weight, "--mesh", glb_path, "--points", points_path)));
    ply mesh = read_ply(ply_path, report, colored);
    glb file = read_glb(glb_path);
    assert_same_mesh(&file, &mesh, colored);
    assert_same_points(points_path, &mesh);
    json_object_unref(file.gltf);
    g_free(file.contents);
    g_free(mesh.contents);
}

static void formats_agree_in_every_tone(void **state)
{
    static uint8_t ramps[SPHERE_HEIGHT][SPHERE_WIDTH][3];
    for (size_t y = 0; y < SPHERE_HEIGHT; y++) {
        for (size_t x = 0; x < SPHERE_WIDTH; x++) {
            memcpy(ramps[y][x], (uint8_t[]){(uint8_t)(4 * x), (uint8_t)(y / 4), UINT8_MAX}, 3);
        }
    }
    write_png(path_in(copy_sphere(*state, 1), "frame-0.color.png"), SPHERE_WIDTH, SPHERE_HEIGHT,
              PNG_FORMAT_RGB, ramps);
    assert_formats_agree(*state, "--min-weight=1", true);
}

static void formats_agree_at_a_higher_weight(void **state)
{
    assert_formats_agree(copy_sphere(*state, 4), "--min-weight=2", true);
}

static void formats_agree_without_colour(void **state)
{
    assert_int_equal(unlink(path_in(copy_sphere(*state, 1), "frame-0.color.png")), 0);
    assert_formats_agree(*state, "--min-weight=1", false);
}

static void formats_agree_in_survey_coordinates(void **state)
{
    copy_reposed(suite_data_path("sphere"), *state, move_to_survey_point);
    assert_formats_agree(*state, "--min-weight=1", true);
}

static void glb_refuses_what_it_cannot_hold(void **state G_GNUC_UNUSED)
{
    svx_mesh mesh = {.positions.count = 71000000,
                     .normals.count = 71000000,
                     .colors.count = 71000000,
                     .triangles.count = 144000000};
    assert_true(glb_check_mesh(&mesh, "city.glb", NULL)); /* 3.99 GiB */
    mesh.triangles.count += 1000000;
    g_autoptr(GError) error = NULL;
    assert_false(glb_check_mesh(&mesh, "city.glb", &error));
    assert_contains(error->message, "city.glb");
    assert_contains(error->message, "4 GiB");
    assert_false(glb_check_mesh(&(svx_mesh){0}, "empty.glb", NULL));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(formats_agree_in_every_tone),
        SCRATCH_TEST(formats_agree_at_a_higher_weight),
        SCRATCH_TEST(formats_agree_without_colour),
        SCRATCH_TEST(formats_agree_in_survey_coordinates),
        cmocka_unit_test(glb_refuses_what_it_cannot_hold),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
