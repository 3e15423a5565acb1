#include "host/cli/result.h"

#include <math.h>

static double mesh_area(const svx_mesh *mesh)
{
    const float(*positions)[3] = (const float(*)[3])mesh->positions.data;
    const uint32_t *corners = mesh->triangles.data;
    double area = 0;
    for (uint64_t i = 0; i < mesh->triangles.count; i++, corners += 3) {
        double u[3];
        double v[3];
        for (int axis = 0; axis < 3; axis++) {
            u[axis] = positions[corners[1]][axis] - positions[corners[0]][axis];
            v[axis] = positions[corners[2]][axis] - positions[corners[0]][axis];
        }
        double x = u[1] * v[2] - u[2] * v[1];
        double y = u[2] * v[0] - u[0] * v[2];
        double z = u[0] * v[1] - u[1] * v[0];
        area += sqrt(x * x + y * y + z * z) / 2;
    }
    return area;
}

/* As framing_stance, with the poses that tracking has found. */
static stance tracked_stance(const fusion *job)
{
    const course *fed = job->fed;
    g_autofree scan_frame *frames = g_new(scan_frame, fed->tracked);
    g_autoptr(GPtrArray) tracked = g_ptr_array_new();
    for (size_t i = 0; i < fed->steps->len; i++) {
        if (course_at(fed, i)->found.state != SVX_TRACK_LOST) {
            scan_frame *frame = &frames[tracked->len];
            *frame = *scan_frame_at(job->source, i);
            pose_copy(course_at(fed, i)->found.pose, frame->pose);
            g_ptr_array_add(tracked, frame);
        }
    }
    scan found = *job->source;
    found.frames = tracked;
    return framing_stance(&found);
}

stance fusion_stance(const fusion *job, const svx_mesh *surface)
{
    if (!fusion_tracks(job)) {
        return job->source ? framing_stance(job->source) : stance_guess(surface);
    }
    if (job->fed->tracked == 0) {
        return stance_guess(surface);
    }
    /* In the world of a first camera, a short walk tells little of that camera's pitch. */
    const double *stated = job->source->up;
    const stance rough = tracked_stance(job);
    return stated[0] != 0 || stated[1] != 0 || stated[2] != 0 ? rough
                                                              : stance_level(rough, surface);
}

bool fusion_result_measure(const fusion *job, svx_map *map, fusion_result *result,
                           const svx_mesh **mesh, GError **error)
{
    const svx_plugin *plugin = &job->plugin;
    const svx_mesh_desc desc = fusion_mesh_desc(job, SVX_MEMORY_HOST);
    svx_error cause;
    if (!plugin_map_state(plugin, map, &result->info, &result->digest, error) ||
        !plugin_ok(plugin->mesh->extract(map, &desc, mesh, &cause), &cause, error)) {
        return false;
    }
    result->vertices = (*mesh)->positions.count;
    result->triangles = (*mesh)->triangles.count;
    result->area = mesh_area(*mesh);
    result->upright = fusion_stance(job, *mesh);
    return true;
}

static JsonObject *pixels_to_json(const svx_pixel_counts *pixels)
{
    JsonObject *object = json_object_new();
    json_object_set_int_member(object, "used", (gint64)pixels->used);
    json_object_set_int_member(object, "invalid", (gint64)pixels->invalid);
    json_object_set_int_member(object, "too_near", (gint64)pixels->too_near);
    json_object_set_int_member(object, "too_far", (gint64)pixels->too_far);
    json_object_set_int_member(object, "flying", (gint64)pixels->flying);
    return object;
}

JsonObject *fusion_result_to_json(const fusion *job, const fusion_result *result)
{
    const svx_map_info *info = &result->info;
    JsonObject *object = map_report_to_json(info, result->digest);
    json_object_set_int_member(object, "vertices", (gint64)result->vertices);
    json_object_set_int_member(object, "triangles", (gint64)result->triangles);
    json_object_set_double_member(object, "area", result->area);
    json_object_set_int_member(object, "min_weight", job->options->min_weight);
    if (!job->source) {
        return object;
    }
    json_object_set_int_member(object, "frames", (gint64)info->frames_fused);
    json_object_set_int_member(object, "removed", (gint64)info->frames_removed);
    json_object_set_double_member(object, "min_depth", job->options->min_depth);
    json_object_set_double_member(object, "max_depth", job->max_depth);
    json_object_set_string_member(object, "weighting", weighting_name(job->options->weighting));
    json_object_set_double_member(object, "depth_scale", job->source->depth_scale);
    json_object_set_object_member(object, "pixels", pixels_to_json(&info->pixels));
    return object;
}
