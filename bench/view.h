#ifndef BENCH_VIEW_H
#define BENCH_VIEW_H

#include "host/scan/error.h"

#define BENCH_VIEW_PURPOSE "Time what a viewer asks of a map: changes, pieces, rays and samples"

bool bench_view(int argc, char **argv, GError **error);

#endif
