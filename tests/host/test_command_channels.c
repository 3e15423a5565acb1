/* Maps that another host gave channels, and maps with free space, go through the command whole. */
#include "host/scan/ply_header.h"
#include "slabvox_loader.h"
#include "tests/host/command.h"
#include "tests/host/scans.h"

enum { SIDE = 8 /* pixels */, LABEL = 300 };

#define VOXEL 0.02

static const svx_channel label = {"class", .kind = SVX_CHANNEL_LABEL};
static const svx_channel feature = {"feature", SVX_CHANNEL_VECTOR, 3, -1, 3};

/* A patch of wall without colour at z = 5 m. Its label is LABEL, and component i of a vector is
 * i modulo 3. */
static const char *save_wall(const char *path, const svx_channel *channels, uint32_t count)
{
    static uint16_t labels[1] = {LABEL};
    static float vector[SVX_MAX_CHANNEL_SIZE];
    static uint16_t depth[SIDE * SIDE];
    for (size_t i = 0; i < G_N_ELEMENTS(vector); i++) {
        vector[i] = (float)(i % 3);
        depth[i % G_N_ELEMENTS(depth)] = 1003;
    }
    svx_image images[SVX_MAX_CHANNELS];
    for (uint32_t i = 0; i < count; i++) {
        images[i] = channels[i].kind == SVX_CHANNEL_LABEL
                        ? (svx_image){labels, .format = SVX_FORMAT_U16, 1, 1}
                        : (svx_image){vector, .format = SVX_FORMAT_F32, 1, 1};
    }
    const svx_frame frame = {.struct_size = sizeof frame,
                             .depth = {depth, .format = SVX_FORMAT_U16, SIDE, SIDE},
                             .fx = 40,
                             .fy = 40,
                             .cx = 3.5,
                             .cy = 3.5,
                             .pose = {[0] = 1, [5] = 1, [10] = 1, [11] = 4, [15] = 1},
                             .channels = images};
    svx_map_desc desc = {sizeof desc, SVX_MAP_NO_COLOR, VOXEL, .channel_count = count,
                         .device = SVX_DEVICE_CPU};
    memcpy(desc.channels, channels, count * sizeof *channels);
    svx_plugin plugin;
    svx_map *map = NULL;
    assert_int_equal(svx_load(suite_plugin_path(), &plugin, NULL), SVX_OK);
    assert_int_equal(plugin.api->create_map(&desc, &map, NULL), SVX_OK);
    assert_int_equal(plugin.api->integrate(map, &frame, NULL, NULL), SVX_OK);
    assert_int_equal(plugin.store->save(map, path, NULL), SVX_OK);
    plugin.api->destroy_map(map);
    svx_unload(&plugin);
    return path;
}

/* Of double: a property of the vertices that lie on the wall, in a binary file of floats. */
static GArray *read_property(const char *path, const char *name)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    ply_cursor cursor = {bytes, bytes + size, .line = 1};
    g_autoptr(GArray) elements = ply_header_parse(&cursor, NULL);
    const ply_element *vertices = &g_array_index(elements, ply_element, 0);
    size_t stride = 0;
    size_t offset = 0;
    ply_type type = PLY_NO_TYPE;
    for (guint i = 0; i < vertices->properties->len; i++) {
        const ply_property *property = ply_property_at(vertices, i);
        if (g_str_equal(property->name, name)) {
            assert_int_equal(type, PLY_NO_TYPE);
            type = property->type;
            offset = stride;
        }
        stride += ply_type_bytes(property->type);
    }
    assert_true(type == PLY_UINT16 || type == PLY_FLOAT32);
    const uint64_t faces = elements->len > 1 ? g_array_index(elements, ply_element, 1).count : 0;
    assert_int_equal(ply_bytes_left(&cursor), vertices->count * stride + faces * 13);
    GArray *values = g_array_new(FALSE, FALSE, sizeof(double));
    for (uint64_t i = 0; i < vertices->count; i++, cursor.at += stride) {
        union {
            float real;
            uint16_t whole;
        } z = {0}, stored = {0};
        memcpy(&z, cursor.at + 2 * sizeof(float), sizeof z);
        memcpy(&stored, cursor.at + offset, ply_type_bytes(type));
        const double value = type == PLY_UINT16 ? (double)stored.whole : stored.real;
        g_array_append_vals(values, &value, z.real > 4);
    }
    return values;
}

static void assert_wall_has(const char *path, const char *name, double expected)
{
    g_autoptr(GArray) values = read_property(path, name);
    assert_true(values->len > 20);
    for (guint i = 0; i < values->len; i++) {
        assert_near(g_array_index(values, double, i), expected, 1e-3);
    }
}

static void assert_map_has_both(const char *folder, const char *map)
{
    const char *mesh = path_in(folder, "mesh.ply");
    const char *points = path_in(folder, "points.ply");
    command_digest("export", WORDS(map, "--mesh", mesh, "--points", points));
    for (const char *const *path = WORDS(mesh, points); *path; path++) {
        assert_wall_has(*path, "class", LABEL);
        assert_wall_has(*path, "feature_0", 0);
        assert_wall_has(*path, "feature_2", 2);
    }
}

