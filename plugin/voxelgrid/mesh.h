/* A grid's surface as triangles or points: whole, what has changed of it, or part by part. */
#ifndef VOXELGRID_MESH_H
#define VOXELGRID_MESH_H

#include "plugin/voxelgrid/grid.h"

/* Three floats a vertex twice, three bytes a vertex or nothing, three uint32 a triangle; and for
 * pieces, a vg_piece each and the keys of those that have vanished. Then each channel that is asked
 * for. */
enum {
    VG_POSITIONS,
    VG_NORMALS,
    VG_COLORS,
    VG_TRIANGLES,
    VG_PIECES,
    VG_VANISHED,
    VG_VERTEX_CHANNELS,
    VG_MESH_ARRAYS = VG_VERTEX_CHANNELS + VG_MAX_CHANNELS
};

typedef struct vg_piece {
    hc_key key;
    uint32_t reserved;
    uint32_t first_vertex, vertex_count, first_triangle, triangle_count;
} vg_piece;

typedef enum vg_mesh_form { VG_AS_ONE_MESH, VG_AS_POINTS, VG_AS_PIECES } vg_mesh_form;

typedef struct vg_mesh_request {
    vg_mesh_form form;
    uint32_t min_weight;
    uint64_t since; /* for pieces: a revision whose later removals are not forgotten. Else 0 */
    uint32_t channel_mask;
} vg_mesh_request;

typedef struct vg_mesher {
    vg_grid *grid;
    /* Entries found last time, in the whole grid and in a change, which size the next scratch. */
    uint32_t whole_entries, changed_entries;
} vg_mesher;

/* Allocates `arrays` on the device and fills them. Release them even on failure. */
bool vg_extract_mesh(vg_mesher *mesher, const vg_mesh_request *request,
                     hc_buffer arrays[VG_MESH_ARRAYS]);

/* The pieces of the blocks that were active at one revision. The grid may change between parts. */
typedef struct vg_mesh_stream {
    vg_mesh_request request;
    size_t scratch_bytes; /* enough for any one block, its channels aside */
    uint64_t revision;
    hc_buffer keys;
    uint32_t count, done, step; /* blocks: in all, so far, and to try next */
} vg_mesh_stream;

/* Release stream->keys afterwards, even on failure. */
bool vg_stream_start(vg_grid *grid, const vg_mesh_request *request, size_t scratch_bytes,
                     vg_mesh_stream *stream);

/* As vg_extract_mesh, for the next part. The stream ends when `done` reaches `count`. */
bool vg_stream_next(vg_grid *grid, vg_mesh_stream *stream, hc_buffer arrays[VG_MESH_ARRAYS]);

#endif
