#include "host/scan/scan.h"

#include "host/scan/layout.h"

#include <string.h>

static const scan_layout *const layouts[] = {&layout_3dmatch};

static void free_frame(void *data)
{
    scan_frame *frame = data;
    if (frame) {
        g_free(frame->depth_path);
        g_free(frame->color_path);
        g_free(frame->pose_path);
        g_free(frame);
    }
}

scan_frame *scan_add_frame(scan *result)
{
    scan_frame *frame = g_new0(scan_frame, 1);
    g_ptr_array_add(result->frames, frame);
    return frame;
}

static bool select_frames(scan *result, const char *folder, slice selection, GError **error)
{
    g_autoptr(GPtrArray) all = result->frames;
    result->frames = g_ptr_array_new_with_free_func(free_frame);
    size_t count = slice_count(selection, all->len);
    for (size_t i = 0; i < count; i++) {
        size_t index = slice_index(selection, all->len, i);
        g_ptr_array_add(result->frames, g_steal_pointer(&all->pdata[index]));
    }
    return count > 0 ||
           HOST_FAIL(error, "%s: --frames selects none of its %u frames", folder, all->len);
}

static bool complete_frames(scan *result, const scan_layout *layout, GError **error)
{
    result->depth_scale = layout->depth_scale;
    for (guint i = 0; i < result->frames->len; i++) {
        scan_frame *frame = result->frames->pdata[i];
        if (!layout->complete_frame(frame, error)) {
            return false;
        }
        result->has_color = result->has_color || frame->color_path;
    }
    return true;
}

static bool read_folder(scan *result, const char *folder, slice selection, GError **error)
{
    g_autoptr(GString) expected = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        if (!layouts[i]->list_frames(folder, result, error)) {
            return false;
        }
        if (result->frames->len > 0) {
            return select_frames(result, folder, selection, error) &&
                   complete_frames(result, layouts[i], error);
        }
        g_string_append_printf(expected, "\n  %s", layouts[i]->expected_files);
    }
    return HOST_FAIL(error, "%s: no frames found. A scan folder holds:%s", folder, expected->str);
}

void scan_pose_under(const scan *source, const scan_frame *frame, pose_convention convention,
                     double pose[16])
{
    convention.opengl_axes |= source->stored_in_opengl_axes;
    pose_convert(frame->stored_pose, convention, pose);
    pose_multiply(pose, source->sensor_to_posed, pose);
}

const char *skip_cause_text(skip_cause cause)
{
    static const char *const texts[SKIP_CAUSES] = {[SKIP_ABSENT] = "listed but absent",
                                                   [SKIP_TRACKING_LOST] = "with tracking lost",
                                                   [SKIP_NO_POSE] = "without a pose"};
    return texts[cause];
}

scan *scan_open(const char *folder, slice selection, const scan_overrides *overrides,
                GError **error)
{
    const scan_overrides given = overrides ? *overrides : (scan_overrides){0};
    g_autoptr(scan) result = g_new(scan, 1);
    *result = (scan){.frames = g_ptr_array_new_with_free_func(free_frame),
                     .assumptions = g_ptr_array_new_with_free_func(g_free),
                     .layout = "7-Scenes/3DMatch",
                     .voxel_size = 0.01,
                     .max_range = 5};
    pose_copy(pose_identity, result->sensor_to_posed);
    if (!read_folder(result, folder, selection, error)) {
        return NULL;
    }
    if (given.depth_scale > 0) {
        result->depth_scale = given.depth_scale;
    }
    for (guint i = 0; i < result->frames->len; i++) {
        scan_frame *frame = result->frames->pdata[i];
        scan_pose_under(result, frame, given.convention, frame->pose);
    }
    for (int axis = 0; axis < 3; axis++) {
        result->first_position[axis] = scan_frame_at(result, 0)->pose[4 * axis + 3];
    }
    return g_steal_pointer(&result);
}

void scan_free(scan *source)
{
    g_ptr_array_unref(source->frames);
    g_ptr_array_unref(source->assumptions);
    g_free(source);
}

const scan_frame *scan_frame_at(const scan *source, size_t index)
{
    return source->frames->pdata[index];
}

bool scan_read_images(const scan *source, size_t index, frame_images *images, GError **error)
{
    const scan_frame *frame = scan_frame_at(source, index);
    return image_read_depth(frame->depth_path, &images->depth, error) &&
           (!frame->color_path ||
            image_read_color(frame->color_path, &images->depth, &images->color, error));
}

void frame_images_clear(frame_images *images)
{
    image_clear(&images->depth);
    image_clear(&images->color);
}

observation scan_describe_frame(const scan *source, size_t index, const frame_images *images)
{
    const scan_frame *frame = scan_frame_at(source, index);
    svx_frame result = {
        .struct_size = sizeof result,
        .depth = image_view(&images->depth),
        .fx = frame->camera.fx,
        .fy = frame->camera.fy,
        .cx = frame->camera.cx,
        .cy = frame->camera.cy,
        .depth_scale = source->depth_scale,
    };
    if (frame->color_path) {
        result.color = image_view(&images->color);
    }
    memcpy(result.pose, frame->pose, sizeof result.pose);
    return (observation){.frame = result};
}
