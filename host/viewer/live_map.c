#include "host/viewer/live_map.h"

#include "host/cli/report.h"

bool live_map_open(live_map *live, const fusion *job, GError **error)
{
    if (!plugin_check_live_tables(&job->plugin, error)) {
        return false;
    }
    live->job = job;
    diagnosis_start(&live->findings, job);
    live->layout = mesh_layout_make(MESH_PAGE_SLOTS);
    live->stream = frame_stream_start(job->source, job->map_desc.threads, error);
    return live->stream && fusion_create_map(job, &job->map_desc, &live->map, error);
}

void live_map_close(live_map *live)
{
    if (live->map) {
        live->job->plugin.api->destroy_map(live->map);
    }
    g_clear_pointer(&live->stream, frame_stream_stop);
    diagnosis_clear(&live->findings);
    mesh_layout_clear(&live->layout);
}

bool live_map_is_complete(const live_map *live)
{
    return live->frames == live->job->source->frames->len;
}

static image_edges edges_of(const svx_frame *frame)
{
    double left = -0.5 - frame->cx; /* pixels */
    double top = -0.5 - frame->cy;
    return (image_edges){{left / frame->fx, (left + frame->depth.width) / frame->fx},
                         {top / frame->fy, (top + frame->depth.height) / frame->fy}};
}

bool live_map_fuse_next(live_map *live, GError **error)
{
    const fusion *job = live->job;
    observation seen;
    svx_revision before = 0;
    svx_error cause;
    if (!frame_stream_next(live->stream, &seen, error) ||
        !plugin_ok(job->plugin.changes->get_revision(live->map, &before, &cause), &cause, error)) {
        return false;
    }
    gint64 start = g_get_monotonic_time();
    if (!fusion_integrate(job, live->map, live->frames, &seen, NULL, error) ||
        !fusion_wait(job, live->map, live->frames, error)) {
        return false;
    }
    live->fuse_seconds = seconds_since(start);
    live->latest_frame_time = g_get_monotonic_time();
    live->frames++;
    if (seen.kind == SCAN_DEPTH_IMAGES) {
        live->edges = edges_of(&seen.frame);
    }
    live->before_latest = before;
    return true;
}

/* The viewer erases nothing, so no block is ever removed. */
static bool list_changes(const live_map *live, svx_revision since, bool with_changed, GArray **keys,
                         GError **error)
{
    const svx_changes_api *api = live->job->plugin.changes;
    const svx_changes *changes = NULL;
    svx_error cause;
    if (!plugin_ok(api->list(live->map, since, SVX_MEMORY_HOST, &changes, &cause), &cause, error)) {
        return false;
    }
    *keys = g_array_new(FALSE, FALSE, sizeof(int32_t[3]));
    g_array_append_vals(*keys, changes->added.data, (guint)changes->added.count);
    if (with_changed) {
        g_array_append_vals(*keys, changes->changed.data, (guint)changes->changed.count);
    }
    api->release(changes);
    return true;
}

static bool patch_mesh(live_map *live, map_update *update, GError **error)
{
    const svx_mesh_api *api = live->job->plugin.mesh;
    const svx_pieces_desc desc = {.struct_size = sizeof desc,
                                  .min_weight = live->job->options->min_weight,
                                  .since = live->reported};
    const svx_pieces *pieces = NULL;
    svx_error cause;
    gint64 start = g_get_monotonic_time();
    bool patched =
        plugin_ok(api->extract_pieces(live->map, &desc, &pieces, &cause), &cause, error) &&
        mesh_layout_update(&live->layout, pieces, &update->mesh, error);
    if (patched) {
        live->reported = pieces->revision;
    }
    api->release_pieces(pieces);
    update->mesh_seconds = seconds_since(start);
    return patched;
}

map_update *live_map_report(live_map *live, GError **error)
{
    map_update *update = g_new(map_update, 1);
    *update = (map_update){.info.struct_size = sizeof update->info,
                           .edges = live->edges,
                           .picked = live->picked,
                           .fuse_seconds = live->fuse_seconds};
    svx_error cause;
    /* The mesh comes last, since the layout takes its patch for applied. */
    if (!plugin_ok(live->job->plugin.api->get_info(live->map, &update->info, &cause), &cause,
                   error) ||
        !pick_read(live->job, live->map, &update->picked, error) ||
        !list_changes(live, live->reported, false, &update->added_blocks, error) ||
        !list_changes(live, live->before_latest, true, &update->latest_blocks, error) ||
        !patch_mesh(live, update, error)) {
        g_clear_pointer(&update, map_update_free);
    }
    return update;
}

void map_update_free(map_update *update)
{
    mesh_patch_clear(&update->mesh);
    g_clear_pointer(&update->added_blocks, g_array_unref);
    g_clear_pointer(&update->latest_blocks, g_array_unref);
    g_free(update);
}
