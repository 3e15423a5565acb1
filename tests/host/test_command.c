/* What a successful `slabvox fuse` prints and writes. */
#include "tests/host/mesh_ply.h"

#include <png.h>
#include <unistd.h>

#define SPHERE_RADIUS 0.25 /* metres */

/* Returns the area. */
static double assert_on_sphere(const ply *mesh)
{
    double facing = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        vec3 position = vertex_part(mesh, i, POSITION);
        assert_near(vec3_length(position), SPHERE_RADIUS, 0.02);
        facing += vec3_dot(vertex_part(mesh, i, NORMAL), position) / vec3_length(position);
    }
    assert_between(facing / (double)mesh->vertex_count, 0.9, 1);
    double area = 0;
    for (size_t i = 0; i < mesh->face_count; i++) {
        uint32_t corners[3];
        assert_int_equal(mesh->faces[i * FACE_BYTES], 3);
        memcpy(corners, mesh->faces + i * FACE_BYTES + 1, sizeof corners);
        vec3 first = vertex_part(mesh, corners[0], POSITION);
        area += vec3_length(vec3_cross(vec3_sub(vertex_part(mesh, corners[1], POSITION), first),
                                       vec3_sub(vertex_part(mesh, corners[2], POSITION), first))) /
                2;
    }
    return area;
}

static void the_report_describes_the_mesh_file(void **state)
{
    const char *path = path_in(*state, "sphere.ply");
    g_autoptr(JsonObject) report = fuse_report(WORDS(suite_data_path("sphere"), "--mesh", path));
    assert_int_equal(count_of(report, "frames"), SPHERE_FRAMES);
    assert_string_equal(json_object_get_string_member(report, "device"),
                        suite_uses_cuda() ? "cuda:0" : "cpu");
    assert_true(g_regex_match_simple("^[0-9a-f]{16}$",
                                     json_object_get_string_member(report, "digest"), 0, 0));
    assert_true(json_object_get_double_member(report, "seconds") > 0);
    assert_near(json_array_get_double_element(json_object_get_array_member(report, "up"), 1), 1,
                1e-4);
    size_t pixels = 0;
    for (const char *const *kind = WORDS("used", "invalid", "too_near", "too_far", "flying"); *kind;
         kind++) {
        pixels += count_of(json_object_get_object_member(report, "pixels"), *kind);
    }
    assert_int_equal(pixels, SPHERE_FRAMES * SPHERE_WIDTH * SPHERE_HEIGHT);

    ply mesh = read_ply(path, report, true);
    double area = assert_on_sphere(&mesh);
    assert_near(area / (4 * G_PI * SPHERE_RADIUS * SPHERE_RADIUS), 1, 0.08);
    assert_near(json_object_get_double_member(report, "area"), area, 1e-6);
    g_free(mesh.contents);

    g_autoptr(JsonObject) unsaved = fuse_report(WORDS(suite_data_path("sphere")));
    assert_int_equal(count_of(unsaved, "triangles"), count_of(report, "triangles"));
}

static void colour_reaches_the_file_from_png_and_jpeg(void **state)
{
    static const uint8_t orange[3] = {250, 130, 10};
    static uint8_t rgb[SPHERE_WIDTH * SPHERE_HEIGHT * 3];
    for (size_t i = 0; i < sizeof rgb; i++) {
        rgb[i] = orange[i % 3];
    }
    const char *folder = copy_sphere(*state, 2);
    write_png(path_in(folder, "frame-0.color.png"), SPHERE_WIDTH, SPHERE_HEIGHT, PNG_FORMAT_RGB,
              rgb);
    assert_int_equal(unlink(path_in(folder, "frame-1.color.png")), 0);
    write_jpeg(path_in(folder, "frame-1.color.jpg"), SPHERE_WIDTH, SPHERE_HEIGHT, rgb);

    const char *path = path_in(folder, "orange.ply");
    g_autoptr(JsonObject) report = fuse_report(WORDS(folder, "--mesh", path));
    ply mesh = read_ply(path, report, true);
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        const uint8_t *color = vertex_color(&mesh, i);
        for (size_t channel = 0; channel < COLOR_BYTES; channel++) {
            assert_near(color[channel], orange[channel], 2);
        }
    }
    g_free(mesh.contents);
}

