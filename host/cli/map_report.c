#include "host/cli/map_report.h"

#include <stdbool.h>
#include <stdio.h>

static JsonObject *bounds_to_json(const svx_box *bounds)
{
    JsonObject *object = json_object_new();
    json_object_set_array_member(object, "min", triple_to_json(bounds->min));
    json_object_set_array_member(object, "max", triple_to_json(bounds->max));
    return object;
}

static JsonArray *channels_to_json(const svx_map_info *info)
{
    JsonArray *array = json_array_new();
    for (uint32_t i = 0; i < info->channel_count; i++) {
        const svx_channel *channel = &info->channels[i];
        const bool is_label = channel->kind == SVX_CHANNEL_LABEL;
        JsonObject *object = json_object_new();
        json_object_set_string_member(object, "name", channel->name);
        json_object_set_string_member(object, "kind", is_label ? "label" : "vector");
        if (!is_label) {
            json_object_set_int_member(object, "size", channel->size);
            json_object_set_double_member(object, "min", channel->min);
            json_object_set_double_member(object, "max", channel->max);
        }
        json_object_set_boolean_member(object, "exact", info->channel_exact[i] != 0);
        json_array_add_object_element(array, object);
    }
    return array;
}

JsonObject *map_report_to_json(const svx_map_info *info, uint64_t digest)
{
    g_autofree char *digest_text = g_strdup_printf(DIGEST_FORMAT, digest);
    JsonObject *object = json_object_new();
    json_object_set_int_member(object, "blocks", (gint64)info->blocks);
    json_object_set_string_member(object, "digest", digest_text);
    json_object_set_boolean_member(object, "geometry_exact", info->geometry_exact != 0);
    json_object_set_boolean_member(object, "color_exact", info->color_exact != 0);
    json_object_set_double_member(object, "voxel", info->voxel_size);
    json_object_set_double_member(object, "truncation", info->truncation);
    json_object_set_boolean_member(object, "color", !(info->flags & SVX_MAP_NO_COLOR));
    json_object_set_int_member(object, "max_weight", info->max_weight);
    json_object_set_boolean_member(object, "carve", (info->flags & SVX_MAP_CARVE) != 0);
    json_object_set_boolean_member(object, "free_space", (info->flags & SVX_MAP_FREE_SPACE) != 0);
    json_object_set_array_member(object, "channels", channels_to_json(info));
    json_object_set_array_member(object, "origin", triple_to_json(info->origin));
    json_object_set_object_member(object, "bounds", bounds_to_json(&info->bounds));
    device_report_add(DEVICE_REPORT(info), object);
    json_object_set_int_member(object, "device_bytes", (gint64)info->device_bytes);
    json_object_set_int_member(object, "host_bytes", (gint64)info->host_bytes);
    json_object_set_int_member(object, "budget_bytes", (gint64)info->budget_bytes);
    json_object_set_int_member(object, "paged_bytes", (gint64)info->paged_bytes);
    json_object_set_int_member(object, "peak_bytes", (gint64)info->peak_bytes);
    return object;
}

static void print_channel(const svx_channel *channel, bool exact)
{
    printf("Channel %s: ", channel->name);
    if (channel->kind == SVX_CHANNEL_LABEL) {
        printf("a label");
    } else {
        printf("%u number%s from %g to %g", channel->size, plural(channel->size), channel->min,
               channel->max);
    }
    puts(exact ? "" : ", not exact");
}

void map_report_print(const svx_map_info *info, uint64_t digest)
{
    const double *origin = info->origin;
    printf("Map     %" PRIu64 " blocks of %g m voxels, digest " DIGEST_FORMAT "\n", info->blocks,
           info->voxel_size, digest);
    if (origin[0] != 0 || origin[1] != 0 || origin[2] != 0) {
        printf("        its origin is (%.12g, %.12g, %.12g); files are in the poses' world\n",
               origin[0], origin[1], origin[2]);
    }
    if (info->max_weight > 0) {
        printf("        its weights are capped at %u\n", info->max_weight);
    }
    if (info->flags & SVX_MAP_CARVE) {
        puts("        frames carve away what they see through");
    }
    if (info->flags & SVX_MAP_FREE_SPACE) {
        puts("        it records free space");
    }
    if (!info->geometry_exact) {
        puts("        its sums are not exact, so the digest depends on the order of the frames, "
             "and none can be removed");
    } else if (!info->color_exact) {
        puts("        some voxels were seen too often to keep their colour sums exact, so the "
             "digest depends on the order of the frames");
    }
    if (info->paged_bytes > 0) {
        g_autofree char *budget = g_format_size_full(info->budget_bytes, G_FORMAT_SIZE_IEC_UNITS);
        g_autofree char *paged = g_format_size_full(info->paged_bytes, G_FORMAT_SIZE_IEC_UNITS);
        printf("        it holds %s beyond its budget of %s\n", paged, budget);
    }
    for (uint32_t i = 0; i < info->channel_count; i++) {
        print_channel(&info->channels[i], info->channel_exact[i] != 0);
    }
}
