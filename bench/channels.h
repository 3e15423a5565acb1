#ifndef BENCH_CHANNELS_H
#define BENCH_CHANNELS_H

#include "host/scan/error.h"

#define BENCH_CHANNELS_PURPOSE "Time fusing and reading channels"

bool bench_channels(int argc, char **argv, GError **error);

#endif
