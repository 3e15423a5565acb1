#include "host/scan/layout.h"
#include "host/scan/scan_limits.h"

#include <dirent.h>
#include <errno.h>

enum { MAX_NAMES_SHOWN = 8, MAX_FOLDERS_TRIED = 32 };

/* Those with the most telling files come first. */
static const scan_layout *const layouts[] = {&layout_3dmatch, &layout_3dscanner, &layout_nerfstudio,
                                             &layout_stray,   &layout_icl,       &layout_tum,
                                             &layout_replica, &layout_scannet,   &layout_redwood,
                                             &layout_kitti,   &layout_images,    &layout_ply};

/* Leaves the draft without frames if no layout fits. */
static bool try_layouts(scan_draft *draft, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(layouts) && draft->frames->len == 0; i++) {
        draft->layout = layouts[i];
        if (!layouts[i]->list_frames(draft, error)) {
            return false;
        }
    }
    return true;
}

/* People often name the folder of a whole dataset, or the one that an archive was unpacked in. */
static const char *find_scan_among(const GPtrArray *paths)
{
    for (guint i = 0; i < MIN(paths->len, MAX_FOLDERS_TRIED); i++) {
        g_auto(scan_draft) inner = {0};
        draft_start(&inner, paths->pdata[i], NULL);
        if (!try_layouts(&inner, NULL) || inner.frames->len > 0) {
            return paths->pdata[i];
        }
    }
    return NULL;
}

static bool fail_unknown(const scan_draft *draft, GError **error)
{
    g_autoptr(GPtrArray) paths = finder_match(draft->files, draft->folder, ".*");
    g_autoptr(GString) text = g_string_new(paths->len > 0 ? "It holds" : "It is empty");
    for (guint i = 0; i < MIN(paths->len, MAX_NAMES_SHOWN); i++) {
        g_string_append_printf(text, "%s %s", i ? "," : "", path_name(paths->pdata[i]));
    }
    if (paths->len > MAX_NAMES_SHOWN) {
        g_string_append_printf(text, " and %u more", paths->len - MAX_NAMES_SHOWN);
    }
    const char *inner = find_scan_among(paths);
    if (inner) {
        g_string_append_printf(text, ". Did you mean %s?", inner);
    } else {
        g_string_append(text, ". A scan folder holds one of:");
        for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
            g_string_append_printf(text, "\n  %-18s%s", layouts[i]->name,
                                   layouts[i]->expected_files);
        }
    }
    return HOST_FAIL(error, "%s: no frames found. %s", draft->folder, text->str);
}

bool recognise_layout(scan_draft *draft, GError **error)
{
    DIR *directory = opendir(draft->folder);
    if (!directory) {
        return HOST_FAIL(error, "%s: %s", draft->folder,
                         errno == ENOTDIR ? "Not a directory; name the scan's folder"
                                          : g_strerror(errno));
    }
    closedir(directory);
    if (!try_layouts(draft, error) || !finder_check(draft->files, error)) {
        return false;
    }
    if (draft->frames->len > MAX_FRAMES_IN_SCAN) {
        return HOST_FAIL(error, "%s: %u frames are too many; the limit is %d", draft->folder,
                         draft->frames->len, MAX_FRAMES_IN_SCAN);
    }
    return draft->frames->len > 0 || fail_unknown(draft, error);
}
