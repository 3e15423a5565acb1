#include "plugin/voxelgrid/camera.h"

#include <cglm/mat3.h>
#include <glib.h>

#define MAX_VIEW_SLOPE 8.0  /* tangent of the angle between the axis and the image's edge */
#define MAX_LENS_SLOPE 7.1F /* likewise for a lens: 82 degrees */
#define MAX_COEFFICIENT 1e4
#define MAX_FOCAL_LENGTH 1e9     /* pixels; keeps the transforms well within the range of float */
#define MAX_PIXEL_VOXELS 256.0   /* bounds the blocks that one pixel can touch */
#define ROTATION_TOLERANCE 0.01F /* pose files are often orthonormal to only 1e-3 */
#define LAST_ROW_TOLERANCE 1e-6

/* How far the image's edges lie from the axis, at a depth of one metre. */
static double view_slope(int pixels, double focal, double centre)
{
    return fmax(fabs(centre + 0.5), fabs(pixels - 0.5 - centre)) / fabs(focal);
}

static bool check_depths(const vg_view *view, const char *what, hc_error *error)
{
    return view->min_depth < view->max_depth ||
           hc_fail(error, HC_BAD_ARGUMENT, "min_%s of %g m is not below max_%s of %g m", what,
                   view->min_depth, what, view->max_depth);
}

