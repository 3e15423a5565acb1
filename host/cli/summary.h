/* What a program that fuses a scan prints on success. */
#ifndef HOST_CLI_SUMMARY_H
#define HOST_CLI_SUMMARY_H

#include "host/cli/result.h"

JsonObject *summary_to_json(const fusion *job, const fusion_result *result,
                            const GPtrArray *warnings, double seconds);
void summary_print(const fusion *job, const fusion_result *result, double seconds);

#endif
