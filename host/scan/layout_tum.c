/* TUM RGB-D: depth, colour and poses, each at its own times. */
#include "host/scan/layout.h"
#include "host/scan/posing.h"
#include "host/scan/table.h"

#include <math.h>

#define MAX_COLOR_OFFSET 0.02 /* seconds, as in the dataset's own tools */

typedef struct timed_image {
    double time;      /* seconds */
    const char *path; /* NULL if the file is absent */
} timed_image;

typedef struct image_list {
    const scan_draft *draft;
    GArray *images; /* of timed_image */
} image_list;

static bool add_image(table_row *row, void *data, GError **error)
{
    const image_list *list = data;
    timed_image listed = {0};
    if (!table_numbers(row, 0, 1, &listed.time, error)) {
        return false;
    }
    if (row->cells.count < 2) {
        return HOST_FAIL(error, "expected a time and a file's name");
    }
    g_autoptr(GString) name = g_string_new(row->cells.fields[1]);
    for (unsigned i = 2; i < row->cells.count; i++) { /* a name with spaces */
        g_string_append_printf(name, " %s", row->cells.fields[i]);
    }
    listed.path = draft_find(list->draft, name->str);
    g_array_append_val(list->images, listed);
    return true;
}

static int compare_times(const void *left, const void *right)
{
    const timed_image *a = left;
    const timed_image *b = right;
    return (a->time > b->time) - (a->time < b->time);
}

/* In order of time. A list that is absent is empty. */
static GArray *read_list(const scan_draft *draft, const char *name, GError **error)
{
    const char *path = draft_find(draft, name);
    g_autoptr(GArray) images = g_array_new(FALSE, FALSE, sizeof(timed_image));
    if (path &&
        !table_read(path, MAX_TABLE_BYTES, add_image, &(image_list){draft, images}, error)) {
        return NULL;
    }
    g_array_sort(images, compare_times);
    return g_steal_pointer(&images);
}

/* `next` only moves on, so times must not go back. */
static const char *nearest_color(const GArray *colors, guint *next, double time)
{
    const char *path = NULL;
    double least = MAX_COLOR_OFFSET;
    while (*next < colors->len && g_array_index(colors, timed_image, *next).time < time) {
        (*next)++;
    }
    for (guint i = *next - (*next > 0); i <= *next && i < colors->len; i++) {
        const timed_image *color = &g_array_index(colors, timed_image, i);
        if (color->path && fabs(color->time - time) <= least) {
            least = fabs(color->time - time);
            path = color->path;
        }
    }
    return path;
}

static bool list_frames(scan_draft *draft, GError **error)
{
    if (!draft_find(draft, "depth.txt")) {
        return true;
    }
    g_autoptr(GArray) depths = read_list(draft, "depth.txt", error);
    g_autoptr(GArray) colors = depths ? read_list(draft, "rgb.txt", error) : NULL;
    if (!colors) {
        return false;
    }
    for (guint i = 0, next_color = 0; i < depths->len; i++) {
        const timed_image *depth = &g_array_index(depths, timed_image, i);
        draft_frame *entry = draft_add(draft, "", depth->path);
        entry->number = i;
        entry->time = depth->time;
        entry->frame.color_path = g_strdup(nearest_color(colors, &next_color, depth->time));
    }
    if (colors->len > 0) {
        draft_assume(draft, "Each frame takes the colour image nearest in time, within 20 ms.");
    }
    return true;
}

static bool read_cameras(scan_draft *draft, GError **error)
{
    static const default_camera kinect = {
        {525, 525, 319.5, 239.5, .size = {640, 480}}, "TUM's default", "intrinsics.txt"};
    return draft_read_or_assume_camera(draft, draft_find_usual_camera(draft), &kinect, error);
}

static bool read_poses(scan_draft *draft, GError **error)
{
    return draft_find_trajectory(draft, NAMES("groundtruth.txt"), error);
}

const scan_layout layout_tum = {
    .name = "TUM RGB-D",
    .expected_files = "depth.txt and groundtruth.txt",
    .sensor = {KINECT_DEFAULTS},
    .depth_scale = 5000,
    .up = {0, 0, 1},
    .list_frames = list_frames,
    .read_cameras = read_cameras,
    .read_poses = read_poses,
};
