/* The first two passes of the distance transform, along x and y, which take each z by itself. A
 * warp's threads take the 32 lines of one tile's width. */
#ifndef DISTANCE_SHEETS_H
#define DISTANCE_SHEETS_H

#include "plugin/voxelgrid/distance/envelope.h"

/* The sites of 32 voxels along x. A rank is twice the way to a site, plus 1 if it is sheltered. */
typedef struct vg_site_word {
    alignas(16) uint32_t sites;
    uint32_t sheltered;
    int before, after; /* the best ranks of sites in other words, from the first and last voxel */
} vg_site_word;

/* Sizes are in words along x, and in voxels along y and z. */
typedef struct vg_sheets {
    hc_extent extent;    /* vg_link_words only */
    vg_site_word *words; /* [x][z][y] */
    int words_size[3];
    uint32_t *stacks; /* [x][z][y][32], for the target's x */
    uint32_t *costs;  /* the target: [x][y][z][32] */
    int first[2];     /* of the target, among the words; along y it may lie outside them */
    int size[2];
    int range; /* voxels */
} vg_sheets;

enum { VG_LINES_PER_GROUP = HC_CUDA_GROUP_THREADS / VG_TILE_EDGE, VG_NO_RANK = 1 << 20 };

HC_ANYWHERE size_t vg_word_index(const vg_sheets *sheets, int x, int y, int z)
{
    return ((size_t)x * (size_t)sheets->words_size[2] + (size_t)z) * (size_t)sheets->words_size[1] +
           (size_t)y;
}

HC_FN size_t vg_cost_index(const vg_sheets *sheets, int x, int y, int z)
{
    return (((size_t)x * (size_t)sheets->size[1] + (size_t)y) * (size_t)sheets->words_size[2] +
            (size_t)z) *
           VG_TILE_EDGE;
}

HC_FN int vg_most_cost(const vg_sheets *sheets)
{
    return 2 * sheets->range * sheets->range + 1;
}

/* The best ranks from voxel x among the sites up to it, and from it on. */
HC_FN int vg_rank_before(const vg_site_word *word, int x)
{
    const uint32_t sites = word->sites & ((2U << x) - 1);
    const int site = hc_highest_bit(sites | 1);
    return sites ? 2 * (x - site) + (int)(word->sheltered >> site & 1) : word->before + 2 * x;
}

HC_FN int vg_rank_after(const vg_site_word *word, int x)
{
    const uint32_t sites = word->sites >> x << x;
    const int site = hc_lowest_bit(sites | 1U << 31);
    return sites ? 2 * (site - x) + (int)(word->sheltered >> site & 1)
                 : word->after + 2 * (VG_TILE_EDGE - 1 - x);
}

/* The best rank among the words within range on one side, where `way` is -1 or 1. */
HC_FN int vg_rank_beyond(const vg_sheets *sheets, const vg_site_word *word, int x, int way)
{
    const ptrdiff_t stride = way * (ptrdiff_t)vg_word_index(sheets, 1, 0, 0);
    const int words = HC_MIN(way < 0 ? x : sheets->words_size[0] - 1 - x,
                             (sheets->range + VG_TILE_EDGE - 1) / VG_TILE_EDGE);
    HC_ROLLED
    for (int passed = 0; passed < words; passed++) {
        word += stride;
        const vg_site_word other = {word->sites, word->sheltered, 0, 0};
        if (other.sites) {
            return 2 * (passed * VG_TILE_EDGE + 1) +
                   (way < 0 ? vg_rank_before(&other, VG_TILE_EDGE - 1) : vg_rank_after(&other, 0));
        }
    }
    return VG_NO_RANK;
}

/* For each word of the target's x: those at one x, by that x. */
HC_FN void vg_link_words(const vg_sheets *sheets, hc_index index)
{
    const int x = sheets->first[0] + (int)index.at[1];
    vg_site_word *word = &sheets->words[vg_word_index(sheets, x, 0, 0) + index.at[0]];
    word->before = vg_rank_beyond(sheets, word, x, -1);
    word->after = vg_rank_beyond(sheets, word, x, 1);
}
HC_EACH_KERNEL(vg_link_words, vg_sheets)

HC_FN int vg_cost_along_x(const vg_site_word *word, int x, int range)
{
    const int rank = HC_MIN(vg_rank_before(word, x), vg_rank_after(word, x));
    const int way = HC_MIN(rank >> 1, range + 1);
    return way <= range ? 2 * way * way + (rank & 1) : (int)VG_NO_COST;
}

/* For the lines from x on. */
HC_FN void vg_sweep_lines_along_y(const vg_sheets *sheets, int column, int z, int x)
{
    const vg_site_word *words =
        &sheets->words[vg_word_index(sheets, sheets->first[0] + column, 0, z)];
    vg_envelopes lines = HC_ZEROED;
    lines.stacks = sheets->stacks + vg_word_index(sheets, column, 0, z) * VG_TILE_EDGE + x;
    int costs[VG_EDGE][HC_LANES]; /* several loads at a time */
    HC_ROLLED
    for (int start = 0; start < sheets->words_size[1]; start += VG_EDGE) {
        HC_UNROLL
        for (int i = 0; i < VG_EDGE; i++) {
            const vg_site_word word = words[start + i];
            HC_FOR_LANES (lane) {
                costs[i][lane] = vg_cost_along_x(&word, x + lane, sheets->range);
            }
        }
        HC_UNROLL
        for (int i = 0; i < VG_EDGE; i++) {
            vg_envelopes_add(&lines, start + i, costs[i]);
        }
    }
    vg_envelopes_finish(&lines);
    uint32_t *results = sheets->costs + vg_cost_index(sheets, column, 0, z) + x;
    const size_t stride = vg_cost_index(sheets, 0, 1, 0);
    for (int y = 0; y < sheets->size[1]; y++, results += stride) {
        vg_envelopes_at(&lines, sheets->first[1] + y, vg_most_cost(sheets), costs[0]);
        HC_FOR_LANES (lane) {
            results[lane] = (uint32_t)costs[0][lane];
        }
    }
}

HC_FN void vg_sweep_along_y(const vg_sheets *sheets, uint32_t group)
{
    HC_FOR_PACKETS (item, HC_CUDA_GROUP_THREADS) {
        const int line = (int)group * VG_LINES_PER_GROUP + item / VG_TILE_EDGE;
        if (line < sheets->size[0] * sheets->words_size[2]) {
            vg_sweep_lines_along_y(sheets, line / sheets->words_size[2],
                                   line % sheets->words_size[2], item % VG_TILE_EDGE);
        }
    }
}
HC_SCRATCHLESS_KERNEL(vg_sweep_along_y, vg_sheets)

/* In voxels, without a sign. */
HC_FN float vg_distance_of_cost(int cost)
{
    return sqrtf((float)(cost >> 1)) + 0.5F;
}

/* ---- In sheets.c ---- */

typedef struct vg_sheet_memory {
    hc_buffer words, stacks, costs;
} vg_sheet_memory;

size_t vg_sheets_bytes(const vg_sheets *sheets);

/* Gives memory, without any sites, to sheets whose sizes are set. words_size[1] is a multiple of 8,
 * and at most VG_MAX_LINE. Release it even on failure. */
bool vg_sheets_allocate(hc_device *device, vg_sheets *sheets, vg_sheet_memory *memory);
void vg_sheets_release(hc_device *device, vg_sheet_memory *memory);

/* Fills in the costs, once the sites are there. */
bool vg_sheets_sweep(hc_device *device, const vg_sheets *sheets);

#endif
