#include "host/cli/map_files.h"

#include "host/cli/origin.h"
#include "host/cli/preview.h"
#include "host/cli/stored_map.h"
#include "host/output/formats.h"
#include "host/output/output.h"
#include "host/scan/file.h"

#define DEFAULT_PREVIEW_SIZE "1200x800"

enum { MAX_PREVIEW_ASPECT = 20 }; /* a wider picture needs a wider view than a raycast takes */

/* What the files hold besides the mesh. */
typedef struct contents {
    const svx_mesh *points;
    const svx_block_list *blocks;
    image preview;
} contents;

static bool wants_glb(const map_files *files)
{
    return files->paths[MESH_FILE] && path_has_extension(files->paths[MESH_FILE], "glb");
}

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
           map_files_spare_input(files, options, error) && check_destinations(files, error);
}

static bool check_removal(const fusion_options *options, GError **error)
{
    if (options->remove && !options->load_path) {
        return USAGE_FAIL(error, "--remove takes frames out of a map; name that with --load");
    }
    if (options->remove && (options->map.max_weight > 0 || (options->map.flags & SVX_MAP_CARVE))) {
        return USAGE_FAIL(error, "--remove needs exact sums, which --carve and --max-weight end");
    }
    return true;
}

bool map_files_parse(map_files *files, fusion_options *options, const char *purpose,
                     const GOptionEntry *extra, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"save", 0, 0, OPTION_TEXT, &files->paths[SAVED_MAP], "Save the map, even after Ctrl-C",
         "FILE.svx"},
        {"load", 0, 0, OPTION_TEXT, &options->load_path, "Continue a saved map", "FILE.svx"},
        {"remove", 0, 0, G_OPTION_ARG_NONE, &options->remove,
         "Take the frames out of the loaded map", NULL},
        {0},
    };
    return parse_with_files(files, fusion_options_parse, options, purpose,
                            OPTION_LISTS(entries, extra), argc, argv, error) &&
           check_removal(options, error);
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
           option_parse_count("--min-weight", min_weight, UINT16_MAX, &options->min_weight, error);
}

static bool gather(const map_files *files, const fusion *job, svx_map *map, const svx_mesh *mesh,
                   contents *made, GError **error)
{
    const svx_plugin *plugin = &job->plugin;
    const svx_mesh_desc desc = fusion_mesh_desc(job, SVX_MEMORY_HOST);
    char *const *paths = files->paths;
    svx_error cause;
    if (mesh->triangles.count == 0 &&
        (paths[MESH_FILE] || paths[POINTS_FILE] || paths[PREVIEW_FILE])) {
        return HOST_FAIL(error, "the mesh is empty: the map has no surface%s",
                         desc.min_weight > 1 ? " of that weight. Lower --min-weight" : "");
    }
    if ((paths[POINTS_FILE] || paths[PREVIEW_FILE]) && !plugin_check_live_tables(plugin, error)) {
        return false;
    }
    return (!wants_glb(files) || glb_check_mesh(mesh, paths[MESH_FILE], error)) &&
           (!paths[POINTS_FILE] ||
            plugin_ok(plugin->mesh->extract_points(map, &desc, &made->points, &cause), &cause,
                      error)) &&
           (!paths[BLOCKS_FILE] ||
            plugin_ok(plugin->api->list_blocks(map, NULL, SVX_MEMORY_HOST, &made->blocks, &cause),
                      &cause, error)) &&
           (!paths[PREVIEW_FILE] || preview_render(job, map, mesh, &made->preview, error));
}

bool map_files_write(const map_files *files, const fusion *job, svx_map *map, const svx_mesh *mesh,
                     GError **error)
{
    contents made = {.preview = {.width = files->preview_width, .height = files->preview_height}};
    bool gathered = gather(files, job, map, mesh, &made, error);
    const svx_image preview = image_view(&made.preview);
    const svx_image screenshot = image_view(&files->screenshot);
    const svx_map_desc *desc = &job->map_desc;
    const world_blocks blocks = {made.blocks,
                                 {origin_key(desc, 0), origin_key(desc, 1), origin_key(desc, 2)}};
    const output outputs[MAP_FILE_COUNT] = {
        {files->paths[MESH_FILE], wants_glb(files) ? write_mesh_glb : write_mesh_ply, mesh},
        {files->paths[POINTS_FILE], write_vertices_ply, made.points},
        {files->paths[BLOCKS_FILE], write_blocks_csv, &blocks},
        {files->paths[PREVIEW_FILE], write_image_png, &preview},
        {files->paths[SCREENSHOT_FILE], write_image_png, &screenshot},
    };
    bool written = gathered && outputs_write(outputs, MAP_FILE_COUNT, error);
    job->plugin.mesh->release(made.points);
    job->plugin.api->release_blocks(made.blocks);
    image_clear(&made.preview);
    return written;
}

bool map_files_print(const map_files *files)
{
    bool any = false;
    for (size_t i = 0; i < MAP_FILE_COUNT; i++) {
        if (files->paths[i]) {
            printf("Wrote   %s\n", files->paths[i]);
            any = true;
        }
    }
    return any;
}

void map_files_clear(map_files *files)
{
    image_clear(&files->screenshot);
    for (size_t i = 0; i < MAP_FILE_COUNT; i++) {
        g_clear_pointer(&files->paths[i], g_free);
    }
}
