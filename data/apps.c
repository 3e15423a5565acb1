/* The layouts of phone apps and of nerfstudio. */
#include "data/layouts.h"

enum { PHONE_WIDTH = 1920, PHONE_HEIGHT = 1440 }; /* pixels that its intrinsics are for */

/* A phone refocuses, and its centre is off the middle. */
static scene_camera phone_camera(const scan_writer *writer, uint32_t frame)
{
    scene_camera camera = view_camera(writer, frame);
    camera.fx = camera.fy = camera.fx * (0.9 + 0.02 * (frame % 3));
    camera.cy -= 0.02 * camera.height;
    return camera;
}

/* OpenGL axes, wrong depth of low confidence, and colour for every third frame only. */
void write_3dscanner(scan_writer *writer, uint32_t frame)
{
    const scene_camera depth = phone_camera(writer, frame);
    const scene_camera full = view_resized(&depth, PHONE_WIDTH, PHONE_HEIGHT);
    view_write(
        writer, &depth, frame,
        (view_files){named("depth_%05u.png", frame), .confidence = named("conf_%05u.png", frame)});
    if (frame % 3 == 0) {
        const scene_camera color = view_resized(&depth, MIN(depth.width * 15 / 2, PHONE_WIDTH),
                                                MIN(depth.height * 15 / 2, PHONE_HEIGHT));
        view_write(writer, &color, frame, (view_files){.color = named("frame_%05u.jpg", frame)});
    }
    GString *json = writer_text(writer, named("frame_%05u.json", frame));
    g_string_printf(json, "{\n  \"time\" : %.3f,\n  \"frame_index\" : %u,\n  \"intrinsics\" : [",
                    402901.5 + frame, frame);
    append_camera_matrix(json, &full, 3, 9, ", ", "],\n  \"cameraPoseARFrame\" : [");
    append_numbers(json, world_pose_in_opengl_axes(writer, depth.pose).m, 16, 16, ", ", "]\n}\n");
}

/* camera_matrix.csv holds for the last frame only, and the last columns are empty. */
void write_stray(scan_writer *writer, uint32_t frame)
{
    const scene_camera depth = phone_camera(writer, frame);
    const scene_camera full = view_resized(&depth, PHONE_WIDTH, PHONE_HEIGHT);
    view_write(writer, &depth, frame,
               (view_files){named("depth/%06u.png", frame),
                            .confidence = named("confidence/%06u.png", frame)});
    GString *rows = writer_text(writer, "odometry.csv");
    if (frame == 0) {
        g_string_append(rows, "timestamp, frame, x, y, z, qx, qy, qz, qw, fx, fy, cx, cy, "
                              "distortion_center_x, distortion_center_y\n");
    }
    g_string_append_printf(rows, "%.6f, %06u, ", 7000.25 + frame / 60.0, frame);
    append_quaternion_pose(rows, world_pose(writer, depth.pose), ", ", ", ");
    append_numbers(rows, (double[]){full.fx, full.fy, full.cx, full.cy}, 4, 4, ", ", ", , \n");
    if (frame + 1 == writer->frames) {
        append_camera_matrix(writer_text(writer, "camera_matrix.csv"), &full, 3, 3, ", ", "\n");
    }
}

/* Depth has half the size of colour, pixel centres are at +0.5, the entries run backwards, and
 * every other one has a focal length of its own. */
static void write_transforms(scan_writer *writer, uint32_t place, svx_lens lens, const char *model)
{
    const uint32_t frame = writer->frames - 1 - place;
    scene_camera depth = view_camera(writer, frame);
    const double shared_focal = 2 * depth.fx;
    depth.lens = lens;
    depth.fx = depth.fy = depth.fx * (frame % 2 ? 1.05 : 1);
    const scene_camera color = view_resized(&depth, 2 * depth.width, 2 * depth.height);
    const char *depth_name = named("depth/frame_%05u.png", frame + 1);
    const char *color_name = named("images/frame_%05u.jpg", frame + 1);
    view_write(writer, &depth, frame, (view_files){.depth = depth_name});
    view_write(writer, &color, frame, (view_files){.color = color_name});

    GString *json = writer_text(writer, "transforms.json");
    if (place == 0) {
        g_string_printf(json,
                        "{\n%s,\n\"w\": %u, \"h\": %u, \"fl_x\": %.9g, \"fl_y\": %.9g, "
                        "\"cx\": %g, \"cy\": %g,\n\"frames\": [\n",
                        model, color.width, color.height, shared_focal, shared_focal,
                        color.cx + 0.5, color.cy + 0.5);
    }
    g_string_append_printf(json, "{\"file_path\": \"./%s\", \"depth_file_path\": \"%s\",\n",
                           color_name, depth_name);
    if (frame % 2) {
        g_string_append_printf(json, "\"fl_x\": %.9g, \"fl_y\": %.9g,\n", color.fx, color.fy);
    }
    const rigid pose = world_pose_in_opengl_axes(writer, depth.pose);
    g_string_append(json, "\"transform_matrix\": [[");
    append_numbers(json, pose.m, 12, 4, ", ", "], [");
    g_string_append(json, frame > 0 ? "0, 0, 0, 1]]},\n" : "0, 0, 0, 1]]}\n]}\n");
}

void write_nerfstudio(scan_writer *writer, uint32_t frame)
{
    write_transforms(
        writer, frame, (svx_lens){SVX_LENS_RADTAN, .coefficients = {-0.2, 0.05, 0.004, -0.007}},
        "\"camera_model\": \"OPENCV\", \"k1\": -0.2, \"k2\": 0.05, \"p1\": 4e-3, \"p2\": -0.007");
}

void write_nerfstudio_fisheye(scan_writer *writer, uint32_t frame)
{
    write_transforms(writer, frame,
                     (svx_lens){SVX_LENS_FISHEYE, .coefficients = {0.05, -0.03, 0.06, -0.04}},
                     "\"camera_model\": \"OPENCV_FISHEYE\", \"k1\": 0.05, \"k2\": -0.03, \"k3\": "
                     "0.06, \"k4\": -0.04");
}
