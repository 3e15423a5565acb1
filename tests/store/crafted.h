/* Map files written without the plugin, as docs/files.md describes them. Their checksums are right,
 * whatever their content. */
#ifndef TESTS_STORE_CRAFTED_H
#define TESTS_STORE_CRAFTED_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    FILE_COLOR = 1,
    FILE_INEXACT_GEOMETRY = 4,
    FILE_INEXACT_COLOR = 8,
    FILE_FREE_SPACE = 16,
    FILE_CHANNELS = 32
};
enum { FILE_FORMAT = 2, FORMAT_OFFSET = 8, PARCEL_BLOCKS = 256, TRUNCATION_UNITS = 32767 };

typedef struct file_settings {
    uint32_t flags, max_weight;
    uint64_t blocks;
    double voxel_size, truncation, origin[3];
} file_settings;

typedef struct file_voxel {
    int32_t tsdf;
    uint16_t weight;
    uint64_t color;
} file_voxel;

#define COLOR_SUMS(red, green, blue, count)                                                        \
    ((red) | (uint64_t)(green) << 18 | (uint64_t)(blue) << 36 | (uint64_t)(count) << 54)

/* Its two voxels take turns, each for `run` + 1 voxels in a row. */
typedef struct file_block {
    int32_t key[3];
    uint16_t run;
    file_voxel voxels[2];
} file_block;

/* A whole file. settings.blocks need not be `count`. */
GByteArray *craft_file(file_settings settings, const file_block *blocks, size_t count);

/* The content of one record of blocks. */
GByteArray *craft_parcel(uint32_t flags, const file_block *blocks, size_t count);

/* Adds a record to a file. */
void craft_record(GByteArray *file, const void *content, size_t bytes, bool with_checksum);

#endif
