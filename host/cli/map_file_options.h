/* The options that name a map's files, and the checks that come before any work is spent. */
#ifndef HOST_CLI_MAP_FILE_OPTIONS_H
#define HOST_CLI_MAP_FILE_OPTIONS_H

#include "host/cli/map_files.h"

/* As fusion_options_parse, with the options for these files, --load, --remove, --track and
 * --free-space besides. `extra` may be NULL. Fails for a file that has the wrong extension or
 * cannot be written. */
bool map_files_parse(map_files *files, fusion_options *options, const char *purpose,
                     const GOptionEntry *extra, int argc, char **argv, GError **error);

/* The same on top of fusion_options_parse_map, with --min-weight and without --save and
 * --trajectory. */
bool map_files_parse_export(map_files *files, fusion_options *options, const char *purpose,
                            int argc, char **argv, GError **error);

/* Fails if an output other than the saved map would replace the loaded one. Parsing checks this. */
bool map_files_spare_input(const map_files *files, const fusion_options *options, GError **error);

/* Once the job is open: fails if the slice's options do not suit the voxels, or if --trajectory has
 * no poses to write or would replace those that are read. */
bool map_files_suit_job(const map_files *files, const fusion *job, GError **error);

#endif
