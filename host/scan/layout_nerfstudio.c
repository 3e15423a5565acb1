/* nerfstudio's transforms.json, and Instant-NGP's variant of it. */
#include "host/scan/calibration.h"
#include "host/scan/layout.h"
#include "host/scan/transforms_json.h"

#define TRANSFORMS_NAME "transforms.json"

typedef struct transforms {
    scan_draft *draft;
    const char *path;
    JsonObject *root;
    bool lists_depth;
} transforms;

static const char *find_listed(const scan_draft *draft, const char *name)
{
    return name && *name ? draft_find(draft, name) : NULL;
}

/* Instant-NGP leaves out the ending of a colour image's name. */
static const char *find_color(const scan_draft *draft, const char *name)
{
    if (!name || !*name) {
        return NULL;
    }
    g_autofree char *png = g_strconcat(name, ".png", NULL);
    g_autofree char *jpeg = g_strconcat(name, ".jpg", NULL);
    return finder_find_any(draft->files, draft->folder, NAMES(name, png, jpeg));
}

static bool add_frame(JsonObject *object, const char *name, void *data, GError **error)
{
    transforms *file = data;
    scan_draft *draft = file->draft;
    const char *depth_name = transforms_depth_name(object);
    const char *mask_name = json_text(object, "mask_path");
    file->lists_depth |= depth_name != NULL;

    draft_frame *entry = draft_add(draft, name, find_listed(draft, depth_name));
    scan_frame *frame = &entry->frame;
    frame->color_path = g_strdup(find_color(draft, json_text(object, "file_path")));
    frame->mask_path = g_strdup(find_listed(draft, mask_name));
    frame->pose_path = g_strdup(file->path);
    if (mask_name && !frame->mask_path) {
        entry->damage =
            g_error_new(HOST_ERROR, 0, "%s: the mask %s is absent", file->path, mask_name);
    }
    entry->has_pose = !draft->given.poses && json_member(object, "transform_matrix");
    return (!entry->has_pose || json_pose(object, "transform_matrix", frame->stored_pose, error)) &&
           (calibration_from_json(object, file->root, &frame->camera,
                                  draft->given.intrinsics ? NULL : error) ||
            draft->given.intrinsics);
}

static bool read_depth_scale(const transforms *file, GError **error)
{
    double metres_per_unit = 0;
    if (!json_optional_number(file->root, "integer_depth_scale", &metres_per_unit, error)) {
        g_prefix_error(error, "%s: ", file->path);
        return false;
    }
    file->draft->result->depth_scale = metres_per_unit > 0 ? 1 / metres_per_unit : 0;
    return true;
}

static bool list_frames(scan_draft *draft, GError **error)
{
    const char *path = draft_find(draft, TRANSFORMS_NAME);
    if (!path) {
        return true;
    }
    g_autoptr(JsonObject) root = json_read(path, error);
    transforms file = {draft, path, root, false};
    if (!root || !transforms_visit(path, root, add_frame, &file, error)) {
        return false;
    }
    if (!file.lists_depth) { /* with the flags, a folder of depth images may still do */
        g_ptr_array_set_size(draft->frames, 0);
        return draft->given.poses || (draft->given.track && draft->given.intrinsics) ||
               HOST_FAIL(error,
                         "%s: no entry has a 'depth_file_path'. If a folder depth/ holds the "
                         "depth images, give this file to --poses and --intrinsics",
                         path);
    }
    draft->color_shares_camera = true;
    if (!draft->given.poses) {
        draft_assume(draft, "Poses are in metres, which those from COLMAP are not.");
    }
    return read_depth_scale(&file, error);
}

const scan_layout layout_nerfstudio = {
    .name = "nerfstudio",
    .expected_files = TRANSFORMS_NAME " with a depth_file_path for each frame",
    .sensor = {KINECT_DEFAULTS},
    .depth_scale = 1000,
    .opengl_axes = true,
    .min_confidence = 1,
    .list_frames = list_frames,
};
