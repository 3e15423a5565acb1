#include "host/cli/origin.h"

#include <math.h>

#define MAX_ORIGIN 1e9 /* metres: beyond any place on Earth, and where doubles resolve 0.1 um */

int64_t origin_key(const svx_map_desc *map, int axis)
{
    return llround(map->origin[axis] / (SVX_BLOCK_EDGE * map->voxel_size));
}

/* The most that a selected frame lies from `center` along an axis, and which frame that is. */
static double greatest_offset(const scan *source, pose_convention convention,
                              const double center[3], const scan_frame **outermost)
{
    double greatest = -1;
    for (size_t i = 0; i < source->frames->len; i++) {
        double pose[16];
        scan_pose_under(source, scan_frame_at(source, i), convention, pose);
        for (int axis = 0; axis < 3; axis++) {
            double offset = fabs(pose[4 * axis + 3] - center[axis]);
            if (offset > greatest) {
                greatest = offset;
                *outermost = scan_frame_at(source, i);
            }
        }
    }
    return greatest;
}

/* Far from zero, a small turn swings the position in a world-to-camera pose a long way. */
static bool fits_if_inverted(const scan *source, pose_convention given, double reach)
{
    pose_convention other = given;
    other.inverted = !other.inverted;
    const scan_frame *frame = scan_frame_at(source, 0);
    double first[16];
    scan_pose_under(source, frame, other, first);
    return source->frames->len > 1 &&
           greatest_offset(source, other, (double[]){first[3], first[7], first[11]}, &frame) <
               reach;
}

/* Of a scan that is tracked, only the first pose is known. */
static bool check_start(const scan *source, const double origin[3], double reach, GError **error)
{
    const scan_frame *first = scan_frame_at(source, 0);
    for (int axis = 0; axis < 3; axis++) {
        const double offset = fabs(first->pose[4 * axis + 3] - origin[axis]);
        if (offset >= reach) {
            return HOST_FAIL(error,
                             "%s: tracking would start %.0f m from the map's origin, and the map "
                             "reaches %.0f m. Give --poses with a pose in the map's world",
                             first->depth_path, offset, reach);
        }
    }
    return true;
}

bool origin_check_reach(const scan *source, const fusion_options *options, const svx_map_desc *map,
                        GError **error)
{
    const pose_convention given = options->overrides.convention;
    for (int axis = 0; axis < 3; axis++) {
        if (fabs(map->origin[axis]) > MAX_ORIGIN) {
            return HOST_FAIL(error, "%s: its first pose is %g m from zero, and the limit is %g m",
                             options->scan_path, fabs(map->origin[axis]), MAX_ORIGIN);
        }
    }
    double reach = SVX_MAX_BLOCK_KEY * SVX_BLOCK_EDGE * map->voxel_size;
    if (options->overrides.track) {
        return check_start(source, map->origin, reach, error);
    }
    const scan_frame *outermost = scan_frame_at(source, 0);
    double offset = greatest_offset(source, given, map->origin, &outermost);
    if (offset < reach) {
        return true;
    }
    const char *advice = "Use a larger --voxel, and check that the poses are in metres";
    if (options->load_path) {
        advice = "Check that the poses are in the loaded map's world";
    } else if (fits_if_inverted(source, given, reach)) {
        advice = given.inverted ? "They are close together without --invert-poses"
                                : "They are close together with --invert-poses";
    }
    return HOST_FAIL(error,
                     "%s: the poses are too far apart for one map: %s lies %.0f m from the map's "
                     "origin, and voxels of %g m reach %.0f m. %s",
                     outermost->pose_path, outermost->depth_path, offset, map->voxel_size, reach,
                     advice);
}
