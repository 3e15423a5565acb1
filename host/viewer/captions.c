#include "host/viewer/captions.h"

#include <inttypes.h>

#define DIM(text) "<span foreground='#98a2b3'>" text "</span>"
#define RED(text) "<span foreground='#ff7b72'>" text "</span>"
#define ROW(name, value) "\n" DIM(name) "\t" value
#define INDICES "%" PRId64 ", %" PRId64 ", %" PRId64
#define KEY(keys, effect) keys "\t" DIM(effect)

static const char hint[] = "Drag " DIM("to orbit") "    Right drag " DIM("to pan") "    Wheel " DIM(
    "to zoom") "    Click " DIM("a voxel") "    Space " DIM("to pause") "    H " DIM("for all "
                                                                                     "keys");

static const char *const key_lines[] = {
    KEY("Drag, arrows", "Orbit"),
    KEY("Right drag, Shift+arrows", "Pan"),
    KEY("Wheel, + and −", "Zoom"),
    KEY("F", "Frame the map, and follow it"),
    KEY("Click", "Show the voxel there"),
    KEY("C, Esc", "Centre on that voxel; forget it"),
    KEY("Space, N", "Pause or go on; fuse one frame"),
    KEY("1, 2, 3", "Colour, shaded or normals"),
    KEY("B", "Blocks, the last frame's in orange"),
    KEY("P", "The sensor's path"),
    KEY("Tab, H", "Panels; these keys"),
    KEY("S", "Save a screenshot"),
    KEY("Q", "Quit"),
    NULL,
};

static const char *const state_words[] = {
    [FUSER_WORKING] = "fusing",
    [FUSER_PAUSED] = "paused",
    [FUSER_FINISHED] = "done",
    [FUSER_FAILED] = "failed",
};

static char *progress_of(const viewer *self)
{
    const fusion *job = self->job;
    if (!job->source) {
        return g_strdup_printf("a saved map, %s",
                               self->state < FUSER_FINISHED ? "meshing" : state_words[self->state]);
    }
    const bool removing = job->options->remove && self->state == FUSER_WORKING;
    g_autofree char *lost =
        self->map && self->map->lost > 0 ? g_strdup_printf("%zu lost, ", self->map->lost) : NULL;
    return g_strdup_printf("%zu of %zu frames, %s%s", self->map ? self->map->frames : 0,
                           fusion_frame_count(job), lost ? lost : "",
                           removing ? "removing" : state_words[self->state]);
}

char *captions_title(const viewer *self)
{
    g_autofree char *progress = progress_of(self);
    return g_strdup_printf("%s: %s - Slabvox", self->scan_name, progress);
}

/* With commas between the thousands, whatever the locale. */
static char *grouped(uint64_t number)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRIu64, number);
    for (gssize place = (gssize)text->len - 3; place > 0; place -= 3) {
        g_string_insert_c(text, place, ',');
    }
    return g_string_free(text, FALSE);
}

static const char *view_name(const viewer *self)
{
    static const char *const names[] = {"colour", "shaded", "normals"};
    return viewer_mode(self) == self->mode ? names[self->mode] : "shaded " DIM("(no colour)");
}

static void append_tracking(GString *text, const map_update *map)
{
    static const char *const states[] = {[SVX_TRACK_LOST] = RED("lost"),
                                         [SVX_TRACK_GOOD] = "good",
                                         [SVX_TRACK_UNDER_CONSTRAINED] = "under-constrained",
                                         [SVX_TRACK_STARTED] = "started"};
    const svx_tracking *latest = &map->latest;
    g_string_append_printf(text, ROW("Tracking", "%s"), states[latest->state]);
    if (latest->state != SVX_TRACK_STARTED) {
        g_string_append_printf(text, ROW("Inliers", "%.0f%% " DIM("within %.1f mm RMS")),
                               100 * latest->inlier_share, 1000 * latest->residual);
    }
}

