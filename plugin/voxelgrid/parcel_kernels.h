/* The kernels behind parcel.c. */
#ifndef VOXELGRID_PARCEL_KERNELS_H
#define VOXELGRID_PARCEL_KERNELS_H

#include "plugin/voxelgrid/parcel.h"
#include "plugin/voxelgrid/voxel.h"

enum { VG_EMPTY_BLOCK = 1, VG_UNSOUND_VOXEL = 2 };

typedef struct vg_parcel_args {
    vg_blocks blocks;
    const hc_key *keys; /* of the shipment's blocks */
    char *parcels;
    vg_shipment layout; /* its sizes only */
    uint32_t count;
    uint64_t revision; /* vg_unpack_block only, like the next */
    uint32_t *faults;
} vg_parcel_args;

/* The parcel that holds a block, as a grid of its own without a table. */
HC_FN vg_blocks vg_parcel_at(const vg_parcel_args *args, uint32_t block)
{
    const uint32_t each = args->layout.parcel_blocks;
    const uint32_t count = HC_MIN(args->count - block / each * each, each);
    char *start = args->parcels + block / each * args->layout.parcel_stride;
    vg_blocks parcel = HC_ZEROED;
    parcel.tsdf = (vg_tsdf_block *)start;
    parcel.weight = (vg_weight_block *)(parcel.tsdf + count);
    parcel.color = args->blocks.color ? (vg_color_block *)(parcel.weight + count) : NULL;
    parcel.table.keys = (int32_t *)(start + count * (args->layout.block_bytes - sizeof(hc_key)));
    parcel.channel_words = args->blocks.channel_words;
    parcel.channels = parcel.table.keys - (size_t)count * parcel.channel_words;
    return parcel;
}

HC_FN void vg_copy_channels(const vg_blocks *to, uint32_t to_row, const vg_blocks *from,
                            uint32_t from_row)
{
    if (to->channel_words > 0) {
        hc_group_copy(vg_channel_row(to, to_row), vg_channel_row(from, from_row),
                      to->channel_words * sizeof(int32_t));
    }
}

HC_FN void vg_pack_block(const vg_parcel_args *args, uint32_t block)
{
    const vg_blocks parcel = vg_parcel_at(args, block);
    const uint32_t place = block % args->layout.parcel_blocks;
    const uint32_t row = vg_find(&args->blocks, args->keys[block]);
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        vg_store_voxel(&parcel, place, hc_slot_item(slot),
                       vg_load_voxel(&args->blocks, row, hc_slot_item(slot)));
    }
    vg_copy_channels(&parcel, place, &args->blocks, row);
    if (hc_is_leader()) {
        ((hc_key *)parcel.table.keys)[place] = args->keys[block];
    }
}
HC_SCRATCHLESS_KERNEL(vg_pack_block, vg_parcel_args)

HC_FN void vg_unpack_block(const vg_parcel_args *args, uint32_t block)
{
    const vg_blocks *blocks = &args->blocks;
    const vg_blocks parcel = vg_parcel_at(args, block);
    const uint32_t place = block % args->layout.parcel_blocks;
    const uint32_t row = vg_find(blocks, args->keys[block]);
    uint32_t weights = 0;
    uint32_t unsound = 0;
    HC_FOR_SLOTS (slot, VG_VOXELS) {
        const vg_voxel voxel = vg_load_voxel(&parcel, place, hc_slot_item(slot));
        vg_store_voxel(blocks, row, hc_slot_item(slot), voxel);
        weights |= voxel.weight;
        unsound |= !vg_is_sound_geometry(voxel.tsdf, voxel.weight) |
                   !vg_is_sound_color(voxel.color) |
                   (HC_MAX(voxel.weight, vg_color_count(voxel.color)) > blocks->max_weight);
    }
    vg_copy_channels(blocks, row, &parcel, place);
    const bool has_weight = hc_group_any(weights != 0);
    if (unsound || !has_weight) {
        hc_atomic_or(args->faults, unsound ? VG_UNSOUND_VOXEL : VG_EMPTY_BLOCK);
    }
    vg_conclude_change(blocks, row, has_weight, args->revision);
}
HC_KERNEL(vg_unpack_block, vg_parcel_args)

#endif
