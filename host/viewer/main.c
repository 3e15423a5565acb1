#include "host/cli/program.h"
#include "host/cli/saving.h"
#include "host/cli/summary.h"
#include "host/cli/track_report.h"
#include "host/viewer/controls.h"

static void watch(live_map *live, viewer_options *options, GError **error)
{
    const bool screenshot = options->files.paths[SCREENSHOT_FILE] != NULL;
    viewer window;
    controls input;
    bool shown = viewer_open(&window, live, options, error);
    if (shown) {
        controls_attach(&input, &window);
        shown = viewer_run(&window, screenshot, error) &&
                (!screenshot || window.failure ||
                 viewer_read_picture(&window, &options->files.screenshot, error));
    }
    viewer_close(&window, shown ? error : NULL);
}

static bool check_surface(live_map *live, const fusion_result *result, GError **error)
{
    const bool removes = live->job->options->remove;
    const bool has_effect = live->frames.settled > 0 && (removes || result->triangles > 0);
    if (!has_effect && !feed_is_complete(&live->frames)) {
        return HOST_FAIL(error, "the window was closed before any %s",
                         removes ? "frame was removed" : "surface was fused");
    }
    return diagnosis_conclude(&live->frames.findings, live->map, &result->info, result->triangles,
                              error);
}

/* As `slabvox fuse` does, with the frames fused so far. */
static bool conclude(live_map *live, map_files *files, fusion_result *result, GError **error)
{
    const fusion *job = live->job;
    const svx_mesh *mesh = NULL;
    bool concluded = pick_read(job, live->map, &live->picked, error) &&
                     fusion_result_measure(job, live->map, result, &mesh, error) &&
                     check_surface(live, result, error) &&
                     map_files_write(files, job, live->map, mesh, error);
    job->plugin.api->release(mesh);
    return concluded;
}

static void print_result(const live_map *live, const viewer_options *options,
                         const fusion_result *result, double seconds)
{
    if (options->fusing.common.json) {
        g_autoptr(JsonObject) object = summary_to_json(
            live->job, result, live->frames.findings.warnings, &options->files, seconds);
        if (live->picked.hit) {
            json_object_set_object_member(object, "picked", pick_to_json(&live->picked));
        }
        print_json(object);
        return;
    }
    summary_print(live->job, result, seconds);
    map_files_print(&options->files);
}

static bool view_command(int argc, char **argv, GError **error)
{
    gint64 start = g_get_monotonic_time();
    g_auto(viewer_options) options = {0};
    g_auto(fusion) job = {0};
    g_auto(live_map) live = {0};
    saving keeper = {0};
    fusion_result result;
    if (!viewer_options_parse(&options, argc, argv, error) ||
        !fusion_open(&job, &options.fusing, error) ||
        !map_files_suit_job(&options.files, &job, error) || !live_map_open(&live, &job, error)) {
        return false;
    }
    saving_begin(&keeper, options.files.paths[SAVED_MAP]);
    watch(&live, &options, error);
    if (!saving_end(&keeper, &live.frames, error)) {
        return false;
    }
    if (!conclude(&live, &options.files, &result, error)) {
        saving_reassure(&keeper, &live.frames, error);
        return false;
    }
    /* The time for which the window stayed open afterwards is no part of the work. */
    print_result(&live, &options, &result,
                 (double)(live.latest_frame_time - start) / G_USEC_PER_SEC);
    return track_report_verdict(&job, error);
}

int main(int argc, char **argv)
{
    return program_main_single("slabvox-view", view_command, argc, argv);
}
