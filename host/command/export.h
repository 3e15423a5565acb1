#ifndef HOST_COMMAND_EXPORT_H
#define HOST_COMMAND_EXPORT_H

#include "host/scan/error.h"

#define EXPORT_PURPOSE "Write a saved map as a mesh, points or a picture"

bool export_command(int argc, char **argv, GError **error);

#endif