static void a_scan_without_colour_gives_a_plain_mesh(void **state)
{
    const char *folder = copy_sphere(*state, 1);
    assert_int_equal(unlink(path_in(folder, "frame-0.color.png")), 0);
    const char *path = path_in(folder, "plain.ply");
    g_autoptr(JsonObject) report = fuse_report(WORDS(folder, "--mesh", path));
    ply mesh = read_ply(path, report, false);
    assert_between(assert_on_sphere(&mesh), 0.1, 0.4);
    g_free(mesh.contents);
}

static void the_block_list_holds_each_key_once(void **state)
{
    const char *path = path_in(*state, "blocks.csv");
    g_autoptr(JsonObject) report = fuse_report(WORDS(suite_data_path("sphere"), "--blocks", path));
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    assert_true(g_regex_match_simple("^x,y,z\n((-?[0-9],){2}-?[0-9]\n)+$", text, 0, 0));
    assert_contains(text, "\n3,0,0\n");     /* holds the surface at x = 0.25 m */
    assert_contains(text, "\n0,0,-4\n");    /* and at z = -0.25 m */
    assert_null(strstr(text, "\n0,0,0\n")); /* deep inside */

    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **line = lines + 1; *line; line++) {
        assert_true(g_hash_table_add(seen, *line));
    }
    assert_int_equal(g_hash_table_size(seen), count_of(report, "blocks"));
}

static void the_digest_ignores_threads_order_and_device(void **state G_GNUC_UNUSED)
{
    const char *scan = suite_data_path("sphere");
    const char *digest = fuse_digest(WORDS(scan, "--threads", "1", "--device", "cpu"));
    assert_string_equal(fuse_digest(WORDS(scan, "--threads", "2")), digest);
    assert_string_equal(fuse_digest(WORDS(scan, "--threads", "40")), digest);
    assert_string_equal(fuse_digest(WORDS(scan, "--frames", "::-1")), digest);
}

static void each_setting_has_its_effect(void **state G_GNUC_UNUSED)
{
    const char *scan = suite_data_path("sphere");
    const char *digest = fuse_digest(WORDS(scan));
    assert_string_equal(
        fuse_digest(WORDS(scan, "--voxel=0.01", "--truncation=4", "--max-depth=5",
                          "--depth-scale=1000", "--min-depth=0.1", "--weighting=uniform")),
        digest);
    for (const char *const *setting =
             WORDS("--voxel=0.02", "--truncation=3", "--max-depth=0.8", "--depth-scale=1001",
                   "--frames=-25:", "--min-depth=0.8", "--weighting=distance", "--weighting=angle");
         *setting; setting++) {
        assert_string_not_equal(fuse_digest(WORDS(scan, *setting)), digest);
    }
    g_autoptr(JsonObject) once = fuse_report(WORDS(scan, "--frames", "-4:"));
    g_autoptr(JsonObject) twice = fuse_report(WORDS(scan, "--frames", "-4:", "--min-weight", "2"));
    assert_int_equal(count_of(once, "frames"), 4);
    assert_true(count_of(twice, "triangles") < count_of(once, "triangles"));
}

static void the_summary_says_why_auto_took_the_cpu(void **state)
{
    const char *path = path_in(*state, "sphere.ply");
    g_auto(program_result) result =
        run_fuse(WORDS("env", "CUDA_VISIBLE_DEVICES="),
                 WORDS(suite_data_path("sphere"), "--device", "auto", "--mesh", path));
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "26 frames with colour");
    assert_contains(result.out, "no GPU is used: ");
    assert_contains(result.out, path);
    assert_string_equal(result.err, ""); /* no progress bar off a terminal */
}

