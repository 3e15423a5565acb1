/* The files that a fused map can be saved as, and writing them. */
#ifndef HOST_CLI_MAP_FILES_H
#define HOST_CLI_MAP_FILES_H

#include "host/cli/floor_plan.h"

enum {
    MESH_FILE,
    POINTS_FILE,
    BLOCKS_FILE,
    PREVIEW_FILE,
    SLICE_FILE,
    SCREENSHOT_FILE,
    TRAJECTORY_FILE,
    EARLIER_TRAJECTORY_FILE, /* named as it is written */
    SAVED_MAP,
    MAP_FILE_COUNT
};

/* Starts zeroed. */
typedef struct map_files {
    char *paths[MAP_FILE_COUNT];            /* NULL for a file that is not wanted */
    uint32_t preview_width, preview_height; /* pixels */
    image screenshot;                       /* the viewer's, which also sets its path */
    floor_plan_options plan_options;
    floor_plan plan;          /* once it is written */
    char *earlier_trajectory; /* what TRAJECTORY_FILE held, or NULL */
} map_files;

/* All of them or none, SAVED_MAP aside. `mesh` is the map's, as fusion_result_measure gives it. */
bool map_files_write(map_files *files, const fusion *job, svx_map *map, const svx_mesh *mesh,
                     GError **error);

/* Prints a line for each file, and returns whether there were any. */
bool map_files_print(const map_files *files);

void map_files_clear(map_files *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(map_files, map_files_clear)

#endif
