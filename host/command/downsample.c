#include "host/command/downsample.h"

#include "host/cli/report.h"
#include "host/command/cell_grid.h"
#include "host/output/formats.h"
#include "host/output/output.h"
#include "host/scan/file.h"

#include <inttypes.h>

typedef struct downsample_options {
    common_options common;
    char *input_path, *output_path;
    double voxel; /* in the input's units */
} downsample_options;

static void downsample_options_clear(downsample_options *options)
{
    common_options_clear(&options->common);
    g_free(options->input_path);
    g_free(options->output_path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(downsample_options, downsample_options_clear)

static bool parse_options(downsample_options *options, int argc, char **argv, GError **error)
{
    g_autofree char *voxel = NULL;
    g_auto(GStrv) inputs = NULL;
    const GOptionEntry entries[] = {
        {"voxel", 0, 0, OPTION_TEXT, &voxel, "A cell's edge, in the cloud's units", "M"},
        {"output", 'o', 0, OPTION_TEXT, &options->output_path, "Write the result", "OUT.ply"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &inputs, NULL,
         "IN.ply --voxel M -o OUT.ply"},
        {0},
    };
    return options_parse(&options->common, DOWNSAMPLE_PURPOSE, OPTION_LISTS(entries), argc, argv,
                         error) &&
           option_parse_input(inputs, "a PLY file to read", &options->input_path, error) &&
           (voxel || USAGE_FAIL(error, "give the size of a cell with --voxel")) &&
           option_parse_real("--voxel", voxel, 1e-9, 1e9, &options->voxel, error) &&
           (options->output_path || USAGE_FAIL(error, "name the file to write with -o")) &&
           option_check_file_name("-o", options->output_path, "PLY", error) &&
           (!file_is_same(options->output_path, options->input_path) ||
            HOST_FAIL(error, "cannot write %s: it is the cloud that is read",
                      options->output_path));
}

static bool add_points(ply_reader *reader, const char *path, cell_grid *grid, GError **error)
{
    g_autofree cloud_point *points = g_new(cloud_point, CELL_GRID_BATCH);
    uint64_t total = ply_reader_info(reader).count;
    while (grid->points < total) {
        size_t count = MIN(CELL_GRID_BATCH, total - grid->points);
        if (!ply_reader_next(reader, points, count, error)) {
            return false;
        }
        if (!cell_grid_add(grid, points, count, error)) {
            g_prefix_error(error, "%s: ", path);
            return false;
        }
    }
    return true;
}

static cloud_point mean_at(const void *grid, uint64_t index)
{
    return cell_grid_mean(grid, index);
}

static void print_report(const downsample_options *options, const cell_grid *grid,
                         const cloud_info *cloud, device_report used, double seconds)
{
    if (options->common.json) {
        g_autoptr(JsonObject) report = json_object_new();
        json_object_set_int_member(report, "points", (gint64)grid->points);
        json_object_set_int_member(report, "skipped", (gint64)grid->skipped);
        json_object_set_int_member(report, "cells", (gint64)grid->cell_count);
        json_object_set_double_member(report, "voxel", grid->voxel);
        json_object_set_boolean_member(report, "color", cloud->has_color);
        json_object_set_boolean_member(report, "double_precision", cloud->needs_double);
        device_report_add(used, report);
        json_object_set_double_member(report, "seconds", seconds);
        print_json(report);
        return;
    }
    printf("Points  %" PRIu64 " %s colour, in %.2f s\n", grid->points,
           cloud->has_color ? "with" : "without", seconds);
    if (grid->skipped > 0) {
        printf("        %" PRIu64 " skipped for a position that is not finite\n", grid->skipped);
    }
    device_report_print(used);
    printf("Cells   %zu of edge %g\n", grid->cell_count, grid->voxel);
    printf("Wrote   %s\n", options->output_path);
}

bool downsample_command(int argc, char **argv, GError **error)
{
    gint64 start = g_get_monotonic_time();
    g_auto(downsample_options) options = {0};
    if (!parse_options(&options, argc, argv, error)) {
        return false;
    }
    g_auto(svx_plugin) plugin = {0};
    g_auto(cell_grid) grid = {.plugin = &plugin, .voxel = options.voxel};
    point_source means = {.point_at = mean_at, .context = &grid};
    const output result = {options.output_path, write_points_ply, &means};
    svx_hash_info info;
    g_autoptr(ply_reader) reader = ply_reader_open(options.input_path, error);
    if (!reader || !outputs_check(&result, 1, error) ||
        !plugin_load(&options.common, &plugin, error) ||
        !plugin_create_hash(&plugin, &options.common, (svx_hash_desc){0}, &grid.hash, error) ||
        !plugin_hash_info(&plugin, grid.hash, &info, error) ||
        !add_points(reader, options.input_path, &grid, error)) {
        return false;
    }
    means.info = ply_reader_info(reader);
    means.info.count = grid.cell_count;
    if (!outputs_write(&result, 1, error)) {
        return false;
    }
    print_report(&options, &grid, &means.info, DEVICE_REPORT(&info), seconds_since(start));
    return true;
}
