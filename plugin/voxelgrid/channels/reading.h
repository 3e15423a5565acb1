/* Gives a grid's channels at points or voxels. */
#ifndef VOXELGRID_CHANNELS_READING_H
#define VOXELGRID_CHANNELS_READING_H

#include "plugin/voxelgrid/query.h"

typedef struct vg_channel_outputs {
    uint32_t wanted; /* a bit for each */
    hc_rows items[VG_MAX_CHANNELS];
} vg_channel_outputs;

typedef enum vg_places_kind { VG_AT_POINTS, VG_IN_BLOCKS, VG_IN_BOX } vg_places_kind;

typedef struct vg_places {
    vg_places_kind kind;
    hc_rows array;       /* the points, or the blocks' keys */
    hc_rows depths;      /* optional, for points: floats, with 0 for a point that is none */
    uint32_t min_weight; /* that all voxels around a point must have; may be 0 */
    vg_voxel_box box;
} vg_places;

/* The outputs are complete on return. Does nothing if none is wanted. */
bool vg_read_channels(vg_grid *grid, const vg_places *places, const vg_channel_outputs *outputs);

/* Rays must leave their hits where kernels can reach them, even if the host wants none. Starts
 * zeroed. */
typedef struct vg_hit_buffers {
    hc_stand_ins stand_ins;
    hc_buffer depths, positions;
    vg_places places;
} vg_hit_buffers;

/* These two go around a cast, whose two outputs the first may replace. If any channel is wanted,
 * the second follows even if that or the cast has failed. */
bool vg_catch_hits(vg_grid *grid, const vg_channel_outputs *outputs, hc_rows *depths,
                   hc_rows *positions, vg_hit_buffers *hits);
bool vg_read_hits(vg_grid *grid, const vg_channel_outputs *outputs, vg_hit_buffers *hits,
                  bool cast);

#endif
