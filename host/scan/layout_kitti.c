/* One sequence of KITTI odometry or SemanticKITTI. Its poses are those of camera 0. */
#include "host/scan/layout.h"
#include "host/scan/posing.h"
#include "host/scan/table.h"

/* From a dataset with a single sequence, that one. */
static bool find_sequence(const scan_draft *draft, const char **folder, GError **error)
{
    g_autoptr(GPtrArray) sequences =
        finder_match(draft->files, draft_find(draft, "sequences"), "[0-9]+");
    *folder = sequences->len > 0 ? sequences->pdata[0] : draft->folder;
    return sequences->len <= 1 ||
           HOST_FAIL(error, "%s: its %u sequences are separate scans; name one, such as %s",
                     draft->folder, sequences->len, *folder);
}

static bool read_lidar_to_camera(table_row *row, void *pose, GError **error)
{
    const char *label = row->cells.fields[0];
    if (g_ascii_strcasecmp(label, "Tr:") != 0 && g_ascii_strcasecmp(label, "Tr") != 0) {
        return true;
    }
    return row->cells.count == 13 ? table_numbers(row, 1, 12, pose, error)
                                  : HOST_FAIL(error, "expected 12 numbers after 'Tr:', found %u",
                                              row->cells.count - 1);
}

static bool read_calibration(scan_draft *draft, GError **error)
{
    const char *path = draft_find(draft, "calib.txt");
    double lidar_to_camera[16] = {[15] = 1};
    if (path && !table_read(path, MAX_MATRIX_BYTES, read_lidar_to_camera, lidar_to_camera, error)) {
        return false;
    }
    if (!pose_is_lost(lidar_to_camera)) {
        pose_copy(lidar_to_camera, draft->result->sensor_to_posed);
        draft_assume(draft, "The poses are camera 0's, and Tr of calib.txt leads to the LiDAR's.");
        return true;
    }
    draft_assume(draft, "The poses are the LiDAR's own, as no calib.txt gives Tr.");
    return draft->given.poses ||
           HOST_FAIL(error,
                     "%s: found no calib.txt with a line 'Tr:', which leads from KITTI's "
                     "camera poses to the LiDAR's. Add it, or give the LiDAR's own with --poses",
                     draft->folder);
}

static bool add_time(table_row *row, void *times, GError **error)
{
    double time = 0;
    const bool read = table_numbers(row, 0, 1, &time, error);
    g_array_append_val(times, time);
    return read;
}

/* Only a trajectory of the user's can need them. */
static bool read_times(scan_draft *draft, GError **error)
{
    const char *path = draft->given.poses ? draft_find(draft, "times.txt") : NULL;
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    if (path && !table_read(path, MAX_TABLE_BYTES, add_time, times, error)) {
        return false;
    }
    for (guint i = 0; i < draft->frames->len && draft_at(draft, i)->number < times->len; i++) {
        draft_at(draft, i)->time = g_array_index(times, double, (guint)draft_at(draft, i)->number);
    }
    return true;
}

static bool list_frames(scan_draft *draft, GError **error)
{
    const char *sequence = NULL;
    if (!find_sequence(draft, &sequence, error)) {
        return false;
    }
    const char *scans = finder_find(draft->files, sequence, "velodyne");
    const file_pattern parts[FRAME_PARTS] = {
        [PART_DEPTH] = {scans ? scans : sequence, "[0-9]+\\.bin"}};
    if (!draft_add_numbered(draft, parts, error)) {
        return false;
    }
    if (draft->frames->len == 0) {
        return true;
    }
    draft->folder = sequence;
    return read_calibration(draft, error) && read_times(draft, error);
}

/* SemanticKITTI's poses come first, since its scans agree better under them. */
static bool read_poses(scan_draft *draft, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(draft->folder, NULL);
    g_autofree char *official = g_strdup_printf("../../poses/%s.txt", path_name(absolute));
    if (draft_find(draft, "poses.txt") && draft_find(draft, official)) {
        draft_assume(draft, "poses.txt is used, not %s; --poses chooses.", official);
    }
    return draft_find(draft, "poses.txt") ? draft_find_trajectory(draft, NAMES("poses.txt"), error)
                                          : draft_find_trajectory(draft, NAMES(official), error);
}

const scan_layout layout_kitti = {
    .name = "KITTI odometry",
    .expected_files = "velodyne/NNNNNN.bin, calib.txt, and poses.txt or ../../poses/NN.txt",
    .kind = SCAN_POINT_CLOUDS,
    .sensor = {LIDAR_DEFAULTS},
    .up = {0, -1, 0},
    .up_is_certain = true,
    .numbers_are_exact = true,
    .list_frames = list_frames,
    .read_poses = read_poses,
};
