#include "host/command/info.h"

#include "host/cli/fusion.h"
#include "host/cli/map_report.h"

#include <errno.h>
#include <sys/stat.h>

static bool measure_file(const char *path, uint64_t *bytes, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return HOST_FAIL(error, "cannot read %s: %s", path, g_strerror(errno));
    }
    *bytes = (uint64_t)status.st_size;
    return true;
}

static void print_info(const char *path, uint64_t bytes, const svx_map_info *info, uint64_t digest)
{
    const double *min = info->bounds.min;
    const double *max = info->bounds.max;
    g_autofree char *size = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
    printf("File    %s, %s, format %u\n", path, size, info->file_format);
    map_report_print(info, digest);
    printf("Voxels  %s colour, truncated at %g voxels\n",
           info->flags & SVX_MAP_NO_COLOR ? "without" : "with", info->truncation);
    printf("Exact   geometry %s, colour %s\n", info->geometry_exact ? "yes" : "no",
           info->color_exact ? "yes" : "no");
    if (info->blocks > 0) {
        printf("Bounds  (%.10g, %.10g, %.10g) to (%.10g, %.10g, %.10g) m\n", min[0], min[1], min[2],
               max[0], max[1], max[2]);
    }
}

bool info_command(int argc, char **argv, GError **error)
{
    g_auto(fusion_options) options = fusion_options_default();
    g_auto(fusion) job = {0};
    svx_map_info info;
    uint64_t digest = 0;
    uint64_t bytes = 0;
    if (!fusion_options_parse_map(&options, INFO_PURPOSE, NULL, argc, argv, error) ||
        !fusion_open(&job, &options, error) ||
        !plugin_map_state(&job.plugin, job.map, &info, &digest, error) ||
        !measure_file(options.load_path, &bytes, error)) {
        return false;
    }
    if (!options.common.json) {
        print_info(options.load_path, bytes, &info, digest);
        return true;
    }
    g_autoptr(JsonObject) report = map_report_to_json(&info, digest);
    json_object_set_int_member(report, "file_bytes", (gint64)bytes);
    json_object_set_int_member(report, "format", info.file_format);
    print_json(report);
    return true;
}
