/* Replica, as rendered for NICE-SLAM. */
#include "host/scan/json.h"
#include "host/scan/layout.h"
#include "host/scan/posing.h"

#define CAMERA_NAME "cam_params.json"

static const char *find_camera(const scan_draft *draft)
{
    return finder_find_any(draft->files, draft->folder, NAMES(CAMERA_NAME, "../" CAMERA_NAME));
}

static bool read_depth_scale(scan_draft *draft, const char *path, GError **error)
{
    g_autoptr(JsonObject) root = json_read(path, error);
    if (!root) {
        return false;
    }
    JsonObject *camera = json_child(root, "camera");
    double *scale = &draft->result->depth_scale;
    return !camera || (json_optional_number(camera, "scale", scale, NULL) && *scale >= 0) ||
           HOST_FAIL(error, "%s: 'scale' is not a positive number", path);
}

static bool list_frames(scan_draft *draft, GError **error)
{
    const char *results = draft_find(draft, "results");
    const file_pattern parts[FRAME_PARTS] = {[PART_DEPTH] = {results, "depth[0-9]+\\.png"},
                                             [PART_COLOR] = {results, "frame[0-9]+" COLOR_ENDING}};
    if (!draft_add_numbered(draft, parts, error)) {
        return false;
    }
    const char *path = draft->frames->len > 0 ? find_camera(draft) : NULL;
    return !path || draft->given.depth_scale > 0 || read_depth_scale(draft, path, error);
}

static bool read_cameras(scan_draft *draft, GError **error)
{
    static const default_camera rendered = {
        {600, 600, 599.5, 339.5, .size = {1200, 680}}, "those of Replica", CAMERA_NAME};
    return draft_read_or_assume_camera(draft, find_camera(draft), &rendered, error);
}

static bool read_poses(scan_draft *draft, GError **error)
{
    return draft_find_trajectory(draft, NAMES("traj.txt"), error);
}

const scan_layout layout_replica = {
    .name = "Replica",
    .expected_files = "results/depthNNNNNN.png and traj.txt",
    .sensor = {RENDERED_DEFAULTS},
    .depth_scale = 6553.5,
    .up = {0, 0, 1},
    .numbers_are_exact = true,
    .list_frames = list_frames,
    .read_cameras = read_cameras,
    .read_poses = read_poses,
};
