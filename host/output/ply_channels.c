#include "host/output/ply_channels.h"

#include <glib.h>
#include <stdbool.h>

/* Readers take these for positions, normals or colours, and some in any case. */
static const char *const standard_names[] = {
    "x",    "y",     "z", "nx", "ny", "nz",          "red",           "green",
    "blue", "alpha", "r", "g",  "b",  "diffuse_red", "diffuse_green", "diffuse_blue"};

static uint32_t property_count(const svx_channel *channel)
{
    return channel->kind == SVX_CHANNEL_LABEL ? 1 : channel->size;
}

static char *property_name(const svx_channel *channel, const char *stem, uint32_t component)
{
    return property_count(channel) == 1 ? g_strdup(stem)
                                        : g_strdup_printf("%s_%u", stem, component);
}

static bool is_taken(GHashTable *taken, const svx_channel *channel, const char *stem)
{
    g_autofree char *lower = g_ascii_strdown(stem, -1);
    bool found = false;
    for (uint32_t i = 0; !found && i < property_count(channel); i++) {
        g_autofree char *name = property_name(channel, lower, i);
        found = g_hash_table_contains(taken, name);
    }
    return found;
}

static void append_channel(GString *lines, GHashTable *taken, const svx_channel *channel)
{
    g_autoptr(GString) stem = g_string_new(channel->name);
    while (is_taken(taken, channel, stem->str)) {
        g_string_prepend(stem, "channel_");
    }
    for (uint32_t i = 0; i < property_count(channel); i++) {
        g_autofree char *name = property_name(channel, stem->str, i);
        g_string_append_printf(lines, "property %s %s\n",
                               channel->kind == SVX_CHANNEL_LABEL ? "ushort" : "float", name);
        g_hash_table_add(taken, g_ascii_strdown(name, -1));
    }
}

char *ply_channel_properties(const svx_map_info *map)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(standard_names); i++) {
        g_hash_table_add(taken, g_strdup(standard_names[i]));
    }
    GString *lines = g_string_new(NULL);
    for (uint32_t i = 0; i < map->channel_count; i++) {
        append_channel(lines, taken, &map->channels[i]);
    }
    return g_string_free(lines, FALSE);
}
