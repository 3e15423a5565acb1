/* Calls into the hash table that fail the test unless they succeed. */
#ifndef TESTS_PLUGIN_HASHES_H
#define TESTS_PLUGIN_HASHES_H

#include "tests/plugin/buffers.h"

#define ONE_BUCKET SVX_MAX_HASH_ROWS /* as keys_per_bucket */

typedef svx_status (*batch_slot)(svx_hash *hash, const svx_hash_batch *batch, svx_error *error);
typedef svx_status (*list_slot)(svx_hash *hash, svx_memory memory, const svx_u32_list **list,
                                svx_error *error);

/* Takes fields of svx_hash_desc. The hash is on the tested device. */
#define NEW_HASH(...) new_hash((svx_hash_desc){__VA_ARGS__})
svx_hash *new_hash(svx_hash_desc desc);

svx_hash_info hash_info_of(svx_hash *hash);
const svx_u32_list *list_of(svx_hash *hash, list_slot slot, svx_memory memory);

/* A copy, for g_free, of `bytes` at `offset` in a buffer that svx_hash_info points to. */
void *read_hash_buffer(const void *buffer, size_t offset, size_t bytes);

#define AUTO_HASH __attribute__((cleanup(destroy_hash_at))) svx_hash *
#define AUTO_U32_LIST __attribute__((cleanup(release_at))) const svx_u32_list *
void destroy_hash_at(svx_hash **hash);

#endif
