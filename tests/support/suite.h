/* What every suite shares: cmocka, the command line, the back end, and where things are.
 *
 *     test_NAME [cpu|cuda] [PATTERN]     PATTERN selects tests by name, with * and ?
 *
 * SLABVOX_REQUIRE_CUDA=1   a CUDA run without a GPU fails; otherwise it is skipped
 * SLABVOX_DATA             the data/ folder, if the sources have moved since the build
 * SLABVOX_SCANS            a folder of real scans; tests that need them are skipped without it
 */
#ifndef TESTS_SUPPORT_SUITE_H
#define TESTS_SUPPORT_SUITE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#define TEST(name) static void name(void **state G_GNUC_UNUSED)

/* Reads the command line. Exits if it is wrong or asks for a back end that is not there. */
void suite_start(int argc, char **argv);

/* The same for a suite that only makes sense on a GPU: the back end is always CUDA. */
void suite_start_on_gpu(int argc, char **argv);

/* The exit status for main. `setup` and `teardown` run once for the suite and may be NULL. */
#define SUITE_RUN(argc, argv, tests, setup, teardown)                                              \
    (suite_start(argc, argv), cmocka_run_group_tests(tests, setup, teardown) != 0)

bool suite_uses_cuda(void);
const char *suite_backend(void); /* "cpu" or "cuda" */

/* Whether this build can use a GPU on this machine, whichever back end is under test. */
bool suite_has_gpu(void);

/* These paths last as long as the process. */
const char *path_in(const char *folder, const char *name);
const char *suite_build_path(const char *name); /* such as "bin/slabvox" */
const char *suite_plugin_path(void);
const char *suite_data_path(const char *name); /* such as "room" */
const char *suite_scan_path(const char *name); /* skips the test without SLABVOX_SCANS */

/* Fails on NaN, and shows the values. */
#define assert_between(value, low, high)                                                           \
    suite_assert_between(value, low, high, #value, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance)                                                    \
    assert_between(value, (expected) - (tolerance), (expected) + (tolerance))
#define assert_contains(text, part) suite_assert_contains(text, part, __FILE__, __LINE__)

void suite_assert_between(double value, double low, double high, const char *name, const char *file,
                          int line);
void suite_assert_contains(const char *text, const char *part, const char *file, int line);

#endif
