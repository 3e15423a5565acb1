#include "plugin/voxelgrid/camera.h"

#include <cglm/mat3.h>

#define MAX_VIEW_SLOPE 8.0       /* tangent of the angle between the axis and the image's edge */
#define MAX_FOCAL_LENGTH 1e9     /* pixels; keeps the transforms well within the range of float */
#define MAX_PIXEL_VOXELS 256.0   /* bounds the blocks that one pixel can touch */
#define ROTATION_TOLERANCE 0.01F /* pose files are often orthonormal to only 1e-3 */
#define LAST_ROW_TOLERANCE 1e-6

/* How far the image's edges lie from the axis, at a depth of one metre. */
static double view_slope(int pixels, double focal, double centre)
{
    return fmax(fabs(centre + 0.5), fabs(pixels - 0.5 - centre)) / focal;
}

static bool check_intrinsics(const vg_view *view, hc_error *error)
{
    if (!(view->min_depth < view->max_depth)) {
        return hc_fail(error, HC_BAD_ARGUMENT, "min_depth of %g m is not below max_depth of %g m",
                       view->min_depth, view->max_depth);
    }
    if (!(view->fx > 0 && view->fy > 0 && view->fx + view->fy < MAX_FOCAL_LENGTH &&
          isfinite(view->cx + view->cy))) {
        return hc_fail(error, HC_BAD_ARGUMENT,
                       "the focal length must be positive and the intrinsics finite, but fx, fy, "
                       "cx, cy are %g, %g, %g, %g",
                       view->fx, view->fy, view->cx, view->cy);
    }
    if (view_slope(view->width, view->fx, view->cx) > MAX_VIEW_SLOPE ||
        view_slope(view->height, view->fy, view->cy) > MAX_VIEW_SLOPE) {
        return hc_fail(error, HC_BAD_ARGUMENT,
                       "fx, fy, cx, cy of %g, %g, %g, %g give a %dx%d image a field of view wider "
                       "than 165 degrees; the focal length and centre must be in pixels",
                       view->fx, view->fy, view->cx, view->cy, view->width, view->height);
    }
    return true;
}

static bool check_pixel_size(const vg_view *view, double voxel_size, hc_error *error)
{
    double pixel_voxels = view->max_depth / fmin(view->fx, view->fy) / voxel_size;
    return pixel_voxels <= MAX_PIXEL_VOXELS ||
           hc_fail(error, HC_BAD_ARGUMENT,
                   "at the max_depth of %g m a pixel is %.0f voxels wide, and the limit is %.0f; "
                   "lower max_depth or use a larger voxel_size",
                   view->max_depth, pixel_voxels, MAX_PIXEL_VOXELS);
}

static bool check_pose_layout(const vg_view *view, hc_error *error)
{
    for (int i = 0; i < 16; i++) {
        if (!isfinite(view->pose[i / 4][i % 4])) {
            return hc_fail(error, HC_BAD_ARGUMENT,
                           "the pose is not finite: row %d, column %d is NaN or infinite",
                           i / 4 + 1, i % 4 + 1);
        }
    }
    const double *last = view->pose[3];
    bool shifted = fabs(last[0]) + fabs(last[1]) + fabs(last[2]) > LAST_ROW_TOLERANCE;
    return (!shifted && fabs(last[3] - 1) <= LAST_ROW_TOLERANCE) ||
           hc_fail(error, HC_BAD_ARGUMENT, "the pose's last row is %g %g %g %g, not 0 0 0 1%s",
                   last[0], last[1], last[2], last[3],
                   shifted ? "; it looks transposed, and must be row-major" : "");
}

