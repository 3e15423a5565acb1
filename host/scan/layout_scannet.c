/* What ScanNet's exporter writes. Colour has a camera of its own. */
#include "host/scan/layout.h"
#include "host/scan/matrix_text.h"

#define DEPTH_INTRINSICS "intrinsic/intrinsic_depth.txt"
#define COLOR_INTRINSICS "intrinsic/intrinsic_color.txt"

static bool read_extrinsics(const scan_draft *draft, const char *name, double pose[16],
                            GError **error)
{
    const char *path = draft_find(draft, name);
    pose_copy(pose_identity, pose);
    return !path || (matrix_text_read_pose(path, pose, error) &&
                     (!pose_is_lost(pose) || HOST_FAIL(error, "%s: it holds no rotation", path)));
}

/* Each extrinsic matrix takes its camera into a frame that both share. */
static bool read_color_to_depth(scan_draft *draft, GError **error)
{
    double of_depth[16];
    double of_color[16];
    if (!read_extrinsics(draft, "intrinsic/extrinsic_depth.txt", of_depth, error) ||
        !read_extrinsics(draft, "intrinsic/extrinsic_color.txt", of_color, error)) {
        return false;
    }
    pose_invert(of_depth, of_depth);
    pose_multiply(of_depth, of_color, draft->result->color_to_depth);
    return true;
}

static bool read_color_camera(scan_draft *draft, const char *first_image, GError **error)
{
    const char *path = draft_find(draft, COLOR_INTRINSICS);
    if (!path) {
        draft->color_shares_camera = true;
        draft_assume(draft,
                     "Colour shows the same view as depth, for want of " COLOR_INTRINSICS ".");
        return true;
    }
    intrinsics camera;
    image_size actual;
    if (!matrix_text_read_intrinsics(path, &camera, error) ||
        !image_read_size(first_image, &actual, error)) {
        return false;
    }
    intrinsics_settle_size(&camera, actual, (image_size){1296, 968});
    if (!same_size(camera.size, actual)) {
        draft_assume(draft,
                     "Colour's intrinsics are for %ux%u pixels, and are scaled to its %ux%u.",
                     camera.size.width, camera.size.height, actual.width, actual.height);
    }
    for (guint i = 0; i < draft->frames->len; i++) {
        draft_at(draft, i)->frame.color_camera = camera;
    }
    return read_color_to_depth(draft, error);
}

static bool list_frames(scan_draft *draft, GError **error)
{
    if (!draft_find(draft, DEPTH_INTRINSICS) && !draft_find(draft, COLOR_INTRINSICS)) {
        return true;
    }
    const file_pattern parts[FRAME_PARTS] = {
        [PART_DEPTH] = {draft_find(draft, "depth"), "[0-9]+\\.png"},
        [PART_COLOR] = {draft_find(draft, "color"), "[0-9]+" COLOR_ENDING},
        [PART_POSE] = {draft_find(draft, "pose"), "[0-9]+\\.txt"}};
    if (!draft_add_numbered(draft, parts, error)) {
        return false;
    }
    for (guint i = 0; i < draft->frames->len; i++) {
        const char *color_path = draft_at(draft, i)->frame.color_path;
        if (color_path) {
            return read_color_camera(draft, color_path, error);
        }
    }
    return true;
}

static bool read_cameras(scan_draft *draft, GError **error)
{
    const char *path = draft_find(draft, DEPTH_INTRINSICS);
    return path ? draft_read_camera(draft, path, error)
                : draft_lacks_intrinsics(draft, DEPTH_INTRINSICS, error);
}

const scan_layout layout_scannet = {
    .name = "ScanNet",
    .expected_files = "depth/N.png, pose/N.txt and " DEPTH_INTRINSICS,
    .sensor = {KINECT_DEFAULTS},
    .depth_scale = 1000,
    .up = {0, 0, 1},
    .calibrated_size = {640, 480},
    .list_frames = list_frames,
    .read_cameras = read_cameras,
    .read_poses = draft_read_pose_files,
};
