/* The end of a map's file: its record of air, if it keeps one. */
#ifndef DISTANCE_AIR_STORE_H
#define DISTANCE_AIR_STORE_H

#include "plugin/voxelgrid/file.h"
#include "plugin/voxelgrid/grid.h"

bool vg_write_air(vg_writer *writer, vg_grid *grid);
bool vg_read_air(vg_reader *reader, vg_grid *grid);

#endif
