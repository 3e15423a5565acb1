#include "host/cli/diagnosis.h"

#include "host/cli/report.h"
#include "host/cli/stray_frames.h"
#include "host/cli/track_report.h"
#include "host/scan/observation.h"

#include <inttypes.h>
#include <math.h>

/* Shares of the valid pixels that a range may remove without a warning. */
#define LOSS_BY_DEFAULT 0.45
#define LOSS_BY_CHOICE 0.95

/* Of a first frame's samples: those that must meet the loaded map, and those of them that agree. */
#define LEAST_OVERLAP 0.2
#define LEAST_AGREEMENT 0.35

#define LEAST_KEPT_SURFACE 0.05 /* of the triangles, by --min-weight */
#define USUAL_DEPTH 2.0         /* metres */

static void *check_poses(void *argument)
{
    diagnosis *self = argument;
    const fusion *job = self->job;
    self->poses = pose_check(&job->plugin, job->source, job->options->overrides.convention);
    return NULL;
}

/* Frames are often removed because their poses are bad. */
static bool fuses(const fusion *job)
{
    return job->source && !job->options->remove;
}

void diagnosis_start(diagnosis *self, const fusion *job)
{
    *self = (diagnosis){.job = job};
    if (!fuses(job) || fusion_tracks(job)) {
        return;
    }
    self->checker = g_thread_try_new("pose check", check_poses, self, NULL);
    if (!self->checker) {
        check_poses(self);
    }
}

void diagnosis_note_first_frame(diagnosis *self, const observation *seen)
{
    const fusion *job = self->job;
    if (fusion_tracks(job)) { /* its pose is a mere guess, and the tracker judges the fit */
        self->poses.median_range = observation_median_range(seen);
        return;
    }
    if (!fuses(job) || !job->options->load_path) {
        return;
    }
    observation ranged = *seen;
    observation_set_range(&ranged, job->options->min_depth, job->max_depth);
    const svx_agreement found = observation_compare(&job->plugin, job->map, &ranged, 1);
    const double shared = found.agreeing + found.nearer + found.farther;
    if (shared > LEAST_OVERLAP * found.samples && found.agreeing < LEAST_AGREEMENT * shared) {
        self->continuation_warning =
            g_strdup_printf("the first frame disagrees with %s in %.0f%% of what they share. Check "
                            "that the scan is in the map's world, and is read with the options "
                            "that made the map",
                            job->options->load_path, 100 * (1 - found.agreeing / shared));
    }
}

void diagnosis_note_frame(diagnosis *self, const svx_frame_report *report)
{
    self->used_samples += report->pixels.used;
    if (self->job->options->remove && report->warning[0] && !self->removal_warning) {
        self->removal_warning = g_strdup(report->warning);
    }
}

const char *diagnosis_fault(diagnosis *self)
{
    g_clear_pointer(&self->checker, g_thread_join);
    return self->poses.blames == BLAMES_NOTHING ? NULL : self->poses.warning;
}

bool diagnosis_has_doubts(diagnosis *self)
{
    g_clear_pointer(&self->checker, g_thread_join);
    return self->poses.warning || self->continuation_warning || self->job->fed->lost > 0;
}

void diagnosis_clear(diagnosis *self)
{
    g_clear_pointer(&self->continuation_warning, g_free);
    g_clear_pointer(&self->removal_warning, g_free);
    g_clear_pointer(&self->checker, g_thread_join);
    g_clear_pointer(&self->poses.warning, g_free);
    g_clear_pointer(&self->warnings, g_ptr_array_unref);
}

/* Of metres and the usual scales, the one that gives the most usual depth. */
static double likely_depth_scale(double median_units)
{
    static const double scales[] = {USUAL_DEPTH_SCALES};
    double ideal = median_units / USUAL_DEPTH;
    double likely = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
        if (fabs(log(ideal / scales[i])) < fabs(log(ideal / likely))) {
            likely = scales[i];
        }
    }
    return likely;
}

