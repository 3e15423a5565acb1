#include "host/cli/diagnosis.h"

/* If the plugin warned of most frames, the first such warning and the options at fault; else NULL.
 */
static char *range_warning(const fusion *job, svx_map *map)
{
    size_t first = fusion_first_reported(job);
    size_t count = job->source->frames->len;
    size_t with_depth = 0;
    size_t warned = 0;
    g_autofree char *warning = NULL;
    for (size_t i = first; i < count; i++) {
        svx_frame_report report = {.struct_size = sizeof report};
        if (job->plugin.api->wait(map, i + 1, &report, NULL) != SVX_OK) {
            continue;
        }
        with_depth += report.pixels.used + report.pixels.too_near + report.pixels.too_far > 0;
        if (report.warning[0] && warned++ == 0) {
            warning =
                g_strdup_printf("%s: %s. Check --depth-scale (now %g) and --max-depth (now %g)",
                                scan_frame_at(job->source, i)->depth_path, report.warning,
                                job->source->depth_scale, job->max_depth);
        }
    }
    return 2 * warned > with_depth ? g_steal_pointer(&warning) : NULL;
}

static char *explain_empty_mesh(const fusion *job, const svx_map_info *info)
{
    const svx_pixel_counts *pixels = &info->pixels;
    if (pixels->used + pixels->too_near + pixels->too_far + pixels->flying == 0) {
        return g_strdup("every depth pixel is invalid (0 or 65535)");
    }
    if (pixels->used == 0) {
        return g_strdup(
            "no depth pixel is in range and on a surface. Check --depth-scale and --max-depth");
    }
    if (job->options->min_weight > 1) {
        return g_strdup_printf("no surface was seen %u times in %u frames. Lower --min-weight",
                               job->options->min_weight, job->source->frames->len);
    }
    return g_strdup_printf("voxels of %g m find no surface. Check that --voxel, in metres, and "
                           "--depth-scale (now %g) suit the scene",
                           info->voxel_size, job->source->depth_scale);
}

bool diagnose(const fusion *job, svx_map *map, const fusion_result *result, GError **error)
{
    g_autofree char *warning = range_warning(job, map);
    if (result->triangles > 0) {
        if (warning) {
            (void)fprintf(stderr, "slabvox: warning: %s\n", warning);
        }
        return true;
    }
    const char *outcome = result->info.blocks ? "the mesh is empty" : "nothing was fused";
    if (warning) {
        return HOST_FAIL(error, "%s: %s", outcome, warning);
    }
    g_autofree char *cause = explain_empty_mesh(job, &result->info);
    return HOST_FAIL(error, "%s: %s: %s", outcome, job->options->scan_path, cause);
}
