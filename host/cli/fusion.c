#include "host/cli/fusion.h"

bool fusion_open(fusion *job, const fusion_options *options, GError **error)
{
    job->options = options;
    job->source = scan_open(options->scan_path, options->frames, NULL, error);
    if (!job->source) {
        return false;
    }
    if (options->depth_scale > 0) {
        job->source->depth_scale = options->depth_scale;
    }
    job->map_desc = options->map;
    if (!job->source->has_color) {
        job->map_desc.flags |= SVX_MAP_NO_COLOR;
    }
    return plugin_load(&options->common, &job->plugin, error);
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

bool fusion_integrate(const fusion *job, svx_map *map, size_t index, const svx_frame *frame,
                      svx_ticket *ticket, GError **error)
{
    svx_frame ranged = *frame;
    ranged.min_depth = MIN_DEPTH;
    ranged.max_depth = job->options->max_depth;
    svx_error cause;
    if (job->plugin.api->integrate(map, &ranged, ticket, &cause) != SVX_OK) {
        const scan_frame *files = scan_frame_at(job->source, index);
        return HOST_FAIL(error, "%s with %s: %s", files->depth_path, files->pose_path,
                         cause.message);
    }
    return true;
}

size_t fusion_first_reported(const fusion *job)
{
    size_t count = job->source->frames->len;
    return count - MIN(count, SVX_TICKET_HISTORY);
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
    for (size_t i = fusion_first_reported(job); status != SVX_OK && i < job->source->frames->len;
         i++) {
        if (!fusion_wait(job, map, i, error)) {
            return false;
        }
    }
    return plugin_ok(status, &cause, error);
}
