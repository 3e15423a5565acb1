/* --trajectory: the poses of the fused frames, as TUM lines that --poses reads back. It is easily
 * mistaken for --poses, so it never destroys poses. */
#ifndef HOST_CLI_TRAJECTORY_FILE_H
#define HOST_CLI_TRAJECTORY_FILE_H

#include "host/cli/fusion.h"

/* The lines for the first `count` steps of the job's course. */
char *trajectory_file_text(const fusion *job, size_t count);

/* Fails if `path` names a file that holds anything but such lines. If it holds those, `earlier`
 * gets them. Takes NULL. */
bool trajectory_file_check(const char *path, char **earlier, GError **error);

#endif
