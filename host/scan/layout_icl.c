/* ICL-NUIM in its "TUM RGB-D compatible" form. Its associations.txt only pairs equal numbers. */
#include "host/scan/layout.h"
#include "host/scan/posing.h"

#define POSES_PATTERN ".*\\.freiburg(\\.txt)?"

static bool list_frames(scan_draft *draft, GError **error)
{
    g_autoptr(GPtrArray) trajectories = finder_match(draft->files, draft->folder, POSES_PATTERN);
    const bool lacks_only_poses =
        draft_find(draft, "associations.txt") && !draft_find(draft, "depth.txt");
    const file_pattern parts[FRAME_PARTS] = {
        [PART_DEPTH] = {draft_find(draft, "depth"), "[0-9]+\\.png"},
        [PART_COLOR] = {draft_find(draft, "rgb"), "[0-9]+" COLOR_ENDING}};
    return (trajectories->len == 0 && !lacks_only_poses) || draft_add_numbered(draft, parts, error);
}

/* The renderer's y is up, and the poses count on the negative fy. */
static bool read_cameras(scan_draft *draft, GError **error G_GNUC_UNUSED)
{
    static const default_camera rendered = {
        {481.2, -480, 319.5, 239.5, .size = {640, 480}}, "those of ICL-NUIM", "intrinsics"};
    draft_assume_camera(draft, &rendered);
    return true;
}

static bool read_poses(scan_draft *draft, GError **error)
{
    g_autoptr(GPtrArray) paths = finder_match(draft->files, draft->folder, POSES_PATTERN);
    if (paths->len > 1) {
        return HOST_FAIL(error, "%s or %s? Choose the trajectory with --poses",
                         (char *)paths->pdata[0], path_name(paths->pdata[1]));
    }
    return paths->len > 0 ? draft_read_trajectory(draft, paths->pdata[0], error)
                          : draft_lacks_poses(draft, ".gt.freiburg file", error);
}

const scan_layout layout_icl = {
    .name = "ICL-NUIM",
    .expected_files = "depth/N.png and a .gt.freiburg file",
    .sensor = {RENDERED_DEFAULTS},
    .depth_scale = 5000,
    .up = {0, 1, 0},
    .numbers_are_exact = true,
    .list_frames = list_frames,
    .read_cameras = read_cameras,
    .read_poses = read_poses,
};
