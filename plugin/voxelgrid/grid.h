/* A voxel grid's storage: blocks of sums in the rows of a slab hash. */
#ifndef VOXELGRID_GRID_H
#define VOXELGRID_GRID_H

#include "hashcore/table.h"
#include "plugin/voxelgrid/blocks.h"
#include "plugin/voxelgrid/removals.h"

enum { VG_ANSWER_BYTES = 64 };

typedef struct vg_grid_desc {
    double voxel_size; /* metres */
    double truncation; /* voxels */
    double origin[3];  /* metres */
    bool has_color;
    uint64_t initial_blocks; /* 0 for the default */
    uint64_t max_blocks;     /* 0 for what the device holds */
} vg_grid_desc;

// clang-format off
#define VG_ORIGIN_OF(desc) {(desc)->origin[0], (desc)->origin[1], (desc)->origin[2]}
// clang-format on

typedef struct vg_grid {
    hc_device *device;
    vg_grid_desc desc;
    hc_table table;
    hc_buffer counters, page_revisions;
    uint64_t revision; /* counts the frames submitted and the erasures */
    vg_removals removals;
    hc_mirror answers; /* the small results of one query at a time */
} vg_grid;

/* Destroy the grid even if creating it fails. */
bool vg_grid_create(vg_grid *grid, hc_device *device, const vg_grid_desc *desc);
void vg_grid_destroy(vg_grid *grid);

/* Zeroes the answers, and returns where kernels write them; NULL on failure. */
void *vg_grid_ask(vg_grid *grid);

/* Waits for the answers. */
bool vg_grid_answer(vg_grid *grid, void *answers, size_t bytes);

/* The grid for kernels; out of date once it has grown. */
vg_blocks vg_grid_blocks(const vg_grid *grid);

#endif
