/* One run and no warm-up, since the first use of everything is what is timed. */
#include "bench/start.h"

#include "bench/timing.h"
#include "host/cli/fusion.h"
#include "host/cli/report.h"

typedef struct steps {
    JsonObject *report;
    bool print;
    double last_ms; /* by the clock, when the step before ended */
} steps;

/* Always true, to stand in a chain of calls. */
static bool end_step(steps *taken, const char *key)
{
    const double ms = clock_ms() - taken->last_ms;
    taken->last_ms += ms;
    json_object_set_double_member(taken->report, key, ms);
    if (taken->print) {
        printf("%-34s %10.4f\n", key, ms);
    }
    return true;
}

static bool fuse_first_frame(const fusion *job, steps *taken, GError **error)
{
    frame_images images = {0};
    bool fused = scan_read_images(job->source, 0, &images, error);
    if (fused) {
        const observation seen = scan_describe_frame(job->source, 0, &images);
        fused = end_step(taken, "decode_ms") &&
                fusion_integrate(job, job->map, 0, &seen, NULL, error) &&
                fusion_flush(job, job->map, error) && end_step(taken, "first_frame_ms");
    }
    frame_images_clear(&images);
    return fused;
}

static bool extract_first_mesh(const fusion *job, steps *taken, GError **error)
{
    const svx_mesh_desc desc = fusion_mesh_desc(job, SVX_MEMORY_HOST);
    const svx_mesh *mesh = NULL;
    svx_error cause;
    if (!plugin_ok(job->plugin.mesh->extract(job->map, &desc, &mesh, &cause), &cause, error)) {
        return false;
    }
    end_step(taken, "first_mesh_ms");
    json_object_set_int_member(taken->report, "triangles", (gint64)mesh->triangles.count);
    job->plugin.api->release(mesh);
    return true;
}

bool bench_start(int argc, char **argv, GError **error)
{
    g_autoptr(JsonObject) report = json_object_new();
    steps taken = {report, .last_ms = clock_ms()};
    /* Whoever started this process can tell from this how long that took. */
    json_object_set_double_member(report, "monotonic_start", taken.last_ms / 1e3);

    g_auto(fusion_options) options = fusion_options_default();
    if (!fusion_options_parse(&options, BENCH_START_PURPOSE, (const GOptionEntry[]){{0}}, argc,
                              argv, error)) {
        return false;
    }
    taken.print = !options.common.json;
    g_auto(svx_plugin) loaded = {0}; /* ahead of the job's, so that the scan has its own step */
    g_auto(fusion) job = {0};
    const bool timed =
        plugin_load(&options.common, &loaded, error) && end_step(&taken, "load_ms") &&
        fusion_open(&job, &options, error) && end_step(&taken, "open_scan_ms") &&
        fusion_create_map(&job, &job.map_desc, &job.map, error) && end_step(&taken, "create_ms") &&
        fuse_first_frame(&job, &taken, error) && extract_first_mesh(&job, &taken, error);
    if (timed && !taken.print) {
        print_json(report);
    }
    return timed;
}
