#ifndef BENCH_SENSORS_H
#define BENCH_SENSORS_H

#include "host/scan/error.h"

#define BENCH_SENSORS_PURPOSE "Time image sizes, lenses, weights and LiDAR scans on generated input"

bool bench_sensors(int argc, char **argv, GError **error);

#endif
