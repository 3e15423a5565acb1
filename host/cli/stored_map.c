#include "host/cli/stored_map.h"

#include "host/output/signals.h"

static svx_map_desc without_settings(const svx_map_desc *desc)
{
    return (svx_map_desc){.struct_size = sizeof *desc,
                          .device = desc->device,
                          .cuda_index = desc->cuda_index,
                          .threads = desc->threads,
                          .budget_bytes = desc->budget_bytes};
}

bool stored_map_load(stored_map *self, const svx_plugin *plugin, const char *path,
                     const svx_map_desc *limits, GError **error)
{
    const svx_map_desc desc = without_settings(limits);
    svx_error cause;
    self->plugin = plugin;
    return plugin_check_store_tables(plugin, error) &&
           plugin_created(plugin->store->load(path, &desc, &self->map, &cause), desc.cuda_index,
                          &cause, error) &&
           plugin_map_info(plugin, self->map, &self->info, error);
}

svx_map_desc stored_map_desc(const stored_map *self, const svx_map_desc *limits)
{
    const svx_map_info *info = &self->info;
    svx_map_desc desc = without_settings(limits);
    desc.flags = info->flags;
    desc.voxel_size = info->voxel_size;
    desc.truncation = info->truncation;
    desc.max_weight = info->max_weight;
    memcpy(desc.origin, info->origin, sizeof desc.origin);
    return desc;
}

bool stored_map_add_color(stored_map *self, const svx_map_desc *limits, GError **error)
{
    const svx_plugin *plugin = self->plugin;
    if (!(self->info.flags & SVX_MAP_NO_COLOR)) {
        return true;
    }
    svx_map_desc desc = stored_map_desc(self, limits);
    desc.flags &= ~(uint32_t)SVX_MAP_NO_COLOR;
    svx_map *plain = g_steal_pointer(&self->map);
    svx_error cause;
    bool added =
        plugin_ok(plugin->api->create_map(&desc, &self->map, &cause), &cause, error) &&
        plugin_ok(plugin->edit->merge(self->map, plain, NULL, NULL, &cause), &cause, error);
    plugin->api->destroy_map(plain);
    return added && plugin_map_info(plugin, self->map, &self->info, error);
}

void stored_map_clear(stored_map *self)
{
    if (self->map) {
        self->plugin->api->destroy_map(g_steal_pointer(&self->map));
    }
}

bool stored_map_check_name(const char *option, const char *path, GError **error)
{
    if (path && g_file_test(path, G_FILE_TEST_EXISTS) &&
        !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return HOST_FAIL(error, "cannot write %s: a map needs a regular file", path);
    }
    return option_check_file_name(option, path, "SVX", error);
}

bool stored_map_save(const svx_plugin *plugin, svx_map *map, const char *path, GError **error)
{
    svx_error cause;
    signals_defer();
    svx_status status = plugin->store->save(map, path, &cause);
    signals_resume();
    return plugin_ok(status, &cause, error);
}
