#include "tests/support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if SLABVOX_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

enum { SUITE_SKIPPED = 77 }; /* the exit status that CTest reports as a skip */

static bool uses_cuda;

/* NULL if there is a GPU to test on. */
static const char *why_no_gpu(void)
{
#if SLABVOX_HAS_CUDA
    int count = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    return status == cudaSuccess ? NULL : cudaGetErrorString(status);
#else
    return "this build has no CUDA back end";
#endif
}

static void start_on(const char *backend, int argc, char **argv)
{
    uses_cuda = strcmp(backend, "cuda") == 0;
    if (argc > 3 || (!uses_cuda && strcmp(backend, "cpu") != 0)) {
        print_error("usage: %s [cpu|cuda] [PATTERN]\n", argv[0]);
        exit(EXIT_FAILURE);
    }
    if (argc > 2) {
        cmocka_set_test_filter(argv[2]);
    }
    if (uses_cuda && !suite_has_gpu()) {
        bool required = g_strcmp0(getenv("SLABVOX_REQUIRE_CUDA"), "1") == 0;
        print_error("%s: no GPU: %s\n", required ? "FAILED" : "SKIPPED", why_no_gpu());
        exit(required ? EXIT_FAILURE : SUITE_SKIPPED);
    }
}

void suite_start(int argc, char **argv)
{
    start_on(argc > 1 ? argv[1] : "cpu", argc, argv);
}

void suite_start_on_gpu(int argc, char **argv)
{
    start_on("cuda", argc, argv);
}

bool suite_uses_cuda(void)
{
    return uses_cuda;
}

const char *suite_backend(void)
{
    return uses_cuda ? "cuda" : "cpu";
}

bool suite_has_gpu(void)
{
    return why_no_gpu() == NULL;
}

const char *path_in(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_intern_string(path);
}

/* Found from the running program, so that a build can be copied to another machine. */
const char *suite_build_path(const char *name)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *bin = g_path_get_dirname(program);
    g_autofree char *build = g_path_get_dirname(bin);
    return path_in(build, name);
}

const char *suite_plugin_path(void)
{
    return suite_build_path("lib/libslabvox.so");
}

const char *suite_data_path(const char *name)
{
    const char *folder = getenv("SLABVOX_DATA");
    return path_in(folder ? folder : SLABVOX_DEFAULT_DATA, name);
}

const char *suite_scan_path(const char *name)
{
    const char *folder = getenv("SLABVOX_SCANS");
    if (!folder || !folder[0]) {
        print_message("SLABVOX_SCANS is not set\n");
        skip();
    }
    const char *path = path_in(folder, name);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        fail_msg("SLABVOX_SCANS is set, but there is no %s", path);
    }
    return path;
}

void suite_assert_between(double value, double low, double high, const char *name, const char *file,
                          int line)
{
    if (!(value >= low && value <= high)) {
        print_error("%s is %.9g, not within [%.9g, %.9g]\n", name, value, low, high);
        _fail(file, line);
    }
}

void suite_assert_contains(const char *text, const char *part, const char *file, int line)
{
    if (!strstr(text, part)) {
        print_error("\"%s\" is not in \"%s\"\n", part, text);
        _fail(file, line);
    }
}
