/* Picks active blocks for a kernel to work on, without the host having to learn which or how many.
 * A selection lists each row once, in no order, and lasts until the next selection or batch. */
#ifndef VOXELGRID_SELECTION_H
#define VOXELGRID_SELECTION_H

#include "plugin/voxelgrid/grid.h"

typedef struct vg_selection {
    const uint32_t *rows; /* on the device; NULL for every row, active or not */
    hc_groups groups;     /* one for each */
} vg_selection;

/* The blocks that were observed after revision `since`. */
bool vg_select_changed(vg_grid *grid, uint64_t since, vg_selection *selection);

/* The blocks whose surface may differ from that at `since`: those that were observed after it, and
 * the neighbours of these and of erased ones. All, if the removals are forgotten. */
bool vg_select_affected(vg_grid *grid, uint64_t since, vg_selection *selection);

/* The blocks at `keys`, which kernels can reach, that were active by revision `born_by`. */
bool vg_select_keys(vg_grid *grid, const hc_rows *keys, uint64_t born_by, vg_selection *selection);

/* For a kernel elsewhere that selects rows: start comes before it, and finish after it if it has
 * used vg_select_row. In between rows are marked, so only launches, which fail for good, may come
 * there. */
bool vg_start_selection(vg_grid *grid);
bool vg_finish_selection(vg_grid *grid, vg_selection *selection);

/* Waits to learn how many rows the latest selection, other than of all, has. */
bool vg_count_selection(vg_grid *grid, uint32_t *count);

#endif
