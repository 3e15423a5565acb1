/* Blocks on their way between a grid and a file or another device, in parcels of host memory.
 *
 * A parcel holds vg_parcel_blocks blocks, or the last ones, by ascending key: all their TSDF sums,
 * then weights, colours and channels if the grid has them, and keys. A file stores parcels as they
 * are. */
#ifndef VOXELGRID_PARCEL_H
#define VOXELGRID_PARCEL_H

#include "plugin/voxelgrid/grid.h"

enum { VG_MOST_PARCELS = 16 }; /* of a shipment */

uint32_t vg_parcel_blocks(const vg_grid_desc *desc);

/* Some parcels, one after another. They are moved together, and can be compressed side by side. */
typedef struct vg_shipment {
    hc_buffer bytes, keys;
    size_t block_bytes; /* its key included */
    uint32_t parcel_blocks;
    size_t parcel_stride;  /* bytes; keeps each aligned */
    uint32_t most_parcels; /* at a time */
    uint32_t total, done;  /* blocks: in all, and of the earlier shipments */
    uint32_t blocks;       /* in this one */
    uint64_t last_key;     /* packed; of those unpacked so far */
} vg_shipment;

/* Takes the memory for a grid of `total` blocks. Clear it even on failure. */
bool vg_shipment_start(vg_grid *grid, uint32_t total, vg_shipment *shipment);
void vg_shipment_clear(vg_grid *grid, vg_shipment *shipment);

/* Moves on to the first or the next blocks, and returns the number of their parcels. */
uint32_t vg_shipment_next(vg_shipment *shipment);

hc_buffer vg_parcel(const vg_shipment *shipment, uint32_t index);

/* Fills the shipment from a grid, whose sorted keys are in `keys`. Complete on return. */
bool vg_pack(vg_grid *grid, const hc_buffer *keys, const vg_shipment *shipment);

/* Adds the shipment to a grid that holds only the earlier ones. Trusts nothing in it: fails with
 * HC_BAD_FORMAT, after which the grid is of no use. */
bool vg_unpack(vg_grid *grid, vg_shipment *shipment);

#endif
