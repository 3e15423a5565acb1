#include "host/cli/framing.h"

#include "host/scan/median.h"

#include <cglm/struct.h>
#include <stdlib.h>

#define ROLL_VARIANCE 0.02F /* radians squared: what a hand or a tripod is allowed */
#define ON_ITS_SIDE 0.1F    /* by which the x axis is steeper than the y axis */
#define TURN glm_rad(30)    /* of the view about the vertical, from the scan's heading */
#define ELEVATION glm_rad(32)
#define FILL 0.94 /* of the picture's width or height */

/* Outliers are among the outermost points at an end of an axis, and lie beyond a gap or out of
 * reach. Both lengths are in diagonals of the box around the other points, the core. */
#define OUTER_SHARE 0.02F
#define OUTLIER_GAP 0.03F
#define OUTLIER_REACH 0.25F

#define LIDAR_REACH 1.5 /* median distances from the path */
#define MAP_REACH 3.0   /* likewise from the middle of a map that has no path */

enum { RIGHT, DOWN, FORWARD, POSITION }; /* the columns of a pose */
enum { MAX_SAMPLES = 50000, OUTWARD_STEPS = 20, PATH_SAMPLES = 64 };

static vec3s vector_of(const float *xyz)
{
    return (vec3s){{xyz[0], xyz[1], xyz[2]}};
}

static vec3s pose_column(const scan_frame *frame, int column)
{
    const double *pose = frame->pose + column;
    return (vec3s){{(float)pose[0], (float)pose[4], (float)pose[8]}};
}

/* RIGHT, DOWN or FORWARD, as one who holds the sensor would say. A LiDAR has x forward, y left and
 * z up, and a camera with a negative fy has y up. */
static vec3s sensor_axis(const scan *source, size_t index, int axis)
{
    const scan_frame *frame = scan_frame_at(source, index);
    bool is_lidar = source->kind == SCAN_POINT_CLOUDS;
    vec3s column = pose_column(frame, is_lidar ? (axis + 1) % 3 : axis);
    return axis != FORWARD && (is_lidar || frame->camera.fy < 0) ? glms_vec3_negate(column)
                                                                 : column;
}

static vec3s sensor_position(const scan *source, size_t index, const double origin[3])
{
    const double *at = scan_frame_at(source, index)->pose + POSITION;
    return (vec3s){
        {(float)(at[0] - origin[0]), (float)(at[4] - origin[1]), (float)(at[8] - origin[2])}};
}

/* Where the cameras' axes cancel out, the one halfway through the scan decides. */
static vec3s prevailing_axis(const scan *source, int axis)
{
    vec3s sum = GLMS_VEC3_ZERO_INIT;
    for (size_t i = 0; i < source->frames->len; i++) {
        sum = glms_vec3_add(sum, sensor_axis(source, i, axis));
    }
    bool cancels = glms_vec3_norm(sum) < 0.2F * (float)source->frames->len;
    return cancels ? sensor_axis(source, source->frames->len / 2, axis) : sum;
}

/* Poses may be anything until the plugin has checked them. */
static vec3s unit_or(vec3s vector, vec3s fallback)
{
    return glms_vec3_normalize(isnormal(glms_vec3_norm2(vector)) ? vector : fallback);
}

/* Cameras pitch freely but hardly roll, so up is the direction in which their x axes spread least.
 * Two steps of inverse iteration approach it from the top of the images, and stay there if the
 * axes spread no more than roll explains, as for one frame or a straight walk. */
static vec3s up_of_cameras(const scan *source)
{
    mat3s spread = glms_mat3_scale(glms_mat3_identity(), ROLL_VARIANCE);
    for (size_t i = 0; i < source->frames->len; i++) {
        vec3s right = sensor_axis(source, i, RIGHT);
        for (int axis = 0; axis < 3; axis++) {
            spread.col[axis] = glms_vec3_muladds(
                right, right.raw[axis] / (float)source->frames->len, spread.col[axis]);
        }
    }
    mat3s inverse = glms_mat3_inv(spread);
    vec3s top = glms_vec3_negate(prevailing_axis(source, DOWN));
    return unit_or(glms_mat3_mulv(inverse, glms_mat3_mulv(inverse, top)), GLMS_YUP);
}

static vec3s scan_up(const scan *source)
{
    vec3s stated = {{(float)source->up[0], (float)source->up[1], (float)source->up[2]}};
    if (source->kind == SCAN_POINT_CLOUDS) {
        return unit_or(stated, unit_or(glms_vec3_negate(prevailing_axis(source, DOWN)), GLMS_ZUP));
    }
    return unit_or(stated, up_of_cameras(source));
}

/* The columns are RIGHT, DOWN and FORWARD. */
static mat3s level_axes(vec3s forward, vec3s up)
{
    vec3s right = glms_vec3_normalize(glms_vec3_cross(forward, up));
    return (mat3s){.col = {right, glms_vec3_cross(forward, right), forward}};
}

