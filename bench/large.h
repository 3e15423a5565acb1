#ifndef BENCH_LARGE_H
#define BENCH_LARGE_H

#include "host/scan/error.h"

#define BENCH_LARGE_PURPOSE "Time a generated map that outgrows its memory budget"

bool bench_large(int argc, char **argv, GError **error);

#endif
