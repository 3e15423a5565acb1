/* A scan and the loaded plugin, with the options applied to both. */
#ifndef HOST_CLI_FUSION_H
#define HOST_CLI_FUSION_H

#include "host/cli/fusion_options.h"
#include "host/cli/plugin.h"
#include "host/scan/scan.h"

typedef struct fusion {
    const fusion_options *options;
    scan *source;
    svx_plugin plugin;
    svx_map_desc map_desc; /* the options', completed from the scan */
    double max_depth;      /* metres, likewise */
} fusion;

/* `job` starts zeroed, and is closed whether or not this succeeds. */
bool fusion_open(fusion *job, const fusion_options *options, GError **error);
void fusion_close(fusion *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fusion, fusion_close)

bool fusion_create_map(const fusion *job, const svx_map_desc *desc, svx_map **map, GError **error);

/* For the mesh or the points at the options' weight. */
svx_mesh_desc fusion_mesh_desc(const fusion *job, svx_memory memory);

/* "pixels" or "points". */
const char *fusion_sample_name(const fusion *job);

/* Queues the scan's frame `index` with the job's range and weighting. A refusal names its files. */
bool fusion_integrate(const fusion *job, svx_map *map, size_t index, const observation *seen,
                      svx_ticket *ticket, GError **error);

/* Wait for one frame, or for all, of a map that was given the scan's frames in order. They name a
 * frame that found no room. */
bool fusion_wait(const fusion *job, svx_map *map, size_t index, GError **error);
bool fusion_flush(const fusion *job, svx_map *map, GError **error);

#endif
