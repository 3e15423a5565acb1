/* How voxels are stored, and the map as kernels see it.
 *
 * A voxel holds integer sums, not means. Addition commutes, so the map does not depend on the order
 * of frames, on how they are batched, or on the device. */
#ifndef VOXELGRID_BLOCKS_H
#define VOXELGRID_BLOCKS_H

#include "hashcore/slab_hash.h"

enum {
    VG_EDGE = 8,
    VG_VOXELS = VG_EDGE * VG_EDGE * VG_EDGE,
    VG_MAX_KEY = (1 << 17) - 1, /* further out, float positions cannot resolve a voxel's inside */

    VG_TRUNCATION_UNITS = 32767, /* the truncation distance, as the TSDF sums count it */
    VG_MAX_WEIGHT = 65535,
    VG_MAX_OBSERVATION_WEIGHT = 16,

    /* A colour word is red, green and blue sums from the low end, then their count. */
    VG_COLOR_SUM_BITS = 18,
    VG_COUNT_SHIFT = 3 * VG_COLOR_SUM_BITS,
    VG_MAX_COLOR_COUNT = 1023,

    VG_MAX_CHANNELS = 8, /* of the host's own; see channels/channel.h */

    VG_KEY_BITS = 21,
    VG_KEY_BIAS = 1 << (VG_KEY_BITS - 1),

    VG_PAGE_ROWS = 128, /* share one revision, so that a search for changes can pass them over */
    VG_NO_COLOR_GREY = 128
};

/* The bit that a packed key leaves free. Keys that have it sort after all others. */
#define VG_KEY_FLAG ((uint64_t)1 << 3 * VG_KEY_BITS)

typedef struct vg_tsdf_block {
    alignas(64) int32_t voxels[VG_VOXELS];
} vg_tsdf_block;

typedef struct vg_weight_block {
    alignas(64) uint16_t voxels[VG_VOXELS];
} vg_weight_block;

typedef struct vg_color_block {
    alignas(64) uint64_t voxels[VG_VOXELS];
} vg_color_block;

typedef struct vg_block_state {
    /* A bit for each frame of the current batch that touches the block, a count of the current
     * cloud's rays that do, or a mark while a selection is being made. Zero at other times. */
    alignas(32) uint32_t marks;
    uint32_t active; /* some voxel has weight; other rows count as absent everywhere */
    /* Where its rays start among the current cloud's. For a free row, its position on the table's
     * heap, XOR the row. */
    uint32_t place;
    uint32_t outline : 30;      /* 1 + its item's index, or 0; see outliner.h */
    uint32_t has_had_piece : 1; /* some host was given a mesh piece of it */
    uint32_t may_be_empty : 1; /* it lost its last weight, and is erased before anything reads it */
    uint64_t born, changed;    /* the revisions that made it active, and that last changed it */
} vg_block_state;

typedef struct vg_selection_counts {
    uint32_t all, changed;
} vg_selection_counts;

typedef struct vg_counters {
    uint64_t hand; /* the pager's */
    /* These four are zero between batches. */
    uint32_t work_count, sorted_rays, in_view, misfit;
    uint32_t active;  /* blocks */
    uint32_t inexact; /* VG_INEXACT_* bits */
    vg_selection_counts selected;
} vg_counters;

enum {
    VG_INEXACT_GEOMETRY = 1,
    VG_INEXACT_COLOR = 2,
    VG_INEXACT_CHANNEL = 4, /* the first channel's; the others' follow */
    VG_ALL_INEXACT = (VG_INEXACT_CHANNEL << VG_MAX_CHANNELS) - 1
};

/* Further bits of the table's shortage, for a batch that more rows would not help. */
enum {
    VG_OVER_BUDGET = 2 * HC_STALLED, /* it touches more blocks than the budget holds */
    VG_MISFIT = 4 * HC_STALLED       /* it cannot be removed exactly */
};

typedef struct vg_blocks {
    hc_table_view table;
    vg_block_state *states; /* these four by row */
    vg_tsdf_block *tsdf;
    vg_weight_block *weight;
    vg_color_block *color; /* NULL in a map without colour */
    uint32_t *work;        /* the rows that the current batch touches, or of the latest selection */
    uint64_t *page_revisions; /* the latest change to any of VG_PAGE_ROWS rows */
    vg_counters *counters;
    uint32_t resident_rows;  /* later ones lie in host memory */
    uint32_t budget_rows;    /* the most that a batch may touch; no fewer than are resident */
    uint32_t max_weight;     /* VG_MAX_WEIGHT if there is no cap */
    float voxel_size;        /* metres */
    float truncation;        /* metres */
    float units_per_metre;   /* of the TSDF sums */
    double voxels_per_metre; /* float would misplace a point far from the origin */
    double origin[3];        /* metres */
    int32_t *channels;       /* by row */
    uint32_t channel_words;  /* of a row; 0 in a map without channels */
} vg_blocks;

