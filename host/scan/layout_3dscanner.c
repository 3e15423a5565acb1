/* The "All Data" export of 3d Scanner App: a JSON file for each frame, and colour for some. */
#include "host/scan/calibration.h"
#include "host/scan/layout.h"

#define POSE_NAME "cameraPoseARFrame"

static bool read_frame(draft_frame *entry, bool needs_pose, GError **error)
{
    scan_frame *frame = &entry->frame;
    g_autoptr(JsonObject) root = json_read(frame->pose_path, error);
    if (!root) {
        return false;
    }
    const bool posed = needs_pose || json_member(root, POSE_NAME);
    const bool read = calibration_from_json(root, NULL, &frame->camera, error) &&
                      json_optional_number(root, "time", &entry->time, error) &&
                      (!posed || json_pose(root, POSE_NAME, frame->stored_pose, error));
    if (!read) {
        g_prefix_error(error, "%s: ", frame->pose_path);
    }
    entry->has_pose = read && posed;
    return read;
}

static bool list_frames(scan_draft *draft, GError **error)
{
    const file_pattern parts[FRAME_PARTS] = {
        [PART_DEPTH] = {draft->folder, "depth_[0-9]+\\.png"},
        [PART_COLOR] = {draft->folder, "frame_[0-9]+" COLOR_ENDING},
        [PART_MASK] = {draft->folder, "conf_[0-9]+\\.png"},
        [PART_POSE] = {draft->folder, "frame_[0-9]+\\.json"}};
    g_autoptr(GPtrArray) own_files =
        finder_match(draft->files, draft->folder, "frame_[0-9]+\\.json|conf_[0-9]+\\.png");
    if (own_files->len > 0 && !draft_add_numbered(draft, parts, error)) {
        return false;
    }
    for (guint i = 0; i < draft->frames->len; i++) {
        draft_frame *entry = draft_at(draft, i);
        draft->color_shares_camera = true;
        if (entry->frame.depth_path && entry->frame.pose_path) {
            read_frame(entry, !draft->given.track && !draft->given.poses, &entry->damage);
        }
    }
    return true;
}

const scan_layout layout_3dscanner = {
    .name = "3d Scanner App",
    .expected_files = "depth_NNNNN.png and frame_NNNNN.json",
    .sensor = {PHONE_DEFAULTS},
    .depth_scale = 1000,
    .up = {0, 1, 0},
    .up_is_certain = true,
    .opengl_axes = true,
    .min_confidence = ARKIT_HIGH_CONFIDENCE,
    .calibrated_size = {ARKIT_IMAGE_SIZE},
    .list_frames = list_frames,
};