stance framing_stance(const scan *source)
{
    vec3s up = scan_up(source);
    vec3s right = glms_vec3_normalize(prevailing_axis(source, RIGHT));
    vec3s down = glms_vec3_normalize(prevailing_axis(source, DOWN));
    /* A phone that is held upright has its camera on its side. */
    if (fabsf(glms_vec3_dot(right, up)) > fabsf(glms_vec3_dot(down, up)) + ON_ITS_SIDE) {
        right = glms_vec3_cross(prevailing_axis(source, FORWARD), up);
    }
    vec3s heading = glms_vec3_cross(up, right);
    return (stance){{up.x, up.y, up.z}, {heading.x, heading.y, heading.z}};
}

static vec3s view_direction(const stance *upright)
{
    vec3s up = vector_of(upright->up);
    vec3s any_level = glms_vec3_cross(up, fabsf(up.x) < 0.5F ? GLMS_XUP : GLMS_ZUP);
    vec3s heading = unit_or(vector_of(upright->heading), any_level);
    vec3s turned = glms_vec3_rotate(heading, TURN, up);
    return glms_vec3_muladds(up, -sinf(ELEVATION), glms_vec3_scale(turned, cosf(ELEVATION)));
}

static int compare_floats(const void *left, const void *right)
{
    float a = *(const float *)left;
    float b = *(const float *)right;
    return (a > b) - (a < b);
}

/* Moves from an end of the core towards `outermost`, and returns the last that is no outlier. Each
 * step passes several points, so that a trail of specks does not bridge a gap. */
static float last_inlier(const float *core_end, const float *outermost, float gap, float reach)
{
    ptrdiff_t outer = outermost - core_end;
    float last = *core_end;
    for (ptrdiff_t step = 1; step <= OUTWARD_STEPS; step++) {
        float next = core_end[outer * step / OUTWARD_STEPS];
        if (fabsf(next - last) > gap || fabsf(next - *core_end) > reach) {
            break;
        }
        last = next;
    }
    return last;
}

static void bound_inliers(const vec3s *points, size_t count, float radius, vec3s box[2])
{
    g_autofree float *coordinates = g_new(float, 3 * count);
    size_t outer = (size_t)(OUTER_SHARE * (float)count);
    for (size_t axis = 0; axis < 3; axis++) {
        float *sorted = coordinates + axis * count;
        for (size_t i = 0; i < count; i++) {
            sorted[i] = points[i].raw[axis];
        }
        qsort(sorted, count, sizeof *sorted, compare_floats);
        box[0].raw[axis] = sorted[outer];
        box[1].raw[axis] = sorted[count - 1 - outer];
    }
    float gap = OUTLIER_GAP * glms_aabb_size(box) + 2 * radius;
    float reach = OUTLIER_REACH * glms_aabb_size(box);
    for (size_t axis = 0; axis < 3; axis++) {
        const float *lowest = coordinates + axis * count;
        const float *highest = lowest + count - 1;
        box[0].raw[axis] = last_inlier(lowest + outer, lowest, gap, reach);
        box[1].raw[axis] = last_inlier(highest - outer, highest, gap, reach);
    }
}

/* Pushes the four sides of the frustum against balls around the points within `kept`, all in
 * the camera's axes. Each pair of opposite sides meets in a line; the eye lies on the farther of
 * the two. */
static vec3s nearest_eye(const vec3s *points, size_t count, float radius, vec3s kept[2],
                         double aspect)
{
    const double slopes[2] = {FILL * tan(FRAMING_FOV / 2) * aspect, FILL * tan(FRAMING_FOV / 2)};
    vec3s eye = {.z = INFINITY};
    for (int axis = RIGHT; axis <= DOWN; axis++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            if (glms_aabb_point(kept, points[i])) {
                low = fmin(low, points[i].raw[axis] + slopes[axis] * points[i].z);
                high = fmax(high, points[i].raw[axis] - slopes[axis] * points[i].z);
            }
        }
        double half_width = (high - low) / 2 + radius * hypot(1, slopes[axis]);
        eye.raw[axis] = (float)((low + high) / 2);
        eye.z = fminf(eye.z, (float)(-half_width / slopes[axis]));
    }
    return eye;
}

/* Overwrites the points. */
static framing frame_balls(const stance *upright, const double origin[3], vec3s *points,
                           size_t count, float radius, double aspect)
{
    vec3s up = vector_of(upright->up);
    mat3s axes = level_axes(view_direction(upright), up);
    mat3s to_camera = glms_mat3_transpose(axes);
    for (size_t i = 0; i < count; i++) {
        points[i] = glms_mat3_mulv(to_camera, points[i]);
    }
    vec3s kept[2];
    bound_inliers(points, count, radius, kept);
    vec3s eye = nearest_eye(points, count, radius, kept, aspect);
    vec3s target = {{eye.x, eye.y, glms_aabb_center(kept).z}};
    framing view = {.origin = {origin[0], origin[1], origin[2]}};
    glm_mat3_mulv(axes.raw, eye.raw, view.eye);
    glm_mat3_mulv(axes.raw, target.raw, view.target);
    glm_vec3_copy(up.raw, view.up);
    return view;
}

