#include "host/output/formats.h"

bool write_blocks_csv(FILE *file, const void *content)
{
    const svx_block_list *list = content;
    const int32_t *key = list->keys.data;
    bool written = fputs("x,y,z\n", file) >= 0;
    for (uint64_t i = 0; written && i < list->keys.count; i++, key += 3) {
        written = fprintf(file, "%d,%d,%d\n", key[0], key[1], key[2]) >= 0;
    }
    return written;
}