static void the_plugin_is_found_through_a_link_or_by_name(void **state)
{
    const char *link = path_in(*state, "slabvox");
    assert_int_equal(symlink(suite_build_path("bin/slabvox"), link), 0);
    const char *folder = copy_sphere(*state, 1);
    g_auto(program_result) linked = program_run(WORDS(link, "fuse", folder));
    assert_int_equal(linked.status, 0);

    assert_int_equal(symlink(suite_plugin_path(), path_in(folder, "other.so")), 0);
    g_auto(program_result) named =
        run_fuse(WORDS("env", "-C", folder), WORDS(".", "--plugin", "other.so"));
    assert_int_equal(named.status, 0);
}

static void help_and_version_succeed(void **state G_GNUC_UNUSED)
{
    const char *program = suite_build_path("bin/slabvox");
    g_auto(program_result) help = program_run(WORDS(program, "--help"));
    g_auto(program_result) fuse_help = program_run(WORDS(program, "fuse", "--help"));
    g_auto(program_result) version = program_run(WORDS(program, "--version"));
    assert_int_equal(help.status | fuse_help.status | version.status, 0);
    assert_contains(help.out, "fuse");
    assert_contains(fuse_help.out, "--depth-scale");
    assert_contains(version.out, "slabvox 1.");
}

static void the_benchmark_does_the_work_of_the_command(void **state G_GNUC_UNUSED)
{
    const char *scan = suite_data_path("sphere");
    g_auto(program_result) result =
        program_run(WORDS(suite_build_path("bin/slabvox-bench"), "fuse", scan, "--voxel", "0.02",
                          "--device", suite_backend(), "--repeats", "1", "--json"));
    g_autoptr(JsonObject) timed = parse_report(&result);
    g_autoptr(JsonObject) fused =
        fuse_report(WORDS(scan, "--voxel", "0.02", "--max-depth", "4", "--min-weight", "4"));
    for (const char *const *key = WORDS("digest", "blocks", "triangles", "device"); *key; key++) {
        assert_true(json_node_equal(json_object_get_member(timed, *key),
                                    json_object_get_member(fused, *key)));
    }
    for (const char *const *key = WORDS("ms_per_frame", "ms_per_frame_queued", "mesh_ms"); *key;
         key++) {
        assert_true(json_object_get_double_member_with_default(timed, *key, 0) > 0);
    }
}

static void the_kitchen_has_the_area_that_open3d_finds(void **state G_GNUC_UNUSED)
{
    g_autoptr(JsonObject) report = fuse_report(WORDS(suite_scan_path("kitchen"), "--voxel", "0.01",
                                                     "--max-depth", "4", "--min-weight", "4"));
    assert_int_equal(count_of(report, "frames"), 200);
    assert_near(json_object_get_double_member(report, "area"), 21.5, 2.15);
}

static void sun3d_fuses_from_its_scene_or_its_sequence(void **state G_GNUC_UNUSED)
{
    const char *scene = suite_scan_path("sun3d_3dmatch");
    g_autoptr(JsonObject) report = fuse_report(WORDS(scene, "--voxel", "0.02"));
    assert_int_equal(count_of(report, "frames"), 2);
    assert_true(json_object_get_boolean_member(report, "color"));
    assert_string_equal(fuse_digest(WORDS(path_in(scene, "seq-01"), "--voxel", "0.02")),
                        json_object_get_string_member(report, "digest"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_report_describes_the_mesh_file),
        SCRATCH_TEST(colour_reaches_the_file_from_png_and_jpeg),
        SCRATCH_TEST(a_scan_without_colour_gives_a_plain_mesh),
        SCRATCH_TEST(the_block_list_holds_each_key_once),
        cmocka_unit_test(the_digest_ignores_threads_order_and_device),
        cmocka_unit_test(each_setting_has_its_effect),
        SCRATCH_TEST(the_summary_says_why_auto_took_the_cpu),
        SCRATCH_TEST(the_plugin_is_found_through_a_link_or_by_name),
        cmocka_unit_test(help_and_version_succeed),
        cmocka_unit_test(the_benchmark_does_the_work_of_the_command),
        cmocka_unit_test(the_kitchen_has_the_area_that_open3d_finds),
        cmocka_unit_test(sun3d_fuses_from_its_scene_or_its_sequence),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
