#include "host/command/merge.h"

#include "host/cli/fusion_options.h"
#include "host/cli/map_report.h"
#include "host/cli/stored_map.h"
#include "host/output/output.h"
#include "host/scan/file.h"

/* Says what a user can do about grids that differ. */
static bool fail_to_merge(const svx_map_info *first, const svx_map_info *part, const char *path,
                          const svx_error *cause, GError **error)
{
    const double *a = part->origin;
    const double *b = first->origin;
    const bool same_grid =
        part->voxel_size == first->voxel_size && a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
    if (cause->status != SVX_ERROR_ARGUMENT || same_grid) {
        return HOST_FAIL(error, "cannot merge %s: %s", path, cause->message);
    }
    return HOST_FAIL(
        error,
        "cannot merge %s: %s. It has %g m voxels and its origin at (%.10g, %.10g, %.10g). The sum "
        "takes the grid of the map named first, with %g m and (%.10g, %.10g, %.10g)",
        path, cause->message, part->voxel_size, a[0], a[1], a[2], first->voxel_size, b[0], b[1],
        b[2]);
}

static bool add_file(stored_map *sum, const char *path, const svx_map_desc *limits,
                     GPtrArray *warnings, GError **error)
{
    g_auto(stored_map) part = {0};
    if (!stored_map_load(&part, sum->plugin, path, limits, error)) {
        return false;
    }
    if (!stored_map_widen(sum, &part.info, limits, error)) {
        g_prefix_error(error, "cannot merge %s: ", path);
        return false;
    }
    svx_error cause;
    uint32_t resampled = 0;
    if (sum->plugin->edit->merge(sum->map, part.map, NULL, &resampled, &cause) != SVX_OK) {
        return fail_to_merge(&sum->info, &part.info, path, &cause, error);
    }
    if (resampled && part.info.blocks > 0) {
        report_warning(warnings, g_strdup_printf(
                                     "%s was resampled, since its voxel size, truncation or origin "
                                     "does not match the first map's. The result is not exact",
                                     path));
    }
    return true;
}

static void warn_of_repeats(char **paths, GPtrArray *warnings)
{
    for (size_t i = 0; paths[i]; i++) {
        for (size_t j = 0; j < i; j++) {
            if (file_is_same(paths[i], paths[j])) {
                report_warning(
                    warnings,
                    g_strdup_printf("%s is named again, so its frames count again", paths[i]));
                break;
            }
        }
    }
}

static bool add_files(stored_map *sum, const svx_plugin *plugin, char **paths,
                      const svx_map_desc *limits, GPtrArray *warnings, GError **error)
{
    warn_of_repeats(paths, warnings);
    bool added = stored_map_load(sum, plugin, paths[0], limits, error);
    for (size_t i = 1; added && paths[i]; i++) {
        added = add_file(sum, paths[i], limits, warnings, error);
    }
    return added;
}

bool merge_command(int argc, char **argv, GError **error)
{
    gint64 start = g_get_monotonic_time();
    g_auto(fusion_options) options = fusion_options_default();
    g_auto(GStrv) paths = NULL;
    g_autofree char *destination = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, OPTION_TEXT, &destination, "Save the sum, on the first map's grid",
         "FILE.svx"},
        {0},
    };
    g_auto(svx_plugin) plugin = {0};
    g_auto(stored_map) sum = {0};
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    uint64_t digest = 0;
    if (!fusion_options_parse_maps(&options, MERGE_PURPOSE, "MAP... -o FILE.svx", entries, &paths,
                                   argc, argv, error) ||
        !(destination || USAGE_FAIL(error, "name the file to write with -o")) ||
        !stored_map_check_name("-o", destination, error) ||
        !outputs_check(&(output){.path = destination}, 1, error) ||
        !plugin_load(&options.common, &plugin, error) ||
        !add_files(&sum, &plugin, paths, &options.map, warnings, error) ||
        !plugin_map_state(&plugin, sum.map, &sum.info, &digest, error) ||
        !stored_map_save(&plugin, sum.map, destination, error)) {
        return false;
    }
    const guint count = g_strv_length(paths);
    if (options.common.json) {
        g_autoptr(JsonObject) report = map_report_to_json(&sum.info, digest);
        json_object_set_int_member(report, "maps", count);
        json_object_set_array_member(report, "warnings", texts_to_json(warnings));
        json_object_set_double_member(report, "seconds", seconds_since(start));
        print_json(report);
        return true;
    }
    printf("Merged  %u map%s in %.2f s\n", count, plural(count), seconds_since(start));
    device_report_print(DEVICE_REPORT(&sum.info));
    map_report_print(&sum.info, digest);
    printf("Wrote   %s\n", destination);
    return true;
}
