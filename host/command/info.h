#ifndef HOST_COMMAND_INFO_H
#define HOST_COMMAND_INFO_H

#include "host/scan/error.h"

#define INFO_PURPOSE "Check a saved map, and describe it"

bool info_command(int argc, char **argv, GError **error);

#endif
