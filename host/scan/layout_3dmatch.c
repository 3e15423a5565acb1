/* The 7-Scenes and 3DMatch layout: numbered files, in the folder itself or in seq-NN folders. */
#include "host/scan/layout.h"
#include "host/scan/matrix_text.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

#define INTRINSICS_NAME "camera-intrinsics.txt"
#define SEQUENCE_PATTERN "^seq-([0-9]+)$"
#define FRAME_PATTERN "^frame-([0-9]+)\\.(depth\\.png|pose\\.txt|color\\.png|color\\.jpe?g)$"

typedef struct numbered_name {
    guint64 number;
    char *name;
} numbered_name;

static void clear_name(void *entry)
{
    g_free(((numbered_name *)entry)->name);
}

static int compare_names(const void *left, const void *right)
{
    const numbered_name *a = left;
    const numbered_name *b = right;
    if (a->number != b->number) {
        return a->number < b->number ? -1 : 1;
    }
    return strcmp(a->name, b->name);
}

/* The folder's entries that match, ordered by the number in the pattern's first group. */
static GArray *list_numbered(const char *folder, const char *pattern, GError **error)
{
    DIR *directory = opendir(folder);
    if (!directory) {
        g_set_error(error, HOST_ERROR, 0, "%s: %s", folder, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    GArray *names = g_array_new(FALSE, FALSE, sizeof(numbered_name));
    g_array_set_clear_func(names, clear_name);
    for (const struct dirent *entry = readdir(directory); entry; entry = readdir(directory)) {
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(regex, entry->d_name, 0, &match)) {
            g_autofree char *digits = g_match_info_fetch(match, 1);
            numbered_name found = {g_ascii_strtoull(digits, NULL, 10), g_strdup(entry->d_name)};
            g_array_append_val(names, found);
        }
    }
    closedir(directory);
    g_array_sort(names, compare_names);
    return names;
}

static bool read_intrinsics(const char *folder, intrinsics *camera, GError **error)
{
    g_autofree char *beside = g_build_filename(folder, INTRINSICS_NAME, NULL);
    g_autofree char *above = g_build_filename(folder, "..", INTRINSICS_NAME, NULL);
    if (g_file_test(beside, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK)) {
        return matrix_text_read_intrinsics(beside, camera, error);
    }
    if (g_file_test(above, G_FILE_TEST_EXISTS)) {
        return matrix_text_read_intrinsics(above, camera, error);
    }
    return HOST_FAIL(error, "%s: not found, nor in the folder above", beside);
}

static char **path_slot(scan_frame *frame, const char *name)
{
    switch (g_ascii_tolower(strchr(name, '.')[1])) {
    case 'd':
        return &frame->depth_path;
    case 'p':
        return &frame->pose_path;
    default:
        return &frame->color_path;
    }
}

/* Makes one frame of the files that share a number. A required file that is absent gets the name
 * that it should have had, so that reading it says what is missing. */
static bool assign_paths(scan_frame *frame, const char *folder, const numbered_name *files,
                         guint count, GError **error)
{
    for (guint i = 0; i < count; i++) {
        char **path = path_slot(frame, files[i].name);
        if (*path) {
            return HOST_FAIL(error, "%s: %s is the same part of the same frame; remove one", *path,
                             files[i].name);
        }
        *path = g_build_filename(folder, files[i].name, NULL);
    }
    g_autofree char *stem_name = g_strndup(files->name, strcspn(files->name, "."));
    g_autofree char *stem = g_build_filename(folder, stem_name, NULL);
    if (!frame->depth_path) {
        frame->depth_path = g_strconcat(stem, ".depth.png", NULL);
    }
    if (!frame->pose_path) {
        frame->pose_path = g_strconcat(stem, ".pose.txt", NULL);
    }
    return true;
}

static bool list_sequence(const char *folder, scan *result, GError **error)
{
    g_autoptr(GArray) names = list_numbered(folder, FRAME_PATTERN, error);
    intrinsics camera = {0};
    if (!names || (names->len > 0 && !read_intrinsics(folder, &camera, error))) {
        return false;
    }
    for (guint first = 0, count = 0; first < names->len; first += count) {
        const numbered_name *files = &g_array_index(names, numbered_name, first);
        count = 1;
        while (first + count < names->len && files[count].number == files->number) {
            count++;
        }
        scan_frame *frame = scan_add_frame(result);
        frame->camera = camera;
        if (!assign_paths(frame, folder, files, count, error)) {
            return false;
        }
    }
    return true;
}

static bool list_frames(const char *folder, scan *result, GError **error)
{
    g_autoptr(GArray) sequences = list_numbered(folder, SEQUENCE_PATTERN, error);
    bool listed = sequences && list_sequence(folder, result, error);
    for (guint i = 0; listed && i < sequences->len; i++) {
        const char *name = g_array_index(sequences, numbered_name, i).name;
        g_autofree char *sequence = g_build_filename(folder, name, NULL);
        listed = list_sequence(sequence, result, error);
    }
    return listed;
}

static bool read_pose(scan_frame *frame, GError **error)
{
    return matrix_text_read_pose(frame->pose_path, frame->stored_pose, error);
}

const scan_layout layout_3dmatch = {
    .expected_files =
        INTRINSICS_NAME " and [seq-NN/]frame-NNNNNN.depth.png, .pose.txt (7-Scenes, 3DMatch)",
    .depth_scale = 1000,
    .list_frames = list_frames,
    .complete_frame = read_pose,
};
