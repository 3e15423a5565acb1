/* Finding and loading the plugin, and turning its failures into the host's. */
#ifndef HOST_CLI_PLUGIN_H
#define HOST_CLI_PLUGIN_H

#include "host/cli/options.h"
#include "slabvox_loader.h"

bool plugin_load(const common_options *options, svx_plugin *plugin, GError **error);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(svx_plugin, svx_unload)

/* True if a call into the plugin succeeded; else passes its message on. */
bool plugin_ok(svx_status status, const svx_error *cause, GError **error);

/* The same for a call that made something on a device. It names the option if that is absent. */
bool plugin_created(svx_status status, uint32_t cuda_index, const svx_error *cause, GError **error);

bool plugin_map_info(const svx_plugin *plugin, svx_map *map, svx_map_info *info, GError **error);

/* The info, and the digest. */
bool plugin_map_state(const svx_plugin *plugin, svx_map *map, svx_map_info *info, uint64_t *digest,
                      GError **error);

/* `desc` gets its size, and the options' device and threads. */
bool plugin_create_hash(const svx_plugin *plugin, const common_options *options, svx_hash_desc desc,
                        svx_hash **hash, GError **error);

bool plugin_hash_info(const svx_plugin *plugin, svx_hash *hash, svx_hash_info *info,
                      GError **error);

#endif
