#include "host/cli/fusion.h"

#include "host/cli/observation.h"
#include "host/cli/origin.h"

/* Takes from the sensor what the options leave open. */
static void complete_settings(fusion *job)
{
    scan *source = job->source;
    job->map_desc = job->options->map;
    job->max_depth = job->options->max_depth;
    if (job->map_desc.voxel_size == 0) {
        job->map_desc.voxel_size = source->voxel_size;
        g_ptr_array_add(
            source->assumptions,
            g_strdup_printf("Voxels of %g m suit the sensor (--voxel).", source->voxel_size));
    }
    if (job->max_depth == 0) {
        job->max_depth = source->max_range;
        g_ptr_array_add(
            source->assumptions,
            g_strdup_printf("The sensor is good up to %g m (--max-depth).", source->max_range));
    }
    if (!source->has_color) {
        job->map_desc.flags |= SVX_MAP_NO_COLOR;
    }
    origin_choose(source, &job->map_desc);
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
    return origin_check_reach(job, error);
}

bool fusion_open(fusion *job, const fusion_options *options, GError **error)
{
    job->options = options;
    job->source = scan_open(options->scan_path, options->frames, &options->overrides, error);
    if (!job->source) {
        return false;
    }
    complete_settings(job);
    return check_settings(job, error) && plugin_load(&options->common, &job->plugin, error) &&
           (job->source->kind != SCAN_POINT_CLOUDS || job->plugin.sensor ||
            HOST_FAIL(error, "the plugin takes no point clouds; name a newer one with --plugin"));
}

void fusion_close(fusion *job)
{
    svx_unload(&job->plugin);
    g_clear_pointer(&job->source, scan_free);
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

bool fusion_integrate(const fusion *job, svx_map *map, size_t index, const observation *seen,
                      svx_ticket *ticket, GError **error)
{
    observation ranged = *seen;
    observation_set_range(&ranged, job->options->min_depth, job->max_depth);
    ranged.frame.weighting = job->options->weighting;
    ranged.cloud.weighting = job->options->weighting;
    svx_error cause;
    if (observation_integrate(&job->plugin, map, &ranged, ticket, &cause) != SVX_OK) {
        const scan_frame *files = scan_frame_at(job->source, index);
        return HOST_FAIL(error, "%s with %s: %s", files->depth_path, files->pose_path,
                         cause.message);
    }
    return true;
}

bool fusion_wait(const fusion *job, svx_map *map, size_t index, GError **error)
{
    svx_error cause;
    svx_status status = job->plugin.api->wait(map, index + 1, NULL, &cause);
    if (status != SVX_ERROR_MEMORY) {
        return plugin_ok(status, &cause, error);
    }
    return HOST_FAIL(error, "%s: %s. A larger --voxel or a smaller --max-depth needs less memory",
                     scan_frame_at(job->source, index)->depth_path, cause.message);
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
