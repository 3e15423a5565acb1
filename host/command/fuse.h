#ifndef HOST_COMMAND_FUSE_H
#define HOST_COMMAND_FUSE_H

#include "host/scan/error.h"

#define FUSE_PURPOSE "Fuse a folder of depth or LiDAR frames into a map and a mesh"

bool fuse_command(int argc, char **argv, GError **error);

#endif
