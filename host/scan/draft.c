#include "host/scan/draft.h"

#include "host/scan/calibration.h"
#include "host/scan/layout.h"
#include "host/scan/matrix_text.h"

#include <math.h>

/* Also frees the frames of a finished scan, each of which is the start of a draft_frame. */
static void free_frame(void *data)
{
    draft_frame *entry = data;
    if (entry) {
        g_free(entry->frame.depth_path);
        g_free(entry->frame.color_path);
        g_free(entry->frame.mask_path);
        g_free(entry->frame.pose_path);
        g_clear_error(&entry->damage);
        g_free(entry);
    }
}

void draft_start(scan_draft *draft, const char *folder, const scan_overrides *given)
{
    draft->folder = folder;
    draft->given = given ? *given : (scan_overrides){0};
    draft->files = finder_new();
    draft->frames = g_ptr_array_new_with_free_func(free_frame);
    draft->result = g_new0(scan, 1);
    draft->result->frames = g_ptr_array_new_with_free_func(free_frame);
    draft->result->assumptions = g_ptr_array_new_with_free_func(g_free);
    draft->result->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    pose_copy(pose_identity, draft->result->sensor_to_posed);
    pose_copy(pose_identity, draft->result->color_to_depth);
}

void draft_clear(scan_draft *draft)
{
    g_clear_pointer(&draft->files, finder_free);
    g_clear_pointer(&draft->frames, g_ptr_array_unref);
    g_clear_pointer(&draft->result, scan_free);
}

const char *draft_find(const scan_draft *draft, const char *relative)
{
    return finder_find(draft->files, draft->folder, relative);
}

void draft_assume(scan_draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    GPtrArray *assumptions = draft->result->assumptions;
    char *valid = g_utf8_make_valid(sentence, -1); /* it may go into JSON */
    if (g_ptr_array_find_with_equal_func(assumptions, valid, g_str_equal, NULL)) {
        g_free(valid);
    } else {
        g_ptr_array_add(assumptions, valid);
    }
}

/* ---- Listing ---- */

draft_frame *draft_add(scan_draft *draft, const char *name, const char *depth_path)
{
    draft_frame *entry = g_new0(draft_frame, 1);
    entry->frame.depth_path = g_strdup(depth_path);
    entry->number = path_number(name);
    entry->time = entry->number != floor(entry->number) ? entry->number : NAN;
    g_ptr_array_add(draft->frames, entry);
    return entry;
}

/* Before GLib 2.76, g_double_hash converts to an integer, which large times overflow. */
static guint hash_number(const void *number)
{
    return (guint)fmod(fabs(*(const double *)number), G_MAXUINT);
}

GHashTable *draft_index_by_number(const scan_draft *draft)
{
    g_autoptr(GHashTable) index = g_hash_table_new(hash_number, g_double_equal);
    for (guint i = 0; i < draft->frames->len; i++) {
        draft_frame *entry = draft_at(draft, i);
        if (!isfinite(entry->number) || !g_hash_table_insert(index, &entry->number, entry)) {
            return NULL;
        }
    }
    return g_steal_pointer(&index);
}

typedef struct numbered_file {
    double number;
    frame_part part;
    const char *path;
} numbered_file;

