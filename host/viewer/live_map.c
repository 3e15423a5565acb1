#include "host/viewer/live_map.h"

#include "host/cli/result.h"

static bool guess_stance(live_map *live, GError **error)
{
    const svx_mesh_api *api = live->job->plugin.mesh;
    const svx_mesh_desc desc = fusion_mesh_desc(live->job, SVX_MEMORY_HOST);
    const svx_mesh *points = NULL;
    svx_error cause;
    if (!plugin_ok(api->extract_points(live->map, &desc, &points, &cause), &cause, error)) {
        return false;
    }
    live->upright = fusion_stance(live->job, points);
    live->job->plugin.api->release(points);
    return true;
}

static bool read_revision(const live_map *live, svx_revision *revision, GError **error)
{
    svx_error cause;
    return plugin_ok(live->job->plugin.changes->get_revision(live->map, revision, &cause), &cause,
                     error);
}

bool live_map_open(live_map *live, fusion *job, GError **error)
{
    if (!feed_start(&live->frames, job, error)) {
        return false;
    }
    live->job = job;
    live->map = job->map;
    live->layout = mesh_layout_make(MESH_PAGE_SLOTS);
    live->latest_frame_time = g_get_monotonic_time();
    if (fusion_tracks(job)) {
        live->upright = framing_stance(job->source);
    }
    return read_revision(live, &live->before_latest, error) &&
           (job->source || guess_stance(live, error));
}

void live_map_close(live_map *live)
{
    feed_clear(&live->frames);
    mesh_layout_clear(&live->layout);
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
    observation seen;
    svx_revision before = 0;
    if (!frame_stream_next(live->frames.stream, &seen, error) ||
        !read_revision(live, &before, error)) {
        return false;
    }
    gint64 start = g_get_monotonic_time();
    if (!feed_queue(&live->frames, &seen, error) || !feed_settle(&live->frames, 0, error)) {
        return false;
    }
    live->fuse_seconds = seconds_since(start);
    live->latest_frame_time = g_get_monotonic_time();
    if (seen.kind == SCAN_DEPTH_IMAGES) {
        live->edges = edges_of(&seen.frame);
    }
    live->before_latest = before;
    return true;
}

/* Sets `erased` to whether any block is gone. */
static bool list_changes(const live_map *live, svx_revision since, bool with_changed, GArray *keys,
                         bool *erased, GError **error)
{
    const svx_changes_api *api = live->job->plugin.changes;
    const svx_changes *changes = NULL;
    svx_error cause;
    if (!plugin_ok(api->list(live->map, since, SVX_MEMORY_HOST, &changes, &cause), &cause, error)) {
        return false;
    }
    g_array_set_size(keys, 0);
    g_array_append_vals(keys, changes->added.data, (guint)changes->added.count);
    if (with_changed) {
        g_array_append_vals(keys, changes->changed.data, (guint)changes->changed.count);
    }
    *erased = changes->reset || changes->removed.count > 0;
    live->job->plugin.api->release(changes);
    return true;
}

static bool list_blocks(const live_map *live, map_update *update, GError **error)
{
    update->added_blocks = g_array_new(FALSE, FALSE, sizeof(int32_t[3]));
    update->latest_blocks = g_array_new(FALSE, FALSE, sizeof(int32_t[3]));
    bool ignored = false;
    return list_changes(live, live->reported, false, update->added_blocks, &update->restarts_blocks,
                        error) &&
           (!update->restarts_blocks ||
            list_changes(live, 0, false, update->added_blocks, &ignored, error)) &&
           list_changes(live, live->before_latest, true, update->latest_blocks, &ignored, error);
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
    live->job->plugin.api->release(pieces);
    update->mesh_seconds = seconds_since(start);
    return patched;
}

/* The guess takes the whole surface, so it is renewed ever more rarely, and at the end. */
static bool renew_stance(live_map *live, GError **error)
{
    const size_t frames = live->frames.settled;
    if (!fusion_tracks(live->job) || frames == live->reported_frames ||
        live->job->fed->tracked == 0 ||
        (frames < live->next_stance && !feed_is_complete(&live->frames))) {
        return true;
    }
    live->next_stance = 4 * frames;
    return guess_stance(live, error);
}

static void list_steps(live_map *live, map_update *update)
{
    const course *fed = live->job->fed;
    update->steps = g_array_new(FALSE, FALSE, sizeof(course_step));
    for (; live->reported_frames < update->frames; live->reported_frames++) {
        g_array_append_vals(update->steps, course_at(fed, live->reported_frames), 1);
    }
    if (update->frames > 0) {
        update->latest = course_at(fed, update->frames - 1)->found;
    }
    update->lost = fed->lost;
}

map_update *live_map_report(live_map *live, GError **error)
{
    if (!renew_stance(live, error)) {
        return NULL;
    }
    map_update *update = g_new(map_update, 1);
    *update = (map_update){.frames = live->frames.settled,
                           .upright = live->upright,
                           .edges = live->edges,
                           .picked = live->picked,
                           .fuse_seconds = live->fuse_seconds};
    /* The mesh comes last, since the layout takes its patch for applied. */
    if (!plugin_map_info(&live->job->plugin, live->map, &update->info, error) ||
        !pick_read(live->job, live->map, &update->picked, error) ||
        !list_blocks(live, update, error) || !patch_mesh(live, update, error)) {
        g_clear_pointer(&update, map_update_free);
    } else {
        list_steps(live, update);
    }
    return update;
}

void map_update_free(map_update *update)
{
    mesh_patch_clear(&update->mesh);
    g_clear_pointer(&update->steps, g_array_unref);
    g_clear_pointer(&update->added_blocks, g_array_unref);
    g_clear_pointer(&update->latest_blocks, g_array_unref);
    g_free(update);
}
