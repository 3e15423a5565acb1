#include "host/cli/saving.h"

#include "host/cli/report.h"
#include "host/cli/spare_name.h"
#include "host/cli/stored_map.h"
#include "host/cli/trajectory_file.h"
#include "host/output/signals.h"
#include "host/scan/file.h"

#include <fcntl.h>
#include <unistd.h>

#define SAVED_AS "the map is saved as %s"

void saving_begin(saving *self, const char *path)
{
    self->path = path;
    if (path) {
        signals_defer();
    }
}

/* Adds a line to the error, or makes it the error. */
static void report(GError **error, const char *line)
{
    g_autoptr(GError) earlier = g_steal_pointer(error);
    (void)HOST_FAIL(error, "%s%s%s", earlier ? earlier->message : "", earlier ? "\n" : "", line);
}

/* ---- Judging the map ---- */

static int32_t stop_at_surface(void *api, const svx_pieces *part, double progress G_GNUC_UNUSED)
{
    const bool found = part->pieces.count > 0;
    ((const svx_api *)api)->release(part);
    return found;
}

/* Needs little time or memory. A map that cannot be meshed at all gets the benefit of the doubt. */
static bool lacks_surface(const fusion *job)
{
    const svx_pieces_desc desc = {.struct_size = sizeof desc,
                                  .scratch_bytes = SVX_MIN_SCRATCH_BYTES};
    return job->plugin.mesh->stream(job->map, &desc, stop_at_surface, (void *)job->plugin.api,
                                    NULL) == SVX_OK;
}

/* Why a fused map should not replace a file, or NULL. */
static char *objection(feed *fed)
{
    const char *fault = diagnosis_fault(&fed->findings);
    if (fault) {
        return g_strdup(fault);
    }
    return lacks_surface(fed->job) ? g_strdup("the map has no surface. Check that --voxel, in "
                                              "metres, and --depth-scale suit the scene")
                                   : NULL;
}

/* ---- Saying what it holds ---- */

/* Tracking can only go on from the last pose, which the map does not hold. This one file is written
 * although a signal is pending. */
static void leave_poses(const feed *fed, const char *map_path, GString *text)
{
    g_autofree char *path = spare_name(map_path, "poses", "txt");
    g_autofree char *lines = trajectory_file_text(fed->job, fed->settled);
    g_autoptr(GError) failure = NULL;
    const pose_convention given = fed->job->options->overrides.convention;
    if (g_file_set_contents(path, lines, -1, &failure)) {
        g_string_append_printf(text, " --poses=%s, which has the poses so far%s", path,
                               given.inverted || given.opengl_axes
                                   ? " and needs neither --invert-poses nor --opengl-axes"
                                   : "");
    } else {
        g_string_append_printf(text, ". The poses so far are not saved: %s", failure->message);
    }
}

/* The plugin may accept a frame that was queued behind one that it refuses. */
static void describe_frames(const feed *fed, const char *path, GString *text)
{
    const fusion *job = fed->job;
    const slice selection = job->options->frames;
    const size_t usable = job->source->usable_frames;
    g_autoptr(GString) gaps = g_string_new(NULL);
    size_t done = fed->settled - job->fed->lost;
    size_t next = fed->settled;
    for (size_t i = fed->settled; i < fed->queued; i++) {
        if (fusion_wait(job, job->map, i, NULL)) {
            for (; next < i; next++) {
                g_string_append_printf(gaps, " %zu", slice_index(selection, usable, next));
            }
            next++;
            done++;
        }
    }
    g_string_append_printf(text, ", with %zu of %zu frames %s", done, fusion_frame_count(job),
                           job->options->remove ? "removed" : "fused");
    if (gaps->len > 0) {
        g_string_append_printf(text, ". It lacks those at positions%s", gaps->str);
    }
    if (next < fusion_frame_count(job)) {
        g_autofree char *rest = slice_format_rest(selection, usable, next);
        g_string_append_printf(
            text, ". To go on, repeat the command%s with it for --load, and --frames=%s",
            job->options->remove ? ", --remove included," : "", rest);
        if (fusion_tracks(job)) {
            leave_poses(fed, path, text);
        }
    }
}

