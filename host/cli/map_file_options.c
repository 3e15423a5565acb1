#include "host/cli/map_file_options.h"

#include "host/cli/stored_map.h"
#include "host/cli/trajectory_file.h"
#include "host/output/output.h"
#include "host/scan/file.h"

#define DEFAULT_PREVIEW_SIZE "1200x800"

enum { MAX_PREVIEW_ASPECT = 20 }; /* a wider picture needs a wider view than a raycast takes */

static bool check_destinations(const map_files *files, GError **error)
{
    output outputs[MAP_FILE_COUNT];
    for (size_t i = 0; i < MAP_FILE_COUNT; i++) {
        outputs[i] = (output){.path = files->paths[i]};
    }
    return option_check_file_name("--mesh", files->paths[MESH_FILE], "PLY or GLB", error) &&
           option_check_file_name("--points", files->paths[POINTS_FILE], "PLY", error) &&
           option_check_file_name("--blocks", files->paths[BLOCKS_FILE], "CSV or TXT", error) &&
           option_check_file_name("--preview", files->paths[PREVIEW_FILE], "PNG", error) &&
           option_check_file_name("--slice", files->paths[SLICE_FILE], "PNG", error) &&
           option_check_file_name("--trajectory", files->paths[TRAJECTORY_FILE], "TXT or TUM",
                                  error) &&
           option_check_file_name("--screenshot", files->paths[SCREENSHOT_FILE], "PNG", error) &&
           stored_map_check_name("--save", files->paths[SAVED_MAP], error) &&
           outputs_check(outputs, MAP_FILE_COUNT, error);
}

bool map_files_spare_input(const map_files *files, const fusion_options *options, GError **error)
{
    for (size_t i = 0; i < MAP_FILE_COUNT; i++) {
        if (i != SAVED_MAP && file_is_same(files->paths[i], options->load_path)) {
            return HOST_FAIL(error, "cannot write %s: it is the map that is read", files->paths[i]);
        }
    }
    return true;
}

bool map_files_suit_job(const map_files *files, const fusion *job, GError **error)
{
    const char *path = files->paths[TRAJECTORY_FILE];
    if (!floor_plan_options_check(&files->plan_options, job->map_desc.voxel_size, error)) {
        return false;
    }
    if (!job->source) {
        return !path || USAGE_FAIL(error, "--trajectory needs a scan: a saved map has no poses");
    }
    for (size_t i = 0; i < MAP_FILE_COUNT; i++) {
        if (file_is_same(files->paths[i], job->source->trajectory_path)) {
            return HOST_FAIL(error, "cannot write %s: the poses are read from it", files->paths[i]);
        }
        if (scan_has_file(job->source, files->paths[i])) {
            return HOST_FAIL(error, "cannot write %s: it belongs to the scan", files->paths[i]);
        }
    }
    return true;
}

static bool parse_preview_size(const char *text, map_files *files, GError **error)
{
    return option_parse_size("--preview-size", text, &files->preview_width, &files->preview_height,
                             error) &&
           (MAX(files->preview_width, files->preview_height) <=
                MAX_PREVIEW_ASPECT * MIN(files->preview_width, files->preview_height) ||
            USAGE_FAIL(error,
                       "--preview-size: %s is over %d times as wide as high, or as high as wide",
                       text, MAX_PREVIEW_ASPECT));
}

typedef bool options_parser(fusion_options *options, const char *purpose, const GOptionEntry *extra,
                            int argc, char **argv, GError **error);

