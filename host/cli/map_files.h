/* The files that a fused map can be saved as: the options that name them, and writing them. */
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

/* As fusion_options_parse, with the options for these files, --load, --remove, --track and
 * --free-space besides;
 * `extra` may be NULL. Fails for a file that has the wrong extension or cannot be written. */
bool map_files_parse(map_files *files, fusion_options *options, const char *purpose,
                     const GOptionEntry *extra, int argc, char **argv, GError **error);

/* The same on top of fusion_options_parse_map, with --min-weight and without --save and
 * --trajectory. */
bool map_files_parse_export(map_files *files, fusion_options *options, const char *purpose,
                            int argc, char **argv, GError **error);

/* All of them or none, SAVED_MAP aside. `mesh` is the map's, as fusion_result_measure gives it. */
bool map_files_write(map_files *files, const fusion *job, svx_map *map, const svx_mesh *mesh,
                     GError **error);

/* Prints a line for each file, and returns whether there were any. */
bool map_files_print(const map_files *files);

/* Fails if an output other than the saved map would replace the loaded one. Parsing checks this. */
bool map_files_spare_input(const map_files *files, const fusion_options *options, GError **error);

/* Once the job is open: fails if the slice's options do not suit the voxels, or if --trajectory has
 * no poses to write or would replace those that are read. */
bool map_files_suit_job(const map_files *files, const fusion *job, GError **error);

void map_files_clear(map_files *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(map_files, map_files_clear)

#endif
