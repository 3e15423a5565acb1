/* The 7-Scenes and 3DMatch layout: numbered files, in the folder itself or in seq-NN folders. */
#include "host/scan/calibration.h"
#include "host/scan/layout.h"

#define INTRINSICS_NAME "camera-intrinsics.txt"

static bool list_sequence(scan_draft *draft, const char *folder, GError **error)
{
    const file_pattern parts[FRAME_PARTS] = {
        [PART_DEPTH] = {folder, "frame-[0-9]+\\.depth\\.png"},
        [PART_COLOR] = {folder, "frame-[0-9]+\\.color" COLOR_ENDING},
        [PART_POSE] = {folder, "frame-[0-9]+\\.pose\\.txt"}};
    return draft_add_numbered(draft, parts, error);
}

static bool list_frames(scan_draft *draft, GError **error)
{
    g_autoptr(GPtrArray) sequences = finder_match(draft->files, draft->folder, "seq-[0-9]+");
    bool listed = list_sequence(draft, draft->folder, error);
    for (guint i = 0; listed && i < sequences->len; i++) {
        listed = list_sequence(draft, sequences->pdata[i], error);
    }
    return listed;
}

/* Each sequence takes the file beside its frames, or else the one above them. */
static bool read_cameras(scan_draft *draft, GError **error)
{
    static const default_camera kinect = {
        {585, 585, 320, 240, .size = {640, 480}}, "those of 7-Scenes", INTRINSICS_NAME};
    const char *last_path = NULL;
    intrinsics camera = {0};
    for (guint i = 0; i < draft->frames->len; i++) {
        scan_frame *frame = &draft_at(draft, i)->frame;
        if (!frame->depth_path) {
            continue;
        }
        g_autofree char *folder = g_path_get_dirname(frame->depth_path);
        const char *path =
            finder_find_any(draft->files, folder, NAMES(INTRINSICS_NAME, "../" INTRINSICS_NAME));
        if (path && path != last_path && !calibration_read(path, &camera, error)) {
            return false;
        }
        if (path) {
            frame->camera = camera;
            last_path = path;
        }
    }
    if (!last_path) {
        draft_assume_camera(draft, &kinect);
    }
    return true;
}

const scan_layout layout_3dmatch = {
    .name = "7-Scenes/3DMatch",
    .expected_files = "[seq-NN/]frame-NNNNNN.depth.png and .pose.txt",
    .sensor = {KINECT_DEFAULTS},
    .depth_scale = 1000,
    .list_frames = list_frames,
    .read_cameras = read_cameras,
    .read_poses = draft_read_pose_files,
};
