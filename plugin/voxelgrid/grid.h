/* A voxel grid's storage: blocks of sums in the rows of a slab hash. */
#ifndef VOXELGRID_GRID_H
#define VOXELGRID_GRID_H

#include "hashcore/table.h"
#include "plugin/voxelgrid/channels/channel.h"
#include "plugin/voxelgrid/removals.h"

enum { VG_ANSWER_BYTES = 64 };

#define VG_BUDGET_NAME "the memory budget" /* for messages */

typedef struct vg_grid_desc {
    double voxel_size; /* metres */
    double truncation; /* voxels */
    double origin[3];  /* metres */
    bool has_color, carves, records_air;
    uint32_t max_weight; /* below VG_MAX_WEIGHT; 0 for no cap */
    vg_channel_set channels;

    bool may_page;
    uint64_t initial_blocks, max_blocks, budget_bytes, max_host_bytes; /* 0 for the default */
} vg_grid_desc;

// clang-format off
#define VG_ORIGIN_OF(desc) {(desc)->origin[0], (desc)->origin[1], (desc)->origin[2]}
// clang-format on

typedef struct vg_grid {
    hc_device *device;
    vg_grid_desc desc;
    hc_table table;
    hc_table air;          /* see distance/air_view.h; it has no capacity unless air is recorded */
    uint32_t budget_rows;  /* as planned; fewer are resident if the device ran out earlier */
    uint32_t rows_dropped; /* since all inactive ones were last freed */
    hc_buffer counters, page_revisions;
    uint64_t revision; /* counts the frames submitted and the edits */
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

size_t vg_block_bytes(const vg_grid_desc *desc); /* of its voxels */

/* The most rows that will lie in the device's own memory. */
uint32_t vg_grid_resident_rows(const vg_grid *grid);

static inline bool vg_grid_is_paged(const vg_grid *grid)
{
    return grid->table.view.capacity > vg_grid_resident_rows(grid);
}

/* For memory of kernels that grows with the grid. If that is paged and the device has none left, it
 * is pinned host memory. */
bool vg_grid_allocate(vg_grid *grid, hc_buffer *buffer, size_t bytes);

/* Both take VG_INEXACT_* bits, and wait. */
bool vg_read_inexact(vg_grid *grid, uint32_t *inexact);
bool vg_write_inexact(vg_grid *grid, uint32_t inexact);

/* The grid for kernels; out of date once it has grown. */
vg_blocks vg_grid_blocks(const vg_grid *grid);

#endif
