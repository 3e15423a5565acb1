#include "host/command/fuse.h"

#include "host/cli/map_file_options.h"
#include "host/cli/saving.h"
#include "host/cli/summary.h"
#include "host/cli/track_report.h"
#include "host/command/progress.h"
#include "host/output/signals.h"

static bool feed_frames(feed *frames, GError **error)
{
    const size_t count = fusion_frame_count(frames->job);
    const char *verb = fusion_tracks(frames->job) ? "Tracking" : "Fusing";
    g_auto(progress) bar = progress_start(frames->job->options->remove ? "Removing" : verb, count);
    while (frames->queued < count && !signal_is_pending()) {
        observation seen;
        /* Stops soon after a refusal, yet looks far enough back to leave batches full. */
        if (!frame_stream_next(frames->stream, &seen, error) || !feed_queue(frames, &seen, error) ||
            !feed_settle(frames, SVX_MAX_BATCH_FRAMES, error)) {
            return false;
        }
        progress_show(&bar, frames->queued);
    }
    return feed_settle(frames, 0, error);
}

static bool fuse_scan(fusion *job, map_files *files, feed *frames, fusion_result *result,
                      GError **error)
{
    saving keeper = {0};
    saving_begin(&keeper, files->paths[SAVED_MAP]);
    (void)(feed_start(frames, job, error) && feed_frames(frames, error));
    if (!saving_end(&keeper, frames, error)) {
        return false;
    }
    const svx_mesh *mesh = NULL;
    bool written =
        fusion_result_measure(job, job->map, result, &mesh, error) &&
        diagnosis_conclude(&frames->findings, job->map, &result->info, result->triangles, error) &&
        map_files_write(files, job, job->map, mesh, error);
    job->plugin.api->release(mesh);
    if (!written) {
        saving_reassure(&keeper, frames, error);
    }
    return written;
}

bool fuse_command(int argc, char **argv, GError **error)
{
    gint64 start = g_get_monotonic_time();
    g_auto(fusion_options) options = fusion_options_default();
    g_auto(map_files) files = {0};
    g_auto(fusion) job = {0};
    g_auto(feed) frames = {0};
    fusion_result result;
    if (!map_files_parse(&files, &options, FUSE_PURPOSE, NULL, argc, argv, error) ||
        !fusion_open(&job, &options, error) || !map_files_suit_job(&files, &job, error) ||
        !fuse_scan(&job, &files, &frames, &result, error)) {
        return false;
    }
    summary_report(&job, &result, frames.findings.warnings, &files, seconds_since(start));
    return track_report_verdict(&job, error);
}
