#ifndef BENCH_LARGE_H
#define BENCH_LARGE_H

#include "host/scan/error.h"

#define BENCH_LARGE_PURPOSE "Time a large generated map, which may outgrow a memory budget"

bool bench_large(int argc, char **argv, GError **error);

#endif
