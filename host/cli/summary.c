#include "host/cli/summary.h"

#include "host/cli/framing.h"

JsonObject *summary_to_json(const fusion *job, const fusion_result *result, double seconds)
{
    JsonObject *object = fusion_result_to_json(job, result);
    float up[3];
    framing_up(job->source, up);
    JsonArray *components = json_array_new();
    for (int axis = 0; axis < 3; axis++) {
        json_array_add_double_element(components, up[axis]);
    }
    json_object_set_array_member(object, "up", components);
    json_object_set_double_member(object, "seconds", seconds);
    return object;
}

static void print_pixels(const svx_pixel_counts *pixels)
{
    double percent = 100 / (double)(pixels->used + pixels->invalid + pixels->too_near +
                                    pixels->too_far + pixels->flying);
    printf("Pixels  %.1f%% used, %.1f%% invalid, %.1f%% too near, %.1f%% too far, %.1f%% on depth "
           "edges\n",
           (double)pixels->used * percent, (double)pixels->invalid * percent,
           (double)pixels->too_near * percent, (double)pixels->too_far * percent,
           (double)pixels->flying * percent);
}

void summary_print(const fusion *job, const fusion_result *result, double seconds)
{
    const svx_map_info *info = &result->info;
    printf("Fused   %" PRIu64 " frame%s %s colour in %.2f s\n", info->frames_fused,
           info->frames_fused == 1 ? "" : "s", job->source->has_color ? "with" : "without",
           seconds);
    device_report_print(DEVICE_REPORT(info));
    print_pixels(&info->pixels);
    printf("Map     %" PRIu64 " blocks of %g m voxels, digest " DIGEST_FORMAT "\n", info->blocks,
           info->voxel_size, result->digest);
    if (!info->geometry_exact || !info->color_exact) {
        printf("        some voxels were seen too often to keep their %s sums exact, so the digest "
               "depends on the order of the frames\n",
               info->geometry_exact ? "colour" : "distance");
    }
    printf("Mesh    %" PRIu64 " vertices, %" PRIu64 " triangles, %.2f square metres\n",
           result->vertices, result->triangles, result->area);
}