static char *range_advice(const diagnosis *self, const char *move_limit)
{
    const scan *source = self->job->source;
    double median = self->poses.median_range;
    if (source->kind == SCAN_POINT_CLOUDS) {
        return g_strdup_printf("Check that the points are in metres and in the sensor's own frame, "
                               "or %s",
                               move_limit);
    }
    double likely = median > 0 ? likely_depth_scale(median * source->depth_scale) : 0;
    if (likely == 0 || likely == source->depth_scale) {
        return g_strdup_printf("Either %s, or correct the depth scale of %g units a metre with "
                               "--depth-scale",
                               move_limit, source->depth_scale);
    }
    return g_strdup_printf(
        "The depth scale of %g units a metre gives a median depth of %.4g m, and "
        "--depth-scale %g would give %.3g m. Use that, or %s",
        source->depth_scale, median, likely, median * source->depth_scale / likely, move_limit);
}

/* NULL unless the range removed too much. */
static char *range_warning(const diagnosis *self, const svx_pixel_counts *pixels)
{
    const fusion *job = self->job;
    bool near = pixels->too_near > pixels->too_far;
    bool chosen = near ? job->options->min_depth > DEFAULT_MIN_DEPTH : job->options->max_depth > 0;
    uint64_t lost = pixels->too_near + pixels->too_far;
    uint64_t valid = lost + pixels->used + pixels->flying;
    if ((double)lost <= (chosen ? LOSS_BY_CHOICE : LOSS_BY_DEFAULT) * (double)valid) {
        return NULL;
    }
    g_autofree char *advice = range_advice(self, near ? "lower --min-depth" : "raise --max-depth");
    return g_strdup_printf("of %" PRIu64 " valid %s, %" PRIu64 " are too near (under %g m) and "
                           "%" PRIu64 " too far (over %g m). %s",
                           valid, fusion_sample_name(job), pixels->too_near,
                           job->options->min_depth, pixels->too_far, job->max_depth, advice);
}

static char *weight_advice(const fusion *job, const svx_map_info *info, const char *how_much)
{
    return g_strdup_printf("%s surface reached a weight of %u in %" PRIu64 " frames. Lower "
                           "--min-weight",
                           how_much, job->options->min_weight, info->frames_fused);
}

/* NULL unless --min-weight removed too much. */
static char *weight_warning(const fusion *job, svx_map *map, const svx_map_info *info,
                            uint64_t triangles)
{
    /* Extraction takes time, and is needless if there are triangles enough for the blocks. */
    double usual_triangles = 2 * (double)info->blocks * SVX_BLOCK_EDGE * SVX_BLOCK_EDGE;
    const svx_mesh *all = NULL;
    if (job->options->min_weight == 1 ||
        (double)triangles >= LEAST_KEPT_SURFACE * usual_triangles ||
        job->plugin.mesh->extract(map, NULL, &all, NULL) != SVX_OK) {
        return NULL;
    }
    double kept = (double)triangles / (double)all->triangles.count;
    job->plugin.api->release(all);
    g_autofree char *how_much = g_strdup_printf("only %.2g%% of the", 100 * kept);
    return kept < LEAST_KEPT_SURFACE ? weight_advice(job, info, how_much) : NULL;
}

/* Lost frames have no counts of pixels, so the first one's median stands in for them. */
static char *cause_of_total_loss(const diagnosis *self)
{
    const fusion *job = self->job;
    const double median = self->poses.median_range;
    const bool near = median < job->options->min_depth;
    if (median == 0 || (!near && median <= job->max_depth)) {
        return track_report_losses(job);
    }
    g_autofree char *advice = range_advice(self, near ? "lower --min-depth" : "raise --max-depth");
    return g_strdup_printf(
        "tracking lost every frame, and most of the first one's depth is too %s. "
        "%s",
        near ? "near" : "far", advice);
}

