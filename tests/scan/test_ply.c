/* The PLY reader gives the same points however they were saved, or says what is wrong. */
#include "host/scan/ply_points.h"
#include "tests/host/files.h"

#include <math.h>

#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define TEXT(count) "ply\nformat ascii 1.0\nelement vertex " #count "\n"
#define RGB(type) "property " type " red\nproperty " type " green\nproperty " type " blue\n"
#define BYTES(literal) literal, sizeof(literal) - 1

enum { MAX_POINTS = 1000 };

typedef struct cloud {
    cloud_info info;
    cloud_point points[MAX_POINTS];
} cloud;

/* One point at a time, so that the reader must keep its place. */
static bool try_read(const char *folder, const char *bytes, size_t size, cloud *read,
                     GError **error)
{
    g_autoptr(ply_reader) reader =
        ply_reader_open(write_bytes(path_in(folder, "cloud.ply"), bytes, (gssize)size), error);
    if (!reader) {
        return false;
    }
    assert_in_range(ply_reader_info(reader).count, 0, MAX_POINTS);
    for (size_t i = 0; i < ply_reader_info(reader).count; i++) {
        if (!ply_reader_next(reader, &read->points[i], 1, error)) {
            return false;
        }
    }
    read->info = ply_reader_info(reader);
    return true;
}

static cloud read_bytes(const char *folder, const char *bytes, size_t size)
{
    cloud read = {0};
    g_autoptr(GError) error = NULL;
    if (!try_read(folder, bytes, size, &read, &error)) {
        fail_msg("%s", error->message);
    }
    return read;
}

static void assert_refused(const char *folder, const char *bytes, size_t size, const char *cause)
{
    cloud read;
    g_autoptr(GError) error = NULL;
    assert_false(try_read(folder, bytes, size, &read, &error));
    assert_contains(error->message, path_in(folder, "cloud.ply"));
    assert_contains(error->message, cause);
}

static void assert_triple(const double *found, double x, double y, double z)
{
    assert_near(found[0], x, 0);
    assert_near(found[1], y, 0);
    assert_near(found[2], z, 0);
}

static void text_is_read_as_people_save_it(void **state)
{
    static const char *const files[] = {
        TEXT(2) XYZ "end_header\n1 2 3\n-0.5 .25 1e2\n",
        TEXT(2) XYZ "end_header\n\n\t1\t2  3 \n\n-.5 +0.25 100.",
        "\xEF\xBB\xBFPLY\r\nformat ascii 1.0\r\ncomment end_header\r\nobj_info a b c d e f\r\n\r\n"
        "element vertex 2 \r\nproperty float32 X\r\nproperty float32 Y\r\nproperty float32 Z\r\n"
        "end_header \r\n1 2 3\r\n-0.5 0.25 100\r\n\r\n",
        "ply\rformat ascii 1.0\relement vertex 2\rproperty float x\rproperty float y\r"
        "property float z\rend_header\r1 2 3\r-0.5 0.25 100\r",
        "ply\nformat ascii 1.0\nelement face 2\nproperty list uchar int vertex_indices\n"
        "element nothing 18446744073709551615\nelement vertex 2\nproperty uchar z\n"
        "property list uchar float extra\nproperty float y\nproperty float red\nproperty float x\n"
        "element edge 1\nproperty int a\nend_header\n3 0 1 1\n0\n3 2 9 9 2 9 1\n100 0 0.25 9 "
        "-0.5\n7\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        const cloud read = read_bytes(*state, files[i], strlen(files[i]));
        assert_int_equal(read.info.count, 2);
        assert_false(read.info.has_color || read.info.needs_double);
        assert_triple(read.points[0].position, 1, 2, 3);
        assert_triple(read.points[1].position, -0.5, 0.25, 100);
    }
}

