/* The layouts of LiDAR scans. The writer's width is a sweep's columns, and its height the beams. */
#include "data/layouts.h"
#include "data/lidar.h"

#include <string.h>

typedef struct sweep {
    scene_lidar lidar;
    size_t count; /* points */
    float *points;
    uint8_t *rgb;
} sweep;

static void sweep_clear(sweep *taken)
{
    g_free(taken->points);
    g_free(taken->rgb);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sweep, sweep_clear)

/* From where the tour's camera stands. The far walls are out of range. */
static sweep take_sweep(const scan_writer *writer, uint32_t frame)
{
    sweep taken = {
        .lidar = {writer->height, writer->width, .lowest = -70, .highest = 10, .max_range = 3},
        .count = (size_t)writer->width * writer->height};
    const scene_camera camera = view_camera(writer, frame);
    scene_lidar_place(&taken.lidar, vec3_move(camera.pose, (vec3){0}), 0.7 * frame);
    taken.points = g_new(float, 3 * taken.count);
    taken.rgb = g_malloc_n(taken.count, 3);
    scene_lidar_scan(&writer->tour->world, &taken.lidar, taken.points, taken.rgb);
    return taken;
}

/* The poses are those of a camera, and lie two folders above the sequence. */
void write_kitti(scan_writer *writer, uint32_t frame)
{
    static const double lidar_to_camera[16] = {0, -1, 0, 0, 0, 0, -1, -0.08, 1, 0, 0, -0.27};
    static const double camera_to_lidar[16] = {0, 0, 1, 0.27, -1, 0, 0, 0, 0, -1, 0, -0.08};
    g_auto(sweep) taken = take_sweep(writer, frame);
    if (frame == 0) {
        GString *calibration = writer_text(writer, "sequences/00/calib.txt");
        for (int camera = 0; camera < 4; camera++) {
            g_string_append_printf(calibration, "P%d: 718.8 0 607.1 0 0 718.8 185.2 0 0 0 1 0\n",
                                   camera);
        }
        g_string_append(calibration, "Tr: ");
        append_numbers(calibration, lidar_to_camera, 12, 12, " ", "\n");
    }
    g_autofree float *records = g_new0(float, 4 * taken.count);
    for (size_t i = 0; i < taken.count; i++) {
        memcpy(records + 4 * i, taken.points + 3 * i, 3 * sizeof(float));
        records[4 * i + 3] = (float)taken.rgb[3 * i + 1] / UINT8_MAX;
    }
    writer_bytes(writer, named("sequences/00/velodyne/%06u.bin", frame), records,
                 4 * taken.count * sizeof(float));
    g_string_append_printf(writer_text(writer, "sequences/00/times.txt"), "%e\n", 0.1036 * frame);
    const rigid pose = world_pose(writer, rigid_product(taken.lidar.pose, camera_to_lidar).m);
    append_numbers(writer_text(writer, "poses/00.txt"), pose.m, 12, 12, " ", "\n");
}

/* Binary and ASCII in turn, with colour, and with (0, 0, 0) for a missing return. */
void write_ply(scan_writer *writer, uint32_t frame)
{
    g_auto(sweep) taken = take_sweep(writer, frame);
    const bool ascii = frame % 2;
    g_autoptr(GString) file = g_string_new(NULL);
    g_string_printf(file,
                    "ply\nformat %s 1.0\nelement vertex %zu\n"
                    "property float x\nproperty float y\nproperty float z\n"
                    "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
                    ascii ? "ascii" : "binary_little_endian", taken.count);
    for (size_t i = 0; i < taken.count; i++) {
        const float *point = taken.points + 3 * i;
        const uint8_t *rgb = taken.rgb + 3 * i;
        if (ascii) {
            g_string_append_printf(file, "%.4f %.4f %.4f %d %d %d\n", point[0], point[1], point[2],
                                   rgb[0], rgb[1], rgb[2]);
        } else {
            g_string_append_len(file, (const char *)point, 3 * sizeof *point);
            g_string_append_len(file, (const char *)rgb, 3);
        }
    }
    writer_bytes(writer, named("scan_%u.ply", 8 + frame), file->str, file->len);
    GString *poses = writer_text(writer, "poses.txt");
    g_string_append_printf(poses, "%.1f ", 100.5 + 0.1 * frame);
    append_quaternion_pose(poses, world_pose(writer, taken.lidar.pose), " ", "\n");
}
