/* A case that changes a map gets one of its own for each run. Making that is not timed. */
#include "bench/edit.h"

#include "bench/filling.h"
#include "bench/sizes.h"
#include "data/vec3.h"

#include <glib/gstdio.h>
#include <math.h>
#include <unistd.h>

#define REPOSE_SHIFT 0.05 /* metres */

static bool renew_map(trial *run, GError **error)
{
    trial_drop_own_map(run);
    return create_trial_map(run, &run->map, error);
}

static bool copy_map(trial *run, GError **error)
{
    return renew_map(run, error) &&
           PLAIN_CALL(run, error, edit->merge, run->map, run->setup->map, NULL, NULL);
}

/* Sets the amount to the blocks that the map has. */
static bool count_blocks(trial *run, GError **error)
{
    uint64_t blocks = 0;
    bool counted = PLAIN_CALL(run, error, api->count_blocks, run->map, NULL, &blocks);
    run->amount = (double)blocks;
    return counted;
}

/* ---- Files ---- */

static bool with_file(trial *run, bool (*work)(trial *, const char *, GError **), GError **error)
{
    g_autofree char *path = NULL;
    const int descriptor = g_file_open_tmp("slabvox-bench-XXXXXX.svx", &path, error);
    if (descriptor < 0) {
        return false;
    }
    (void)close(descriptor);
    bool timed = work(run, path, error);
    run->amount = file_bytes(path);
    (void)g_unlink(path);
    return timed;
}

static bool save(trial *run, const char *path, GError **error)
{
    return TIME_CALL(run, error, store->save, run->setup->map, path);
}

static bool load(trial *run, const char *path, GError **error)
{
    trial_drop_own_map(run);
    return save(run, path, error) &&
           TIME_CALL(run, error, store->load, path, &run->setup->job.map_desc, &run->map) &&
           check_same_map(run, run->map, error);
}

static bool time_save(trial *run, GError **error)
{
    return with_file(run, save, error);
}

static bool time_load(trial *run, GError **error)
{
    return with_file(run, load, error);
}

/* ---- Frames ---- */

static svx_frame frame_as_fused(const trial *run, size_t index)
{
    const fusion *job = &run->setup->job;
    svx_frame frame = run->setup->frames.items[index].resident;
    frame.min_depth = job->options->min_depth;
    frame.max_depth = job->max_depth;
    frame.weighting = job->options->weighting;
    return frame;
}

static bool time_removal(trial *run, GError **error)
{
    const size_t count = run->setup->frames.count;
    bool removed = copy_map(run, error);
    const double start = clock_ms();
    for (size_t i = 0; removed && i < count; i++) {
        const svx_frame frame = frame_as_fused(run, i);
        svx_ticket ticket = 0;
        removed = PLAIN_CALL(run, error, edit->remove_frame, run->map, &frame, &ticket) &&
                  (!(run->flags & WAIT_AFTER_EACH) ||
                   PLAIN_CALL(run, error, api->wait, run->map, ticket, NULL));
    }
    /* The first read frees the emptied blocks, so it is part of the cost. */
    removed = removed && PLAIN_CALL(run, error, api->flush, run->map) && count_blocks(run, error);
    run->ms = (clock_ms() - start) / (double)count;
    return removed && (run->amount == 0 || HOST_FAIL(error, "removing every frame left blocks"));
}

/* Moves a frame aside and, untimed, back. */
static bool time_repose(trial *run, GError **error)
{
    const svx_frame frame = frame_as_fused(run, run->frame);
    svx_frame moved = frame;
    moved.pose[3] += REPOSE_SHIFT;
    svx_frame_report report = {.struct_size = sizeof report};
    bool timed = TIME_CALL(run, error, edit->repose_frame, run->map, &frame, moved.pose, &report) &&
                 PLAIN_CALL(run, error, edit->repose_frame, run->map, &moved, frame.pose, NULL);
    run->amount = (double)report.blocks_touched;
    return timed;
}

/* ---- Whole maps ---- */

static bool time_exact_merge(trial *run, GError **error)
{
    const size_t count = run->setup->frames.count;
    svx_map *second = NULL;
    bool timed = renew_map(run, error) && fuse_frames(run, run->map, 0, count / 2, error) &&
                 create_trial_map(run, &second, error) &&
                 fuse_frames(run, second, count / 2, count, error) &&
                 TIME_CALL(run, error, edit->merge, run->map, second, NULL, NULL) &&
                 check_same_map(run, run->map, error);
    run->plugin->api->destroy_map(second);
    return timed;
}

static vec3 middle_of(const svx_box *box)
{
    return (vec3){(box->min[0] + box->max[0]) / 2, (box->min[1] + box->max[1]) / 2,
                  (box->min[2] + box->max[2]) / 2};
}

