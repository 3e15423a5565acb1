#include "host/command/info.h"

#include "host/cli/fusion.h"
#include "host/cli/map_report.h"

#include <errno.h>
#include <sys/stat.h>

typedef struct file_facts {
    uint64_t bytes;
    uint32_t format;
} file_facts;

/* Every format starts with eight bytes of magic and its number. */
static bool read_facts(const char *path, file_facts *facts, GError **error)
{
    uint32_t start[3];
    struct stat status;
    FILE *file = fopen(path, "rbe");
    bool known =
        file && fread(start, sizeof start, 1, file) == 1 && fstat(fileno(file), &status) == 0;
    if (known) {
        *facts = (file_facts){(uint64_t)status.st_size, GUINT32_FROM_LE(start[2])};
    } else {
        (void)HOST_FAIL(error, "cannot read %s: %s", path, g_strerror(errno));
    }
    if (file) {
        (void)fclose(file);
    }
    return known;
}

static void print_info(const char *path, const file_facts *facts, const svx_map_info *info,
                       uint64_t digest)
{
    const double *min = info->bounds.min;
    const double *max = info->bounds.max;
    g_autofree char *size = g_format_size_full(facts->bytes, G_FORMAT_SIZE_IEC_UNITS);
    printf("File    %s, %s, format %u\n", path, size, facts->format);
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
    file_facts facts;
    if (!fusion_options_parse_map(&options, INFO_PURPOSE, NULL, argc, argv, error) ||
        !fusion_open(&job, &options, error) ||
        !plugin_map_state(&job.plugin, job.map, &info, &digest, error) ||
        !read_facts(options.load_path, &facts, error)) {
        return false;
    }
    if (!options.common.json) {
        print_info(options.load_path, &facts, &info, digest);
        return true;
    }
    g_autoptr(JsonObject) report = map_report_to_json(&info, digest);
    json_object_set_int_member(report, "file_bytes", (gint64)facts.bytes);
    json_object_set_int_member(report, "format", facts.format);
    print_json(report);
    return true;
}
