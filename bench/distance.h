#ifndef BENCH_DISTANCE_H
#define BENCH_DISTANCE_H

#include "host/scan/error.h"

#define BENCH_DISTANCE_PURPOSE "Time the distance field and recording free space"

bool bench_distance(int argc, char **argv, GError **error);

#endif