static void every_type_is_read_in_both_byte_orders(void **state)
{
    static const struct {
        const char *type, *big_endian;
        size_t bytes;
        double value;
        bool needs_double;
    } cases[] = {
        {"char", BYTES("\xFE"), -2, false},
        {"uchar", BYTES("\xFE"), 254, false},
        {"short", BYTES("\xFE\x0A"), -502, false},
        {"uint16", BYTES("\xFE\x0A"), 65034, false},
        {"int", BYTES("\xFF\xFF\xFE\x0A"), -502, true},
        {"uint", BYTES("\xFF\xFF\xFE\x0A"), 4294966794, true},
        {"int64", BYTES("\xFF\xFF\xFF\xFF\xFF\xFF\xFE\x0A"), -502, true},
        {"uint64", BYTES("\x80\0\0\0\0\0\0\0"), 0x1p63, true},
        {"float", BYTES("\xBF\xC0\0\0"), -1.5, false},
        {"double", BYTES("\x3F\xF0\0\0\0\0\0\x01"), 1 + 0x1p-52, true},
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        bool big = i % 2;
        size_t bytes = cases[i / 2].bytes;
        g_autoptr(GString) file = g_string_new(NULL);
        g_string_printf(
            file,
            "ply\nformat binary_%s_endian 1.0\nelement vertex 1\nproperty %s y\n"
            "property list ushort short extra\nproperty uchar x\nproperty uchar z\nend_header\n",
            big ? "big" : "little", cases[i / 2].type);
        for (size_t at = 0; at < bytes; at++) {
            g_string_append_c(file, cases[i / 2].big_endian[big ? at : bytes - 1 - at]);
        }
        g_string_append_len(file, big ? "\0\2abcd\7\11" : "\2\0abcd\7\11", 8);
        const cloud read = read_bytes(*state, file->str, file->len);
        assert_triple(read.points[0].position, 7, cases[i / 2].value, 9);
        assert_int_equal(read.info.needs_double, cases[i / 2].needs_double);
    }
}

static void binary_data_may_start_like_a_line_end(void **state)
{
    for (const char *const *end = (const char *const[]){"\n", "\r\n", "\r", NULL}; *end; end++) {
        g_autofree char *file = g_strjoin(
            *end, "ply", "format binary_little_endian 1.0", "element vertex 1", "property uchar x",
            "property uchar y", "property uchar z", "end_header", "\n\r\n", NULL);
        const cloud read = read_bytes(*state, file, strlen(file));
        assert_triple(read.points[0].position, '\n', '\r', '\n');
    }
}

static void decimals_are_read_exactly(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) file = g_string_new(
        TEXT(1000) "property double x\nproperty double y\nproperty double z\nend_header\n");
    double expected[MAX_POINTS];
    for (int i = 0; i < MAX_POINTS; i++) {
        size_t start = file->len;
        g_string_append_printf(file, "%.*f nan -inf\n", i % 20,
                               g_rand_double_range(random, -1, 1) * pow(10, i % 7));
        expected[i] = g_ascii_strtod(file->str + start, NULL);
    }
    const cloud read = read_bytes(*state, file->str, file->len);
    for (int i = 0; i < MAX_POINTS; i++) {
        assert_near(read.points[i].position[0], expected[i], 0);
        assert_true(isnan(read.points[i].position[1]) && isinf(read.points[i].position[2]));
    }
}

static void text_keeps_digits_that_its_declared_floats_would_lose(void **state)
{
    const cloud near = read_bytes(*state, BYTES(TEXT(1) XYZ "end_header\n0.1 0 0\n"));
    assert_triple(near.points[0].position, 0.1F, 0, 0);
    assert_false(near.info.needs_double);
    const cloud far = read_bytes(*state, BYTES(TEXT(1) XYZ "end_header\n0 5400000.123 0\n"));
    assert_triple(far.points[0].position, 0, 5400000.123, 0);
    assert_true(far.info.needs_double);
}

