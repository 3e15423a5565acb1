#include "data/views.h"

#define WRONG_DEPTH 0.8 /* times the true depth */

/* ---- Poses ---- */

rigid rigid_of(vec3 shift, double angle)
{
    const double c = cos(angle);
    const double s = sin(angle);
    return (rigid){{c, 0, s, shift.x, 0, 1, 0, shift.y, -s, 0, c, shift.z, 0, 0, 0, 1}};
}

rigid rigid_product(const double left[16], const double right[16])
{
    rigid product = {.m[15] = 1};
    for (int column = 0; column < 4; column++) {
        const vec3 given = {right[column], right[4 + column], right[8 + column]};
        const vec3 moved = column < 3 ? vec3_turn(left, given) : vec3_move(left, given);
        for (int row = 0; row < 3; row++) {
            product.m[4 * row + column] = vec3_at(moved, row);
        }
    }
    return product;
}

rigid world_pose(const scan_writer *writer, const double pose[16])
{
    return rigid_product(writer->world, pose);
}

rigid world_pose_in_opengl_axes(const scan_writer *writer, const double pose[16])
{
    static const double half_turn_about_x[16] = {[0] = 1, [5] = -1, [10] = -1, [15] = 1};
    return rigid_product(world_pose(writer, pose).m, half_turn_about_x);
}

/* The rotation gives the 4x4 matrix q q', and that times almost any vector is a multiple of q. This
 * needs no cases, even for half turns. */
void append_quaternion_pose(GString *text, rigid pose, const char *separator, const char *end)
{
    const double *m = pose.m;
    const vec3 start = {0.31, 0.53, 0.71};
    const double start_w = 0.37;
    const double trace = m[0] + m[5] + m[10];
    const vec3 skew = {m[9] - m[6], m[2] - m[8], m[4] - m[1]};
    const vec3 symmetric = vec3_add(vec3_scale(vec3_turn(m, start), 2), vec3_cross(start, skew));
    const vec3 xyz =
        vec3_add(vec3_add(symmetric, vec3_scale(start, 1 - trace)), vec3_scale(skew, start_w));
    const double w = vec3_dot(skew, start) + (1 + trace) * start_w;
    const double length = hypot(vec3_length(xyz), w);
    const double numbers[7] = {m[3],           m[7],           m[11],     xyz.x / length,
                               xyz.y / length, xyz.z / length, w / length};
    append_numbers(text, numbers, 7, 7, separator, end);
}

/* ---- Cameras ---- */

void append_camera_matrix(GString *text, const scene_camera *camera, int side, int columns,
                          const char *separator, const char *end)
{
    double matrix[16] = {camera->fx, 0, camera->cx, [15] = 1};
    matrix[side + 1] = camera->fy;
    matrix[side + 2] = camera->cy;
    matrix[2 * side + 2] = 1;
    append_numbers(text, matrix, side * side, columns, separator, end);
}

scene_camera view_camera(const scan_writer *writer, uint32_t frame)
{
    scene_camera camera = scene_camera_of_size(writer->width, writer->height);
    writer->tour->place_camera(&camera, frame, writer->frames);
    return camera;
}

scene_camera view_resized(const scene_camera *camera, uint32_t width, uint32_t height)
{
    scene_camera resized = *camera;
    resized.width = width;
    resized.height = height;
    resized.fx = camera->fx * width / camera->width;
    resized.fy = camera->fy * height / camera->height;
    resized.cx = (camera->cx + 0.5) * width / camera->width - 0.5;
    resized.cy = (camera->cy + 0.5) * height / camera->height - 0.5;
    return resized;
}

/* ---- Images ---- */

static void write_depth(scan_writer *writer, const scene_camera *camera, const float *depth,
                        view_files files)
{
    const size_t pixels = (size_t)camera->width * camera->height;
    const double scale = files.depth_scale ? files.depth_scale : 1000;
    g_autofree uint16_t *units = g_new(uint16_t, pixels);
    g_autofree uint8_t *confidence = g_malloc(pixels);
    for (size_t i = 0; i < pixels; i++) {
        const size_t column = i % camera->width;
        const bool in_band = column < camera->width / 8;
        confidence[i] = in_band ? column < camera->width / 16 : 2;
        const double value =
            round(depth[i] * scale * (in_band && files.confidence ? WRONG_DEPTH : 1));
        units[i] = (uint16_t)(value > 0 && value < UINT16_MAX ? value : 0);
        units[i] = in_band && files.no_depth ? files.no_depth : units[i];
    }
    writer_image(writer, files.depth, camera, SVX_FORMAT_U16, units);
    if (files.confidence) {
        writer_image(writer, files.confidence, camera, SVX_FORMAT_U8, confidence);
    }
}

void view_write(scan_writer *writer, const scene_camera *camera, uint32_t frame, view_files files)
{
    const size_t pixels = (size_t)camera->width * camera->height;
    g_autofree float *depth = g_new(float, pixels);
    g_autofree uint8_t *rgb = g_malloc_n(pixels, 3);
    scene_render(&writer->tour->world, camera, depth, rgb);
    if (files.depth) {
        if (writer->noise) {
            scene_add_noise(depth, pixels, frame);
        }
        write_depth(writer, camera, depth, files);
    }
    if (files.color) {
        writer_image(writer, files.color, camera, SVX_FORMAT_RGB8, rgb);
    }
}
