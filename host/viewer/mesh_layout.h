/* Decides where each piece of the mesh lies in the drawing thread's buffers, and packs changed
 * pieces for them. It needs no OpenGL, so all work for each piece stays on the fusing thread. */
#ifndef HOST_VIEWER_MESH_LAYOUT_H
#define HOST_VIEWER_MESH_LAYOUT_H

#include "host/scan/error.h"
#include "host/viewer/range_pool.h"
#include "slabvox.h"

/* One slot of a page. A piece takes one range: its vertices, and then its 16-bit indices. */
typedef struct mesh_vertex {
    float position[3]; /* metres */
    int8_t normal[4];  /* in 127ths; the fourth pads */
    uint8_t color[4];  /* the fourth pads */
} mesh_vertex;

/* The pieces of one page by ascending key, as glMultiDrawElementsBaseVertex takes them. */
typedef struct page_draws {
    GArray *index_counts;   /* of int32_t */
    GArray *index_offsets;  /* of uintptr_t: bytes from the start of the page */
    GArray *first_vertices; /* of int32_t */
} page_draws;

/* What brings the pages from one revision to the next. Starts zeroed. */
typedef struct mesh_patch {
    mesh_vertex *slots; /* the content of all runs, one after the other */
    GArray *runs;       /* of slot_range: where that goes */
    GArray *pages;      /* of page_draws: everything to draw afterwards */
    GArray *outline;    /* of int32_t[3]: the keys of pieces spread evenly over the whole mesh */
    uint64_t changed_pieces;
    uint64_t pieces, triangles; /* of the whole mesh */
} mesh_patch;

void mesh_patch_clear(mesh_patch *patch);

typedef struct mesh_layout {
    range_pool pool;
    GTree *pieces;
} mesh_layout;

/* A page must have room for the largest piece. */
mesh_layout mesh_layout_make(uint32_t page_slots);
void mesh_layout_clear(mesh_layout *layout);

/* `changed` is in host memory. A failure leaves the layout as it was. */
bool mesh_layout_update(mesh_layout *layout, const svx_pieces *changed, mesh_patch *patch,
                        GError **error);

#endif
