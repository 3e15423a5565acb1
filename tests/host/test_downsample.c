/* `slabvox downsample`, run as a user would. */
#include "host/scan/ply_points.h"
#include "tests/host/command.h"

#define COLORS "property ushort red\nproperty ushort green\nproperty ushort blue\n"

static const char *write_cloud(const char *folder, const char *type, const char *colors,
                               const char *lines)
{
    size_t count = 0;
    for (const char *at = lines; *at; at++) {
        count += *at == '\n';
    }
    g_autofree char *text = g_strdup_printf("ply\nformat ascii 1.0\nelement vertex %zu\nproperty "
                                            "%s x\nproperty %s y\nproperty %s z\n%send_header\n%s",
                                            count, type, type, type, colors, lines);
    return write_text(path_in(folder, "in.ply"), text);
}

static program_result run_downsample(const char *const *arguments)
{
    return run_json("bin/slabvox", "downsample", arguments);
}

static JsonObject *downsample_report(const char *const *arguments)
{
    g_auto(program_result) result = run_downsample(arguments);
    return parse_report(&result);
}

static void assert_downsample_fails(const char *const *arguments, int status,
                                    const char *const *parts)
{
    g_auto(program_result) result = run_downsample(arguments);
    assert_failed(&result, status, parts);
}

static cloud_info assert_points(const char *path, const cloud_point *expected, size_t count)
{
    g_autoptr(ply_reader) reader = ply_reader_open(path, NULL);
    assert_non_null(reader);
    assert_int_equal(ply_reader_info(reader).count, count);
    for (size_t i = 0; i < count; i++) {
        cloud_point point;
        assert_true(ply_reader_next(reader, &point, 1, NULL));
        assert_memory_equal(&point, &expected[i], sizeof point);
    }
    return ply_reader_info(reader);
}

static void cells_are_averaged_in_order_of_appearance(void **state)
{
    const char *out = path_in(*state, "out.ply");
    const char *in = write_cloud(*state, "float", COLORS,
                                 "0.5 0 0 0 0 65535\n" /* a cell owns its lower faces */
                                 "0.125 0 0 65535 257 0\n"
                                 "nan 0 0 1 1 1\n"
                                 "-0.125 0 0 0 65535 0\n"
                                 "0 -inf 0 1 1 1\n"
                                 "0.375 0.25 0 0 771 0\n"
                                 "-0.5 0 0 0 65535 0\n");
    g_autoptr(JsonObject) report = downsample_report(WORDS(in, "--voxel=0.5", "-o", out));
    assert_int_equal(count_of(report, "points"), 7);
    assert_int_equal(count_of(report, "skipped"), 2);
    assert_int_equal(count_of(report, "cells"), 3);
    const cloud_point means[] = {{{0.5, 0, 0}, {0, 0, 255}},
                                 {{0.25, 0.125, 0}, {128, 2, 0}},
                                 {{-0.3125, 0, 0}, {0, 255, 0}}};
    assert_false(assert_points(out, means, 3).needs_double);
}

static void survey_coordinates_lose_nothing(void **state)
{
    const char *out = path_in(*state, "out.ply");
    const char *in =
        write_cloud(*state, "double", "", "5400000.001 1 2\n5400000.013 1 2\n5400000.003 1 2\n");
    json_object_unref(downsample_report(WORDS(in, "--voxel=0.01", "-o", out)));
    const cloud_point means[] = {{.position = {(5400000.001 + 5400000.003) / 2, 1, 2}},
                                 {.position = {5400000.013, 1, 2}}};
    assert_false(assert_points(out, means, 2).has_color);
}

