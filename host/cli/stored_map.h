/* Maps in .svx files. */
#ifndef HOST_CLI_STORED_MAP_H
#define HOST_CLI_STORED_MAP_H

#include "host/cli/plugin.h"

/* A map, and what the plugin last said of it. Starts zeroed, and is cleared before its plugin is
 * unloaded. */
typedef struct stored_map {
    const svx_plugin *plugin;
    svx_map *map;
    svx_map_info info;
} stored_map;

/* Takes only the device and the budget from `limits`. */
bool stored_map_load(stored_map *self, const svx_plugin *plugin, const char *path,
                     const svx_map_desc *limits, GError **error);

/* Describes an empty map with the same settings, within `limits`. */
svx_map_desc stored_map_desc(const stored_map *self, const svx_map_desc *limits);

/* Makes room for the colour, free space and channels that `other` has, unless there is some. */
bool stored_map_widen(stored_map *self, const svx_map_info *other, const svx_map_desc *limits,
                      GError **error);

void stored_map_clear(stored_map *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(stored_map, stored_map_clear)

/* Refuses a name, given with `option`, that is not that of a regular file for a map. Takes NULL. */
bool stored_map_check_name(const char *option, const char *path, GError **error);

/* A signal that ends the program meanwhile does so only after the file is whole. */
bool stored_map_save(const svx_plugin *plugin, svx_map *map, const char *path, GError **error);

#endif
