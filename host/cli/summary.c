#include "host/cli/summary.h"

#include "host/cli/framing.h"

static JsonArray *texts_to_json(const GPtrArray *texts)
{
    JsonArray *array = json_array_new();
    for (guint i = 0; i < texts->len; i++) {
        g_autofree char *valid = g_utf8_make_valid(texts->pdata[i], -1); /* paths are any bytes */
        json_array_add_string_element(array, valid);
    }
    return array;
}

JsonObject *summary_to_json(const fusion *job, const fusion_result *result,
                            const GPtrArray *warnings, double seconds)
{
    const scan *source = job->source;
    JsonObject *object = fusion_result_to_json(job, result);
    float up[3];
    framing_up(source, up);
    size_t skipped = 0;
    for (skip_cause cause = 0; cause < SKIP_CAUSES; cause++) {
        skipped += source->skipped[cause];
    }
    json_object_set_string_member(object, "layout", source->layout);
    json_object_set_array_member(object, "assumptions", texts_to_json(source->assumptions));
    json_object_set_int_member(object, "skipped", (gint64)skipped);
    json_object_set_array_member(object, "warnings", texts_to_json(warnings));
    json_object_set_array_member(object, "up", triple_to_json((double[]){up[0], up[1], up[2]}));
    json_object_set_double_member(object, "seconds", seconds);
    return object;
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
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
    const double *origin = job->map_desc.origin;
    print_scan(job->source);
    printf("Fused   %" PRIu64 " frame%s %s colour in %.2f s\n", info->frames_fused,
           plural(info->frames_fused), job->source->has_color ? "with" : "without", seconds);
    device_report_print(DEVICE_REPORT(info));
    print_pixels(job->source->kind, &info->pixels);
    printf("Map     %" PRIu64 " blocks of %g m voxels, digest " DIGEST_FORMAT "\n", info->blocks,
           info->voxel_size, result->digest);
    if (origin[0] != 0 || origin[1] != 0 || origin[2] != 0) {
        printf("        its origin is (%.12g, %.12g, %.12g); files are in the poses' world\n",
               origin[0], origin[1], origin[2]);
    }
    if (!info->geometry_exact || !info->color_exact) {
        printf("        some voxels were seen too often to keep their %s sums exact, so the digest "
               "depends on the order of the frames\n",
               info->geometry_exact ? "colour" : "distance");
    }
    printf("Mesh    %" PRIu64 " vertices, %" PRIu64 " triangles, %.2f square metres\n",
           result->vertices, result->triangles, result->area);
}
