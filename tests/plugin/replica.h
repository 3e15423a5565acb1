/* The mesh that a viewer holds, kept up to date piece by piece. */
#ifndef TESTS_PLUGIN_REPLICA_H
#define TESTS_PLUGIN_REPLICA_H

#include "tests/plugin/voxels.h"

typedef struct replica {
    uint32_t min_weight;
    svx_memory memory;
    svx_revision revision;
    GTree *pieces; /* from a coord to a GArray of triangles */
} replica;

replica *replica_new(uint32_t min_weight, svx_memory memory);
void replica_free(replica *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(replica, replica_free)

/* Fails unless the pieces are laid out and ordered as the header says. */
void replica_apply(replica *self, const svx_pieces *pieces);

/* Extracts and applies the pieces since the replica's revision. */
void replica_catch_up(replica *self, svx_map *map);

/* Compares every bit of every triangle with the whole mesh, and gives their number. */
size_t assert_replica_matches(const replica *self, svx_map *map);

/* Copies of a stream's parts, in host memory. */
GPtrArray *parts_new(void);
int32_t keep_part(void *parts, const svx_pieces *part, double progress); /* an svx_pieces_fn */
void replica_apply_parts(replica *self, const GPtrArray *parts);

coord id_of(const svx_pieces *pieces, size_t index); /* needs host memory */

void assert_pieces_equal(const svx_pieces *a, const svx_pieces *b); /* all but the revision */

#endif
