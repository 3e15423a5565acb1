/* The first two steps in one kernel, for a frame that is a batch by itself and that its host may be
 * waiting for. A group touches the blocks of the tile that it has just prepared. */
#ifndef VOXELGRID_LONE_FRAME_H
#define VOXELGRID_LONE_FRAME_H

#include "plugin/voxelgrid/prepare.h"
#include "plugin/voxelgrid/touch.h"

typedef struct vg_lone_frame_args {
    vg_prepare_args prepare;
    vg_claims claims;
    vg_receipt *tally;
} vg_lone_frame_args;

HC_FN void vg_prepare_and_touch(const vg_lone_frame_args *args, uint32_t group)
{
    HC_SCRATCH vg_patch patch;
    const vg_frame *frame = &args->prepare.frame;
    const vg_corner tile = vg_tile_corner(frame, group);
    const int cells = VG_TILE_WIDTH / VG_CELL_SIDE;
    const vg_toucher toucher = {&args->claims, *frame, false, 1, tile.left, tile.top, cells, cells};
    const bool is_short = hc_is_leader() && vg_is_short(&args->claims.blocks);
    vg_prepare_tile(&args->prepare, group, false);
    vg_touch_cells(&toucher, is_short, &patch, args->tally);
}
HC_DENSE_KERNEL(vg_prepare_and_touch, vg_lone_frame_args, 5)

#endif