static void info_lists_them(void **state)
{
    const char *map = save_wall(path_in(*state, "map.svx"), (svx_channel[]){label, feature}, 2);
    g_autoptr(JsonObject) report = command_report("info", WORDS(map));
    JsonArray *channels = json_object_get_array_member(report, "channels");
    assert_int_equal(json_array_get_length(channels), 2);
    assert_string_equal(
        json_object_get_string_member(json_array_get_object_element(channels, 0), "kind"), "label");
    assert_int_equal(count_of(json_array_get_object_element(channels, 1), "size"), 3);
    g_auto(program_result) result =
        program_run(WORDS(suite_build_path("bin/slabvox"), "info", map));
    assert_contains(result.out,
                    "Channel class: a label\nChannel feature: 3 numbers from -1 to 3\n");
}

static void they_survive_frames_that_bring_colour(void **state)
{
    const char *map = save_wall(path_in(*state, "map.svx"), (svx_channel[]){label, feature}, 2);
    g_autoptr(JsonObject) report =
        fuse_report(WORDS(suite_data_path("sphere"), "--frames=:2", "--load", map, "--save", map));
    assert_true(json_object_get_boolean_member(report, "color"));
    assert_map_has_both(*state, map);
}

static void a_sum_has_the_channels_of_all(void **state)
{
    const char *plain = path_in(*state, "plain.svx");
    const char *labelled = save_wall(path_in(*state, "labelled.svx"), &label, 1);
    const char *featured = save_wall(path_in(*state, "featured.svx"), &feature, 1);
    const char *sum = path_in(*state, "sum.svx");
    fuse_digest(WORDS(suite_data_path("sphere"), "--frames=:2", "--voxel", G_STRINGIFY(VOXEL),
                      "--save", plain));
    command_digest("merge", WORDS(plain, labelled, featured, "-o", sum));
    assert_map_has_both(*state, sum);
    command_digest("merge", WORDS(featured, labelled, plain, "-o", sum));
    assert_map_has_both(*state, sum);

    const char *other = save_wall(path_in(*state, "other.svx"),
                                  &(svx_channel){"feature", SVX_CHANNEL_VECTOR, 2, 0, 1}, 1);
    assert_command_fails("merge", WORDS(featured, other, "-o", sum), FAILED,
                         WORDS("other.svx", "feature"));
}

static void no_two_properties_share_a_name(void **state)
{
    const svx_channel channels[] = {{"Red", .kind = SVX_CHANNEL_LABEL},
                                    {"f_511", .kind = SVX_CHANNEL_LABEL},
                                    {"f", SVX_CHANNEL_VECTOR, SVX_MAX_CHANNEL_SIZE, 0, 2},
                                    {"z", SVX_CHANNEL_VECTOR, 1, -1, 1}};
    const char *map = save_wall(path_in(*state, "map.svx"), channels, G_N_ELEMENTS(channels));
    const char *mesh = path_in(*state, "mesh.ply");
    g_autoptr(JsonObject) written = command_report("export", WORDS(map, "--mesh", mesh));
    assert_wall_has(mesh, "channel_red", LABEL);
    assert_wall_has(mesh, "f_511", LABEL);
    assert_wall_has(mesh, "channel_f_511", 511 % 3);
    assert_wall_has(mesh, "channel_z", 0);
    g_autoptr(JsonObject) read =
        command_report("downsample", WORDS(mesh, "--voxel=1", "-o", "/dev/null"));
    assert_int_equal(count_of(read, "points"), count_of(written, "vertices"));
    assert_false(json_object_get_boolean_member(read, "color"));
}

/* The walk has no colour, and the room's frame has. */
static void free_space_survives_colour_and_merging(void **state)
{
    const char *walk = write_walk(path_in(*state, "walk"), STOPS(0, 60), 2, NULL);
    const char *room = suite_data_path("room-noisy");
    const char *aired = path_in(*state, "aired.svx");
    const char *other = path_in(*state, "other.svx");
    const char *sum = path_in(*state, "sum.svx");
    assert_string_not_equal(
        fuse_digest(WORDS(walk, "--voxel=0.05", "--free-space", "--save", aired)),
        fuse_digest(WORDS(walk, "--voxel=0.05")));
    g_autoptr(JsonObject) report = command_report("info", WORDS(aired));
    assert_true(json_object_get_boolean_member(report, "free_space"));

    fuse_digest(WORDS(room, "--voxel=0.05", "--frames=:1", "--free-space", "--save", other));
    assert_string_equal(fuse_digest(WORDS(room, "--frames=:1", "--load", aired)),
                        fuse_digest(WORDS(walk, "--load", other)));

    fuse_digest(WORDS(room, "--voxel=0.05", "--frames=:1", "--save", other));
    const char *both = fuse_digest(WORDS(walk, "--load", other, "--free-space"));
    assert_string_not_equal(fuse_digest(WORDS(walk, "--load", other)), both);
    assert_string_equal(command_digest("merge", WORDS(other, aired, "-o", sum)), both);
    assert_string_equal(command_digest("merge", WORDS(aired, other, "-o", sum)), both);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(info_lists_them),
        SCRATCH_TEST(they_survive_frames_that_bring_colour),
        SCRATCH_TEST(a_sum_has_the_channels_of_all),
        SCRATCH_TEST(no_two_properties_share_a_name),
        SCRATCH_TEST(free_space_survives_colour_and_merging),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
