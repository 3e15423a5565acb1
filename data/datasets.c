/* The layouts of the RGB-D datasets. */
#include "data/layouts.h"

#include <string.h>

static void write_pose_file(scan_writer *writer, const char *name, rigid pose)
{
    append_numbers(writer_text(writer, name), pose.m, 16, 4, " ", "\n");
}

static void write_numbered(scan_writer *writer, const scene_camera *camera, uint32_t frame,
                           const char *stem, uint16_t no_depth)
{
    view_write(writer, camera, frame,
               (view_files){named("%s.depth.png", stem), named("%s.color.png", stem),
                            .no_depth = no_depth});
    write_pose_file(writer, named("%s.pose.txt", stem), world_pose(writer, camera->pose));
}

void write_3dmatch(scan_writer *writer, uint32_t frame)
{
    const scene_camera camera = view_camera(writer, frame);
    if (frame == 0) {
        append_camera_matrix(writer_text(writer, "camera-intrinsics.txt"), &camera, 3, 3, " ",
                             "\n");
    }
    write_numbered(writer, &camera, frame, named("frame-%06u", frame), 0);
}

/* Two sequences, no intrinsics, and 65535 for no depth. */
void write_7scenes(scan_writer *writer, uint32_t frame)
{
    scene_camera camera = view_camera(writer, frame);
    camera.fx = camera.fy = camera.fx * 585 / 525;
    camera.cx += 0.5;
    camera.cy += 0.5;
    const uint32_t half = (writer->frames + 1) / 2;
    write_numbered(writer, &camera, frame,
                   named("seq-%02u/frame-%06u", 1 + frame / half, frame % half), UINT16_MAX);
}

static void append_log_entry(GString *log, uint32_t frame, rigid pose)
{
    g_string_append_printf(log, "%u\t%u\t%u\n", frame, frame, frame + 1);
    append_numbers(log, pose.m, 16, 4, "   ", "\n");
}

/* A column-major matrix, and a second log in another world. */
void write_redwood(scan_writer *writer, uint32_t frame)
{
    const scene_camera camera = view_camera(writer, frame);
    if (frame == 0) {
        g_string_printf(writer_text(writer, "camera_primesense.json"),
                        "{\n\t\"width\" : %u,\n\t\"height\" : %u,\n\t\"intrinsic_matrix\" : "
                        "[ %.9g, 0, 0, 0, %.9g, 0, %.9g, %.9g, 1 ]\n}\n",
                        camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy);
    }
    view_write(
        writer, &camera, frame,
        (view_files){named("depth/%05u.png", frame), .color = named("color/%05u.jpg", frame)});
    const rigid pose = world_pose(writer, camera.pose);
    append_log_entry(writer_text(writer, "trajectory.log"), frame, pose);
    append_log_entry(writer_text(writer, "odometry.log"), frame,
                     rigid_product(rigid_of((vec3){2, 2, -0.3}, 1).m, pose.m));
}

static const char *list_image(scan_writer *writer, const char *stream, double time)
{
    const char *name = named("%s/%.6f.png", stream, time);
    g_string_append_printf(writer_text(writer, named("%s.txt", stream)), "%.6f %s\n", time, name);
    return name;
}

/* The camera sweeps past each view, and no pose is taken at its moment. One more depth image is
 * listed but absent, and one is too early for the poses. */
void write_tum(scan_writer *writer, uint32_t frame)
{
    const scene_camera camera = view_camera(writer, frame);
    const double time = 1305031229.5 + frame;
    GString *poses = writer_text(writer, "groundtruth.txt");
    if (frame == 0) {
        g_string_append(poses, "# ground truth trajectory\n# timestamp tx ty tz qx qy qz qw\n");
        g_string_append(writer_text(writer, "depth.txt"), "# depth maps\n# timestamp filename\n");
        list_image(writer, "depth", time - 2);
        view_write(writer, &camera, frame,
                   (view_files){.depth = list_image(writer, "depth", time - 1)});
    }
    const char *depth = list_image(writer, "depth", time);
    const char *color = list_image(writer, "rgb", time + (frame % 2 ? 0.012 : -0.012));
    view_write(writer, &camera, frame, (view_files){depth, color, .depth_scale = 5000});
    for (int side = 0; side < 2; side++) {
        const double offset = side ? 0.075 : -0.025; /* seconds, at 2 m/s and 2 rad/s */
        const rigid motion = rigid_of((vec3){2 * offset, 0, 0}, 2 * offset);
        g_string_append_printf(poses, "%.4f ", time + offset);
        append_quaternion_pose(poses, world_pose(writer, rigid_product(camera.pose, motion.m).m),
                               " ", "\n");
    }
}

