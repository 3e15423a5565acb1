#include "host/scan/calibration.h"

#include "host/scan/file.h"
#include "host/scan/matrix_text.h"

#include <math.h>
#include <string.h>

enum { MAX_STATED_SIDE = 1 << 16 }; /* pixels; the images themselves may have been reduced */

typedef struct members {
    JsonObject *own, *defaults;
} members;

static JsonObject *holder_of(members from, const char *name)
{
    return json_member(from.own, name) || !from.defaults ? from.own : from.defaults;
}

static bool has(members from, const char *name)
{
    return json_member(holder_of(from, name), name);
}

/* Leaves the values of absent members as they are. `names` ends with NULL. */
static bool read_optional(members from, const char *const *names, double *values, GError **error)
{
    for (size_t i = 0; names[i]; i++) {
        if (!json_optional_number(holder_of(from, names[i]), names[i], &values[i], error)) {
            return false;
        }
    }
    return true;
}

static bool read_list(members from, const char *const names[5], intrinsics *camera, GError **error)
{
    for (size_t i = 0; names[i]; i++) {
        if (!has(from, names[i])) {
            return HOST_FAIL(error, "'%s' is missing", names[i]);
        }
    }
    double values[4] = {0};
    return read_optional(from, names, values, error) && intrinsics_from_list(values, camera, error);
}

static bool read_size(members from, image_size *size, GError **error)
{
    double sides[2] = {0};
    if (!read_optional(from, (const char *[]){"width", "height", NULL}, sides, error) ||
        !read_optional(from, (const char *[]){"w", "h", NULL}, sides, error)) {
        return false;
    }
    if ((sides[0] != 0 || sides[1] != 0) &&
        (MIN(sides[0], sides[1]) < 1 || MAX(sides[0], sides[1]) > MAX_STATED_SIDE)) {
        return HOST_FAIL(error, "%gx%g pixels is no image's size", sides[0], sides[1]);
    }
    *size = (image_size){(uint32_t)lround(sides[0]), (uint32_t)lround(sides[1])};
    return true;
}

static bool read_lens(members from, svx_lens *lens, GError **error)
{
    static const char *const fisheye[] = {"k1", "k2", "k3", "k4", NULL};
    static const char *const radtan[] = {"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6", NULL};
    static const char *const plain[] = {"OPENCV", "FULL_OPENCV",   "PINHOLE", "SIMPLE_PINHOLE",
                                        "RADIAL", "SIMPLE_RADIAL", NULL};
    const char *model = json_text(holder_of(from, "camera_model"), "camera_model");
    if (g_strcmp0(model, "OPENCV_FISHEYE") == 0) {
        lens->model = SVX_LENS_FISHEYE;
        return read_optional(from, fisheye, lens->coefficients, error);
    }
    if (model && !g_strv_contains(plain, model)) {
        return HOST_FAIL(error, "the camera_model '%.40s' is neither OPENCV nor OPENCV_FISHEYE",
                         model);
    }
    if (!read_optional(from, radtan, lens->coefficients, error)) {
        return false;
    }
    for (size_t i = 0; radtan[i]; i++) {
        lens->model = lens->coefficients[i] != 0 ? SVX_LENS_RADTAN : lens->model;
    }
    /* To OpenCV, k4 divides. To nerfstudio, which has no k5 or k6, it is a fourth radial term. */
    return lens->coefficients[5] == 0 || g_strcmp0(model, "FULL_OPENCV") == 0 ||
           HOST_FAIL(error, "'k4' needs the camera_model OPENCV_FISHEYE or FULL_OPENCV");
}

static bool read_pinhole(members from, intrinsics *camera, GError **error)
{
    double matrix[9];
    if (json_member(from.own, "intrinsic_matrix")) { /* Open3D's is column-major, unless nested */
        if (!json_numbers(from.own, "intrinsic_matrix", 9, matrix, error)) {
            return false;
        }
        return intrinsics_from_matrix(matrix, 1, 3, camera, NULL, NULL) ||
               intrinsics_from_matrix(matrix, 3, 1, camera, NULL, error);
    }
    if (json_member(from.own, "intrinsics")) { /* 3d Scanner App */
        return json_numbers(from.own, "intrinsics", 9, matrix, error) &&
               intrinsics_from_matrix(matrix, 3, 1, camera, NULL, error);
    }
    if (has(from, "fl_x")) { /* nerfstudio, whose first pixel is centred on 0.5 */
        const char *fy = has(from, "fl_y") ? "fl_y" : "fl_x";
        bool read = read_list(from, (const char *[]){"fl_x", fy, "cx", "cy", NULL}, camera, error);
        camera->cx -= 0.5;
        camera->cy -= 0.5;
        return read;
    }
    return !has(from, "fx") ||
           read_list(from, (const char *[]){"fx", "fy", "cx", "cy", NULL}, camera, error);
}

bool calibration_from_json(JsonObject *object, JsonObject *defaults, intrinsics *camera,
                           GError **error)
{
    JsonObject *replica = json_child(object, "camera");
    const members from = {replica ? replica : object, defaults};
    *camera = (intrinsics){0};
    return read_pinhole(from, camera, error) &&
           (camera->fx == 0 ||
            (read_size(from, &camera->size, error) && read_lens(from, &camera->lens, error)));
}

bool calibration_read(const char *path, intrinsics *camera, GError **error)
{
    if (!path_has_extension(path, "json")) {
        return matrix_text_read_intrinsics(path, camera, error);
    }
    g_autoptr(JsonObject) root = json_read(path, error);
    if (!root) {
        return false;
    }
    if (!calibration_from_json(root, NULL, camera, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    return camera->fx != 0 ||
           HOST_FAIL(error, "%s: found none of 'intrinsic_matrix', 'intrinsics', 'fl_x' and 'fx'",
                     path);
}

bool calibration_parse(const char *text, intrinsics *camera, GError **error)
{
    if (g_file_test(text, G_FILE_TEST_EXISTS) || !strchr(text, ',')) {
        return calibration_read(text, camera, error);
    }
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    double values[4];
    bool parsed = g_strv_length(words) == 4;
    for (size_t i = 0; parsed && i < 4; i++) {
        parsed = number_parse(g_strstrip(words[i]), &values[i]);
    }
    return parsed
               ? intrinsics_from_list(values, camera, error)
               : HOST_FAIL(error, "'%s' is neither a file nor the four numbers fx,fy,cx,cy", text);
}