/* Enough for several batches and for the table to grow, with each cell's points far apart. */
static void many_cells_come_out_alike_for_any_thread_count(void **state)
{
    enum { CELLS = 30011 };
    g_autoptr(GString) lines = g_string_new(NULL);
    g_autofree cloud_point *means = g_new0(cloud_point, CELLS);
    for (int i = 0; i < 2 * CELLS; i++) {
        int x = i % CELLS * 7919 % CELLS;
        g_string_append_printf(lines, "%d.%s %d %d\n", x, i < CELLS ? "25" : "75", x % 7,
                               -1 - x % 3);
        means[i % CELLS] = (cloud_point){.position = {x + 0.5, x % 7, -1 - x % 3}};
    }
    const char *in = write_cloud(*state, "float", "", lines->str);
    for (const char *const *threads = WORDS("--threads=1", "--threads=5"); *threads; threads++) {
        const char *out = path_in(*state, *threads);
        json_object_unref(downsample_report(WORDS(in, "--voxel=1", "-o", out, *threads)));
        assert_points(out, means, CELLS);
    }
}

static void a_cloud_without_usable_points_gives_an_empty_one(void **state)
{
    for (const char *const *lines = WORDS("", "nan nan nan\n"); *lines; lines++) {
        const char *path = write_cloud(*state, "float", "", *lines);
        const char *out = write_text(path_in(*state, "out.ply"), "earlier cloud");
        json_object_unref(downsample_report(WORDS(path, "--voxel=1", "-o", out)));
        assert_points(out, NULL, 0);
    }
}

static void a_cell_beyond_int32_is_refused_and_the_output_kept(void **state)
{
    const char *out = write_text(path_in(*state, "out.ply"), "earlier cloud");
    const char *in =
        write_cloud(*state, "double", "", "2147483647.5 -2147483648 0\n0 0 2147483648\n");
    assert_downsample_fails(WORDS(in, "--voxel=1", "-o", out), FAILED,
                            WORDS(in, "point 2 ", "--voxel"));
    assert_file_holds(out, "earlier cloud");
    assert_int_equal(count_entries(*state), 2);
}

static void mistakes_are_named(void **state)
{
    const char *in = write_cloud(*state, "float", "", "1 2 3\n");
    const char *out = path_in(*state, "out.ply");
    assert_downsample_fails(WORDS("--voxel=1", "-o", out), MISUSED, WORDS("PLY file to read"));
    assert_downsample_fails(WORDS(in, "-o", out), MISUSED, WORDS("--voxel"));
    assert_downsample_fails(WORDS(in, "--voxel=0", "-o", out), MISUSED, WORDS("--voxel", "'0'"));
    assert_downsample_fails(WORDS(in, "--voxel=1"), MISUSED, WORDS("with -o"));
    assert_downsample_fails(WORDS(in, "--voxel=1", "-o", path_in(*state, "out.pcd")), MISUSED,
                            WORDS("writes PLY"));
    assert_downsample_fails(WORDS(out, "--voxel=1", "-o", in), FAILED, WORDS(out, "No such file"));
    assert_downsample_fails(WORDS(in, "--voxel=1", "-o", in), FAILED, WORDS("cloud that is read"));
    assert_int_equal(count_entries(*state), 1);
}

static void a_lidar_scan_has_the_cells_that_numpy_finds(void **state)
{
    const char *in = path_in(suite_scan_path("lidar_ply_pair"), "source.ply");
    g_autoptr(JsonObject) report =
        downsample_report(WORDS(in, "--voxel=0.1", "-o", path_in(*state, "out.ply")));
    assert_int_equal(count_of(report, "points"), 69792);
    assert_int_equal(count_of(report, "cells"), 15950);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(cells_are_averaged_in_order_of_appearance),
        SCRATCH_TEST(survey_coordinates_lose_nothing),
        SCRATCH_TEST(many_cells_come_out_alike_for_any_thread_count),
        SCRATCH_TEST(a_cloud_without_usable_points_gives_an_empty_one),
        SCRATCH_TEST(a_cell_beyond_int32_is_refused_and_the_output_kept),
        SCRATCH_TEST(mistakes_are_named),
        SCRATCH_TEST(a_lidar_scan_has_the_cells_that_numpy_finds),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
