#ifndef BENCH_START_H
#define BENCH_START_H

#include "host/scan/error.h"

#define BENCH_START_PURPOSE "Time the steps from the program's start to a first mesh"

bool bench_start(int argc, char **argv, GError **error);

#endif
