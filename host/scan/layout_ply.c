/* A folder of PLY files, each a sweep in its sensor's own frame. */
#include "host/scan/layout.h"
#include "host/scan/posing.h"

/* Beside numbered scans, a file without a number is something else, such as a mesh made of them. */
static bool list_frames(scan_draft *draft, GError **error G_GNUC_UNUSED)
{
    const char *inner = finder_find_any(draft->files, draft->folder,
                                        NAMES("scans", "clouds", "ply", "lidar", "velodyne"));
    const char *folder = inner ? inner : draft->folder;
    g_autoptr(GPtrArray) all = finder_match(draft->files, folder, ".*\\.ply");
    g_autoptr(GPtrArray) numbered = finder_match(draft->files, folder, ".*[0-9].*\\.ply");
    const GPtrArray *paths = numbered->len > 1 ? numbered : all;
    for (guint i = 0; i < paths->len; i++) {
        draft_add(draft, paths->pdata[i], paths->pdata[i]);
    }
    if (paths->len < all->len) {
        draft_assume(draft, "PLY files without a number in their name are not scans.");
    }
    return true;
}

const scan_layout layout_ply = {
    .name = "PLY scans",
    .expected_files = "*.ply, with --poses",
    .kind = SCAN_POINT_CLOUDS,
    .sensor = {LIDAR_DEFAULTS},
    .list_frames = list_frames,
    .read_poses = draft_find_usual_trajectory,
};
