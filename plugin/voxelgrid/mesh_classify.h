/* The first pass of marching cubes: which edges of a block carry a vertex, and which cells carry
 * triangles. It keeps a record only for a block that holds surface.
 *
 * An edge carries a vertex if its sign changes and it borders a meshed cell. In a whole mesh, a
 * block has the vertices of the edges that start at its voxels; as a piece, those of its cells. */
#ifndef VOXELGRID_MESH_CLASSIFY_H
#define VOXELGRID_MESH_CLASSIFY_H

#include "hashcore/each.h"
#include "plugin/voxelgrid/surface_cells.h"

#include "mesh_cases.h"

/* What the second pass needs to know of a block. */
typedef struct vg_surface {
    vg_signs signs;
    uint32_t total;            /* the block's vertices, and in the high half its triangles */
    uint32_t before[VG_LINES]; /* the same, for the lines before this one */
    uint32_t edges[VG_LINES];  /* from vg_vertex_edges */
    uint8_t cells[VG_LINES];   /* bit x: that cell has triangles */
} vg_surface;

typedef struct vg_mesh_totals {
    uint64_t vertices, triangles;
    uint32_t entries; /* blocks with surface, and vanished pieces */
    uint32_t vanished;
} vg_mesh_totals;

typedef struct vg_classify_args {
    vg_blocks blocks;
    const uint32_t *rows; /* by group; NULL for every row */
    uint32_t min_weight;
    bool as_pieces;
    uint64_t since; /* a piece can have vanished only if its block is no younger than this */
    uint32_t room;  /* entries that fit; any more are only counted */
    vg_surface *surfaces;
    hc_pair *order; /* each entry's packed key, with VG_KEY_FLAG if it has vanished, and index */
    vg_mesh_totals *totals;
    hc_extent extent;      /* vg_enter_removed only, like the next */
    const hc_key *removed; /* blocks that are gone */
} vg_classify_args;

/* The number of triangles of cell `x` of a line, and then their edges. */
HC_FN const uint8_t *vg_cell_case(const vg_surface *surface, int line, int x)
{
    const uint16_t *inside = &surface->signs.inside[vg_line_in_apron(line)];
    const int shift = x + 1;
    return vg_cases[(inside[0] >> shift & 3) | (inside[VG_NEXT_Y] >> shift & 3) << 2 |
                    (inside[VG_NEXT_Z] >> shift & 3) << 4 |
                    (inside[VG_NEXT_Y + VG_NEXT_Z] >> shift & 3) << 6];
}

/* Bit VG_SPAN * axis + x: that edge changes sign and borders a meshed cell. Only edges that start
 * at the bits `owned` count. */
HC_FN uint32_t vg_vertex_edges(const vg_apron *apron, const vg_signs *signs, int line,
                               uint32_t owned)
{
    const uint32_t around_y = apron->meshed[line] | apron->meshed[line - VG_NEXT_Z];
    const uint32_t around_z = apron->meshed[line] | apron->meshed[line - VG_NEXT_Y];
    const uint32_t bordering[3] = {around_y | around_z |
                                       apron->meshed[line - VG_NEXT_Y - VG_NEXT_Z],
                                   around_y | around_y << 1, around_z | around_z << 1};
    uint32_t edges = 0;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        if (bordering[axis]) { /* otherwise the edge may end beyond the apron */
            edges |= ((vg_sign_changes(signs, line, axis) & bordering[axis]) >> 1 & owned)
                     << axis * VG_SPAN;
        }
    }
    return edges;
}

HC_FN void vg_count_lines(const vg_apron *apron, bool as_piece, vg_surface *surface)
{
    HC_FOR_ITEMS (line, VG_LINES) {
        const bool in_block = line % VG_SPAN < VG_EDGE && line / VG_SPAN < VG_EDGE;
        const uint32_t own_edges = in_block ? (1U << VG_EDGE) - 1 : 0;
        const uint32_t owned = as_piece ? (1U << VG_SPAN) - 1 : own_edges;
        const uint32_t edges =
            vg_vertex_edges(apron, &surface->signs, vg_line_in_apron(line), owned);
        const uint32_t cells = vg_crossed_cells(apron, &surface->signs, vg_line_in_apron(line));
        uint32_t triangles = 0;
        HC_FOR_BITS (x, cells) {
            triangles += vg_cell_case(surface, line, x)[0];
        }
        surface->edges[line] = edges;
        surface->cells[line] = (uint8_t)cells;
        surface->before[line] = hc_count_bits(edges) | triangles << 16;
    }
}

/* Returns the entry's index. */
HC_FN uint32_t vg_add_entry(const vg_classify_args *args, uint64_t packed_key)
{
    const hc_pair entry = {packed_key, hc_atomic_add(&args->totals->entries, 1)};
    if (entry.value < args->room) {
        args->order[entry.value] = entry;
    }
    return (uint32_t)entry.value;
}

HC_FN void vg_add_vanished(const vg_classify_args *args, hc_key key)
{
    hc_atomic_add(&args->totals->vanished, 1);
    vg_add_entry(args, vg_pack_key(key.x, key.y, key.z) | VG_KEY_FLAG);
}

HC_FN void vg_enter_removed(const vg_classify_args *args, hc_index index)
{
    vg_add_vanished(args, args->removed[index.flat]);
}
HC_EACH_KERNEL(vg_enter_removed, vg_classify_args)

HC_FN void vg_classify(const vg_classify_args *args, uint32_t group)
{
    HC_SCRATCH vg_surface surface;
    HC_SCRATCH vg_apron apron;
    HC_SCRATCH uint32_t index;
    const vg_blocks *blocks = &args->blocks;
    const uint32_t row = args->rows ? args->rows[group] : group;
    const vg_block_state *state = &blocks->states[row];
    if (!state->active) {
        return;
    }
    uint32_t total = 0;
    if (vg_find_meshed_cells(blocks, row, args->min_weight, !args->as_pieces, &apron,
                             &surface.signs)) {
        vg_count_lines(&apron, args->as_pieces, &surface);
        total = hc_group_scan(surface.before, VG_LINES);
    }
    if (total == 0) {
        if (hc_is_leader() && state->has_had_piece && state->born <= args->since) {
            vg_add_vanished(args, vg_key_at(blocks, row));
        }
        return;
    }

    if (hc_is_leader()) {
        surface.total = total;
        hc_atomic_add64(&args->totals->vertices, total & 0xFFFF);
        hc_atomic_add64(&args->totals->triangles, total >> 16);
        index = vg_add_entry(args, vg_packed_key_at(blocks, row));
    }
    hc_barrier();
    if (index < args->room) {
        hc_group_copy(&args->surfaces[index], &surface, sizeof surface);
    }
}
HC_KERNEL(vg_classify, vg_classify_args)

#endif