/* `lists` is made by OPTION_LISTS. */
static bool parse_with_files(map_files *files, options_parser *parse, fusion_options *options,
                             const char *purpose, const GOptionEntry *const *lists, int argc,
                             char **argv, GError **error)
{
    g_autofree char *size = NULL;
    g_autofree char *band = NULL;
    g_autofree char *range = NULL;
    g_autofree char *up = NULL;
    char **paths = files->paths;
    const GOptionEntry own[] = {
        {"mesh", 0, 0, OPTION_TEXT, &paths[MESH_FILE], "Write the mesh", "FILE.ply|FILE.glb"},
        {"points", 0, 0, OPTION_TEXT, &paths[POINTS_FILE], "Write the surface points", "FILE.ply"},
        {"blocks", 0, 0, OPTION_TEXT, &paths[BLOCKS_FILE], "Write the active blocks' keys",
         "FILE.csv"},
        {"preview", 0, 0, OPTION_TEXT, &paths[PREVIEW_FILE], "Write a picture of the map",
         "FILE.png"},
        {"preview-size", 0, 0, OPTION_TEXT, &size, "Its pixels (default " DEFAULT_PREVIEW_SIZE ")",
         "WxH"},
        {"slice", 0, 0, OPTION_TEXT, &paths[SLICE_FILE],
         "Write a floor plan with the distance to obstacles", "FILE.png"},
        {"slice-band", 0, 0, OPTION_TEXT, &band,
         "The metres above the floor that count (default about 0.1:1)", "LOW:HIGH"},
        {"slice-range", 0, 0, OPTION_TEXT, &range, "The greatest distance shown (default about 1)",
         "M"},
        {"slice-up", 0, 0, OPTION_TEXT, &up,
         "The world's up, such as z, -y or 0,0.6,0.8 (default: guessed)", "AXIS|X,Y,Z"},
    };
    g_autoptr(GArray) entries = g_array_new(TRUE, FALSE, sizeof(GOptionEntry));
    g_array_append_vals(entries, own, G_N_ELEMENTS(own));
    for (; *lists; lists++) {
        for (const GOptionEntry *entry = *lists; entry->long_name; entry++) {
            g_array_append_vals(entries, entry, 1);
        }
    }
    return parse(options, purpose, (const void *)entries->data, argc, argv, error) &&
           parse_preview_size(size ? size : DEFAULT_PREVIEW_SIZE, files, error) &&
           (paths[SLICE_FILE] || !(band || range || up) ||
            USAGE_FAIL(error,
                       "--slice-band, --slice-range and --slice-up go with --slice FILE.png")) &&
           floor_plan_options_parse(band, range, up, &files->plan_options, error) &&
           map_files_spare_input(files, options, error) &&
           trajectory_file_check(paths[TRAJECTORY_FILE], &files->earlier_trajectory, error) &&
           check_destinations(files, error);
}

static bool check_removal(const fusion_options *options, GError **error)
{
    if (options->remove && !options->load_path) {
        return USAGE_FAIL(error, "--remove takes frames out of a map; name that with --load");
    }
    if (options->remove && (options->map.max_weight > 0 || (options->map.flags & SVX_MAP_CARVE))) {
        return USAGE_FAIL(error, "--remove needs exact sums, which --carve and --max-weight end");
    }
    if (options->remove && options->overrides.track) {
        return USAGE_FAIL(error, "--remove needs the poses that the frames were fused with, which "
                                 "--track would not find again; give them with --poses");
    }
    return true;
}

bool map_files_parse(map_files *files, fusion_options *options, const char *purpose,
                     const GOptionEntry *extra, int argc, char **argv, GError **error)
{
    gboolean track = FALSE;
    gboolean free_space = FALSE;
    const GOptionEntry entries[] = {
        {"track", 0, 0, G_OPTION_ARG_NONE, &track,
         "Find the poses from depth; use only the scan's first, or none", NULL},
        {"trajectory", 0, 0, OPTION_TEXT, &files->paths[TRAJECTORY_FILE],
         "Write the poses of the fused frames as TUM lines", "FILE.txt"},
        {"free-space", 0, 0, G_OPTION_ARG_NONE, &free_space,
         "Record the air that frames see through, for --slice", NULL},
        {"save", 0, 0, OPTION_TEXT, &files->paths[SAVED_MAP], "Save the map, even after Ctrl-C",
         "FILE.svx"},
        {"load", 0, 0, OPTION_TEXT, &options->load_path, "Continue a saved map", "FILE.svx"},
        {"remove", 0, 0, G_OPTION_ARG_NONE, &options->remove,
         "Take the frames out of the loaded map", NULL},
        {0},
    };
    const bool parsed = parse_with_files(files, fusion_options_parse, options, purpose,
                                         OPTION_LISTS(entries, extra), argc, argv, error);
    options->overrides.track = track;
    options->map.flags |= free_space ? SVX_MAP_FREE_SPACE : 0;
    return parsed && check_removal(options, error);
}

bool map_files_parse_export(map_files *files, fusion_options *options, const char *purpose,
                            int argc, char **argv, GError **error)
{
    g_autofree char *min_weight = NULL;
    const GOptionEntry entries[] = {
        {"min-weight", 0, 0, OPTION_TEXT, &min_weight,
         "Mesh only voxels with this weight (default 1)", "N"},
        {0},
    };
    return parse_with_files(files, fusion_options_parse_map, options, purpose,
                            OPTION_LISTS(entries), argc, argv, error) &&
           option_parse_count("--min-weight", min_weight, SVX_MAX_WEIGHT, &options->min_weight,
                              error);
}
