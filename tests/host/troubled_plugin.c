/* The plugin named by SLABVOX_REAL_PLUGIN, with trouble at an exact moment:
 *
 * SLABVOX_SIGNAL=N      that signal is raised as the third frame is queued, and as a save begins
 * SLABVOX_REFUSE=1      the third frame is said to have found no memory, unlike later ones
 */
#include "slabvox_loader.h"

#include <signal.h>
#include <stdlib.h>

enum { TROUBLED_FRAME = 3 };

static svx_plugin real;
static svx_api api;
static svx_store_api store;
static svx_tracker_api tracker;

static void raise_chosen_signal(void)
{
    const char *number = getenv("SLABVOX_SIGNAL");
    if (number) {
        (void)raise((int)strtol(number, NULL, 10));
    }
}

static void trouble_frame(svx_map *map)
{
    svx_map_info info = {.struct_size = sizeof info};
    real.api->get_info(map, &info, NULL);
    if (info.frames_fused + 1 == TROUBLED_FRAME) {
        raise_chosen_signal();
    }
}

static svx_status integrate(svx_map *map, const svx_frame *frame, svx_ticket *ticket,
                            svx_error *error)
{
    trouble_frame(map);
    return real.api->integrate(map, frame, ticket, error);
}

static svx_status track_and_integrate(svx_map *map, const svx_frame *frame,
                                      const svx_track_desc *desc, svx_tracking *tracking,
                                      svx_ticket *ticket, svx_error *error)
{
    trouble_frame(map);
    return real.tracker->track_and_integrate(map, frame, desc, tracking, ticket, error);
}

static svx_status wait_for(svx_map *map, svx_ticket ticket, svx_frame_report *report,
                           svx_error *error)
{
    if (ticket == TROUBLED_FRAME && getenv("SLABVOX_REFUSE")) {
        *error = (svx_error){SVX_ERROR_MEMORY, "no memory"};
        return error->status;
    }
    return real.api->wait(map, ticket, report, error);
}

static svx_status save(svx_map *map, const char *path, svx_error *error)
{
    raise_chosen_signal();
    return real.store->save(map, path, error);
}

static const void *get_table(const char *name, uint32_t major, uint32_t minor)
{
    if (strcmp(name, SVX_TRACKER_TABLE) == 0) {
        return &tracker;
    }
    return strcmp(name, SVX_STORE_TABLE) == 0 ? &store : real.api->get_table(name, major, minor);
}

__attribute__((visibility("default"))) const svx_api *svx_get_api(uint32_t major, uint32_t minor)
{
    if (svx_load(getenv("SLABVOX_REAL_PLUGIN"), &real, NULL) != SVX_OK ||
        major != real.api->major || minor > real.api->minor) {
        return NULL;
    }
    store = *real.store;
    store.save = save;
    tracker = *real.tracker;
    tracker.track_and_integrate = track_and_integrate;
    api = *real.api;
    api.integrate = integrate;
    api.wait = wait_for;
    api.get_table = get_table;
    return &api;
}