static int compare_files(const void *left, const void *right)
{
    const numbered_file *a = left;
    const numbered_file *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static GArray *list_parts(const scan_draft *draft, const file_pattern parts[FRAME_PARTS])
{
    GArray *files = g_array_new(FALSE, FALSE, sizeof(numbered_file));
    for (frame_part part = 0; part < FRAME_PARTS && (part == PART_DEPTH || files->len); part++) {
        g_autoptr(GPtrArray) paths =
            finder_match(draft->files, parts[part].folder, parts[part].pattern);
        for (guint i = 0; i < paths->len; i++) {
            numbered_file file = {path_number(paths->pdata[i]), part, paths->pdata[i]};
            g_array_append_val(files, file);
        }
    }
    g_array_sort(files, compare_files);
    return files;
}

bool draft_add_numbered(scan_draft *draft, const file_pattern parts[FRAME_PARTS], GError **error)
{
    g_autoptr(GArray) files = list_parts(draft, parts);
    draft_frame *entry = NULL;
    for (guint i = 0; i < files->len; i++) {
        const numbered_file *file = &g_array_index(files, numbered_file, i);
        if (!entry || entry->number != file->number) {
            entry = draft_add(draft, file->path, NULL);
        }
        scan_frame *frame = &entry->frame;
        char **path = (char **[FRAME_PARTS]){&frame->depth_path, &frame->color_path,
                                             &frame->mask_path, &frame->pose_path}[file->part];
        if (*path) {
            return HOST_FAIL(error, "%s: %s is the same part of the same frame; remove one", *path,
                             path_name(file->path));
        }
        *path = g_strdup(file->path);
    }
    return true;
}

/* Does nothing unless most of the colour images, or most of the frames, find a partner. */
static bool pair_color_by_number(scan_draft *draft, const GPtrArray *colors)
{
    g_autoptr(GHashTable) index = draft_index_by_number(draft);
    g_autoptr(GPtrArray) partners = g_ptr_array_new();
    guint paired = 0;
    for (guint i = 0; index && i < colors->len; i++) {
        const double number = path_number(colors->pdata[i]);
        g_ptr_array_add(partners, isfinite(number) ? g_hash_table_lookup(index, &number) : NULL);
        paired += partners->pdata[i] != NULL;
    }
    /* One side may count from 0 and the other from 1. */
    const bool shifted = colors->len == draft->frames->len && paired + 1 == colors->len &&
                         fabs(path_number(colors->pdata[0]) - draft_at(draft, 0)->number) == 1;
    if (shifted || 2 * paired <= MIN(colors->len, draft->frames->len)) {
        return false;
    }
    for (guint i = 0; i < partners->len; i++) {
        draft_frame *entry = partners->pdata[i];
        if (entry && !entry->frame.color_path) {
            entry->frame.color_path = g_strdup(colors->pdata[i]);
        }
    }
    return true;
}

void draft_add_images(scan_draft *draft, file_pattern depth, file_pattern color)
{
    g_autoptr(GPtrArray) depths = finder_match(draft->files, depth.folder, depth.pattern);
    g_autoptr(GPtrArray) colors = finder_match(draft->files, color.folder, color.pattern);
    for (guint i = 0; i < depths->len; i++) {
        draft_add(draft, depths->pdata[i], depths->pdata[i]);
    }
    if (depths->len == 0 || colors->len == 0 || pair_color_by_number(draft, colors)) {
        return;
    }
    if (colors->len != depths->len) {
        draft_assume(draft,
                     "Colour is left out: its %u images match the %u depth images neither "
                     "in name nor in count.",
                     colors->len, depths->len);
        return;
    }
    draft_assume(draft, "Colour and depth images pair up in the order of their names.");
    for (guint i = 0; i < colors->len; i++) {
        draft_at(draft, i)->frame.color_path = g_strdup(colors->pdata[i]);
    }
}

/* ---- Poses and cameras ---- */

bool draft_read_pose_files(scan_draft *draft, GError **error)
{
    bool any = false;
    for (guint i = 0; i < draft->frames->len; i++) {
        draft_frame *entry = draft_at(draft, i);
        scan_frame *frame = &entry->frame;
        entry->has_pose =
            frame->depth_path && frame->pose_path &&
            matrix_text_read_pose(frame->pose_path, frame->stored_pose, &entry->damage);
        entry->only_pose_is_damaged = entry->damage != NULL;
        any |= frame->pose_path != NULL;
    }
    return any || draft_lacks_poses(draft, "pose files", error);
}

void draft_set_camera(scan_draft *draft, const intrinsics *camera)
{
    for (guint i = 0; i < draft->frames->len; i++) {
        draft_at(draft, i)->frame.camera = *camera;
    }
}

bool draft_read_camera(scan_draft *draft, const char *path, GError **error)
{
    intrinsics camera;
    if (!calibration_read(path, &camera, error)) {
        return false;
    }
    draft_set_camera(draft, &camera);
    return true;
}

const char *draft_find_usual_camera(scan_draft *draft)
{
    const char *path = finder_find_any(draft->files, draft->folder,
                                       NAMES("camera_primesense.json", "camera_intrinsic.json",
                                             "intrinsic.json", "intrinsics.json", "intrinsics.txt",
                                             "camera-intrinsics.txt", "K.txt"));
    if (path) {
        draft_assume(draft, "The intrinsics are those in %s.", path_name(path));
    }
    return path;
}

void draft_assume_camera(scan_draft *draft, const default_camera *usual)
{
    const intrinsics *camera = &usual->camera;
    g_autoptr(GString) numbers = g_string_new(NULL);
    const double values[] = {camera->fx, camera->fy, camera->cx, camera->cy};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(numbers, "%s%s", i ? "," : "",
                               g_ascii_formatd(text, sizeof text, "%g", values[i]));
    }
    draft_assume(draft, "The intrinsics are %s, %s; --intrinsics gives others.", usual->whose,
                 numbers->str);
    draft_set_camera(draft, camera);
    draft->missing_intrinsics = usual->missing;
}

bool draft_read_or_assume_camera(scan_draft *draft, const char *path, const default_camera *usual,
                                 GError **error)
{
    if (!path) {
        draft_assume_camera(draft, usual);
    }
    return !path || draft_read_camera(draft, path, error);
}

bool draft_lacks_intrinsics(const scan_draft *draft, const char *missing, GError **error)
{
    return HOST_FAIL(error,
                     "%s: found %u frames (%s), but no %s. Give --intrinsics fx,fy,cx,cy or "
                     "--intrinsics FILE",
                     draft->folder, draft->frames->len, draft->layout->name, missing);
}

const char *draft_tracking_hint(const scan_draft *draft)
{
    return draft->layout->kind == SCAN_DEPTH_IMAGES ? ", or --track to find the poses" : "";
}

bool draft_lacks_poses(const scan_draft *draft, const char *missing, GError **error)
{
    return draft->given.track ||
           HOST_FAIL(error,
                     "%s: found %u frames (%s), but no %s. Give --poses with a trajectory "
                     "file or a folder of pose files%s",
                     draft->folder, draft->frames->len, draft->layout->name, missing,
                     draft_tracking_hint(draft));
}
