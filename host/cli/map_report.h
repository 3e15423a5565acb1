/* What can be said of any map, whether fused, loaded or merged. */
#ifndef HOST_CLI_MAP_REPORT_H
#define HOST_CLI_MAP_REPORT_H

#include "host/cli/report.h"

#include <inttypes.h>

#define DIGEST_FORMAT "%016" PRIx64

JsonObject *map_report_to_json(const svx_map_info *info, uint64_t digest);
void map_report_print(const svx_map_info *info, uint64_t digest);

#endif
