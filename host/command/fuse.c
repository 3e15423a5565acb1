#include "host/command/fuse.h"

#include "host/cli/diagnosis.h"
#include "host/cli/map_files.h"
#include "host/cli/summary.h"
#include "host/command/progress.h"
#include "host/scan/frame_stream.h"

static bool fuse_frames(const fusion *job, svx_map **map, GError **error)
{
    /* Decoding starts first, to overlap the time that a GPU takes to wake. */
    g_autoptr(frame_stream) stream = frame_stream_start(job->source, job->map_desc.threads, error);
    if (!stream || !fusion_create_map(job, &job->map_desc, map, error)) {
        return false;
    }
    g_auto(progress) bar = progress_start(job->source->frames->len);
    for (size_t i = 0; i < job->source->frames->len; i++) {
        observation seen;
        if (!frame_stream_next(stream, &seen, error) ||
            !fusion_integrate(job, *map, i, &seen, NULL, error)) {
            return false;
        }
        /* Stops soon after a refusal, yet looks far enough back to leave batches full. */
        if (i >= SVX_MAX_BATCH_FRAMES && !fusion_wait(job, *map, i - SVX_MAX_BATCH_FRAMES, error)) {
            return false;
        }
        progress_show(&bar, i + 1);
    }
    return fusion_flush(job, *map, error);
}

static bool fuse_scan(const fusion *job, const map_files *files, diagnosis *findings,
                      fusion_result *result, GError **error)
{
    svx_map *map = NULL;
    const svx_mesh *mesh = NULL;
    diagnosis_start(findings, job);
    bool fused = fuse_frames(job, &map, error) &&
                 fusion_result_measure(job, map, result, &mesh, error) &&
                 diagnosis_conclude(findings, map, &result->info, result->triangles, error) &&
                 map_files_write(files, job, map, mesh, error);
    job->plugin.mesh->release(mesh);
    job->plugin.api->destroy_map(map);
    return fused;
}

bool fuse_command(int argc, char **argv, GError **error)
{
    gint64 start = g_get_monotonic_time();
    g_auto(fusion_options) options = fusion_options_default();
    g_auto(map_files) files = {0};
    g_auto(fusion) job = {0};
    g_auto(diagnosis) findings = {0};
    fusion_result result;
    if (!map_files_parse(&files, &options, FUSE_PURPOSE, NULL, argc, argv, error) ||
        !fusion_open(&job, &options, error) ||
        !fuse_scan(&job, &files, &findings, &result, error)) {
        return false;
    }
    if (options.common.json) {
        g_autoptr(JsonObject) object =
            summary_to_json(&job, &result, findings.warnings, seconds_since(start));
        print_json(object);
        return true;
    }
    summary_print(&job, &result, seconds_since(start));
    if (!map_files_print(&files)) {
        puts("Wrote   nothing; --mesh FILE.ply saves the mesh, and --preview FILE.png a picture");
    }
    return true;
}