/* Ascends by z, then y, then x. */
HC_ANYWHERE uint64_t vg_pack_key(int32_t x, int32_t y, int32_t z)
{
    return (uint64_t)(z + VG_KEY_BIAS) << 2 * VG_KEY_BITS |
           (uint64_t)(y + VG_KEY_BIAS) << VG_KEY_BITS | (uint64_t)(x + VG_KEY_BIAS);
}

HC_ANYWHERE hc_key vg_unpack_key(uint64_t packed)
{
    const uint64_t mask = (1U << VG_KEY_BITS) - 1;
    hc_key key = {(int32_t)(packed & mask) - VG_KEY_BIAS,
                  (int32_t)(packed >> VG_KEY_BITS & mask) - VG_KEY_BIAS,
                  (int32_t)(packed >> 2 * VG_KEY_BITS & mask) - VG_KEY_BIAS};
    return key;
}

HC_FN hc_key vg_key_at(const vg_blocks *blocks, uint64_t row)
{
    const int32_t *words = &blocks->table.keys[HC_TAG_WORDS * row];
    const hc_key key = {words[0], words[1], words[2]};
    return key;
}

HC_FN int32_t *vg_channel_row(const vg_blocks *blocks, uint32_t row)
{
    return blocks->channels + (size_t)row * blocks->channel_words;
}

HC_FN uint64_t vg_packed_key_at(const vg_blocks *blocks, uint64_t row)
{
    const hc_key key = vg_key_at(blocks, row);
    return vg_pack_key(key.x, key.y, key.z);
}

/* The key's row, or HC_NONE, while nothing changes the table. */
HC_FN uint32_t vg_find_in(const hc_table_view *table, hc_key key)
{
    const hc_query query = hc_query_int3(key);
    hc_probe probe = hc_start_probe(table, key);
    return hc_search_row(table, &query, HC_ALONE, &probe);
}

HC_FN uint32_t vg_find(const vg_blocks *blocks, hc_key key)
{
    return vg_find_in(&blocks->table, key);
}

HC_FN uint32_t vg_find_active(const vg_blocks *blocks, hc_key key)
{
    uint32_t row = vg_find(blocks, key);
    return row != HC_NONE && blocks->states[row].active ? row : HC_NONE;
}

/* 0 if none of them has changed after revision `since`. */
HC_FN uint32_t vg_rows_of_changed_page(const vg_blocks *blocks, uint32_t page, uint64_t since)
{
    const uint32_t rows = blocks->table.capacity - page * VG_PAGE_ROWS;
    return blocks->page_revisions[page] > since ? HC_MIN(rows, (uint32_t)VG_PAGE_ROWS) : 0;
}

HC_FN void vg_prefetch_geometry(const vg_blocks *blocks, uint32_t row)
{
    hc_group_prefetch(&blocks->tsdf[row], sizeof(vg_tsdf_block));
    hc_group_prefetch(&blocks->weight[row], sizeof(vg_weight_block));
}

HC_FN void vg_prefetch_block(const vg_blocks *blocks, uint32_t row)
{
    vg_prefetch_geometry(blocks, row);
    if (blocks->color) {
        hc_group_prefetch(&blocks->color[row], sizeof(vg_color_block));
    }
}

HC_FN uint64_t vg_pack_color(uint32_t red, uint32_t green, uint32_t blue, uint32_t count)
{
    return red | (uint64_t)green << VG_COLOR_SUM_BITS | (uint64_t)blue << 2 * VG_COLOR_SUM_BITS |
           (uint64_t)count << VG_COUNT_SHIFT;
}

HC_FN uint32_t vg_color_count(uint64_t color)
{
    return (uint32_t)(color >> VG_COUNT_SHIFT);
}

HC_FN uint32_t vg_color_sum(uint64_t color, int channel)
{
    return (uint32_t)(color >> channel * VG_COLOR_SUM_BITS) & ((1U << VG_COLOR_SUM_BITS) - 1);
}

/* 0 to 255; 0 if no colour was seen. */
HC_FN float vg_color_mean(uint64_t color, int channel)
{
    return (float)(int32_t)vg_color_sum(color, channel) /
           (float)HC_MAX((int32_t)vg_color_count(color), 1);
}

/* In units of which the truncation is VG_TRUNCATION_UNITS; 0 if never observed. */
HC_FN float vg_distance_mean(int32_t tsdf, int32_t weight)
{
    return (float)tsdf / hc_max((float)weight, 1.0F);
}

HC_FN float vg_in_metres(const vg_blocks *blocks, float units)
{
    return units / (float)VG_TRUNCATION_UNITS * blocks->truncation;
}

HC_FN float vg_mix(float from, float to, float share)
{
    return from + share * (to - from);
}

HC_ANYWHERE float vg_squared_length(const float vector[3])
{
    return vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2];
}

HC_FN int vg_floor(float value)
{
    const int truncated = (int)value;
    return truncated - (value < (float)truncated);
}

/* Rounds a value that is not negative. */
HC_FN uint32_t vg_round(float value)
{
    return (uint32_t)(int32_t)(value + 0.5F);
}

#endif