static bool check_intrinsics(const vg_view *view, hc_error *error)
{
    if (!(view->fx > 0 && view->fy != 0 && view->fx + fabs(view->fy) < MAX_FOCAL_LENGTH &&
          isfinite(view->cx + view->cy))) {
        return hc_fail(
            error, HC_BAD_ARGUMENT,
            "the focal length fx must be positive, fy not zero and the intrinsics finite, but "
            "fx, fy, cx, cy are %g, %g, %g, %g",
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

/* Going out from the axis, a lens holds until it folds back or has left the image. */
static float lens_reach(const vg_view *view, const vg_lens *lens)
{
    const double rim = 1.1 * hypot(view_slope(view->width + VG_CELL_SIDE, view->fx, view->cx),
                                   view_slope(view->height + VG_CELL_SIDE, view->fy, view->cy));
    vg_lens radial = *lens;
    if (lens->model == VG_RADTAN) {
        radial.k[2] = radial.k[3] = 0;
    }
    float reach = 0;
    float bent = 0;
    while (reach < MAX_LENS_SLOPE && bent < rim) {
        const vg_xy ray = {fminf(reach + (1 + reach * reach) / 128, MAX_LENS_SLOPE), 0};
        const float next = vg_distort(&radial, lens->model, ray).x;
        if (!(next > bent)) {
            break;
        }
        reach = ray.x;
        bent = next;
    }
    return reach;
}

static bool make_lens(const vg_view *view, vg_lens *lens, hc_error *error)
{
    static const int coefficients[] = {[VG_PINHOLE] = 0, [VG_RADTAN] = 8, [VG_FISHEYE] = 4};
    *lens = (vg_lens){.model = view->model == VG_FISHEYE ? VG_FISHEYE : VG_PINHOLE,
                      .max_squared = VG_FAR_AWAY,
                      .focal = {(float)view->fx, (float)view->fy},
                      .centre = {(float)(view->cx + 0.5), (float)(view->cy + 0.5)}};
    for (int i = 0; i < VG_LENS_COEFFICIENTS; i++) {
        const double value = view->coefficients[i];
        if (i >= coefficients[view->model] && value != 0) {
            return hc_fail(error, HC_BAD_ARGUMENT,
                           "the lens has coefficients[%d] set, but its model has only %d", i,
                           coefficients[view->model]);
        }
        if (!(fabs(value) <= MAX_COEFFICIENT)) {
            return hc_fail(
                error, HC_BAD_ARGUMENT,
                "the lens has coefficients[%d] of %g, but they must be within %g of zero", i, value,
                MAX_COEFFICIENT);
        }
        lens->k[i] = (float)value;
        lens->model = value != 0 ? view->model : lens->model;
    }
    if (lens->model != VG_PINHOLE) {
        const float reach = lens_reach(view, lens);
        lens->max_squared = reach * reach;
    }
    return true;
}

static bool check_pixel_size(const vg_view *view, double voxel_size, hc_error *error)
{
    double pixel_voxels = view->max_depth / fmin(view->fx, fabs(view->fy)) / voxel_size;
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

static bool check_pose(const vg_view *view, mat3 axes, hc_error *error)
{
    return check_pose_layout(view, error) && check_rotation(view, axes, error);
}

bool vg_check_pose(const double pose[16], hc_error *error)
{
    vg_view view = {0};
    mat3 axes;
    memcpy(view.pose, pose, sizeof view.pose);
    return check_pose(&view, axes, error);
}

/* `reach` is how many voxels from the sensor a frame can touch. */
static bool check_position(const vg_view *view, const vg_grid_desc *grid, double reach,
                           hc_error *error)
{
    const double limit = (double)VG_MAX_KEY * VG_EDGE;
    const double voxel_size = grid->voxel_size;
    for (int axis = 0; axis < 3; axis++) {
        const double voxels = fabs(view->pose[axis][3] - grid->origin[axis]) / voxel_size + reach;
        if (voxels > limit) {
            return hc_fail(error, HC_BAD_ARGUMENT,
                           "the sensor is out of range: from its pose at %c = %.10g m it reaches "
                           "%g m from the map's origin at %.10g m, but a map of %g m voxels ends "
                           "%g m from there",
                           'x' + axis, view->pose[axis][3], voxels * voxel_size, grid->origin[axis],
                           voxel_size, limit * voxel_size);
        }
    }
    return true;
}

/* The view whose image positions are a ray's (x, y). */
static vg_view with_rays_for_pixels(vg_view view)
{
    view.fx = view.fy = 1;
    view.cx = view.cy = -0.5;
    return view;
}

static void make_transforms(const vg_view *view, const vg_grid_desc *grid, mat3 axes,
                            vg_camera *camera)
{
    const double voxel_size = grid->voxel_size;
    /* The true inverse, not the transpose, so that the two transforms agree for a rough pose. */
    mat3 inverse;
    glm_mat3_inv(axes, inverse);
    const double corner_x = view->cx + 0.5;
    const double corner_y = view->cy + 0.5;
    int32_t anchor[3];
    double shift[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        const double *pose = view->pose[axis];
        const double voxels = (pose[3] - grid->origin[axis]) / voxel_size;
        anchor[axis] = (int32_t)floor(voxels / VG_EDGE);
        const double position = voxels - (double)anchor[axis] * VG_EDGE;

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

bool vg_make_camera(const vg_view *view, const vg_grid_desc *grid, vg_frame *frame, hc_error *error)
{
    mat3 axes;
    if (!check_depths(view, "depth", error) || !check_intrinsics(view, error) ||
        !make_lens(view, &frame->lens, error) || !check_pixel_size(view, grid->voxel_size, error) ||
        !check_pose(view, axes, error)) {
        return false;
    }
    /* Generous: cells overhang the image, and a rough rotation may stretch a little. */
    const bool has_lens = frame->lens.model != VG_PINHOLE;
    const double slope = has_lens ? 1 + 2 * sqrt((double)frame->lens.max_squared)
                                  : 1 + view_slope(view->width + VG_CELL_SIDE, view->fx, view->cx) +
                                        view_slope(view->height + VG_CELL_SIDE, view->fy, view->cy);
    const double reach =
        1.1 * slope * (view->max_depth / grid->voxel_size + grid->truncation) + VG_EDGE;
    if (!check_position(view, grid, reach, error)) {
        return false;
    }
    const vg_view projected = has_lens ? with_rays_for_pixels(*view) : *view;
    make_transforms(&projected, grid, axes, &frame->camera);
    frame->camera.slack = (float)(1e-6 * slope / grid->voxel_size);
    return true;
}

bool vg_make_sensor(const vg_view *view, const vg_grid_desc *grid, vg_camera *camera,
                    hc_error *error)
{
    mat3 axes;
    const double reach =
        1.1 * (view->max_depth / grid->voxel_size + grid->truncation) + 2 * VG_EDGE;
    if (!check_depths(view, "range", error) || !check_pose(view, axes, error) ||
        !check_position(view, grid, reach, error)) {
        return false;
    }
    const vg_view projected = with_rays_for_pixels(*view);
    make_transforms(&projected, grid, axes, camera);
    return true;
}

bool vg_make_frustum(const vg_view *view, const vg_grid_desc *grid, vg_frustum *frustum,
                     hc_error *error)
{
    mat3 axes;
    if (!check_depths(view, "depth", error) || !check_intrinsics(view, error) ||
        !check_pose(view, axes, error) || !check_position(view, grid, 0, error)) {
        return false;
    }
    *frustum = (vg_frustum){.width = view->width,
                            .height = view->height,
                            .near = (float)fmin(view->min_depth, VG_FAR_AWAY),
                            .far = (float)fmin(view->max_depth, VG_FAR_AWAY),
                            .voxel_size = (float)grid->voxel_size};
    make_transforms(view, grid, axes, &frustum->camera);
    return true;
}

bool vg_make_color_camera(const vg_view *view, vg_color_camera *camera, hc_error *error)
{
    mat3 axes;
    hc_error cause;
    if (!check_intrinsics(view, &cause) || !make_lens(view, &camera->lens, &cause) ||
        !check_pose(view, axes, &cause)) {
        return hc_fail(error, cause.status, "in color_camera, %.380s", cause.message);
    }
    mat3 inverse;
    glm_mat3_inv(axes, inverse);
    camera->width = view->width;
    camera->height = view->height;
    for (int row = 0; row < 3; row++) {
        double shift = 0;
        for (int axis = 0; axis < 3; axis++) {
            camera->from_depth[row][axis] = inverse[axis][row];
            shift -= inverse[axis][row] * view->pose[axis][3];
        }
        camera->from_depth[row][3] = (float)CLAMP(shift, -1e9, 1e9);
    }
    return true;
}
