/* The Redwood datasets and Open3D's samples: folders of images, and a .log trajectory. */
#include "host/scan/layout.h"
#include "host/scan/posing.h"

#define LOG_PATTERN ".*\\.log"

static bool list_frames(scan_draft *draft, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) own_files =
        finder_match(draft->files, draft->folder,
                     LOG_PATTERN "|camera_primesense\\.json|camera_intrinsic\\.json");
    if (own_files->len > 0) {
        const char *colors =
            finder_find_any(draft->files, draft->folder, NAMES("color", "image", "rgb"));
        draft_add_images(draft, (file_pattern){draft_find(draft, "depth"), ".*\\.png"},
                         (file_pattern){colors, ".*" COLOR_ENDING});
    }
    return true;
}

static bool read_cameras(scan_draft *draft, GError **error)
{
    static const default_camera primesense = {{525, 525, 319.5, 239.5, .size = {640, 480}},
                                              "PrimeSense's default",
                                              "camera_primesense.json"};
    return draft_read_or_assume_camera(draft, draft_find_usual_camera(draft), &primesense, error);
}

/* Odometry drifts, so it comes second. Two logs may be in different worlds. */
static bool read_poses(scan_draft *draft, GError **error)
{
    g_autoptr(GPtrArray) logs = finder_match(draft->files, draft->folder, LOG_PATTERN);
    const char *path =
        finder_find_any(draft->files, draft->folder, NAMES("trajectory.log", "odometry.log"));
    if (logs->len == 0) {
        return draft_lacks_poses(draft, "trajectory.log", error);
    }
    if (!path && logs->len > 1) {
        return HOST_FAIL(error, "%s or %s? Choose the trajectory with --poses",
                         (char *)logs->pdata[0], path_name(logs->pdata[1]));
    }
    path = path ? path : logs->pdata[0];
    if (logs->len > 1) {
        const char *other = logs->pdata[g_str_equal(logs->pdata[0], path)];
        draft_assume(draft, "%s is used, not %s; --poses chooses.", path_name(path),
                     path_name(other));
    }
    return draft_read_trajectory(draft, path, error);
}

const scan_layout layout_redwood = {
    .name = "Redwood/Open3D",
    .expected_files = "depth/*.png and trajectory.log",
    .sensor = {KINECT_DEFAULTS},
    .depth_scale = 1000,
    .list_frames = list_frames,
    .read_cameras = read_cameras,
    .read_poses = read_poses,
};
