#include "plugin/raw.h"

#include "plugin/arguments.h"
#include "plugin/map.h"
#include "plugin/result.h"
#include "plugin/slots.h"

#include <unistd.h>

typedef struct raw_view {
    result base;
    pid_t thread;  /* unlike a pthread_t, not soon given to another */
    pid_t process; /* a forked child has no other thread that could release it */
    struct raw_view *next;
} raw_view;

static bool caller_holds_view(const svx_map *map)
{
    const raw_view *view = map->views.first;
    while (view && view->thread != gettid() && view->process == getpid()) {
        view = view->next;
    }
    return view != NULL;
}

bool map_await_views(svx_map *map)
{
    if (!map->views.first) {
        return true;
    }
    if (caller_holds_view(map)) {
        return hc_fail(
            map_error(map), HC_BAD_ARGUMENT,
            "this thread holds a raw view of the map; release it before changing the map");
    }
    bool entered = true;
    map->views.waiting_writers++;
    while (entered && map->views.first) {
        entered = handle_await_news(&map->base);
    }
    map->views.waiting_writers--;
    turns_announce(&map->base.line);
    return entered;
}

static svx_raw_view describe(const vg_grid *grid, svx_memory memory)
{
    const vg_blocks blocks = vg_grid_blocks(grid);
    const uint64_t rows = blocks.table.capacity;
    const uint64_t voxels = rows * VG_VOXELS;
    return (svx_raw_view){
        .struct_size = sizeof(svx_raw_view),
        .revision = grid->revision,
        .origin = VG_ORIGIN_OF(&grid->desc),
        .meters_per_unit = (double)blocks.truncation / VG_TRUNCATION_UNITS,
        .active = {&blocks.states->active, memory, SVX_FORMAT_U32, rows, sizeof(vg_block_state)},
        .keys = {blocks.table.keys, memory, SVX_FORMAT_I32X3, rows, sizeof(hc_key)},
        .tsdf = {blocks.tsdf, memory, SVX_FORMAT_I32, voxels, sizeof(int32_t)},
        .weight = {blocks.weight, memory, SVX_FORMAT_U16, voxels, sizeof(uint16_t)},
        .color = {blocks.color, memory, SVX_FORMAT_U64, blocks.color ? voxels : 0,
                  sizeof(uint64_t)}};
}

static void let_go(result *made)
{
    svx_map *map = (svx_map *)made->source;
    raw_view **link = &map->views.first;
    while (&(*link)->base != made) {
        link = &(*link)->next;
    }
    *link = (*link)->next;
    if (!map->views.first && map->views.map_destroyed) {
        vg_grid_destroy(&map->grid);
    }
    turns_announce(&map->base.line);
}

static bool acquire(svx_map *map, const svx_raw_view **shown)
{
    bool ready = CHECK_POINTER(map_error(map), shown, "view");
    /* Writers go first, or view after view would starve them, unless they wait for this thread. */
    while (ready && map->views.waiting_writers > 0 && !caller_holds_view(map)) {
        ready = handle_await_news(&map->base);
    }
    if (!ready || !map_settle(map) || !hc_finish(map->base.device)) {
        return false;
    }
    const svx_memory memory =
        map->base.device->target == HC_CUDA ? SVX_MEMORY_DEVICE : SVX_MEMORY_HOST;
    raw_view *view = (raw_view *)result_new(&map->base, sizeof *view, memory, let_go);
    if (!view) {
        return false;
    }
    view->base.raw = describe(&map->grid, memory);
    view->thread = gettid();
    view->process = getpid();
    view->next = map->views.first;
    map->views.first = view;
    *shown = &view->base.raw;
    return true;
}

svx_status slot_acquire_raw(svx_map *map, const svx_raw_view **view, svx_error *error)
{
    SET_OUTPUT(view, NULL);
    return map_end(map, map_begin(map) && acquire(map, view), error);
}
