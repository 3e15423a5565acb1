/* What a program that fuses a scan, or meshes a saved map, prints on success. */
#ifndef HOST_CLI_SUMMARY_H
#define HOST_CLI_SUMMARY_H

#include "host/cli/map_files.h"
#include "host/cli/result.h"

JsonObject *summary_to_json(const fusion *job, const fusion_result *result,
                            const GPtrArray *warnings, const map_files *files, double seconds);
void summary_print(const fusion *job, const fusion_result *result, double seconds);

/* One or the other, as the options ask, and the files that were written. Without a scan, `warnings`
 * may be NULL. */
void summary_report(const fusion *job, const fusion_result *result, const GPtrArray *warnings,
                    const map_files *files, double seconds);

#endif