/* A negative fy, names without padding, and an image 0 that has no pose. */
void write_icl(scan_writer *writer, uint32_t frame)
{
    static const double half_turn_about_z[16] = {[0] = -1, [5] = -1, [10] = 1, [15] = 1};
    scene_camera camera = view_camera(writer, frame);
    memcpy(camera.pose, rigid_product(camera.pose, half_turn_about_z).m, sizeof camera.pose);
    camera.fx *= 481.2 / 525;
    camera.fy *= -480.0 / 525;
    for (uint32_t number = frame ? frame + 1 : 0; number <= frame + 1; number++) {
        const view_files files = {named("depth/%u.png", number), named("rgb/%u.png", number),
                                  .depth_scale = 5000};
        view_write(writer, &camera, frame, files);
        g_string_append_printf(writer_text(writer, "associations.txt"), "%u %s %u %s\n", number,
                               files.depth, number, files.color);
    }
    GString *poses = writer_text(writer, "livingRoom0.gt.freiburg");
    g_string_append_printf(poses, "%u ", frame + 1);
    append_quaternion_pose(poses, world_pose(writer, camera.pose), " ", "\n");
}

/* The scene is in office0/, below its camera. Only every other pose has images. */
void write_replica(scan_writer *writer, uint32_t frame)
{
    const double scale = 6553.5;
    scene_camera camera = view_camera(writer, frame);
    camera.fx = camera.fy = camera.width / 2.0;
    if (frame == 0) {
        g_string_printf(writer_text(writer, "cam_params.json"),
                        "{\"camera\": {\"w\": %u, \"h\": %u, \"fx\": %g, \"fy\": %g, \"cx\": %g, "
                        "\"cy\": %g, \"scale\": %g}}\n",
                        camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy,
                        scale);
    }
    view_write(writer, &camera, frame,
               (view_files){named("office0/results/depth%06u.png", 2 * frame),
                            named("office0/results/frame%06u.jpg", 2 * frame),
                            .depth_scale = scale});
    GString *poses = writer_text(writer, "office0/traj.txt");
    append_numbers(poses, world_pose(writer, camera.pose).m, 16, 16, " ", "\n");
    append_numbers(poses, writer->world, 16, 16, " ", "\n");
}

/* Colour has its own camera, 5 cm to the side. Intrinsics are for the original sizes, whatever the
 * images have. Numbers step by 5, and one more frame has lost tracking. */
void write_scannet(scan_writer *writer, uint32_t frame)
{
    const scene_camera depth = view_camera(writer, frame);
    const rigid color_to_depth = rigid_of((vec3){0.05, 0, 0}, 0.02);
    scene_camera original = {1296, 968, 1020, 1024, .cx = 641.3, .cy = 489.9};
    memcpy(original.pose, rigid_product(depth.pose, color_to_depth.m).m, sizeof original.pose);
    const scene_camera color =
        view_resized(&original, MIN(1296 * depth.width / 640, SVX_MAX_IMAGE_SIDE),
                     MIN(968 * depth.height / 480, SVX_MAX_IMAGE_SIDE));
    if (frame == 0) {
        const scene_camera full = view_resized(&depth, 640, 480);
        append_camera_matrix(writer_text(writer, "intrinsic/intrinsic_depth.txt"), &full, 4, 4, " ",
                             "\n");
        append_camera_matrix(writer_text(writer, "intrinsic/intrinsic_color.txt"), &original, 4, 4,
                             " ", "\n");
        write_pose_file(writer, "intrinsic/extrinsic_color.txt", rigid_of((vec3){0}, 0));
        write_pose_file(
            writer, "intrinsic/extrinsic_depth.txt",
            rigid_product(rigid_of((vec3){0}, -0.02).m, rigid_of((vec3){-0.05, 0, 0}, 0).m));
        view_write(writer, &depth, frame, (view_files){.depth = "depth/2.png"});
        for (int row = 0; row < 4; row++) {
            g_string_append(writer_text(writer, "pose/2.txt"), "-inf -inf -inf -inf\n");
        }
    }
    view_write(writer, &depth, frame, (view_files){.depth = named("depth/%u.png", 5 * frame)});
    view_write(writer, &color, frame, (view_files){.color = named("color/%u.jpg", 5 * frame)});
    write_pose_file(writer, named("pose/%u.txt", 5 * frame), world_pose(writer, depth.pose));
}

/* No known layout: camera.txt and path.txt are for --intrinsics and --poses. */
void write_images(scan_writer *writer, uint32_t frame)
{
    const scene_camera camera = view_camera(writer, frame);
    if (frame == 0) {
        append_camera_matrix(writer_text(writer, "camera.txt"), &camera, 3, 3, " ", "\n");
    }
    view_write(writer, &camera, frame,
               (view_files){named("depth/shot %u.png", 8 + frame),
                            .color = named("rgb/shot %u.png", 8 + frame)});
    append_quaternion_pose(writer_text(writer, "path.txt"), world_pose(writer, camera.pose), " ",
                           "\n");
}
