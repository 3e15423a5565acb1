#include "tests/host/scans.h"

#include "data/lidar.h"
#include "host/scan/scan.h"

#include <png.h>

const vec3 survey_point = {500000, 5000000, 100};

void move_to_survey_point(double pose[16], size_t position G_GNUC_UNUSED)
{
    for (int axis = 0; axis < 3; axis++) {
        pose[4 * axis + 3] += vec3_at(survey_point, axis);
    }
}

void invert(double pose[16], size_t position G_GNUC_UNUSED)
{
    pose_invert(pose, pose);
}

static void append_pose(GString *text, const double pose[16])
{
    for (size_t i = 0; i < 16; i++) {
        g_string_append_printf(text, "%.17g%c", pose[i], i < 15 ? ' ' : '\n');
    }
}

static const char *frame_path(const char *folder, size_t position, const char *ending)
{
    g_autofree char *name = g_strdup_printf("frame-%zu%s", position, ending);
    return path_in(folder, name);
}

const char *copy_reposed(const char *from, const char *folder, pose_change *change)
{
    copy_file(path_in(from, "camera-intrinsics.txt"), path_in(folder, "camera-intrinsics.txt"));
    g_autoptr(scan) source = scan_open(from, SLICE_ALL, NULL, NULL);
    for (size_t i = 0; i < source->frames->len; i++) {
        scan_frame frame = *scan_frame_at(source, i);
        copy_file(frame.depth_path, frame_path(folder, i, ".depth.png"));
        copy_file(frame.color_path, frame_path(folder, i, strstr(frame.color_path, ".color.")));
        g_autoptr(GString) text = g_string_new(NULL);
        change(frame.pose, i);
        append_pose(text, frame.pose);
        write_text(frame_path(folder, i, ".pose.txt"), text->str);
    }
    return folder;
}

scene_camera walk_camera(int stop)
{
    scene_camera camera = scene_camera_of_size(WALK_WIDTH, WALK_HEIGHT);
    scene_find_tour("room-smooth")->place_camera(&camera, (uint32_t)stop, WALK_STOPS);
    if (stop == ASTRAY) {
        scene_camera_look_at(&camera, (vec3){0.9, 0.8, -0.6}, (vec3){1.25, 0.32, -0.9});
    }
    return camera;
}

const char *write_walk(const char *folder, const int *stops, size_t posed, pose_change *change)
{
    enum { PIXELS = WALK_WIDTH * WALK_HEIGHT };
    static float depth[PIXELS];
    static uint16_t millimetres[PIXELS];
    static uint8_t rgb[3 * PIXELS];
    scene_camera camera = walk_camera(0);
    g_autofree char *pinhole =
        g_strdup_printf("%g 0 %g\n0 %g %g\n0 0 1\n", camera.fx, camera.cx, camera.fy, camera.cy);
    write_text(path_in(folder, "camera-intrinsics.txt"), pinhole);
    for (size_t i = 0; stops[i] >= 0; i++) {
        camera = walk_camera(stops[i]);
        scene_render(&scene_find_tour("room")->world, &camera, depth, rgb);
        scene_depth_to_millimetres(depth, PIXELS, millimetres);
        write_png(frame_path(folder, i, ".depth.png"), WALK_WIDTH, WALK_HEIGHT, PNG_FORMAT_LINEAR_Y,
                  millimetres);
        if (change) {
            change(camera.pose, i);
        }
        if (i < posed) {
            g_autoptr(GString) text = g_string_new(NULL);
            append_pose(text, camera.pose);
            write_text(frame_path(folder, i, ".pose.txt"), text->str);
        }
    }
    return folder;
}

static void write_sweep(const char *path, const scene_lidar *lidar)
{
    size_t count = (size_t)lidar->beams * lidar->columns;
    g_autofree float *points = g_new(float, 3 * count);
    g_autofree uint8_t *rgb = g_malloc(3 * count);
    scene_lidar_scan(&scene_find_tour("room")->world, lidar, points, rgb);
    scene_lidar_shuffle(points, rgb, count, 1);
    memset(points, 0, count / 16 * sizeof(float[3]));
    g_autoptr(GString) file = g_string_new(NULL);
    g_string_printf(file,
                    "ply\nformat binary_little_endian 1.0\nelement vertex %zu\nproperty float x\n"
                    "property float y\nproperty float z\nend_header\n",
                    count);
    g_string_append_len(file, (const char *)points, (gssize)(count * sizeof(float[3])));
    write_bytes(path, file->str, (gssize)file->len);
}

const char *write_room_sweeps(const char *folder, pose_change *change)
{
    scene_lidar lidar = {.beams = 64, .columns = 400, .lowest = -60, .highest = 10, .max_range = 9};
    g_autoptr(GString) poses = g_string_new(NULL);
    for (size_t i = 0; i < 3; i++) {
        double step = (double)i;
        scene_lidar_place(&lidar, (vec3){0.4 * step - 0.3, 1.5, 0.2 * step}, 0.3 * step);
        write_sweep(frame_path(folder, i, ".ply"), &lidar);
        if (change) {
            change(lidar.pose, i);
        }
        append_pose(poses, lidar.pose);
    }
    write_text(path_in(folder, "poses.txt"), poses->str);
    return folder;
}