/* About the map's middle, so that one in survey coordinates stays within reach. */
static bool time_turned_merge(trial *run, GError **error)
{
    const double cosine = cos(G_PI / 6);
    const double sine = sin(G_PI / 6);
    double pose[16] = {cosine, 0, sine, 0, 0, 1, 0, 0, -sine, 0, cosine, 0, 0, 0, 0, 1};
    const vec3 middle = middle_of(&run->setup->result.info.bounds);
    const vec3 shift = vec3_sub(middle, vec3_turn(pose, middle));
    pose[3] = shift.x;
    pose[11] = shift.z;
    return renew_map(run, error) &&
           TIME_CALL(run, error, edit->merge, run->map, run->setup->map, pose, NULL) &&
           count_blocks(run, error);
}

static bool time_prune(trial *run, GError **error)
{
    return copy_map(run, error) &&
           TIME_CALL(run, error, edit->prune, run->map, run->setup->job.options->min_weight,
                     NULL) &&
           count_blocks(run, error);
}

static bool time_decay(trial *run, GError **error)
{
    return copy_map(run, error) && TIME_CALL(run, error, edit->decay, run->map, 0.5) &&
           count_blocks(run, error);
}

static bool time_erase_ball(trial *run, GError **error)
{
    const svx_box *bounds = &run->setup->result.info.bounds;
    const vec3 middle = middle_of(bounds);
    const vec3 corner = {bounds->min[0], bounds->min[1], bounds->min[2]};
    const svx_ball ball = {{middle.x, middle.y, middle.z},
                           vec3_length(vec3_sub(middle, corner)) / 3};
    return copy_map(run, error) &&
           TIME_CALL(run, error, edit->erase_ball, run->map, &ball, SVX_SIDE_OUTSIDE, NULL) &&
           count_blocks(run, error);
}

static bool time_clear(trial *run, GError **error)
{
    return copy_map(run, error) && TIME_CALL(run, error, edit->clear, run->map) &&
           count_blocks(run, error);
}

/* ---- Memory ---- */

static bool time_peak(trial *run, GError **error)
{
    const svx_mesh_desc desc = fusion_mesh_desc(&run->setup->job, run->place->memory);
    const svx_mesh *mesh = NULL;
    svx_map_info fused = {.struct_size = sizeof fused};
    svx_map_info meshed = fused;
    if (!renew_map(run, error) || !fill_map(run, run->map, error) ||
        !PLAIN_CALL(run, error, api->get_info, run->map, &fused) ||
        !TIME_CALL(run, error, mesh->extract, run->map, &desc, &mesh)) {
        return false;
    }
    bool measured = PLAIN_CALL(run, error, api->get_info, run->map, &meshed);
    /* The peak may have come before there was a mesh. */
    run->amount = fmax((double)fused.peak_bytes, (double)meshed.peak_bytes - mesh_bytes(mesh));
    run->target = 1.25 * voxel_bytes(&run->setup->result.info) + (64 << 20);
    run->plugin->api->release(mesh);
    return measured;
}

#define WAITED "ms_per_frame"
#define QUEUED "ms_per_frame_queued"

bool bench_edit(int argc, char **argv, GError **error)
{
    static const bench_case cases[] = {
        {"save_ms", time_save, .amount_key = "file_bytes"},
        {"load_ms", time_load, .flags = 0},
        {WAITED, time_fusion, .flags = WAIT_AFTER_EACH},
        {QUEUED, time_fusion, .flags = 0},
        {"remove_" WAITED, time_removal, WAIT_AFTER_EACH, .against = WAITED},
        {"remove_" QUEUED, time_removal, .against = QUEUED},
        {"carve_" QUEUED, time_fusion, CARVING, .amount_key = "carve_blocks", .against = QUEUED},
        {"capped_" QUEUED, time_fusion, WEIGHT_CAP, .against = QUEUED},
        {"paged_" QUEUED, time_fusion, HALF_BUDGET, .amount_key = "paged_bytes", .against = QUEUED},
        {"repose_ms", time_repose, SOME_FRAMES, copy_map, .amount_key = "repose_blocks"},
        {"merge_ms", time_exact_merge, .flags = 0},
        {"merge_turned_ms", time_turned_merge, .amount_key = "merge_turned_blocks"},
        {"prune_ms", time_prune, .amount_key = "prune_blocks"},
        {"decay_ms", time_decay, .amount_key = "decay_blocks"},
        {"erase_ball_ms", time_erase_ball, .amount_key = "erase_ball_blocks"},
        {"clear_ms", time_clear, .amount_key = "clear_blocks"},
        {"peak_mesh_ms", time_peak, NO_SIZE_HINT, .amount_key = "peak_bytes",
         .target_key = "peak_target_bytes"},
        {0},
    };
    return scan_bench_run(&(benchmark){BENCH_EDIT_PURPOSE, cases}, argc, argv, error);
}
