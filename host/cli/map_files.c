#include "host/cli/map_files.h"

#include "host/cli/origin.h"
#include "host/cli/preview.h"
#include "host/cli/spare_name.h"
#include "host/cli/trajectory_file.h"
#include "host/output/formats.h"
#include "host/output/output.h"
#include "host/scan/file.h"

/* What the files hold besides the mesh. */
typedef struct contents {
    svx_map_info info;
    const svx_mesh *full_mesh; /* with the channels; NULL if no file needs that */
    const svx_mesh *points;
    const svx_block_list *blocks;
    image preview, slice;
    char *trajectory;
} contents;

static bool wants_glb(const map_files *files)
{
    return files->paths[MESH_FILE] && path_has_extension(files->paths[MESH_FILE], "glb");
}

/* Channels can be far larger than the mesh, so they are extracted only where they are written. */
static bool gather_for_ply(const map_files *files, const fusion *job, svx_map *map, contents *made,
                           GError **error)
{
    const svx_plugin *plugin = &job->plugin;
    if (!plugin_map_info(plugin, map, &made->info, error)) {
        return false;
    }
    svx_mesh_desc desc = fusion_mesh_desc(job, SVX_MEMORY_HOST);
    desc.channel_mask = (1U << made->info.channel_count) - 1;
    svx_error cause;
    return (!files->paths[MESH_FILE] || wants_glb(files) || desc.channel_mask == 0 ||
            plugin_ok(plugin->mesh->extract(map, &desc, &made->full_mesh, &cause), &cause,
                      error)) &&
           (!files->paths[POINTS_FILE] ||
            plugin_ok(plugin->mesh->extract_points(map, &desc, &made->points, &cause), &cause,
                      error));
}

static void gather_trajectory(map_files *files, const fusion *job, contents *made)
{
    const char *path = files->paths[TRAJECTORY_FILE];
    made->trajectory = path ? trajectory_file_text(job, job->fed->steps->len) : NULL;
    if (path && files->earlier_trajectory &&
        !g_str_equal(files->earlier_trajectory, made->trajectory)) {
        files->paths[EARLIER_TRAJECTORY_FILE] = spare_name(path, "earlier", "txt");
    }
}

static bool gather(map_files *files, const fusion *job, svx_map *map, const svx_mesh *mesh,
                   contents *made, GError **error)
{
    const svx_plugin *plugin = &job->plugin;
    char *const *paths = files->paths;
    svx_error cause;
    if (mesh->triangles.count == 0 &&
        (paths[MESH_FILE] || paths[POINTS_FILE] || paths[PREVIEW_FILE] || paths[SLICE_FILE])) {
        return HOST_FAIL(error, "the mesh is empty: the map has no surface%s",
                         job->options->min_weight > 1 ? " of that weight. Lower --min-weight" : "");
    }
    gather_trajectory(files, job, made);
    if (paths[SLICE_FILE]) {
        floor_plan_lay_out(job, mesh, &files->plan_options, &files->plan);
    }
    return (!wants_glb(files) || glb_check_mesh(mesh, paths[MESH_FILE], error)) &&
           gather_for_ply(files, job, map, made, error) &&
           (!paths[SLICE_FILE] || floor_plan_draw(job, map, &files->plan, &made->slice, error)) &&
           (!paths[BLOCKS_FILE] ||
            plugin_ok(plugin->api->list_blocks(map, NULL, SVX_MEMORY_HOST, &made->blocks, &cause),
                      &cause, error)) &&
           (!paths[PREVIEW_FILE] || preview_render(job, map, mesh, &made->preview, error));
}

bool map_files_write(map_files *files, const fusion *job, svx_map *map, const svx_mesh *mesh,
                     GError **error)
{
    contents made = {.preview = {.width = files->preview_width, .height = files->preview_height}};
    bool gathered = gather(files, job, map, mesh, &made, error);
    const svx_image preview = image_view(&made.preview);
    const svx_image plan = image_view(&made.slice);
    const named_mesh surface = {made.full_mesh ? made.full_mesh : mesh, &made.info};
    const named_mesh points = {made.points, &made.info};
    const svx_image screenshot = image_view(&files->screenshot);
    const svx_map_desc *desc = &job->map_desc;
    const world_blocks blocks = {made.blocks,
                                 {origin_key(desc, 0), origin_key(desc, 1), origin_key(desc, 2)}};
    const output outputs[MAP_FILE_COUNT] = {
        wants_glb(files) ? (output){files->paths[MESH_FILE], write_mesh_glb, mesh}
                         : (output){files->paths[MESH_FILE], write_mesh_ply, &surface},
        {files->paths[POINTS_FILE], write_vertices_ply, &points},
        {files->paths[BLOCKS_FILE], write_blocks_csv, &blocks},
        {files->paths[PREVIEW_FILE], write_image_png, &preview},
        {files->paths[SCREENSHOT_FILE], write_image_png, &screenshot},
        {files->paths[SLICE_FILE], write_image_png, &plan},
        {files->paths[EARLIER_TRAJECTORY_FILE], write_plain_text, files->earlier_trajectory},
        {files->paths[TRAJECTORY_FILE], write_plain_text, made.trajectory},
    };
    bool written = gathered && outputs_write(outputs, MAP_FILE_COUNT, error);
    job->plugin.api->release(made.full_mesh);
    job->plugin.api->release(made.points);
    job->plugin.api->release(made.blocks);
    image_clear(&made.preview);
    image_clear(&made.slice);
    g_free(made.trajectory);
    if (written && files->paths[EARLIER_TRAJECTORY_FILE]) {
        report_kept(files->paths[TRAJECTORY_FILE], files->paths[EARLIER_TRAJECTORY_FILE]);
    }
    return written;
}

bool map_files_print(const map_files *files)
{
    bool any = false;
    if (files->paths[SLICE_FILE]) {
        floor_plan_print(&files->plan);
    }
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
    g_clear_pointer(&files->earlier_trajectory, g_free);
    for (size_t i = 0; i < MAP_FILE_COUNT; i++) {
        g_clear_pointer(&files->paths[i], g_free);
    }
}
