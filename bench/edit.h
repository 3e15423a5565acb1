#ifndef BENCH_EDIT_H
#define BENCH_EDIT_H

#include "host/scan/error.h"

#define BENCH_EDIT_PURPOSE "Time saving, removing, merging, forgetting and paging on a scan"

bool bench_edit(int argc, char **argv, GError **error);

#endif
