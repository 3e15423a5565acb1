/* Runs a piece of C from the manual, which pages.py has saved as fragment.h. It finds `plugin`
 * loaded, data/room fused in `map`, that room's first `frame`, and `error`. */
#include <slabvox_files.h>
#include <slabvox_loader.h>

#include <stdbool.h>
#include <stdlib.h>

static svx_plugin plugin;
static svx_map *map;
static svx_frame frame;

/* Examples check no status, so each use of `error` checks the one before. */
static svx_error *checked_error(void)
{
    static svx_error last;
    if (last.status != SVX_OK) {
        (void)fprintf(stderr, "%s\n", last.message);
        exit(EXIT_FAILURE);
    }
    return &last;
}

#define error (*checked_error())

static void run_fragment(void)
{
#if __has_include("fragment.h") /* the linter has none */
#include "fragment.h"
#endif
}

int main(void)
{
    svx_scan *scan = NULL;
    const svx_scan_frame *next = NULL;
    svx_load(NULL, &plugin, &error);
    svx_scan_open("data/room", NULL, &scan, &error);
    checked_error();
    plugin.api->create_map(NULL, &map, &error);
    for (int i = 36; i >= 0; i -= 6) {
        svx_scan_release(next);
        svx_scan_read(scan, (uint64_t)i, &next, &error);
        checked_error();
        frame = *next->frame;
        frame.struct_size = sizeof frame;
        plugin.api->integrate(map, &frame, NULL, &error);
    }
    run_fragment();
    checked_error();
    return EXIT_SUCCESS;
}