static char *cause_of_empty_mesh(const diagnosis *self, const svx_map_info *info)
{
    const fusion *job = self->job;
    const svx_pixel_counts *pixels = &info->pixels;
    if (job->fed->tracked == 0 && job->fed->lost > 0) {
        return cause_of_total_loss(self);
    }
    char *out_of_range = range_warning(self, pixels);
    if (out_of_range) {
        return out_of_range;
    }
    if (pixels->used + pixels->too_near + pixels->too_far + pixels->flying == 0) {
        return g_strdup(job->source->kind == SCAN_POINT_CLOUDS
                            ? "every point is invalid (zero or not finite)"
                            : "every depth pixel is invalid (0, 65535, masked, or beyond where the "
                              "lens model holds)");
    }
    if (pixels->used == 0) {
        return g_strdup(
            "no depth pixel is in range and on a surface. Check --depth-scale and --max-depth");
    }
    if (job->options->min_weight > 1) {
        return weight_advice(job, info, "no");
    }
    return g_strdup_printf("voxels of %g m find no surface. Check that --voxel, in metres, and "
                           "--depth-scale (now %g) suit the scene",
                           info->voxel_size, job->source->depth_scale);
}

static void print_warnings(diagnosis *self, svx_map *map, const svx_map_info *info,
                           uint64_t triangles)
{
    const fusion *job = self->job;
    g_autofree char *out_of_range = range_warning(self, &info->pixels);
    /* Depth that is out of range is cause enough for frames to disagree. */
    if (self->poses.blames != BLAMES_NOTHING || !out_of_range) {
        report_warning(self->warnings, g_strdup(self->poses.warning));
    }
    report_warning(self->warnings, g_strdup(self->continuation_warning));
    if (job->fed->tracked > 0) {
        report_warning(self->warnings, track_report_losses(job));
        report_warning(self->warnings, track_report_sliding(job));
    }
    if (triangles == 0) {
        return; /* the error says the rest */
    }
    if (self->poses.blames != BLAMES_DEPTH_SCALE) {
        report_warning(self->warnings, g_steal_pointer(&out_of_range));
    }
    report_warning(self->warnings, weight_warning(job, map, info, triangles));
    if (self->warnings->len == 0 && !fusion_tracks(job) &&
        info->frames_fused == job->source->frames->len) {
        report_warning(self->warnings, stray_frames_warning(job, map, self->poses.median_range));
    }
}

static bool conclude_without_fusion(diagnosis *self, GError **error)
{
    const fusion *job = self->job;
    if (!self->warnings) {
        self->warnings = g_ptr_array_new_with_free_func(g_free);
        report_warning(self->warnings, g_steal_pointer(&self->removal_warning));
    }
    return !job->source || self->used_samples > 0 ||
           HOST_FAIL(error,
                     "nothing was removed: %s: none of its %s can be used. Give the options that "
                     "it was fused with",
                     job->options->scan_path, fusion_sample_name(job));
}

bool diagnosis_conclude(diagnosis *self, svx_map *map, const svx_map_info *info, uint64_t triangles,
                        GError **error)
{
    if (!fuses(self->job)) {
        return conclude_without_fusion(self, error);
    }
    const bool fused = info->blocks > 0 && info->pixels.used > 0;
    triangles = fused ? triangles : 0; /* those of a loaded map prove nothing */
    if (!self->warnings) {
        g_clear_pointer(&self->checker, g_thread_join);
        self->warnings = g_ptr_array_new_with_free_func(g_free);
        print_warnings(self, map, info, triangles);
    }
    if (triangles > 0) {
        return true;
    }
    g_autofree char *cause = cause_of_empty_mesh(self, info);
    return HOST_FAIL(error, "%s: %s: %s", fused ? "the mesh is empty" : "nothing was fused",
                     self->job->options->scan_path, cause);
}