static char *describe(const feed *fed, const char *path)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, SAVED_AS, path);
    if (fed->job->source) {
        describe_frames(fed, path, text);
    }
    return g_string_free(text, FALSE);
}

/* ---- Saving it ---- */

static bool save(const feed *fed, const char *path, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (!stored_map_save(&fed->job->plugin, fed->job->map, path, &failure)) {
        report(error, failure->message);
        return false;
    }
    g_autofree char *outcome = describe(fed, path);
    if (*error || signal_is_pending()) {
        report(error, outcome);
    } else if (!feed_is_complete(fed)) {
        (void)fprintf(stderr, "%s: %s\n", g_get_prgname(), outcome);
    }
    return true;
}

static void rescue(const feed *fed, const char *path, GError **error)
{
    g_autofree char *spare = spare_name(path, "rescued", "svx");
    g_autofree char *untouched = g_strdup_printf("%s was not written", path);
    report(error, untouched);
    save(fed, spare, error);
}

/* For a map that may be worse than the one at `path`, which then lives on under another name. */
static bool save_keeping_earlier(const feed *fed, const char *path, GError **error)
{
    g_autofree char *earlier = spare_name(path, "earlier", "svx");
    if (linkat(AT_FDCWD, path, AT_FDCWD, earlier, AT_SYMLINK_FOLLOW) != 0) {
        rescue(fed, path, error); /* the file system has no second names */
        return false;
    }
    if (!save(fed, path, error)) {
        if (file_is_same(path, earlier)) {
            (void)unlink(earlier);
        }
        return false;
    }
    report_kept(path, earlier);
    return true;
}

/* Returns whether `path` now has the map. If not, and without an error, no frame was of use: the
 * diagnosis will say why. */
static bool keep_map(feed *fed, const char *path, GError **error)
{
    const fusion *job = fed->job;
    if (!job->source || job->options->remove) { /* a failure loses nothing: the file has it all */
        return !*error && (!job->source || fed->findings.used_samples > 0) &&
               save(fed, path, error);
    }
    svx_map_info info;
    if (!job->map || !plugin_map_info(&job->plugin, job->map, &info, *error ? NULL : error) ||
        info.pixels.used == 0 || info.blocks == 0) {
        return false;
    }
    const bool replaces = g_file_test(path, G_FILE_TEST_EXISTS);
    g_autofree char *doubt = !*error && replaces ? objection(fed) : NULL;
    if (doubt) {
        report(error, doubt);
    }
    if (*error) {
        rescue(fed, path, error);
        return false;
    }
    const bool may_lack_some =
        !feed_is_complete(fed) && !file_is_same(path, job->options->load_path);
    return replaces && (may_lack_some || diagnosis_has_doubts(&fed->findings))
               ? save_keeping_earlier(fed, path, error)
               : save(fed, path, error);
}

bool saving_end(saving *self, feed *fed, GError **error)
{
    if (!self->path) {
        return !*error;
    }
    self->saved = keep_map(fed, self->path, error);
    if (signal_is_pending()) {
        if (!*error && !self->saved) {
            report(error, "nothing was saved");
        }
        (void)fprintf(stderr, "%s: interrupted: %s\n", g_get_prgname(),
                      *error ? (*error)->message : "the map is saved");
    }
    signals_resume();
    return !*error;
}

void saving_reassure(const saving *self, const feed *fed, GError **error)
{
    if (self->saved) {
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, SAVED_AS, self->path);
        if (fusion_tracks(fed->job)) {
            g_string_append(line, ". It goes with");
            leave_poses(fed, self->path, line);
        }
        report(error, line->str);
    }
}
