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

static bool examine(stored_map *self, GError **error)
{
    return plugin_map_info(self->plugin, self->map, &self->info, error);
}

bool stored_map_load(stored_map *self, const svx_plugin *plugin, const char *path,
                     const svx_map_desc *limits, GError **error)
{
    const svx_map_desc desc = without_settings(limits);
    svx_error cause;
    self->plugin = plugin;
    return plugin_created(plugin->store->load(path, &desc, &self->map, &cause), desc.cuda_index,
                          &cause, error) &&
           examine(self, error);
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
    desc.channel_count = info->channel_count;
    memcpy(desc.channels, info->channels, sizeof desc.channels);
    return desc;
}

/* Channels go by name. The plugin refuses to merge two that share no more than that. */
static bool add_channel(svx_map_desc *desc, const svx_channel *channel, GError **error)
{
    for (uint32_t i = 0; i < desc->channel_count; i++) {
        if (g_str_equal(desc->channels[i].name, channel->name)) {
            return true;
        }
    }
    if (desc->channel_count == SVX_MAX_CHANNELS) {
        return HOST_FAIL(error, "its channel '%s' would be one more than the %d that a map holds",
                         channel->name, SVX_MAX_CHANNELS);
    }
    desc->channels[desc->channel_count++] = *channel;
    return true;
}

/* Moves the voxels into a new map. */
static bool remake(stored_map *self, const svx_map_desc *desc, GError **error)
{
    const svx_plugin *plugin = self->plugin;
    svx_map *narrow = g_steal_pointer(&self->map);
    svx_error cause;
    svx_status status = plugin->api->create_map(desc, &self->map, &cause);
    if (status == SVX_OK) {
        status = plugin->edit->merge(self->map, narrow, NULL, NULL, &cause);
    }
    plugin->api->destroy_map(narrow);
    return plugin_ok(status, &cause, error) && examine(self, error);
}

bool stored_map_widen(stored_map *self, const svx_map_info *other, const svx_map_desc *limits,
                      GError **error)
{
    svx_map_desc desc = stored_map_desc(self, limits);
    desc.flags &= other->flags | ~(uint32_t)SVX_MAP_NO_COLOR;
    desc.flags |= other->flags & SVX_MAP_FREE_SPACE;
    for (uint32_t i = 0; i < other->channel_count; i++) {
        if (!add_channel(&desc, &other->channels[i], error)) {
            return false;
        }
    }
    return (desc.flags == self->info.flags && desc.channel_count == self->info.channel_count) ||
           remake(self, &desc, error);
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
