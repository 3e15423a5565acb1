#include "host/cli/plugin.h"

bool plugin_ok(svx_status status, const svx_error *cause, GError **error)
{
    return status == SVX_OK || HOST_FAIL(error, "%s", cause->message);
}

static char *locate_plugin(const char *chosen, GError **error)
{
    if (chosen) { /* without a slash, dlopen would search the system instead of this folder */
        return g_strconcat(strchr(chosen, '/') ? "" : "./", chosen, NULL);
    }
    g_autofree char *executable = g_file_read_link("/proc/self/exe", error);
    if (!executable) {
        g_prefix_error(error, "cannot find the plugin; name it with --plugin: ");
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(executable);
    g_autofree char *installed =
        g_canonicalize_filename(INSTALLED_PLUGIN_FOLDER "/libslabvox.so", folder);
    g_autofree char *built = g_canonicalize_filename("../lib/libslabvox.so", folder);
    bool in_build_folder =
        !g_file_test(installed, G_FILE_TEST_EXISTS) && g_file_test(built, G_FILE_TEST_EXISTS);
    return g_strdup(in_build_folder ? built : installed);
}

bool plugin_load(const common_options *options, svx_plugin *plugin, GError **error)
{
    g_autofree char *path = locate_plugin(options->plugin_path, error);
    svx_error cause;
    return path && plugin_ok(svx_load(path, plugin, &cause), &cause, error);
}

bool plugin_created(svx_status status, uint32_t cuda_index, const svx_error *cause, GError **error)
{
    if (status == SVX_ERROR_NO_DEVICE) {
        return HOST_FAIL(error, "--device cuda:%u: %s", cuda_index, cause->message);
    }
    return plugin_ok(status, cause, error);
}

bool plugin_map_info(const svx_plugin *plugin, svx_map *map, svx_map_info *info, GError **error)
{
    *info = (svx_map_info){.struct_size = sizeof *info};
    svx_error cause;
    return plugin_ok(plugin->api->get_info(map, info, &cause), &cause, error);
}

bool plugin_map_state(const svx_plugin *plugin, svx_map *map, svx_map_info *info, uint64_t *digest,
                      GError **error)
{
    svx_error cause;
    return plugin_map_info(plugin, map, info, error) &&
           plugin_ok(plugin->api->get_digest(map, digest, &cause), &cause, error);
}

bool plugin_create_hash(const svx_plugin *plugin, const common_options *options, svx_hash_desc desc,
                        svx_hash **hash, GError **error)
{
    desc.struct_size = sizeof desc;
    desc.device = options->device;
    desc.cuda_index = options->cuda_index;
    desc.threads = options->threads;
    svx_error cause;
    return plugin_created(plugin->hash->create(&desc, hash, &cause), desc.cuda_index, &cause,
                          error);
}

bool plugin_hash_info(const svx_plugin *plugin, svx_hash *hash, svx_hash_info *info, GError **error)
{
    *info = (svx_hash_info){.struct_size = sizeof *info};
    svx_error cause;
    return plugin_ok(plugin->hash->get_info(hash, info, &cause), &cause, error);
}