static char *status(const viewer *self)
{
    const map_update *map = self->map;
    const svx_map_info *info = &map->info;
    g_autofree char *name = g_markup_escape_text(self->scan_name, -1);
    g_autofree char *progress = progress_of(self);
    g_autofree char *blocks = grouped(info->blocks);
    g_autofree char *triangles = grouped(map->mesh.triangles);
    g_autofree char *pieces = grouped(self->remade_pieces);
    g_autofree char *memory = g_format_size(info->device_bytes + info->host_bytes);
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "<b>%s</b>\n", name);
    g_string_append_printf(text, self->state == FUSER_FAILED ? RED("%s") : "%s", progress);
    if (fusion_tracks(self->job) && map->frames > 0) {
        append_tracking(text, map);
    }
    g_string_append_printf(text, ROW("Blocks", "%s " DIM("with %g mm voxels")), blocks,
                           1000 * info->voxel_size);
    g_string_append_printf(text, ROW("Triangles", "%s"), triangles);
    g_string_append_printf(text, ROW("Memory", "%s"), memory);
    if (self->job->source) {
        g_string_append_printf(text, ROW("Fuse", "%.2f ms " DIM("on the %s")),
                               1000 * map->fuse_seconds,
                               info->device == SVX_DEVICE_CUDA ? "GPU" : "CPU");
    }
    g_string_append_printf(text, ROW("Mesh", "%.1f ms " DIM("for %s pieces")),
                           1000 * self->mesh_seconds, pieces);
    g_string_append_printf(text, ROW("Upload", "%.1f ms"), 1000 * self->upload_seconds);
    g_string_append_printf(text, ROW("Draw", "%.1f ms"), 1000 * self->draw_seconds);
    g_string_append_printf(text, ROW("View", "%s"), view_name(self));
    return g_string_free(text, FALSE);
}

static char *voxel(const pick *found, bool has_color)
{
    const uint8_t *rgb = found->color;
    GString *text = g_string_new(NULL);
    const int64_t *index = found->in_world.voxel;
    const int64_t *key = found->in_world.block;
    const double *at = found->in_world.position;
    g_string_append_printf(text, "<b>Voxel\t" INDICES "</b>", index[0], index[1], index[2]);
    g_string_append_printf(text, ROW("Block", INDICES), key[0], key[1], key[2]);
    g_string_append_printf(text, ROW("Surface", "%.3f, %.3f, %.3f m"), at[0], at[1], at[2]);
    g_string_append_printf(text, ROW("Distance", "%+.2f mm"), 1000 * found->distance);
    g_string_append_printf(text, ROW("Weight", "%u"), found->weight);
    if (has_color) {
        g_string_append_printf(text, ROW("Colour", "%u, %u, %u  "), rgb[0], rgb[1], rgb[2]);
        g_string_append_printf(
            text, "<span background='#%02x%02x%02x'>\u00a0\u00a0\u00a0\u00a0\u00a0</span>", rgb[0],
            rgb[1], rgb[2]);
    }
    return g_string_free(text, FALSE);
}

static char *message(const viewer *self)
{
    if (!self->notice && !self->failure) {
        bool waits = self->state == FUSER_PAUSED && self->map && self->map->frames == 0;
        return waits && (self->shown & SHOW_PANELS)
                   ? g_strdup("Space " DIM("starts fusing;") " N " DIM("fuses one frame"))
                   : NULL;
    }
    /* Messages hold paths, which may be any bytes. */
    g_autofree char *text = g_utf8_make_valid(self->notice ? self->notice : self->failure, -1);
    return g_markup_printf_escaped(self->notice ? "%s" : RED("%s"), text);
}

void captions_write(const viewer *self, char *markup[PLACE_COUNT])
{
    if (self->map && (self->shown & SHOW_PANELS)) {
        markup[STATUS_PANEL] = status(self);
    }
    if (self->map && self->map->picked.hit) {
        markup[VOXEL_PANEL] = voxel(&self->map->picked, fusion_has_color(self->job));
    }
    if (self->shown & SHOW_KEYS) {
        markup[KEYS_PANEL] = g_strjoinv("\n", (char **)key_lines);
    } else if (self->shown & SHOW_PANELS) {
        markup[KEYS_PANEL] = g_strdup(hint);
    }
    markup[MESSAGE_PANEL] = message(self);
}
