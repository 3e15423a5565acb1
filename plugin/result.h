/* Results: what the host holds until it releases them. */
#ifndef PLUGIN_RESULT_H
#define PLUGIN_RESULT_H

#include "plugin/handle.h"

enum { RESULT_ARRAYS = 6 + SVX_MAX_CHANNELS };

typedef struct result {
    union { /* first, so that the host's pointer is the result's */
        svx_block_list list;
        svx_buffer buffer;
        svx_changes changes;
        svx_mesh mesh;
        svx_pieces pieces;
        svx_raw_view raw;
        svx_u32_list numbers;
    };
    handle *source;
    void (*let_go)(struct result *made); /* of what it holds, within a call on its source */
    svx_memory memory;
    hc_buffer arrays[RESULT_ARRAYS];
    size_t used_bytes[RESULT_ARRAYS];
} result;

/* Within a call on `source`: a zeroed struct of `bytes` that begins with a result, or NULL. */
result *result_new(handle *source, size_t bytes, svx_memory memory, void (*let_go)(result *made));

/* Likewise: if `filled`, turns device arrays into a result in `memory`. Otherwise,
 * and on failure, releases them and returns NULL. */
result *result_make(handle *source, bool filled, hc_buffer arrays[RESULT_ARRAYS],
                    svx_memory memory);

svx_array result_view(const result *made, int array, svx_format format);

/* Likewise: the work of an allocate slot. */
bool result_allocate(handle *source, svx_memory memory, uint64_t bytes, const svx_buffer **buffer);

/* A call of its own; takes NULL. */
void result_release(const void *given);

#endif
