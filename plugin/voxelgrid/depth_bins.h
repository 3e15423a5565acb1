/* Tells each tile of an image at which depths there may be surface, so that its rays can leave out
 * the rest. The depth range is cut into bins, and each outline sets the bits of its own.
 *
 * Tiles come in levels, each four times as wide as the last. An outline goes into the finest level
 * at which it covers only a few, so that one close to the camera costs no more than any other. */
#ifndef VOXELGRID_DEPTH_BINS_H
#define VOXELGRID_DEPTH_BINS_H

#include "plugin/voxelgrid/outline.h"

enum {
    VG_BIN_WORDS = 4,
    VG_BINS = 32 * VG_BIN_WORDS,
    VG_FINEST_TILE_SHIFT = 3, /* 8x8 pixels */
    VG_MAX_TILES_ACROSS = 12, /* that one outline covers */
    VG_MAX_LEVELS = 5,

    VG_BINNED_TOGETHER = 16,                                          /* outlines for each group */
    VG_BIN_SHARERS = HC_MAX(HC_GROUP_THREADS / VG_BINNED_TOGETHER, 1) /* threads for each */
};

typedef struct vg_bin_tile {
    alignas(16) uint32_t words[VG_BIN_WORDS];
} vg_bin_tile;

typedef struct vg_depth_bins {
    vg_frustum frustum; /* with its depth range cut down to the map's */
    float bin_depth;    /* metres */
    int levels;
    int level_starts[VG_MAX_LEVELS]; /* tiles */
    vg_bin_tile *tiles;
} vg_depth_bins;

HC_ANYWHERE int vg_tile_shift(int level)
{
    return VG_FINEST_TILE_SHIFT + 2 * level;
}

HC_ANYWHERE int vg_tiles_across(int pixels, int level)
{
    return ((pixels - 1) >> vg_tile_shift(level)) + 1;
}

HC_FN vg_bin_tile *vg_bin_tile_at(const vg_depth_bins *bins, int level, int column, int row)
{
    return &bins->tiles[bins->level_starts[level] +
                        row * vg_tiles_across(bins->frustum.width, level) + column];
}

HC_FN int vg_bin_of(const vg_depth_bins *bins, float depth)
{
    const float bin = (depth - bins->frustum.near) / bins->bin_depth;
    return (int)hc_min(hc_max(bin, 0.0F), (float)(VG_BINS - 1));
}

HC_FN float vg_bin_start(const vg_depth_bins *bins, int bin)
{
    return bins->frustum.near + (float)bin * bins->bin_depth;
}

/* The bins of a pixel, from all levels. */
HC_FN vg_bin_tile vg_bins_at(const vg_depth_bins *bins, int u, int v)
{
    vg_bin_tile all = HC_ZEROED;
    HC_UNROLL
    for (int level = 0; level < VG_MAX_LEVELS; level++) {
        if (level < bins->levels) {
            const int shift = vg_tile_shift(level);
            const vg_bin_tile tile = *vg_bin_tile_at(bins, level, u >> shift, v >> shift);
            HC_UNROLL
            for (int word = 0; word < VG_BIN_WORDS; word++) {
                all.words[word] |= tile.words[word];
            }
        }
    }
    return all;
}

/* Takes the lowest run of set bins out of a tile. Returns false if there is none. */
HC_FN bool vg_take_run(vg_bin_tile *tile, int *first, int *end)
{
    uint32_t carry = 0;
    uint32_t taken = 0;
    *first = VG_BINS;
    HC_UNROLL
    for (int word = 0; word < VG_BIN_WORDS; word++) { /* adding its lowest bit clears a run */
        const uint32_t bits = tile->words[word];
        const bool starts = bits != 0 && *first == VG_BINS;
        *first = starts ? 32 * word + hc_lowest_bit(bits) : *first;
        const uint32_t sum = bits + (starts ? bits & -bits : carry);
        carry = sum < bits;
        tile->words[word] = bits & sum;
        taken += hc_count_bits(bits & ~sum);
    }
    *end = *first + (int)taken;
    return taken > 0;
}

typedef struct vg_bin_args {
    vg_outlines outlines;
    vg_depth_bins bins;
} vg_bin_args;

/* Does this thread's share of the rows of tiles. */
HC_FN void vg_bin_outline(const vg_depth_bins *bins, const vg_outline *outline, int sharer)
{
    vg_footprint seen;
    if (!outline->in_use || !vg_project_box(&bins->frustum, outline->key, outline->box, &seen)) {
        return;
    }
    const int side = (int)hc_max(seen.high[0] - seen.low[0], seen.high[1] - seen.low[1]);
    int level = 0;
    while (level + 1 < bins->levels && side >> vg_tile_shift(level) >= VG_MAX_TILES_ACROSS) {
        level++;
    }
    const int shift = vg_tile_shift(level);
    const float blur = 0.01F * bins->frustum.voxel_size + 1e-5F * seen.high[2];
    const int first = vg_bin_of(bins, seen.low[2] - blur);
    const int last = vg_bin_of(bins, seen.high[2] + blur);
    for (int word = first / 32; word <= last / 32; word++) {
        const uint32_t bits = UINT32_MAX << HC_MAX(first - 32 * word, 0) &
                              UINT32_MAX >> HC_MAX(32 * word + 31 - last, 0);
        for (int y = ((int)seen.low[1] >> shift) + sharer; y <= (int)seen.high[1] >> shift;
             y += VG_BIN_SHARERS) {
            for (int x = (int)seen.low[0] >> shift; x <= (int)seen.high[0] >> shift; x++) {
                hc_atomic_or(&vg_bin_tile_at(bins, level, x, y)->words[word], bits);
            }
        }
    }
}

HC_FN void vg_bin_outlines(const vg_bin_args *args, uint32_t group)
{
    HC_FOR_ITEMS (item, VG_BINNED_TOGETHER * VG_BIN_SHARERS) {
        const uint32_t index = group * VG_BINNED_TOGETHER + (uint32_t)item / VG_BIN_SHARERS;
        if (index < args->outlines.room) {
            vg_bin_outline(&args->bins, &args->outlines.items[index], item % VG_BIN_SHARERS);
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_bin_outlines, vg_bin_args)

#endif