static void colour_is_found_with_its_range(void **state)
{
    static const struct {
        const char *properties, *values;
        double red, white;
    } cases[] = {
        {RGB("uchar"), "1 0 0", 1, 255},
        {RGB("uchar"), "256 0 0", 256, 255},
        {RGB("ushort"), "300 0 0", 300, 65535},
        {RGB("ushort"), "255 0 0", 255, 255},
        {RGB("float"), "1.25 nan -1", 1.25, 1},
        {RGB("double"), "200 inf 0", 200, 255},
        {"property uchar b\nproperty uchar g\nproperty uchar r\n", "0 0 9", 9, 255},
        {"property int diffuse_red\nproperty int diffuse_green\nproperty int diffuse_blue\n",
         "9 0 0", 9, 255},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *file = g_strconcat(TEXT(1) XYZ, cases[i].properties, "end_header\n1 2 3 ",
                                            cases[i].values, NULL);
        const cloud read = read_bytes(*state, file, strlen(file));
        assert_true(read.info.has_color);
        assert_triple(read.points[0].color, cases[i].red, 0, 0);
        assert_near(read.info.white, cases[i].white, 0);
    }
}

static void one_stray_colour_does_not_set_the_range(void **state)
{
    g_autoptr(GString) file =
        g_string_new(TEXT(200) XYZ RGB("float") "end_header\n0 0 0 300 0 0\n");
    for (int i = 1; i < 200; i++) {
        g_string_append(file, "0 0 0 1 0.5 0.25\n");
    }
    assert_near(read_bytes(*state, file->str, file->len).info.white, 1, 0);
}

static void a_damaged_file_is_named_with_its_cause(void **state)
{
    static const char *const cases[][2] = {
        {"", "empty"},
        {"v 1 2 3\n", "not a PLY file"},
        {TEXT(1) XYZ, "no 'end_header'"},
        {TEXT(-1) XYZ "end_header\n", "line 3: 'element vertex -1'"},
        {TEXT(1) "property half x\nend_header\n", "line 4: 'property half x'"},
        {"ply\nproperty float x\nend_header\n", "line 2"},
        {"ply\nformat binary 1.0\nend_header\n", "line 2"},
        {"ply\nelement vertex 0\n" XYZ "end_header\n", "no 'format'"},
        {"ply\nformat ascii 1.0\nend_header\n", "no element 'vertex'"},
        {TEXT(0) "property float x\nend_header\n", "x, y or z"},
        {TEXT(18446744073709551615) XYZ "end_header\n1 2 3\n", "at most 1 fit"},
        {TEXT(2) XYZ "end_header\n1.0 2.0 3.0\n", "cut short"},
        {TEXT(2) XYZ "end_header\n1.0 2.0\n3 4 5 6\n", "line 8: too few"},
        {TEXT(1) XYZ "end_header\r\n\r\n1 2 3 4\n", "line 9: too many"},
        {TEXT(1) XYZ "end_header\n1,5 2 3\n", "'1,5' is not a number; PLY has decimal points"},
        {TEXT(1) XYZ "end_header\n1 - 3\n", "'-' is not a number"},
        {TEXT(0) XYZ "end_header\n1 2 3\n", "more than its header declares"},
        {TEXT(1) XYZ "property list int int a\nend_header\n1 2 3 -1\n", "too few"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_refused(*state, cases[i][0], strlen(cases[i][0]), cases[i][1]);
    }
}

static void a_binary_mesh_cut_anywhere_is_refused(void **state)
{
    static const char file[] = "ply\nformat binary_little_endian 1.0\nelement vertex 1\n" XYZ
                               "element face 2\nproperty list uchar uchar vertex_indices\n"
                               "end_header\nxxxxyyyyzzzz\3abc\3abc";
    assert_int_equal(read_bytes(*state, BYTES(file)).info.count, 1);
    for (size_t size = strlen("ply"); size < strlen(file); size++) {
        assert_refused(*state, file, size, "cut short");
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(text_is_read_as_people_save_it),
        SCRATCH_TEST(every_type_is_read_in_both_byte_orders),
        SCRATCH_TEST(binary_data_may_start_like_a_line_end),
        SCRATCH_TEST(decimals_are_read_exactly),
        SCRATCH_TEST(text_keeps_digits_that_its_declared_floats_would_lose),
        SCRATCH_TEST(colour_is_found_with_its_range),
        SCRATCH_TEST(one_stray_colour_does_not_set_the_range),
        SCRATCH_TEST(a_damaged_file_is_named_with_its_cause),
        SCRATCH_TEST(a_binary_mesh_cut_anywhere_is_refused),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
