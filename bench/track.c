#include "bench/track.h"

#include "bench/filling.h"
#include "host/scan/observation.h"

#include <math.h>
#include <string.h>

/* Sums over the frames of a scan. A lost frame counts with the pose that it was guessed at. */
typedef struct outcome {
    double squared_errors, worst_error; /* of positions, against the scan's own; metres */
    double inlier_shares, residuals;
    uint64_t iterations;
    uint32_t states[SVX_TRACK_STARTED + 1];
} outcome;

static svx_frame frame_at(const trial *run, size_t index, const double guess[16])
{
    const fusion *job = &run->setup->job;
    const loaded_frame *item = &run->setup->frames.items[index];
    observation seen = {.frame = run->flags & VIA_HOST ? item->on_host : item->resident};
    observation_set_range(&seen, job->options->min_depth, job->max_depth);
    seen.frame.weighting = job->options->weighting;
    memcpy(seen.frame.pose, guess, sizeof seen.frame.pose);
    return seen.frame;
}

static const double *given_pose(const trial *run, size_t index)
{
    return run->setup->frames.items[index].on_host.pose;
}

static double position_error(const double found[16], const double given[16])
{
    return hypot(hypot(found[3] - given[3], found[7] - given[7]), found[11] - given[11]);
}

static void add_tracking(outcome *sums, const svx_tracking *found, const double given[16])
{
    const double error = position_error(found->pose, given);
    sums->squared_errors += error * error;
    sums->worst_error = fmax(sums->worst_error, error);
    sums->inlier_shares += found->inlier_share;
    sums->residuals += found->residual;
    sums->iterations += found->iterations;
    sums->states[found->state]++;
}

static bool report(trial *run, const outcome *sums, GError **error)
{
    const double frames = (double)run->setup->frames.count;
    const double tracked = fmax(frames - sums->states[SVX_TRACK_STARTED], 1);
    JsonObject *details = run->details;
    json_object_set_double_member(details, "rms_error_mm",
                                  1e3 * sqrt(sums->squared_errors / frames));
    json_object_set_double_member(details, "worst_error_mm", 1e3 * sums->worst_error);
    json_object_set_int_member(details, "good_frames", sums->states[SVX_TRACK_GOOD]);
    json_object_set_int_member(details, "under_constrained_frames",
                               sums->states[SVX_TRACK_UNDER_CONSTRAINED]);
    json_object_set_int_member(details, "lost_frames", sums->states[SVX_TRACK_LOST]);
    json_object_set_double_member(details, "mean_inlier_share", sums->inlier_shares / tracked);
    json_object_set_double_member(details, "mean_residual_mm", 1e3 * sums->residuals / tracked);
    json_object_set_double_member(details, "mean_iterations", (double)sums->iterations / tracked);
    uint64_t digest = 0;
    const bool done = PLAIN_CALL(run, error, api->get_digest, run->map, &digest);
    g_autofree char *text = g_strdup_printf(DIGEST_FORMAT, digest);
    json_object_set_string_member(details, "tracked_digest", text);
    return done;
}

/* Tracks and fuses the whole scan from its first pose, and sets the time of a frame. */
static bool time_scan(trial *run, GError **error)
{
    const size_t frames = run->setup->frames.count;
    svx_tracking found = {.struct_size = sizeof found};
    memcpy(found.pose, given_pose(run, 0), sizeof found.pose);
    outcome sums = {0};
    trial_drop_own_map(run);
    bool done = create_trial_map(run, &run->map, error);
    const double start = clock_ms();
    for (size_t i = 0; done && i < frames; i++) {
        const svx_frame frame = frame_at(run, i, found.pose);
        done = PLAIN_CALL(run, error, tracker->track_and_integrate, run->map, &frame, NULL, &found,
                          NULL);
        add_tracking(&sums, &found, given_pose(run, i));
    }
    done = done && fusion_flush(&run->setup->job, run->map, error);
    run->ms = (clock_ms() - start) / (double)frames;
    return done && (!run->warming_up || run->flags & VIA_HOST || report(run, &sums, error));
}

/* Finds a frame in the finished map, from the scan's pose of the frame before. */
static bool time_locating(trial *run, GError **error)
{
    const svx_frame frame = frame_at(run, run->frame, given_pose(run, MAX(run->frame, 1) - 1));
    svx_tracking found = {.struct_size = sizeof found};
    const bool done = TIME_CALL(run, error, tracker->track, run->map, &frame, NULL, &found);
    run->amount = 1e3 * position_error(found.pose, given_pose(run, run->frame));
    return done;
}

bool bench_track(int argc, char **argv, GError **error)
{
    static const bench_case cases[] = {
        {"track_and_fuse_ms", time_scan, .flags = 0},
        {"track_and_fuse_from_host_ms", time_scan, .flags = VIA_HOST},
        {"locate_ms", time_locating, EACH_FRAME, .amount_key = "locate_error_mm"},
        {0},
    };
    return scan_bench_run(&(benchmark){BENCH_TRACK_PURPOSE, .cases = cases}, argc, argv, error);
}
