/* What a fused map came to, and the JSON that describes it. */
#ifndef HOST_CLI_RESULT_H
#define HOST_CLI_RESULT_H

#include "host/cli/framing.h"
#include "host/cli/fusion.h"
#include "host/cli/map_report.h"

typedef struct fusion_result {
    svx_map_info info; /* as it was before meshing */
    uint64_t vertices, triangles;
    double area; /* square metres */
    uint64_t digest;
    stance upright;
} fusion_result;

/* How the job's map stands, going by what the scan tells and by its mesh or points. */
stance fusion_stance(const fusion *job, const svx_mesh *surface);

/* Meshes the map into host memory at the options' weight. The caller releases `mesh`. */
bool fusion_result_measure(const fusion *job, svx_map *map, fusion_result *result,
                           const svx_mesh **mesh, GError **error);

/* The settings and the result, for the caller to add to. */
JsonObject *fusion_result_to_json(const fusion *job, const fusion_result *result);

#endif
