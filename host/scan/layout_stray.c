/* Stray Scanner. Its colour is a video, which is left out. */
#include "host/scan/calibration.h"
#include "host/scan/layout.h"
#include "host/scan/posing.h"
#include "host/scan/table.h"

#define POSES_NAME "odometry.csv"
#define INTRINSICS_NAME "camera_matrix.csv"

/* Leaves `value` as it is if the column is absent or empty. */
static bool read_optional(table_row *row, const char *heading, double *value, GError **error)
{
    const int column = table_column(row, heading);
    return column < 0 || (unsigned)column >= row->cells.count || !*row->cells.fields[column] ||
           table_numbers(row, (unsigned)column, 1, value, error);
}

/* Only newer versions of the app write each frame's intrinsics. */
static bool read_frame(table_row *row, void *frames_by_number, GError **error)
{
    enum { NUMBER, TIME, PINHOLE, COLUMNS = PINHOLE + 4 };
    static const char *const headings[COLUMNS] = {"frame", "timestamp", "fx", "fy", "cx", "cy"};
    double values[COLUMNS] = {[NUMBER] = -1};
    for (size_t i = 0; i < COLUMNS; i++) {
        if (!read_optional(row, headings[i], &values[i], error)) {
            return false;
        }
    }
    draft_frame *entry = g_hash_table_lookup(frames_by_number, &values[NUMBER]);
    if (!entry) {
        return true;
    }
    entry->time = values[TIME];
    const double *pinhole = values + PINHOLE;
    return pinhole[0] * pinhole[1] * pinhole[2] * pinhole[3] == 0 ||
           intrinsics_from_list(pinhole, &entry->frame.camera, error);
}

static bool list_frames(scan_draft *draft, GError **error)
{
    const char *odometry = draft_find(draft, POSES_NAME);
    if (!odometry && !draft_find(draft, INTRINSICS_NAME)) {
        return true;
    }
    const file_pattern parts[FRAME_PARTS] = {
        [PART_DEPTH] = {draft_find(draft, "depth"), "[0-9]+\\.png"},
        [PART_MASK] = {draft_find(draft, "confidence"), "[0-9]+\\.png"}};
    if (!draft_add_numbered(draft, parts, error)) {
        return false;
    }
    if (draft->frames->len == 0) {
        return !draft_find(draft, "depth/000000.npy") ||
               HOST_FAIL(error,
                         "%s: depth is in .npy files, as early versions of Stray Scanner "
                         "wrote it; convert them to 16-bit PNG",
                         draft->folder);
    }
    if (draft_find(draft, "rgb.mp4")) {
        draft_assume(draft, "The colour in rgb.mp4 is left out.");
    }
    g_autoptr(GHashTable) index = draft_index_by_number(draft);
    return !odometry || !index || table_read(odometry, MAX_TABLE_BYTES, read_frame, index, error);
}

static bool read_cameras(scan_draft *draft, GError **error)
{
    const char *path = draft_find(draft, INTRINSICS_NAME);
    intrinsics shared = {0};
    if (path && !calibration_read(path, &shared, error)) {
        return false;
    }
    bool any = false;
    for (guint i = 0; i < draft->frames->len; i++) {
        intrinsics *camera = &draft_at(draft, i)->frame.camera;
        *camera = camera->fx != 0 ? *camera : shared;
        any |= camera->fx != 0;
    }
    return any || draft_lacks_intrinsics(draft, INTRINSICS_NAME, error);
}

static bool read_poses(scan_draft *draft, GError **error)
{
    return draft_find_trajectory(draft, NAMES(POSES_NAME), error);
}

const scan_layout layout_stray = {
    .name = "Stray Scanner",
    .expected_files = "depth/NNNNNN.png, " POSES_NAME " and " INTRINSICS_NAME,
    .sensor = {PHONE_DEFAULTS},
    .depth_scale = 1000,
    .up = {0, 1, 0},
    .up_is_certain = true,
    .min_confidence = ARKIT_HIGH_CONFIDENCE,
    .calibrated_size = {ARKIT_IMAGE_SIZE},
    .list_frames = list_frames,
    .read_cameras = read_cameras,
    .read_poses = read_poses,
};
