#include "host/cli/fusion.h"

#include "host/cli/origin.h"
#include "host/cli/stored_map.h"
#include "host/scan/file.h"
#include "host/scan/observation.h"

/* Both take from the sensor what the options leave open. */
static void complete_map_desc(fusion *job)
{
    scan *source = job->source;
    job->map_desc = job->options->map;
    if (job->map_desc.voxel_size == 0) {
        job->map_desc.voxel_size = source->voxel_size;
        g_ptr_array_add(
            source->assumptions,
            g_strdup_printf("Voxels of %g m suit the sensor (--voxel).", source->voxel_size));
    }
    if (!source->has_color) {
        job->map_desc.flags |= SVX_MAP_NO_COLOR;
    }
    scan_choose_origin(source, job->map_desc.voxel_size, job->map_desc.origin);
}

static void complete_range(fusion *job)
{
    scan *source = job->source;
    job->max_depth = job->options->max_depth;
    if (job->max_depth == 0) {
        job->max_depth = source->max_range;
        g_ptr_array_add(
            source->assumptions,
            g_strdup_printf("The sensor is good up to %g m (--max-depth).", source->max_range));
    }
}

static bool check_settings(const fusion *job, GError **error)
{
    const fusion_options *options = job->options;
    if (options->min_depth >= job->max_depth) {
        return USAGE_FAIL(error, "--min-depth (%g) must be less than --max-depth (%g)",
                          options->min_depth, job->max_depth);
    }
    if (job->source->kind == SCAN_POINT_CLOUDS && options->weighting == SVX_WEIGHTING_ANGLE) {
        return USAGE_FAIL(error,
                          "--weighting angle needs depth images, but %s holds point clouds, which "
                          "have no normals; use uniform or distance",
                          options->scan_path);
    }
    if (job->source->kind == SCAN_POINT_CLOUDS && (options->map.flags & SVX_MAP_CARVE)) {
        return USAGE_FAIL(error,
                          "--carve needs depth images, but %s holds point clouds, which do not "
                          "carve; --max-weight works for both",
                          options->scan_path);
    }
    if (job->source->kind == SCAN_POINT_CLOUDS && fusion_tracks(job)) {
        return USAGE_FAIL(error,
                          "--track needs depth images, but %s holds point clouds; give their poses "
                          "with --poses",
                          options->scan_path);
    }
    return true;
}

static bool open_scan(fusion *job, GError **error)
{
    const fusion_options *options = job->options;
    if (path_has_extension(options->scan_path, "svx") &&
        !g_file_test(options->scan_path, G_FILE_TEST_IS_DIR)) {
        return USAGE_FAIL(
            error,
            "%s is a saved map, not a scan; use `slabvox export`, or continue it with --load",
            options->scan_path);
    }
    job->source = scan_open(options->scan_path, options->frames, &options->overrides, error);
    if (!job->source) {
        return false;
    }
    if (!options->load_path) {
        complete_map_desc(job);
    }
    complete_range(job);
    return check_settings(job, error);
}

static bool check_agrees(const char *option, double given, double stored, const char *path,
                         GError **error)
{
    return given == 0 || given == stored ||
           HOST_FAIL(error, "%s is %.12g, but %s was made with %.12g; leave the option out", option,
                     given, path, stored);
}

static bool load_map(fusion *job, GError **error)
{
    const fusion_options *options = job->options;
    const svx_map_desc *given = &options->map;
    const char *path = options->load_path;
    const bool brings_color = job->source && job->source->has_color && !options->remove;
    const svx_map_info wanted = {.flags = (brings_color ? 0 : SVX_MAP_NO_COLOR) |
                                          (job->source ? given->flags & SVX_MAP_FREE_SPACE : 0)};
    g_auto(stored_map) loaded = {0};
    if (!stored_map_load(&loaded, &job->plugin, path, given, error) ||
        !check_agrees("--voxel", given->voxel_size, loaded.info.voxel_size, path, error) ||
        !check_agrees("--truncation", given->truncation, loaded.info.truncation, path, error) ||
        !stored_map_widen(&loaded, &wanted, given, error)) {
        return false;
    }
    svx_map_desc *desc = &job->map_desc;
    *desc = stored_map_desc(&loaded, given);
    desc->flags |= given->flags & SVX_MAP_CARVE;
    desc->max_weight = given->max_weight > 0 ? given->max_weight : desc->max_weight;
    job->map = g_steal_pointer(&loaded.map);
    svx_error cause;
    return plugin_ok(job->plugin.edit->set_forgetting(job->map, desc->max_weight,
                                                      (desc->flags & SVX_MAP_CARVE) != 0, &cause),
                     &cause, error);
}

bool fusion_open(fusion *job, const fusion_options *options, GError **error)
{
    job->options = options;
    job->fed = course_new();
    return (!options->scan_path || open_scan(job, error)) &&
           plugin_load(&options->common, &job->plugin, error) &&
           (!options->load_path || load_map(job, error)) &&
           (!job->source || origin_check_reach(job->source, options, &job->map_desc, error));
}

void fusion_close(fusion *job)
{
    if (job->map) {
        job->plugin.api->destroy_map(g_steal_pointer(&job->map));
    }
    svx_unload(&job->plugin);
    g_clear_pointer(&job->source, scan_free);
    g_clear_pointer(&job->fed, course_free);
}

