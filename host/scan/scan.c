#include "host/scan/scan.h"

#include "host/scan/calibration.h"
#include "host/scan/camera_fit.h"
#include "host/scan/file.h"
#include "host/scan/layout.h"
#include "host/scan/posing.h"
#include "host/scan/stamps.h"
#include "host/scan/start.h"

#include <string.h>

/* ---- The layout's word, or the user's ---- */

static void take_defaults(scan_draft *draft)
{
    const scan_layout *layout = draft->layout;
    scan *result = draft->result;
    result->layout = layout->name;
    result->kind = layout->kind;
    result->voxel_size = layout->sensor.voxel_size;
    result->max_range = layout->sensor.max_range;
    result->min_confidence = layout->min_confidence;
    result->stored_in_opengl_axes = layout->opengl_axes;
}

static bool settle_depth_scale(scan_draft *draft, GError **error)
{
    scan *result = draft->result;
    if (result->kind == SCAN_POINT_CLOUDS) {
        result->depth_scale = 1;
        draft_assume(draft, "Points are in metres, in the sensor's own frame.");
        return (draft->given.depth_scale == 0 && !draft->given.intrinsics) ||
               HOST_FAIL(error,
                         "%s: --depth-scale and --intrinsics are for depth images, but "
                         "these frames are point clouds",
                         draft->folder);
    }
    if (draft->given.depth_scale > 0) {
        result->depth_scale = draft->given.depth_scale;
    } else if (result->depth_scale == 0) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        result->depth_scale = draft->layout->depth_scale;
        draft_assume(draft, "Depth has %s units per metre.",
                     g_ascii_formatd(text, sizeof text, "%g", result->depth_scale));
    }
    return true;
}

static bool read_cameras(scan_draft *draft, GError **error)
{
    if (!draft->given.intrinsics) {
        return !draft->layout->read_cameras || draft->layout->read_cameras(draft, error);
    }
    intrinsics camera;
    if (!calibration_parse(draft->given.intrinsics, &camera, error)) {
        g_prefix_error(error, "--intrinsics: ");
        return false;
    }
    if (draft_at(draft, 0)->frame.camera.lens.model != SVX_LENS_PINHOLE &&
        camera.lens.model == SVX_LENS_PINHOLE) {
        draft_assume(draft, "The lens has no distortion, as --intrinsics gives none.");
    }
    draft_set_camera(draft, &camera);
    return true;
}

static bool has_any_pose(const scan_draft *draft)
{
    bool any = false;
    for (guint i = 0; i < draft->frames->len; i++) {
        any |= draft_frame_is_posed(draft_at(draft, i));
    }
    return any;
}

static bool read_poses(scan_draft *draft, GError **error)
{
    const scan_overrides *given = &draft->given;
    if (given->poses ? !draft_read_trajectory(draft, given->poses, error)
                     : draft->layout->read_poses && !draft->layout->read_poses(draft, error)) {
        return false;
    }
    const bool inverted = given->convention.inverted;
    if (draft->result->kind == SCAN_POINT_CLOUDS) {
        draft_assume(draft, "Poses are %s.", inverted ? "world-to-sensor" : "sensor-to-world");
    } else if (has_any_pose(draft)) {
        draft_assume(draft, "Poses are %s, in %s.",
                     inverted ? "world-to-camera" : "camera-to-world",
                     given->convention.opengl_axes || draft->result->stored_in_opengl_axes
                         ? "OpenGL axes (y up, z backward)"
                         : "OpenCV axes (y down, z forward)");
    }
    return true;
}

/* Where both are missing, the user learns of both at once. */
static bool read_cameras_and_poses(scan_draft *draft, GError **error)
{
    g_autoptr(GError) of_cameras = NULL;
    g_autoptr(GError) of_poses = NULL;
    read_cameras(draft, &of_cameras);
    read_poses(draft, &of_poses);
    if (of_cameras && of_poses) {
        return HOST_FAIL(error, "%s\n%s", of_cameras->message, of_poses->message);
    }
    const GError *failure = of_cameras ? of_cameras : of_poses;
    return !failure || HOST_FAIL(error, "%s", failure->message);
}

static void note_path(scan *result, const char *path)
{
    if (path) {
        g_hash_table_add(result->paths, g_strdup(path));
    }
}

