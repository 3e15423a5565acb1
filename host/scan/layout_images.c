/* Any other folder of depth images. */
#include "host/scan/layout.h"
#include "host/scan/posing.h"

/* Whether the colour image has the shape of the depth image, in whatever size. */
static bool has_color_of_same_shape(const scan_frame *frame)
{
    image_size depth;
    image_size color;
    return frame->color_path && image_read_size(frame->depth_path, &depth, NULL) &&
           image_read_size(frame->color_path, &color, NULL) &&
           depth.width * color.height == depth.height * color.width;
}

/* Numbered PNG files may as well be previews or photographs. */
static bool has_unnamed_depth(const scan_draft *draft)
{
    g_autoptr(GPtrArray) images = finder_match(draft->files, draft->folder, ".*[0-9].*\\.png");
    image depth = {0};
    const bool is_depth = images->len > 0 && image_read_depth(images->pdata[0], &depth, NULL);
    image_clear(&depth);
    return is_depth;
}

static bool list_frames(scan_draft *draft, GError **error G_GNUC_UNUSED)
{
    const char *folder = draft->folder;
    const char *depths =
        finder_find_any(draft->files, folder, NAMES("depth", "depths", "depth_images"));
    const char *colors =
        finder_find_any(draft->files, folder, NAMES("color", "colour", "rgb", "image", "images"));
    draft_add_images(draft, (file_pattern){depths, ".*\\.png"},
                     (file_pattern){colors, ".*" COLOR_ENDING});
    if (draft->frames->len == 0) {
        draft_add_images(
            draft, (file_pattern){folder, "(?=.*[0-9]).*depth.*\\.png"},
            (file_pattern){folder, "(?!.*depth).*(colou?r|rgb|image|frame).*" COLOR_ENDING});
    }
    if (draft->frames->len == 0 && has_unnamed_depth(draft)) {
        draft_add_images(draft, (file_pattern){folder, ".*[0-9].*\\.png"},
                         (file_pattern){folder, ".*\\.jpe?g"});
    }
    if (draft->frames->len > 0 && has_color_of_same_shape(&draft_at(draft, 0)->frame)) {
        draft->color_shares_camera = true;
        draft_assume(draft, "Colour shows the same view as depth.");
    }
    return true;
}

static bool read_cameras(scan_draft *draft, GError **error)
{
    const char *path = draft_find_usual_camera(draft);
    return path ? draft_read_camera(draft, path, error)
                : draft_lacks_intrinsics(draft, "intrinsics.txt", error);
}

const scan_layout layout_images = {
    .name = "depth images",
    .expected_files = "[depth/]*.png of 16 bits, with --intrinsics and --poses or --track",
    .sensor = {KINECT_DEFAULTS},
    .depth_scale = 1000,
    .list_frames = list_frames,
    .read_cameras = read_cameras,
    .read_poses = draft_find_usual_trajectory,
};
