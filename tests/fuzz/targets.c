#include "tests/fuzz/targets.h"

#include "host/scan/calibration.h"
#include "host/scan/matrix_text.h"
#include "host/scan/scan.h"
#include "tests/fuzz/maps.h"

#include <math.h>
#include <png.h>
#include <string.h>

/* A failure, and only a failure, comes with a message. */
static bool concluded(bool succeeded, GError **error)
{
    g_assert_true(succeeded == !*error);
    g_clear_error(error);
    return succeeded;
}

static bool read_every_number(table_row *row, void *data G_GNUC_UNUSED, GError **error)
{
    double values[MAX_TABLE_COLUMNS];
    g_assert_true(row->cells.count > 0 && row->cells.count <= MAX_TABLE_COLUMNS);
    g_assert_true(table_column(row, "x|time") < (int)row->heading.count);
    return table_any_numbers(row, 0, row->cells.count, values, error);
}

static bool parse_table(const char *path)
{
    GError *error = NULL;
    return concluded(table_read(path, MAX_TABLE_BYTES, read_every_number, NULL, &error), &error);
}

static bool parse_pose(const char *path)
{
    GError *error = NULL;
    double pose[16];
    const bool read = concluded(matrix_text_read_pose(path, pose, &error), &error);
    g_assert_true(!read || pose_is_finite(pose) || pose_is_lost(pose));
    return read;
}

static bool parse_intrinsics(const char *path)
{
    GError *error = NULL;
    intrinsics camera;
    const bool read = concluded(calibration_read(path, &camera, &error), &error);
    g_assert_true(!read || (camera.fx != 0 && camera.fy != 0 && isfinite(camera.fx) &&
                            isfinite(camera.fy) && isfinite(camera.cx) && isfinite(camera.cy)));
    return read;
}

/* Opens the scan that the file is part of, so that pairing frames and poses is fuzzed too. */
static bool parse_scan(const char *path)
{
    GError *error = NULL;
    g_autofree char *folder = g_path_get_dirname(path);
    const scan_overrides overrides = {.intrinsics =
                                          g_str_has_suffix(path, "depth.txt") ? "1,1,0,0" : NULL};
    g_autoptr(scan) source = scan_open(folder, SLICE_ALL, &overrides, &error);
    frame_images images = {0};
    for (guint i = 0; source && i < source->frames->len; i++) {
        g_assert_nonnull(scan_frame_at(source, i)->pose_path);
        g_assert_false(pose_is_lost(scan_frame_at(source, i)->stored_pose));
        if (i == 0 && scan_read_images(source, i, &images, NULL)) {
            g_assert_true(scan_describe_frame(source, i, &images).kind == source->kind);
        }
    }
    frame_images_clear(&images);
    return concluded(source, &error);
}

static bool parse_cloud(const char *path)
{
    GError *error = NULL;
    point_cloud cloud = {0};
    const bool read = concluded(cloud_read(path, &cloud, &error), &error);
    g_assert_true(!read || (cloud.count <= cloud.capacity &&
                            (cloud.count == 0 || cloud.has_color == cloud_file_has_color(path))));
    cloud_clear(&cloud);
    return read;
}

static bool parse_slice(const char *path)
{
    GError *error = NULL;
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    slice selection;
    const bool parsed = concluded(slice_parse(text, &selection, &error), &error);
    for (size_t length = 0; parsed && length < 8; length++) {
        for (size_t i = 0; i < slice_count(selection, length); i++) {
            g_assert_true(i < length && slice_index(selection, length, i) < length);
        }
    }
    return parsed;
}

const fuzz_target fuzz_targets[] = {
    {"table", "table.txt", parse_table},
    {"pose", "pose.txt", parse_pose},
    {"intrinsics", "camera.txt", parse_intrinsics},
    {"intrinsics_json", "camera.json", parse_intrinsics},
    {"trajectory", "images/poses.txt", parse_scan},
    {"tum_list", "tum/depth.txt", parse_scan},
    {"stray", "stray/odometry.csv", parse_scan},
    {"nerfstudio", "nerfstudio/transforms.json", parse_scan},
    {"3dscanner", "3dscanner/frame_0.json", parse_scan},
    {"replica", "replica/cam_params.json", parse_scan},
    {"kitti_calibration", "kitti/calib.txt", parse_scan},
    {"kitti_bin", "cloud.bin", parse_cloud},
    {"ply", "cloud.ply", parse_cloud},
    {"slice", "slice.txt", parse_slice},
    {"map", "map.svx", parse_map},
    {"map_blocks", "blocks.bin", parse_map_blocks},
    {0},
};

static char *put(const char *folder, const char *name, const void *bytes, size_t size)
{
    char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_assert_true(g_mkdir_with_parents(parent, 0700) == 0);
    (void)remove(path); /* to replace a file, GLib would wait for the disk */
    g_assert_true(g_file_set_contents(path, bytes, (gssize)size, NULL));
    return path;
}

void fuzz_prepare(const char *folder)
{
    static const char *const images[] = {
        "images/depth/0.png", "images/depth/1.png",    "images/depth/2.5.png",
        "tum/a.png",          "stray/depth/0.png",     "stray/depth/1.png",
        "nerfstudio/a.png",   "3dscanner/depth_0.png", "replica/results/depth0.png"};
    static const char *const texts[][2] = {
        {"images/intrinsics.txt", "1 1 0 0"},
        {"tum/groundtruth.txt", "1.0 0 0 0 0 0 0 1\n1.1 1 0 0 1 0 0 0"},
        {"tum/rgb.txt", "1.05 a.png"},
        {"stray/camera_matrix.csv", "1 1 0 0"},
        {"replica/traj.txt", "0 0 0 0 0 0 1"},
        {"kitti/poses.txt", "0 0 0 0 0 0 1"},
        {"kitti/velodyne/0.bin", "sixteen bytes ok"}};
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    png_image png = {
        .version = PNG_IMAGE_VERSION, .width = 1, .height = 1, .format = PNG_FORMAT_LINEAR_Y};
    uint8_t file[256];
    png_alloc_size_t size = sizeof file;
    g_assert_true(png_image_write_to_memory(&png, file, &size, 0, &(uint16_t){1000}, 0, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++) {
        g_free(put(folder, images[i], file, size));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_free(put(folder, texts[i][0], texts[i][1], strlen(texts[i][1])));
    }
}

bool fuzz_run(const fuzz_target *target, const char *folder, const uint8_t *input, size_t size)
{
    /* A listed path must stay within the folder. Backslashes serve as separators. */
    if (target->parse == parse_scan && (memchr(input, '/', size) || memmem(input, size, "..", 2))) {
        return false;
    }
    g_autofree char *path = put(folder, target->file, input, size);
    return target->parse(path);
}