static void note_paths(const scan_draft *draft)
{
    const GPtrArray *found = finder_found(draft->files);
    for (guint i = 0; i < found->len; i++) {
        note_path(draft->result, found->pdata[i]);
    }
    for (guint i = 0; i < draft->frames->len; i++) {
        const scan_frame *frame = &draft_at(draft, i)->frame;
        note_path(draft->result, frame->depth_path);
        note_path(draft->result, frame->color_path);
        note_path(draft->result, frame->mask_path);
        note_path(draft->result, frame->pose_path);
    }
    note_path(draft->result, draft->given.intrinsics);
}

/* ---- Choosing frames ---- */

const char *skip_cause_text(skip_cause cause)
{
    static const char *const texts[SKIP_CAUSES] = {[SKIP_ABSENT] = "listed but absent",
                                                   [SKIP_TRACKING_LOST] = "with tracking lost",
                                                   [SKIP_NO_POSE] = "without a pose"};
    return texts[cause];
}

/* SKIP_CAUSES for a frame that is kept. A damaged one is, to be reported if it is selected. */
static skip_cause cause_to_skip(const scan_draft *draft, const draft_frame *entry)
{
    if (!entry->frame.depth_path) {
        return SKIP_ABSENT;
    }
    if (entry->damage || draft->given.track) {
        return SKIP_CAUSES;
    }
    if (!entry->has_pose) {
        return SKIP_NO_POSE;
    }
    return pose_is_lost(entry->frame.stored_pose) ? SKIP_TRACKING_LOST : SKIP_CAUSES;
}

/* The indices of the frames that are kept, each of which gets its pose. */
static GArray *pose_usable_frames(scan_draft *draft)
{
    scan *result = draft->result;
    GArray *usable = g_array_new(FALSE, FALSE, sizeof(guint));
    bool is_first = true;
    for (guint i = 0; i < draft->frames->len; i++) {
        draft_frame *entry = draft_at(draft, i);
        const skip_cause cause = cause_to_skip(draft, entry);
        if (cause != SKIP_CAUSES) {
            result->skipped[cause]++;
            continue;
        }
        g_array_append_val(usable, i);
        scan_pose_under(result, &entry->frame, draft->given.convention, entry->frame.pose);
        if (is_first && !entry->damage && draft_frame_is_posed(entry) &&
            pose_is_finite(entry->frame.pose)) {
            is_first = false;
            for (int axis = 0; axis < 3; axis++) {
                result->first_position[axis] = entry->frame.pose[4 * axis + 3];
            }
        }
    }
    return usable;
}

static bool fail_none_usable(const scan_draft *draft, GError **error)
{
    g_autoptr(GString) causes = g_string_new(NULL);
    for (skip_cause cause = 0; cause < SKIP_CAUSES; cause++) {
        if (draft->result->skipped[cause] > 0) {
            g_string_append_printf(causes, "%s%zu %s", causes->len ? ", " : "",
                                   draft->result->skipped[cause], skip_cause_text(cause));
        }
    }
    if (draft->result->skipped[SKIP_NO_POSE] + draft->result->skipped[SKIP_TRACKING_LOST] > 0) {
        g_string_append_printf(causes, ". Give --poses%s", draft_tracking_hint(draft));
    }
    return HOST_FAIL(error, "%s: none of its frames (%s) is usable: %s", draft->folder,
                     draft->layout->name, causes->str);
}

/* Moves a frame from the draft into the scan. */
static bool take_frame(scan_draft *draft, guint index, GError **error)
{
    GPtrArray *taken = draft->result->frames;
    draft_frame *entry = draft_at(draft, index);
    const bool is_tracked = draft->given.track && taken->len > 0;
    if (entry->damage && !(is_tracked && entry->only_pose_is_damaged)) {
        return HOST_FAIL(error, "%s", entry->damage->message);
    }
    if (draft->given.track && taken->len == 0) {
        draft_choose_start(draft, index);
    } else if (!draft_frame_is_posed(entry)) {
        pose_copy(scan_frame_at(draft->result, taken->len - 1)->pose, entry->frame.pose);
    }
    g_ptr_array_add(taken, g_steal_pointer(&draft->frames->pdata[index]));
    return true;
}

