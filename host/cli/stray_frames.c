#include "host/cli/stray_frames.h"

#include "host/scan/frame_pair.h"
#include "host/scan/median.h"
#include "host/scan/observation.h"

#include <math.h>

enum { MIN_FRAMES = 5, MAX_JUMPS = 6 };

#define JUMP_RATIO 3.0   /* to the usual motion from frame to frame */
#define LEAST_JUMP 0.1   /* radians, or median ranges */
#define LEAST_MET 0.25   /* of a frame's rays, on surfaces that other frames saw */
#define MOST_MATCHED 0.4 /* of those */

/* Raises each step's `excess` to its size, in units of the least that counts as a jump. */
static void rate_steps(const scan *source, double (*size_of)(const scan *, size_t, size_t),
                       double least, double *excess)
{
    size_t count = source->frames->len - 1;
    g_autofree double *sizes = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        sizes[i] = size_of(source, i, i + 1);
    }
    least = fmax(JUMP_RATIO * median_of(sizes, count), least);
    for (size_t i = 0; i < count; i++) {
        excess[i] = fmax(excess[i], size_of(source, i, i + 1) / least);
    }
}

/* Marks the frames on both sides of the largest jumps. */
static void mark_suspects(const scan *source, double range, bool *suspects)
{
    g_autofree double *excess = g_new0(double, source->frames->len);
    rate_steps(source, frame_turn, LEAST_JUMP, excess);
    rate_steps(source, frame_shift, LEAST_JUMP * range, excess);
    for (size_t jump = 0; jump < MAX_JUMPS; jump++) {
        size_t largest = 0;
        for (size_t i = 0; i < source->frames->len; i++) {
            largest = excess[i] > excess[largest] ? i : largest;
        }
        if (excess[largest] > 1) {
            suspects[largest] = suspects[largest + 1] = true;
            excess[largest] = 0;
        }
    }
}

/* Above the weight that a stray frame, and a few like it, give their own surfaces. */
static uint32_t confirmed_weight(const fusion *job)
{
    uint32_t strays = CLAMP(job->source->frames->len / 16, 1, 3);
    bool uniform = job->options->weighting == SVX_WEIGHTING_UNIFORM;
    return strays * (uniform ? 1 : SVX_MAX_OBSERVATION_WEIGHT) + 1;
}

static bool is_stray(const fusion *job, svx_map *map, size_t index, frame_images *images)
{
    if (!scan_read_images(job->source, index, images, NULL)) {
        return false;
    }
    observation seen = scan_describe_frame(job->source, index, images);
    observation_set_range(&seen, job->options->min_depth, job->max_depth);
    svx_agreement found = observation_compare(&job->plugin, map, &seen, confirmed_weight(job));
    uint32_t met = found.agreeing + found.nearer + found.farther;
    return met > LEAST_MET * found.samples && found.agreeing < MOST_MATCHED * met;
}

char *stray_frames_warning(const fusion *job, svx_map *map, double range)
{
    const scan *source = job->source;
    if (source->frames->len < MIN_FRAMES || range == 0) {
        return NULL;
    }
    g_autofree bool *suspects = g_new0(bool, source->frames->len);
    mark_suspects(source, range, suspects);
    g_autoptr(GString) names = g_string_new(NULL);
    frame_images images = {0};
    for (size_t i = 0; i < source->frames->len; i++) {
        if (suspects[i] && is_stray(job, map, i, &images)) {
            g_string_append_printf(names, "\n  %s, at position %zu",
                                   scan_frame_at(source, i)->depth_path, i);
        }
    }
    frame_images_clear(&images);
    return names->len == 0
               ? NULL
               : g_strdup_printf("the path jumps at frames that disagree with the others. Mend "
                                 "their poses, or leave them out:%s",
                                 names->str);
}