/* Gives the rotation by columns, as cglm keeps them. */
static bool check_rotation(const vg_view *view, mat3 axes, hc_error *error)
{
    for (int i = 0; i < 9; i++) {
        axes[i / 3][i % 3] = (float)view->pose[i % 3][i / 3];
    }
    for (int axis = 0; axis < 3; axis++) {
        float length = glm_vec3_norm(axes[axis]);
        if (!(fabsf(length - 1) <= ROTATION_TOLERANCE)) {
            return hc_fail(error, HC_BAD_ARGUMENT,
                           "the pose is scaled, not rigid: column %d of its rotation has length %g",
                           axis + 1, (double)length);
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        if (fabsf(glm_vec3_dot(axes[axis], axes[(axis + 1) % 3])) > ROTATION_TOLERANCE) {
            return hc_fail(error, HC_BAD_ARGUMENT,
                           "the pose is sheared, not rigid: its axes are not at right angles");
        }
    }
    return glm_mat3_det(axes) > 0 ||
           hc_fail(error, HC_BAD_ARGUMENT,
                   "the pose is mirrored: the determinant of its rotation is negative");
}

/* `reach` is how many voxels from the camera a frame can touch. */
static bool check_position(const vg_view *view, double voxel_size, double reach, hc_error *error)
{
    double limit = (double)VG_MAX_KEY * VG_EDGE;
    for (int axis = 0; axis < 3; axis++) {
        if (fabs(view->pose[axis][3]) / voxel_size + reach > limit) {
            return hc_fail(error, HC_BAD_ARGUMENT,
                           "the camera is out of range: its pose is at %c = %g m and it needs "
                           "%g m around it, but a map of %g m voxels ends %g m from its origin",
                           'x' + axis, view->pose[axis][3], reach * voxel_size, voxel_size,
                           limit * voxel_size);
        }
    }
    return true;
}

static void make_transforms(const vg_view *view, double voxel_size, mat3 axes, vg_camera *camera)
{
    /* The true inverse, not the transpose, so that the two transforms agree for a rough pose. */
    mat3 inverse;
    glm_mat3_inv(axes, inverse);
    const double corner_x = view->cx + 0.5;
    const double corner_y = view->cy + 0.5;
    int32_t anchor[3];
    double shift[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        const double *pose = view->pose[axis];
        anchor[axis] = (int32_t)floor(pose[3] / voxel_size / VG_EDGE);
        const double position = pose[3] / voxel_size - (double)anchor[axis] * VG_EDGE;

        const double per_u = pose[0] / view->fx / voxel_size;
        const double per_v = pose[1] / view->fy / voxel_size;
        float *to_point = camera->to_point[axis];
        to_point[0] = (float)per_u;
        to_point[1] = (float)per_v;
        to_point[2] = (float)(pose[2] / voxel_size - corner_x * per_u - corner_y * per_v);
        to_point[3] = (float)position;

        const float *step = inverse[axis];
        const double per_voxel[3] = {(view->fx * step[0] + corner_x * step[2]) * voxel_size,
                                     (view->fy * step[1] + corner_y * step[2]) * voxel_size,
                                     step[2] * voxel_size};
        for (int row = 0; row < 3; row++) {
            camera->to_image[row][axis] = (float)per_voxel[row];
            shift[row] -= per_voxel[row] * position;
        }
    }
    for (int row = 0; row < 3; row++) {
        camera->to_image[row][3] = (float)shift[row];
    }
    camera->anchor = (hc_key){anchor[0], anchor[1], anchor[2]};
}

bool vg_make_camera(const vg_view *view, double voxel_size, double truncation, vg_camera *camera,
                    hc_error *error)
{
    mat3 axes;
    if (!check_intrinsics(view, error) || !check_pixel_size(view, voxel_size, error) ||
        !check_pose_layout(view, error) || !check_rotation(view, axes, error)) {
        return false;
    }
    /* Generous: cells overhang the image, and a rough rotation may stretch a little. */
    double slope = 1 + view_slope(view->width + VG_CELL_SIDE, view->fx, view->cx) +
                   view_slope(view->height + VG_CELL_SIDE, view->fy, view->cy);
    double reach = 1.1 * slope * (view->max_depth + truncation) / voxel_size + VG_EDGE;
    if (!check_position(view, voxel_size, reach, error)) {
        return false;
    }
    make_transforms(view, voxel_size, axes, camera);
    camera->slack = (float)(1e-6 * slope / voxel_size);
    return true;
}

bool vg_make_frustum(const vg_view *view, double voxel_size, vg_frustum *frustum, hc_error *error)
{
    mat3 axes;
    if (!check_intrinsics(view, error) || !check_pose_layout(view, error) ||
        !check_rotation(view, axes, error) || !check_position(view, voxel_size, 0, error)) {
        return false;
    }
    *frustum = (vg_frustum){.width = view->width,
                            .height = view->height,
                            .near = (float)fmin(view->min_depth, VG_FAR_AWAY),
                            .far = (float)fmin(view->max_depth, VG_FAR_AWAY),
                            .voxel_size = (float)voxel_size};
    make_transforms(view, voxel_size, axes, &frustum->camera);
    return true;
}
