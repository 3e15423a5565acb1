/* What a grid's channels are, and where they lie in a block's row of words.
 *
 * They follow each other. A vector has a count for each voxel, and then each voxel's sums side by
 * side, as pixels and results have them. A label has a ballot for each voxel. No count, and no
 * ballot's total, is above the grid's max_weight. */
#ifndef VOXELGRID_CHANNELS_CHANNEL_H
#define VOXELGRID_CHANNELS_CHANNEL_H

#include "plugin/voxelgrid/blocks.h"

enum {
    VG_MAX_CHANNEL_SIZE = 512,
    VG_CHANNEL_NAME_BYTES = 32,
    VG_BALLOT_SLOTS = 4,
    VG_NO_LABEL = 65535,
    VG_HALF_SPAN = 32767 /* a component is kept in steps, from minus this to plus this */
};

enum { VG_VECTOR, VG_LABEL };

/* As the host defines one, and as a file holds it. */
typedef struct vg_channel_desc {
    char name[VG_CHANNEL_NAME_BYTES];
    uint32_t kind, size;
    double min, max;
} vg_channel_desc;

typedef struct vg_channel_set {
    uint32_t count;
    vg_channel_desc items[VG_MAX_CHANNELS];
} vg_channel_set;

/* Also gives the set its one spelling: defaults filled in, and zeros in all that is unused. */
bool vg_check_channels(vg_channel_set *set, hc_error *error);

uint32_t vg_channel_words(const vg_channel_set *set); /* of a block */

size_t vg_channel_output_bytes(const vg_channel_desc *desc); /* of an element that is read */

/* A channel as kernels see it. A label counts as one component in steps of 1. */
typedef struct vg_channel {
    bool is_label;
    int size;
    uint32_t start;   /* words into a block's row */
    uint32_t inexact; /* its bit among the grid's */
    float min, max, step, steps_per_unit;
} vg_channel;

typedef struct vg_channels {
    int count;
    vg_channel items[VG_MAX_CHANNELS];
} vg_channels;

vg_channels vg_channels_of(const vg_channel_set *set);

HC_FN int32_t *vg_counts_of(const vg_blocks *blocks, const vg_channel *channel, uint32_t row)
{
    return vg_channel_row(blocks, row) + channel->start;
}

HC_FN int32_t *vg_sums_of(const vg_blocks *blocks, const vg_channel *channel, uint32_t row,
                          int voxel)
{
    return vg_counts_of(blocks, channel, row) + VG_VOXELS + voxel * channel->size;
}

#endif
