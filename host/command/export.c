#include "host/command/export.h"

#include "host/cli/map_file_options.h"
#include "host/cli/summary.h"

bool export_command(int argc, char **argv, GError **error)
{
    gint64 start = g_get_monotonic_time();
    g_auto(fusion_options) options = fusion_options_default();
    g_auto(map_files) files = {0};
    g_auto(fusion) job = {0};
    if (!map_files_parse_export(&files, &options, EXPORT_PURPOSE, argc, argv, error) ||
        !fusion_open(&job, &options, error) || !map_files_suit_job(&files, &job, error)) {
        return false;
    }
    fusion_result result;
    const svx_mesh *mesh = NULL;
    bool written = fusion_result_measure(&job, job.map, &result, &mesh, error) &&
                   map_files_write(&files, &job, job.map, mesh, error);
    job.plugin.api->release(mesh);
    if (written) {
        summary_report(&job, &result, NULL, &files, seconds_since(start));
    }
    return written;
}
