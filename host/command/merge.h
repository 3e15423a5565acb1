#ifndef HOST_COMMAND_MERGE_H
#define HOST_COMMAND_MERGE_H

#include "host/scan/error.h"

#define MERGE_PURPOSE "Add saved maps together"

bool merge_command(int argc, char **argv, GError **error);

#endif
