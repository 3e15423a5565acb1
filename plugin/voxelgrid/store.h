/* A grid as a file. docs/files.md describes the format. */
#ifndef VOXELGRID_STORE_H
#define VOXELGRID_STORE_H

#include "plugin/voxelgrid/file.h"
#include "plugin/voxelgrid/grid.h"

enum { VG_FILE_FORMAT = 2 };

/* For a grid that has no frame queued. */
bool vg_save(vg_grid *grid, const char *path);

/* A file whose settings have been read. Nothing says yet that they are in range. */
typedef struct vg_stored_grid {
    vg_reader reader;
    vg_grid_desc settings; /* without limits */
    uint32_t format, inexact;
    uint64_t blocks;
} vg_stored_grid;

/* Close stored->reader even on failure. */
bool vg_open_stored(const char *path, vg_stored_grid *stored, hc_error *error);

/* Fills a new grid of the stored settings. After a failure it is of no use. */
bool vg_load(vg_grid *grid, vg_stored_grid *stored);

/* Turns `error` into one that calls the file damaged, and returns false. */
bool vg_blame_file(const vg_stored_grid *stored, hc_error *error);

#endif
