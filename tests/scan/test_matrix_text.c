#include "host/scan/matrix_text.h"
#include "tests/host/files.h"

#include <sys/stat.h>
#include <unistd.h>

typedef struct refusal {
    const char *text, *message;
} refusal;

static void reads_a_pose_however_it_was_saved(void **state)
{
    static const double expected[16] = {0, -1, 0, 1.5, 1, 0, 0, -0.25, 0, 0, 1, 300, 0, 0, 0, 1};
    static const char *const texts[] = {
        "0 -1 0 1.5\n1 0 0 -0.25\n0 0 1 300\n0 0 0 1\n",
        "0 -1 0 1.5\r\n1 0 0 -0.25\r\n0 0 1 300\r\n0 0 0 1\r\n",
        "0 -1 0 1.5\r1 0 0 -0.25\r0 0 1 300\r0 0 0 1",
        "\uFEFF0 -1 0 1.5\n1 0 0 -0.25\n0 0 1 300\n0 0 0 1",
        " 0\t -1\t0\t1.5\t\n 1  0  0  -.25\t\n0 0 1. 3e+002\n0 0 0 +1\n",
        "0,-1,0,1.5\n1, 0, 0, -0.25,\n0 ,0 ,1 ,300\n,,,\n0,0,0,1\n",
        "0;-1;0;1.5\n1;0;0;-0.25\n0;0;1;300\n0;0;0;1\n",
        "# 4 rows, caf\xE9\n\n0 -1 0 1.5 # x\n1 0 0 -0.25\n \n0 0 1 300\n0 0 0 1\n\n",
        "0 -1 0 1.5\n1 0 0 -0.25\n0 0 1 300\n",
        "0,0 -1,0 0,0 1,5\n1 0 0 -0,25 # x, y\n0 0 1 3,0e2\n",
        "Pose;;;\n0;-1;0;1,5\n1;0;0;-0,25\n0;0;1;300\n",
        "\"0\",\"-1\",\"0\",\"1,5\"\n1,0,0,\"-0,25\"\n0,0,1,300\n",
        "0 -1 0 1.5 1 0 0 -0.25 0 0 1 300\n",
        "0 -1 0 1.5 1 0 0 -0.25 0 0 1 300 0 0 0 1\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        double pose[16];
        assert_true(matrix_text_read_pose(write_text(path_in(*state, "p"), texts[i]), pose, NULL));
        assert_memory_equal(pose, expected, sizeof pose);
    }
}

static void assert_pose_refused(const char *path, const char *message)
{
    double pose[16];
    g_autoptr(GError) error = NULL;
    assert_false(matrix_text_read_pose(path, pose, &error));
    assert_contains(error->message, path);
    assert_contains(error->message, message);
}

static void names_the_line_of_a_bad_pose(void **state)
{
    static const refusal cases[] = {
        {"", "p: the file is empty"},
        {"# nothing\n", "p: the file holds no numbers"},
        {"1 0 0 0\r\n\r\n0 1 0 0m\r\n", "p:3: '0m' is not a finite number"},
        {"1 0 0 0\n0 1 0 nan\n0 0 1 0\n", "p:2: 'nan'"},
        {"1 0 0 1e999\n0 1 0 0\n0 0 1 0\n", "p:1: 'inf'"},
        {"1 0 0 0x10\n", "p:1: '0x10'"},
        {"1 0 0 0.5\n0 1 0 1,500\n", "p:2: '1,500' is ambiguous, as line 2 has a decimal comma"},
        {"1;0;0;1.234,5\n", "p:1: '1.234,5' is not a finite number"},
        {"1,0,0,0,5\n0,1,0,0\n", "p:2: 4 numbers, but line 1 has 5"},
        {"1m 0m 0m 0m\n", "p:1: '1m' is not a finite number"},
        {"1,0,,0,0\n", "p:1: a number is missing"},
        {"1 0 0 0\n0 1 0\n", "p:2: 3 numbers, but line 1 has 4"},
        {"1 0 0 0\n0 1 0 0\n", "p:2: expected a 4x4 pose, found 2x4"},
        {"1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n1 0 0 0\n", "p:5: more than the 16 numbers"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_pose_refused(write_text(path_in(*state, "p"), cases[i].text), cases[i].message);
    }
}

static void refuses_what_is_no_small_text_file(void **state)
{
    const char *path = path_in(*state, "p");
    assert_pose_refused(path, "No such file");
    assert_true(g_file_set_contents(path, "1\0 \0", 4, NULL));
    assert_pose_refused(path, "save it as UTF-8");
    assert_true(g_file_set_contents(path, "\xFF\xFE\x31", 3, NULL));
    assert_pose_refused(path, "save it as UTF-8");
    assert_int_equal(truncate(path, 2 << 20), 0);
    assert_pose_refused(path, "too large");
    assert_int_equal(mkfifo(path_in(*state, "fifo"), S_IRWXU), 0);
    assert_pose_refused(path_in(*state, "fifo"), "not a regular file");
}

static void reads_intrinsics_in_every_shape(void **state)
{
    static const intrinsics expected = {.fx = 525, .fy = 526, .cx = 319.5, .cy = 239.5};
    static const char *const texts[] = {
        "525 0 319.5\n0 526 239.5\n0 0 1\n",
        "525,0,319.5,0,526,239.5,0,0,1",
        "fx fy cx cy\n525 526 319.5 239.5",
        "525 0 319.5 0\n0 526 239.5 0\n0 0 1 0\n0 0 0 1\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        intrinsics camera;
        assert_true(
            matrix_text_read_intrinsics(write_text(path_in(*state, "k"), texts[i]), &camera, NULL));
        assert_memory_equal(&camera, &expected, sizeof camera);
    }
}

static void refuses_intrinsics_that_are_no_pinhole(void **state)
{
    static const refusal cases[] = {
        {"525 0 0\n0 525 0\n319.5 239.5 1\n", "k:3: 319.5 does not fit"},
        {"525 2 319.5\n0 525 239.5\n0 0 1\n", "k:1: 2 does not fit"},
        {"525 0 319.5\n0 0 239.5\n0 0 1\n", "k:2: the focal length is zero"},
        {"525 319.5 239.5\n", "k:1: expected a 3x3 camera matrix, found 1x3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        intrinsics camera;
        g_autoptr(GError) error = NULL;
        assert_false(matrix_text_read_intrinsics(write_text(path_in(*state, "k"), cases[i].text),
                                                 &camera, &error));
        assert_contains(error->message, cases[i].message);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(reads_a_pose_however_it_was_saved),
        SCRATCH_TEST(names_the_line_of_a_bad_pose),
        SCRATCH_TEST(refuses_what_is_no_small_text_file),
        SCRATCH_TEST(reads_intrinsics_in_every_shape),
        SCRATCH_TEST(refuses_intrinsics_that_are_no_pinhole),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