size_t fusion_frame_count(const fusion *job)
{
    return job->source ? job->source->frames->len : 0;
}

bool fusion_tracks(const fusion *job)
{
    return job->source && job->options->overrides.track;
}

bool fusion_has_color(const fusion *job)
{
    return !(job->map_desc.flags & SVX_MAP_NO_COLOR);
}

bool fusion_create_map(const fusion *job, const svx_map_desc *desc, svx_map **map, GError **error)
{
    svx_error cause;
    return plugin_created(job->plugin.api->create_map(desc, map, &cause), desc->cuda_index, &cause,
                          error);
}

svx_mesh_desc fusion_mesh_desc(const fusion *job, svx_memory memory)
{
    return (svx_mesh_desc){.struct_size = sizeof(svx_mesh_desc),
                           .min_weight = job->options->min_weight,
                           .memory = memory};
}

const char *fusion_sample_name(const fusion *job)
{
    return job->source->kind == SCAN_POINT_CLOUDS ? "points" : "pixels";
}

static observation apply_options(const fusion *job, const observation *seen)
{
    observation ranged = *seen;
    observation_set_range(&ranged, job->options->min_depth, job->max_depth);
    ranged.frame.weighting = job->options->weighting;
    ranged.cloud.weighting = job->options->weighting;
    if (job->options->remove && !fusion_has_color(job)) {
        observation_drop_color(&ranged);
    }
    return ranged;
}

static bool fail_at_frame(const fusion *job, size_t index, const svx_error *cause, GError **error)
{
    const scan_frame *files = scan_frame_at(job->source, index);
    const bool uses_own_pose = files->pose_path && !(fusion_tracks(job) && job->fed->tracked > 0);
    return HOST_FAIL(error, "%s%s%s: %s", files->depth_path, uses_own_pose ? " with " : "",
                     uses_own_pose ? files->pose_path : "", cause->message);
}

bool fusion_integrate(const fusion *job, svx_map *map, size_t index, const observation *seen,
                      svx_ticket *ticket, GError **error)
{
    const observation ranged = apply_options(job, seen);
    svx_error cause;
    return (job->options->remove ? observation_remove : observation_integrate)(
               &job->plugin, map, &ranged, ticket, &cause) == SVX_OK ||
           fail_at_frame(job, index, &cause, error);
}

/* Until a frame has been found, each starts from the scan's word. */
static bool track(const fusion *job, const observation *seen, course_step *step, GError **error)
{
    const course *fed = job->fed;
    observation ranged = apply_options(job, seen);
    if (fed->tracked > 0) {
        observation_set_pose(&ranged, course_at(fed, fed->last_tracked)->found.pose);
    }
    svx_error cause;
    return job->plugin.tracker->track_and_integrate(job->map, &ranged.frame, NULL, &step->found,
                                                    &step->ticket, &cause) == SVX_OK ||
           fail_at_frame(job, fed->steps->len, &cause, error);
}

bool fusion_advance(const fusion *job, const observation *seen, GError **error)
{
    const size_t index = job->fed->steps->len;
    course_step step = {.found = {.struct_size = sizeof step.found, .state = SVX_TRACK_GOOD}};
    pose_copy(scan_frame_at(job->source, index)->pose, step.found.pose);
    const bool queued = fusion_tracks(job)
                            ? track(job, seen, &step, error)
                            : fusion_integrate(job, job->map, index, seen, &step.ticket, error);
    if (queued) {
        course_add(job->fed, &step);
    }
    return queued;
}

static const char *refusal_advice(const fusion *job, svx_status status)
{
    const fusion_options *options = job->options;
    if (status == SVX_ERROR_INEXACT) {
        return "A frame can be removed only from an exact map, with the options that fused it";
    }
    if (options->map.budget_bytes > 0) {
        return "Raise --budget, or lower --max-depth";
    }
    return options->load_path ? "A smaller --max-depth needs less memory"
                              : "A larger --voxel or a smaller --max-depth needs less memory";
}

bool fusion_wait_for_report(const fusion *job, svx_map *map, size_t index, svx_frame_report *report,
                            GError **error)
{
    svx_error cause;
    const svx_ticket ticket = map == job->map && index < job->fed->steps->len
                                  ? course_at(job->fed, index)->ticket
                                  : index + 1;
    svx_status status = ticket ? job->plugin.api->wait(map, ticket, report, &cause) : SVX_OK;
    if (status != SVX_ERROR_MEMORY && status != SVX_ERROR_INEXACT) {
        return plugin_ok(status, &cause, error);
    }
    return HOST_FAIL(error, "%s: %s. %s", scan_frame_at(job->source, index)->depth_path,
                     cause.message, refusal_advice(job, status));
}

bool fusion_wait(const fusion *job, svx_map *map, size_t index, GError **error)
{
    return fusion_wait_for_report(job, map, index, NULL, error);
}

bool fusion_flush(const fusion *job, svx_map *map, GError **error)
{
    svx_error cause;
    svx_status status = job->plugin.api->flush(map, &cause);
    size_t count = job->source->frames->len;
    for (size_t i = count - MIN(count, SVX_TICKET_HISTORY); status != SVX_OK && i < count; i++) {
        if (!fusion_wait(job, map, i, error)) {
            return false;
        }
    }
    return plugin_ok(status, &cause, error);
}
