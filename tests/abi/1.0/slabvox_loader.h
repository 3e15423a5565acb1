/* Loads the Slabvox plugin with dlopen. Header-only; link with -ldl where libc lacks dlopen. */
#ifndef SLABVOX_LOADER_H
#define SLABVOX_LOADER_H

#include "slabvox.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* After svx_load has succeeded, none of these is NULL. */
typedef struct svx_plugin {
    void *library;
    const svx_api *api;
    const svx_sensor_api *sensor;
    const svx_changes_api *changes;
    const svx_mesh_api *mesh;
    const svx_view_api *view;
    const svx_field_api *field;
    const svx_edit_api *edit;
    const svx_store_api *store;
    const svx_tracker_api *tracker;
    const svx_distance_api *distance;
    const svx_hash_api *hash;
} svx_plugin;

/* Destroy the plugin's maps and release their results first. Takes a plugin that failed to load. */
static inline void svx_unload(svx_plugin *plugin)
{
    if (plugin->library) {
        dlclose(plugin->library);
    }
    memset(plugin, 0, sizeof *plugin);
}

/* Clears `whole` if the table is absent. */
static inline const void *svx_table(const svx_plugin *plugin, const char *name, int *whole)
{
    const void *table = plugin->api->get_table(name, SVX_VERSION_MAJOR, SVX_VERSION_MINOR);
    *whole = *whole && table;
    return table;
}

/* Fills in `plugin`; returns NULL, or what went wrong. */
static inline const char *svx_load_tables(const char *path, svx_plugin *plugin)
{
    svx_get_api_fn get_api;
    void *symbol;
    int whole = 1;

    plugin->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!plugin->library) {
        const char *cause = dlerror();
        return cause ? cause : "dlopen failed";
    }
    symbol = dlsym(plugin->library, "svx_get_api");
    if (!symbol) {
        return "it does not export svx_get_api";
    }
    memcpy(&get_api, &symbol, sizeof get_api); /* ISO C has no cast from data to function */
    plugin->api = get_api(SVX_VERSION_MAJOR, SVX_VERSION_MINOR);
    if (!plugin->api) {
        return "it does not offer the ABI version that this program needs";
    }
    plugin->sensor = (const svx_sensor_api *)svx_table(plugin, SVX_SENSOR_TABLE, &whole);
    plugin->changes = (const svx_changes_api *)svx_table(plugin, SVX_CHANGES_TABLE, &whole);
    plugin->mesh = (const svx_mesh_api *)svx_table(plugin, SVX_MESH_TABLE, &whole);
    plugin->view = (const svx_view_api *)svx_table(plugin, SVX_VIEW_TABLE, &whole);
    plugin->field = (const svx_field_api *)svx_table(plugin, SVX_FIELD_TABLE, &whole);
    plugin->edit = (const svx_edit_api *)svx_table(plugin, SVX_EDIT_TABLE, &whole);
    plugin->store = (const svx_store_api *)svx_table(plugin, SVX_STORE_TABLE, &whole);
    plugin->tracker = (const svx_tracker_api *)svx_table(plugin, SVX_TRACKER_TABLE, &whole);
    plugin->distance = (const svx_distance_api *)svx_table(plugin, SVX_DISTANCE_TABLE, &whole);
    plugin->hash = (const svx_hash_api *)svx_table(plugin, SVX_HASH_TABLE, &whole);
    return whole ? NULL : "it lacks a table of its ABI version";
}

/* Loads the plugin at `path`, or libslabvox.so from the system's search path if that is NULL.
 * `error` may be NULL. */
static inline svx_status svx_load(const char *path, svx_plugin *plugin, svx_error *error)
{
    const char *file = path ? path : "libslabvox.so";
    const char *cause;
    svx_error result = {SVX_OK, ""};

    memset(plugin, 0, sizeof *plugin);
    cause = svx_load_tables(file, plugin);
    if (cause) {
        (void)snprintf(result.message, sizeof result.message,
                       "cannot load the plugin %.200s: %.270s", file, cause);
        result.status = SVX_ERROR_NO_PLUGIN;
        svx_unload(plugin);
    }
    if (error) {
        *error = result;
    }
    return result.status;
}

#endif
