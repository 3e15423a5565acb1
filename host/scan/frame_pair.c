#include "host/scan/frame_pair.h"

#include <math.h>

/* In radians: enough motion for wrong poses to show, and little enough for the views to overlap. */
#define LEAST_MOTION 0.15
#define MOST_MOTION 0.6
#define OUT_OF_SIGHT 2.0

/* In median ranges, so that the maps suit a scene of any size, and depth in any unit. */
#define VOXEL_SIZE (1 / 64.0)
#define MIN_RANGE 0.25
#define MAX_RANGE 3.0

#define TRUNCATION 2.0 /* voxels */

/* A sweep of few beams makes no surface until voxels are about as wide as their gaps. */
#define COARSEST_VOXEL_SIZE (1 / 15.0)
#define LEAST_OWN_SHARE 0.6 /* of a sweep's rays, that agree with the map of itself */

double frame_turn(const scan *source, size_t from, size_t to)
{
    const double *a = scan_frame_at(source, from)->pose;
    const double *b = scan_frame_at(source, to)->pose;
    double trace = 0;
    for (size_t row = 0; row < 12; row += 4) {
        trace += a[row] * b[row] + a[row + 1] * b[row + 1] + a[row + 2] * b[row + 2];
    }
    return acos(CLAMP((trace - 1) / 2, -1, 1));
}

double frame_shift(const scan *source, size_t from, size_t to)
{
    const double *a = scan_frame_at(source, from)->pose;
    const double *b = scan_frame_at(source, to)->pose;
    return hypot(hypot(a[3] - b[3], a[7] - b[7]), a[11] - b[11]);
}

/* How much the view of a scene at `range` metres changes, in radians. */
static double frame_motion(const scan *source, size_t from, size_t to, double range)
{
    return frame_turn(source, from, to) + frame_shift(source, from, to) / range;
}

/* The nearest frame in order with a fitting motion, since poses drift; else the one that comes
 * closest to it, or of equals the farthest, which shows up poses that are all the same. The anchor
 * itself if it is alone. */
static size_t best_fitting(const scan *source, size_t anchor, double range)
{
    size_t partner = anchor;
    double least_misfit = INFINITY;
    for (size_t step = 2; step < 2 * (size_t)source->frames->len && least_misfit > 1; step++) {
        size_t other = step % 2 ? anchor - step / 2 : anchor + step / 2; /* may wrap */
        if (other < source->frames->len) {
            double motion = frame_motion(source, anchor, other, range);
            double misfit = fmax(LEAST_MOTION / fmax(motion, 1e-9), motion / MOST_MOTION);
            if (misfit <= least_misfit) {
                least_misfit = misfit;
                partner = other;
            }
        }
    }
    return partner;
}

/* If every frame seems out of the anchor's sight, the positions may be at fault. The angle of a
 * turn is the same under any reading of the poses. */
static size_t find_partner(const scan *source, size_t anchor, double range)
{
    size_t partner = best_fitting(source, anchor, range);
    bool in_sight = frame_motion(source, anchor, partner, range) < OUT_OF_SIGHT;
    return in_sight ? partner : best_fitting(source, anchor, INFINITY);
}

static bool read_frame(const scan *source, size_t index, lone_frame *frame)
{
    if (!scan_read_images(source, index, &frame->images, NULL)) {
        return false;
    }
    frame->index = index;
    frame->seen = scan_describe_frame(source, index, &frame->images);
    observation_drop_color(&frame->seen);
    return true;
}

static bool fuse_at(const svx_plugin *plugin, double range, double voxel_size, lone_frame *frame)
{
    const svx_map_desc desc = {.struct_size = sizeof desc,
                               .flags = SVX_MAP_NO_COLOR,
                               .voxel_size = voxel_size * range,
                               .truncation = TRUNCATION,
                               .device = SVX_DEVICE_CPU,
                               .threads = 1,
                               .batch_frames = 1};
    observation_set_range(&frame->seen, MIN_RANGE * range, MAX_RANGE * range);
    observation_set_pose(&frame->seen, pose_identity);
    return plugin->api->create_map(&desc, &frame->map, NULL) == SVX_OK &&
           observation_integrate(plugin, frame->map, &frame->seen, NULL, NULL) == SVX_OK;
}

static bool fuse_alone(const frame_pair *pair, double range, lone_frame *frame)
{
    const svx_plugin *plugin = pair->plugin;
    double voxel_size = VOXEL_SIZE;
    while (fuse_at(plugin, range, voxel_size, frame)) {
        voxel_size *= G_SQRT2;
        if (pair->source->kind != SCAN_POINT_CLOUDS || voxel_size > COARSEST_VOXEL_SIZE) {
            return true;
        }
        const svx_agreement own = observation_compare(plugin, frame->map, &frame->seen, 1);
        if (own.agreeing >= LEAST_OWN_SHARE * own.samples) {
            return true;
        }
        plugin->api->destroy_map(g_steal_pointer(&frame->map));
    }
    return false;
}

bool frame_pair_open(frame_pair *pair, const svx_plugin *plugin, const scan *source, size_t anchor)
{
    *pair = (frame_pair){.plugin = plugin, .source = source};
    lone_frame *frames = pair->frames;
    if (!read_frame(source, anchor, &frames[0])) {
        return false;
    }
    double range = pair->median_range = observation_median_range(&frames[0].seen);
    size_t partner = range > 0 ? find_partner(source, anchor, range) : anchor;
    return partner != anchor && read_frame(source, partner, &frames[1]) &&
           fuse_alone(pair, range, &frames[0]) && fuse_alone(pair, range, &frames[1]);
}

void frame_pair_clear(frame_pair *pair)
{
    for (size_t i = 0; i < 2; i++) {
        pair->plugin->api->destroy_map(g_steal_pointer(&pair->frames[i].map));
        frame_images_clear(&pair->frames[i].images);
    }
}

/* The pose of one frame in the axes of another. */
static void relate(const scan *source, size_t frame, size_t base, pose_reading reading,
                   double relative[16])
{
    double from_world[16];
    scan_pose_under(source, scan_frame_at(source, base), reading.convention, from_world);
    pose_invert(from_world, from_world);
    scan_pose_under(source, scan_frame_at(source, frame), reading.convention, relative);
    pose_multiply(from_world, relative, relative);
    for (size_t axis = 0; axis < 3; axis++) {
        relative[4 * axis + 3] *= reading.stretch;
    }
}

void frame_pair_compare(const frame_pair *pair, pose_reading reading, ray_tally *tally)
{
    for (size_t i = 0; i < 2; i++) {
        const lone_frame *other = &pair->frames[1 - i];
        observation seen = pair->frames[i].seen;
        double pose[16];
        relate(pair->source, pair->frames[i].index, other->index, reading, pose);
        observation_set_pose(&seen, pose);
        svx_agreement found = observation_compare(pair->plugin, other->map, &seen, 1);
        tally->cast += found.samples;
        tally->agreeing += found.agreeing;
        tally->piercing += found.farther;
    }
}
