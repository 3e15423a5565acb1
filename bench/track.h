#ifndef BENCH_TRACK_H
#define BENCH_TRACK_H

#include "host/scan/error.h"

#define BENCH_TRACK_PURPOSE "Time tracking a scan, and measure its error"

bool bench_track(int argc, char **argv, GError **error);

#endif