static bool select_frames(scan_draft *draft, slice selection, GError **error)
{
    g_autoptr(GArray) usable = pose_usable_frames(draft);
    if (usable->len == 0) {
        return fail_none_usable(draft, error);
    }
    if (draft->given.track) {
        draft_lend_intrinsics(draft);
    }
    draft->result->usable_frames = usable->len;
    const size_t count = slice_count(selection, usable->len);
    for (size_t i = 0; i < count; i++) {
        const guint index = g_array_index(usable, guint, slice_index(selection, usable->len, i));
        if (!take_frame(draft, index, error)) {
            return false;
        }
    }
    return count > 0 || HOST_FAIL(error, "%s: --frames selects none of its %u frames",
                                  draft->folder, usable->len);
}

static void note_color_and_masks(scan_draft *draft)
{
    scan *result = draft->result;
    guint unmasked = 0;
    for (guint i = 0; i < result->frames->len; i++) {
        const scan_frame *frame = scan_frame_at(result, i);
        result->has_color =
            result->has_color || frame->color_path ||
            (result->kind == SCAN_POINT_CLOUDS && cloud_file_has_color(frame->depth_path));
        if (frame->mask_path && result->min_confidence == ARKIT_HIGH_CONFIDENCE) {
            draft_assume(draft, "Only depth of the highest confidence, 2, is used.");
        }
        unmasked += !frame->mask_path;
    }
    if (unmasked > 0 && unmasked < result->frames->len) {
        draft_assume(draft,
                     "All depth is used of the frames that lack a mask or confidence image: %u.",
                     unmasked);
    }
}

/* People put scans of their own, in any world, into a dataset's layout. So its up holds only if the
 * tops of the images point that way. */
static void settle_up(const scan_draft *draft)
{
    scan *result = draft->result;
    const double *up = draft->layout->up;
    const guint count = draft->given.track ? 1 : result->frames->len;
    double uprightness = 0;
    for (guint i = 0; i < count; i++) {
        const scan_frame *frame = scan_frame_at(result, i);
        const double along_y =
            frame->pose[1] * up[0] + frame->pose[5] * up[1] + frame->pose[9] * up[2];
        uprightness += (frame->camera.fy < 0 ? along_y : -along_y) / count;
    }
    if (!draft->given.poses && result->start == START_OWN_POSE &&
        (draft->layout->up_is_certain || uprightness > 0.5)) {
        memcpy(result->up, up, sizeof result->up);
    }
}

/* ---- The scan ---- */

scan *scan_open(const char *folder, slice selection, const scan_overrides *overrides,
                GError **error)
{
    g_auto(scan_draft) draft = {0};
    draft_start(&draft, folder, overrides);
    if (!recognise_layout(&draft, error)) {
        return NULL;
    }
    take_defaults(&draft);
    draft_stamp_frames(&draft);
    if (!settle_depth_scale(&draft, error) || !read_cameras_and_poses(&draft, error)) {
        return NULL;
    }
    note_paths(&draft);
    if (!select_frames(&draft, selection, error) ||
        (draft.result->kind == SCAN_DEPTH_IMAGES && !draft_fit_cameras(&draft, error))) {
        return NULL;
    }
    note_color_and_masks(&draft);
    settle_up(&draft);
    return g_steal_pointer(&draft.result);
}

void scan_free(scan *source)
{
    g_ptr_array_unref(source->frames);
    g_ptr_array_unref(source->assumptions);
    g_free(source->trajectory_path);
    g_hash_table_unref(source->paths);
    g_free(source);
}

const scan_frame *scan_frame_at(const scan *source, size_t index)
{
    return source->frames->pdata[index];
}

static gboolean names_file(gpointer known, gpointer value G_GNUC_UNUSED, gpointer path)
{
    return file_is_same(known, path);
}

bool scan_has_file(const scan *source, const char *path)
{
    return path && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
           g_hash_table_find(source->paths, names_file, (gpointer)path);
}

void scan_pose_under(const scan *source, const scan_frame *frame, pose_convention convention,
                     double pose[16])
{
    convention.opengl_axes |= source->stored_in_opengl_axes;
    pose_convert(frame->stored_pose, convention, pose);
    pose_multiply(pose, source->sensor_to_posed, pose);
}
