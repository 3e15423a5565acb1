/* The second pass of marching cubes: write each block's vertices and triangles. Blocks come in the
 * order of their keys, so the mesh does not depend on rows or threads. */
#ifndef VOXELGRID_MESH_EMIT_H
#define VOXELGRID_MESH_EMIT_H

#include "plugin/voxelgrid/mesh.h"
#include "plugin/voxelgrid/mesh_classify.h"
#include "plugin/voxelgrid/mesh_vertices.h"

enum { VG_MAX_CELL_TRIANGLES = 5 };

typedef struct vg_emit_args {
    vg_blocks blocks;
    uint32_t min_weight;
    hc_extent extent; /* the surfaces */
    const vg_surface *surfaces;
    const hc_pair *order; /* sorted */
    uint64_t *starts;     /* by rank: the first vertex, and in the high half the first triangle */
    vg_vertex_arrays vertices;
    uint32_t *triangles; /* NULL for none, like the next */
    vg_piece *pieces;    /* by rank. With these, each block has its own vertices */
} vg_emit_args;

/* Fills `starts` with each block's counts, ready to be summed. */
HC_FN void vg_rank_counts(const vg_emit_args *args, hc_index rank)
{
    const uint32_t total = args->surfaces[args->order[rank.flat].value].total;
    args->starts[rank.flat] = (total & 0xFFFF) | (uint64_t)(total >> 16) << 32;
}
HC_EACH_KERNEL(vg_rank_counts, vg_emit_args)

typedef struct vg_emitter {
    vg_surface surface;
    /* The eight blocks that own the edges of this block's cells, numbered like a cell's corners. */
    const vg_surface *owners[8];
    uint32_t first_vertices[8];
    uint16_t vertices[3 * VG_EDGE * VG_LINES];             /* line << 5 | bit of `edges` */
    uint16_t triangles[VG_MAX_CELL_TRIANGLES * VG_VOXELS]; /* line << 6 | x << 3 | which */
} vg_emitter;

/* The rank of the block with this key, or of one near it if it has no surface. */
HC_FN uint32_t vg_rank_of(const vg_emit_args *args, uint64_t packed_key, uint32_t at_least)
{
    uint32_t low = at_least;
    uint32_t high = args->extent.size[0] - 1;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (args->order[middle].key < packed_key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Lists the block's vertices and triangles, so that threads can take one each. */
HC_FN void vg_list_elements(vg_emitter *emitter)
{
    const vg_surface *surface = &emitter->surface;
    HC_FOR_ITEMS (line, VG_LINES) {
        uint32_t vertex = surface->before[line] & 0xFFFF;
        HC_FOR_BITS (bit, surface->edges[line]) {
            emitter->vertices[vertex++] = (uint16_t)(line << 5 | bit);
        }
        uint32_t triangle = surface->before[line] >> 16;
        HC_FOR_BITS (x, surface->cells[line]) {
            const int count = vg_cell_case(surface, line, x)[0];
            for (int i = 0; i < count; i++) {
                emitter->triangles[triangle++] = (uint16_t)(line << 6 | x << 3 | i);
            }
        }
    }
}

/* Writes the indices of the vertices of one of the block's triangles. */
HC_FN void vg_write_triangle(const vg_emitter *emitter, bool is_piece, int code, uint32_t *corners)
{
    const vg_point cell = {code >> 3 & 7, (code >> 6) % VG_SPAN, (code >> 6) / VG_SPAN};
    const uint8_t *edges = &vg_cell_case(&emitter->surface, code >> 6, cell.x)[1 + 3 * (code & 7)];
    const int within = is_piece ? 2 * VG_EDGE - 1 : VG_EDGE - 1; /* a piece owns all its edges */
    HC_UNROLL
    for (int corner = 0; corner < 3; corner++) {
        const int edge = edges[corner];
        const vg_point start = {cell.x + (edge & 1), cell.y + (edge >> 1 & 1),
                                cell.z + (edge >> 2 & 1)};
        const int owner = (start.x > within) | (start.y > within) << 1 | (start.z > within) << 2;
        const int line = (start.y & within) + VG_SPAN * (start.z & within);
        const uint32_t earlier_bits = (1U << ((edge >> 3) * VG_SPAN + (start.x & within))) - 1;
        const vg_surface *surface = emitter->owners[owner];
        corners[corner] = emitter->first_vertices[owner] + (surface->before[line] & 0xFFFF) +
                          hc_count_bits(surface->edges[line] & earlier_bits);
    }
}

HC_FN void vg_find_owners(const vg_emit_args *args, hc_key key, uint32_t rank, vg_emitter *emitter)
{
    HC_FOR_ITEMS (owner, 8) {
        const uint64_t packed =
            vg_pack_key(key.x + (owner & 1), key.y + (owner >> 1 & 1), key.z + (owner >> 2));
        const uint32_t owner_rank = vg_rank_of(args, packed, rank);
        emitter->owners[owner] = &args->surfaces[args->order[owner_rank].value];
        emitter->first_vertices[owner] = (uint32_t)args->starts[owner_rank];
    }
}

HC_FN void vg_emit(const vg_emit_args *args, uint32_t rank)
{
    HC_SCRATCH vg_emitter emitter;
    const hc_pair entry = args->order[rank];
    const hc_key key = vg_unpack_key(entry.key);
    hc_group_copy(&emitter.surface, &args->surfaces[entry.value], sizeof(vg_surface));
    if (args->pieces && hc_is_leader()) {
        emitter.owners[0] = &emitter.surface;
        emitter.first_vertices[0] = 0;
    } else if (!args->pieces && args->triangles) {
        vg_find_owners(args, key, rank, &emitter);
    }
    hc_barrier();
    const uint32_t row = emitter.surface.signs.rows[VG_OWN_BLOCK];
    vg_prefetch_block(&args->blocks, row);
    vg_list_elements(&emitter);
    hc_barrier();

    const vg_field field = {&args->blocks, emitter.surface.signs.rows, args->min_weight};
    const uint64_t start = args->starts[rank];
    const uint32_t total = emitter.surface.total;
    const vg_piece piece = {key,        0, (uint32_t)start, total & 0xFFFF, (uint32_t)(start >> 32),
                            total >> 16};
    HC_FOR_PACKETS (first, piece.vertex_count) {
        vg_write_vertices(&field, key, &emitter.vertices[first],
                          hc_lanes_below((uint64_t)first, piece.vertex_count), &args->vertices,
                          piece.first_vertex + (uint64_t)first);
    }
    HC_FOR_ITEMS (i, args->triangles ? piece.triangle_count : 0) {
        vg_write_triangle(&emitter, args->pieces != NULL, emitter.triangles[i],
                          &args->triangles[3 * (piece.first_triangle + (uint64_t)i)]);
    }
    if (args->pieces && hc_is_leader()) {
        args->pieces[rank] = piece;
        args->blocks.states[row].has_had_piece = 1;
    }
}
HC_KERNEL(vg_emit, vg_emit_args)

#endif
