#ifndef HOST_CLI_DIAGNOSIS_H
#define HOST_CLI_DIAGNOSIS_H

#include "host/cli/result.h"

/* Fails if the mesh is empty, naming the likely cause and the option that mends it. Warns on
 * standard error if there is a mesh although most frames lost nearly all their pixels. */
bool diagnose(const fusion *job, svx_map *map, const fusion_result *result, GError **error);

#endif