/* A LiDAR's far returns are too many to pass for outliers, and too sparse to make out. Keeps the
 * points within so many median distances of a path, and returns their number. */
static size_t keep_near(const vec3s *path, size_t stops, double medians, vec3s *points,
                        size_t count)
{
    g_autofree double *distances = g_new(double, 2 * count);
    double *sorted = distances + count;
    for (size_t i = 0; i < count; i++) {
        float squared = FLT_MAX;
        for (size_t stop = 0; stop < stops; stop++) {
            squared = glm_min(glms_vec3_distance2(points[i], path[stop]), squared);
        }
        sorted[i] = distances[i] = sqrtf(squared);
    }
    double reach = medians * median_of(sorted, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (distances[i] <= reach) {
            points[kept++] = points[i];
        }
    }
    return kept;
}

static size_t keep_near_path(const scan *source, const double origin[3], vec3s *points,
                             size_t count)
{
    vec3s path[PATH_SAMPLES];
    size_t stops = MIN(source->frames->len, PATH_SAMPLES);
    for (size_t stop = 0; stop < stops; stop++) {
        path[stop] = sensor_position(source, stop * source->frames->len / stops, origin);
    }
    return keep_near(path, stops, LIDAR_REACH, points, count);
}

static size_t keep_near_middle(vec3s *points, size_t count)
{
    g_autofree double *coordinates = g_new(double, count);
    vec3s middle;
    for (size_t axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < count; i++) {
            coordinates[i] = points[i].raw[axis];
        }
        middle.raw[axis] = (float)median_of(coordinates, count);
    }
    return keep_near(&middle, 1, MAP_REACH, points, count);
}

/* `source` may be NULL. */
static framing frame_array(const scan *source, const stance *upright, const svx_array *array,
                           const svx_map_desc *map, double aspect)
{
    const double *origin = map->origin;
    if (array->count == 0) {
        vec3s ahead = source ? glms_vec3_muladds(sensor_axis(source, 0, FORWARD), 2,
                                                 sensor_position(source, 0, origin))
                             : GLMS_VEC3_ZERO;
        return frame_balls(upright, origin, &ahead, 1, 1, aspect);
    }
    /* Of the cube that an element stands for, in metres. */
    float edge =
        (float)((array->format == SVX_FORMAT_I32X3 ? SVX_BLOCK_EDGE : 1) * map->voxel_size);
    size_t count = MIN(array->count, MAX_SAMPLES);
    g_autofree vec3s *points = g_new(vec3s, count);
    for (size_t i = 0; i < count; i++) {
        uint64_t first = 3 * (i * array->count / count);
        for (size_t axis = 0; axis < 3; axis++) {
            points[i].raw[axis] =
                array->format == SVX_FORMAT_I32X3
                    ? ((float)((const int32_t *)array->data)[first + axis] + 0.5F) * edge
                    : ((const float *)array->data)[first + axis];
        }
    }
    if (source && source->kind == SCAN_POINT_CLOUDS) {
        count = keep_near_path(source, origin, points, count);
    } else if (!source && map->flags & SVX_MAP_NO_COLOR) { /* as a LiDAR's is */
        count = keep_near_middle(points, count);
    }
    return frame_balls(upright, origin, points, count, edge / 2, aspect);
}

framing framing_of_scan(const scan *source, const svx_array *array, const svx_map_desc *map,
                        double aspect)
{
    const stance upright = framing_stance(source);
    return frame_array(source, &upright, array, map, aspect);
}

framing framing_of_map(const stance *upright, const svx_array *array, const svx_map_desc *map,
                       double aspect)
{
    return frame_array(NULL, upright, array, map, aspect);
}

svx_camera framing_camera(const framing *view, uint32_t width, uint32_t height)
{
    double focal_length = height / (2 * tan(FRAMING_FOV / 2));
    svx_camera camera = {.struct_size = sizeof camera,
                         .width = width,
                         .height = height,
                         .fx = focal_length,
                         .fy = focal_length,
                         .cx = (width - 1) / 2.0,
                         .cy = (height - 1) / 2.0,
                         .pose[15] = 1};
    vec3s forward = glms_vec3_sub(vector_of(view->target), vector_of(view->eye));
    mat3s axes = level_axes(glms_vec3_normalize(forward), vector_of(view->up));
    for (int row = 0; row < 3; row++) {
        for (int column = RIGHT; column <= FORWARD; column++) {
            camera.pose[4 * row + column] = axes.col[column].raw[row];
        }
        camera.pose[4 * row + POSITION] = view->origin[row] + view->eye[row];
    }
    return camera;
}
