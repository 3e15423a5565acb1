#include "host/cli/summary.h"

#include "host/cli/track_report.h"

static void add_scan(const scan *source, JsonObject *object)
{
    size_t skipped = 0;
    for (skip_cause cause = 0; cause < SKIP_CAUSES; cause++) {
        skipped += source->skipped[cause];
    }
    json_object_set_string_member(object, "layout", source->layout);
    json_object_set_array_member(object, "assumptions", texts_to_json(source->assumptions));
    json_object_set_int_member(object, "skipped", (gint64)skipped);
}

JsonObject *summary_to_json(const fusion *job, const fusion_result *result,
                            const GPtrArray *warnings, const map_files *files, double seconds)
{
    JsonObject *object = fusion_result_to_json(job, result);
    const float *up = result->upright.up;
    if (job->source) {
        add_scan(job->source, object);
        json_object_set_array_member(object, "warnings", texts_to_json(warnings));
    }
    if (fusion_tracks(job)) {
        json_object_set_object_member(object, "tracking", track_report_to_json(job));
    }
    if (files->paths[SLICE_FILE]) {
        json_object_set_object_member(object, "slice", floor_plan_to_json(&files->plan));
    }
    json_object_set_array_member(object, "up", triple_to_json((double[]){up[0], up[1], up[2]}));
    json_object_set_double_member(object, "seconds", seconds);
    return object;
}

static void print_scan(const scan *source)
{
    printf("Layout  %s\n", source->layout);
    for (guint i = 0; i < source->assumptions->len; i++) {
        printf("%-8s%s\n", i == 0 ? "Assumed" : "", (const char *)source->assumptions->pdata[i]);
    }
    for (skip_cause cause = 0; cause < SKIP_CAUSES; cause++) {
        size_t count = source->skipped[cause];
        if (count > 0) {
            printf("Skipped %zu frame%s %s\n", count, plural(count), skip_cause_text(cause));
        }
    }
}

static void print_pixels(scan_kind kind, const svx_pixel_counts *pixels)
{
    double percent = 100 / (double)(pixels->used + pixels->invalid + pixels->too_near +
                                    pixels->too_far + pixels->flying);
    printf("%s  %.1f%% used, %.1f%% invalid, %.1f%% too near, %.1f%% too far",
           kind == SCAN_POINT_CLOUDS ? "Points" : "Pixels", (double)pixels->used * percent,
           (double)pixels->invalid * percent, (double)pixels->too_near * percent,
           (double)pixels->too_far * percent);
    if (kind == SCAN_DEPTH_IMAGES) {
        printf(", %.1f%% on depth edges", (double)pixels->flying * percent);
    }
    putchar('\n');
}

void summary_print(const fusion *job, const fusion_result *result, double seconds)
{
    const svx_map_info *info = &result->info;
    const bool fused = job->source && !job->options->remove;
    if (job->source) {
        print_scan(job->source);
    }
    if (job->options->load_path) {
        printf("Loaded  %s\n", job->options->load_path);
    }
    if (fused) {
        printf("Fused   %" PRIu64 " frame%s %s colour in %.2f s\n", info->frames_fused,
               plural(info->frames_fused), job->source->has_color ? "with" : "without", seconds);
    } else if (job->source) {
        printf("Removed %" PRIu64 " frame%s in %.2f s, as far as they lie from %g to %g m\n",
               info->frames_removed, plural(info->frames_removed), seconds, job->options->min_depth,
               job->max_depth);
    }
    if (fusion_tracks(job)) {
        track_report_print(job);
    }
    device_report_print(DEVICE_REPORT(info));
    if (fused) {
        print_pixels(job->source->kind, &info->pixels);
    }
    map_report_print(info, result->digest);
    printf("Mesh    %" PRIu64 " vertices, %" PRIu64 " triangles, %.2f square metres\n",
           result->vertices, result->triangles, result->area);
}

void summary_report(const fusion *job, const fusion_result *result, const GPtrArray *warnings,
                    const map_files *files, double seconds)
{
    if (job->options->common.json) {
        g_autoptr(JsonObject) object = summary_to_json(job, result, warnings, files, seconds);
        print_json(object);
        return;
    }
    summary_print(job, result, seconds);
    if (!map_files_print(files)) {
        printf(
            "Wrote   nothing; %s--mesh FILE.ply saves the mesh, and --preview FILE.png a picture\n",
            job->source ? "--save FILE.svx keeps the map, " : "");
    }
}
