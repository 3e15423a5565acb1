/* A scan, a saved map or both, and the loaded plugin, with the options applied to all. */
#ifndef HOST_CLI_FUSION_H
#define HOST_CLI_FUSION_H

#include "host/cli/course.h"
#include "host/cli/fusion_options.h"
#include "host/cli/plugin.h"
#include "host/scan/scan.h"

typedef struct fusion {
    const fusion_options *options;
    scan *source; /* NULL for a saved map alone */
    svx_plugin plugin;
    svx_map *map;          /* the loaded one, or else NULL until frames are fed */
    svx_map_desc map_desc; /* the loaded map's; or the options', completed from the scan */
    double max_depth;      /* metres: the options', or else the sensor's */
    course *fed;           /* grows with each frame; only the thread that feeds may read it */
} fusion;

/* `job` starts zeroed, and is closed whether or not this succeeds. */
bool fusion_open(fusion *job, const fusion_options *options, GError **error);
void fusion_close(fusion *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fusion, fusion_close)

bool fusion_create_map(const fusion *job, const svx_map_desc *desc, svx_map **map, GError **error);

size_t fusion_frame_count(const fusion *job);
bool fusion_tracks(const fusion *job);
bool fusion_has_color(const fusion *job); /* the map has, whatever the frames have */

/* For the mesh or the points at the options' weight. */
svx_mesh_desc fusion_mesh_desc(const fusion *job, svx_memory memory);

/* "pixels" or "points". */
const char *fusion_sample_name(const fusion *job);

/* Queues the scan's frame `index` with the job's range and weighting: for removal, if the options
 * say so. A refusal names its files. */
bool fusion_integrate(const fusion *job, svx_map *map, size_t index, const observation *seen,
                      svx_ticket *ticket, GError **error);

/* The same for the next frame of the job's course and map, after tracking if the options say so. */
bool fusion_advance(const fusion *job, const observation *seen, GError **error);

/* Wait for one frame, or for all, of a map that was given the scan's frames in order. They name a
 * frame that was refused. One that tracking lost succeeds, and leaves the report as it is. */
bool fusion_wait(const fusion *job, svx_map *map, size_t index, GError **error);
bool fusion_wait_for_report(const fusion *job, svx_map *map, size_t index, svx_frame_report *report,
                            GError **error);
bool fusion_flush(const fusion *job, svx_map *map, GError **error);

#endif
