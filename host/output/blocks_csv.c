#include "host/output/formats.h"

#include <inttypes.h>

bool write_blocks_csv(FILE *file, const void *content)
{
    const world_blocks *blocks = content;
    const int64_t *origin = blocks->origin_key;
    const int32_t *key = blocks->list->keys.data;
    bool written = fputs("x,y,z\n", file) >= 0;
    for (uint64_t i = 0; written && i < blocks->list->keys.count; i++, key += 3) {
        written = fprintf(file, "%" PRId64 ",%" PRId64 ",%" PRId64 "\n", origin[0] + key[0],
                          origin[1] + key[1], origin[2] + key[2]) >= 0;
    }
    return written;
}
