/* The sizes that benchmarks report. */
#ifndef BENCH_SIZES_H
#define BENCH_SIZES_H

#include "slabvox.h"

double voxel_bytes(const svx_map_info *info); /* of the active blocks */
double mesh_bytes(const svx_mesh *mesh);
double file_bytes(const char *path); /* 0 if there is no such file */

#endif
