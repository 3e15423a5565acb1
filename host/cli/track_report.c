#include "host/cli/track_report.h"

#include <stdio.h>

#define MANY_SLIDING 0.25 /* of the tracked frames */

static const char *first_lost_path(const fusion *job)
{
    return scan_frame_at(job->source, job->fed->first_lost)->depth_path;
}

static JsonObject *first_lost_to_json(const fusion *job)
{
    const svx_tracking *found = &course_at(job->fed, job->fed->first_lost)->found;
    g_autofree char *path = g_utf8_make_valid(first_lost_path(job), -1);
    JsonObject *object = json_object_new();
    json_object_set_string_member(object, "frame", path);
    json_object_set_double_member(object, "inlier_share", found->inlier_share);
    json_object_set_double_member(object, "residual", found->residual);
    return object;
}

static char *describe_first_lost(const fusion *job)
{
    const svx_tracking *found = &course_at(job->fed, job->fed->first_lost)->found;
    return g_strdup_printf("%s, with %.0f%% inliers and a residual of %.1f mm",
                           first_lost_path(job), 100 * found->inlier_share, 1000 * found->residual);
}

/* Over the frames that were aligned with something. */
static svx_tracking mean_fit(const course *fed)
{
    svx_tracking mean = {0};
    size_t count = 0;
    for (size_t i = 0; i < fed->steps->len; i++) {
        const svx_tracking *found = &course_at(fed, i)->found;
        if (found->state == SVX_TRACK_GOOD || found->state == SVX_TRACK_UNDER_CONSTRAINED) {
            count++;
            mean.inlier_share += (found->inlier_share - mean.inlier_share) / (double)count;
            mean.residual += (found->residual - mean.residual) / (double)count;
        }
    }
    return mean;
}

JsonObject *track_report_to_json(const fusion *job)
{
    const course *fed = job->fed;
    const svx_tracking mean = mean_fit(fed);
    JsonObject *object = json_object_new();
    json_object_set_int_member(object, "tracked", (gint64)fed->tracked);
    json_object_set_int_member(object, "under_constrained", (gint64)fed->under_constrained);
    json_object_set_int_member(object, "lost", (gint64)fed->lost);
    json_object_set_double_member(object, "inlier_share", mean.inlier_share);
    json_object_set_double_member(object, "residual", mean.residual);
    json_object_set_object_member(object, "first_lost", fed->lost ? first_lost_to_json(job) : NULL);
    return object;
}

void track_report_print(const fusion *job)
{
    const course *fed = job->fed;
    const svx_tracking mean = mean_fit(fed);
    printf("Tracked %zu frame%s, %zu of them under-constrained; lost %zu\n", fed->tracked,
           plural(fed->tracked), fed->under_constrained, fed->lost);
    if (mean.inlier_share > 0) {
        printf("        on average %.0f%% inliers and a residual of %.1f mm\n",
               100 * mean.inlier_share, 1000 * mean.residual);
    }
    if (fed->lost > 0) {
        g_autofree char *first = describe_first_lost(job);
        printf("        the first lost is %s\n", first);
    }
}

static const char *advice(const fusion *job)
{
    const course *fed = job->fed;
    if (fed->tracked == 0) {
        return job->options->load_path
                   ? "To continue a map, the first frame needs a pose near its own: give --poses, "
                     "such as the --trajectory of the run that made the map"
                   : "Too little of their depth is valid and in range";
    }
    if (fed->tracked == 1 && !job->options->load_path) {
        return "No frame fitted the first. If that shows little, start later with --frames; else "
               "check that frames follow each other closely, and --intrinsics and --depth-scale";
    }
    if (fed->last_tracked + 1 == fed->steps->len && !course_is_mostly_lost(fed)) {
        return "Tracking had resumed by the last frame; --trajectory shows the gaps";
    }
    return "Frames must follow each other closely and see shapes that the map has; check --frames, "
           "--intrinsics and --depth-scale";
}

char *track_report_losses(const fusion *job)
{
    const course *fed = job->fed;
    if (fed->lost == 0) {
        return NULL;
    }
    g_autofree char *first = describe_first_lost(job);
    return g_strdup_printf("tracking lost %zu of %u frames, and left them out. The first is %s. %s",
                           fed->lost, fed->steps->len, first, advice(job));
}

char *track_report_sliding(const fusion *job)
{
    const course *fed = job->fed;
    return (double)fed->under_constrained <= MANY_SLIDING * (double)fed->tracked
               ? NULL
               : g_strdup_printf(
                     "%zu of %zu tracked frames are under-constrained: they see too few "
                     "shapes, as on a bare wall, so some of the camera's motion may be "
                     "missing from their poses",
                     fed->under_constrained, fed->tracked);
}

bool track_report_verdict(const fusion *job, GError **error)
{
    const course *fed = job->fed;
    return !course_is_mostly_lost(fed) ||
           HOST_FAIL(error,
                     "tracking failed: only %zu of %u frames could be fused. Any files that were "
                     "asked for are written, and hold just those",
                     fed->tracked, fed->steps->len);
}
