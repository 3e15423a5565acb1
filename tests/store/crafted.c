#include "tests/store/crafted.h"

#include <zstd.h>

enum { VOXELS = 512 };

static void append(GByteArray *to, const void *data, size_t bytes)
{
    g_byte_array_append(to, data, (guint)bytes);
}

void craft_record(GByteArray *file, const void *content, size_t bytes, bool with_checksum)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    (void)ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
    (void)ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, with_checksum);
    g_autofree void *frame = g_malloc(ZSTD_compressBound(bytes));
    const size_t length = ZSTD_compress2(context, frame, ZSTD_compressBound(bytes), content, bytes);
    (void)ZSTD_freeCCtx(context);
    g_assert_false(ZSTD_isError(length));
    append(file, &(uint32_t){(uint32_t)length}, sizeof(uint32_t));
    append(file, frame, length);
}

GByteArray *craft_parcel(uint32_t flags, const file_block *blocks, size_t count)
{
    const size_t voxels = count * VOXELS;
    g_autofree int32_t *tsdf = g_new(int32_t, voxels);
    g_autofree uint16_t *weight = g_new(uint16_t, voxels);
    g_autofree uint64_t *color = g_new(uint64_t, voxels);
    for (size_t i = 0; i < voxels; i++) {
        const file_block *block = &blocks[i / VOXELS];
        const file_voxel *chosen = &block->voxels[(int)(i % VOXELS) / (block->run + 1) % 2];
        tsdf[i] = chosen->tsdf;
        weight[i] = chosen->weight;
        color[i] = chosen->color;
    }
    GByteArray *parcel = g_byte_array_new();
    append(parcel, tsdf, voxels * sizeof *tsdf);
    append(parcel, weight, voxels * sizeof *weight);
    append(parcel, color, flags & FILE_COLOR ? voxels * sizeof *color : 0);
    for (size_t i = 0; i < count; i++) {
        append(parcel, blocks[i].key, sizeof blocks[i].key);
    }
    return parcel;
}

GByteArray *craft_file(file_settings settings, const file_block *blocks, size_t count)
{
    GByteArray *file = g_byte_array_new();
    append(file, "\x89SVX\r\n\x1A\n", FORMAT_OFFSET);
    append(file, &(uint32_t){FILE_FORMAT}, sizeof(uint32_t));
    craft_record(file, &settings, sizeof settings, true);
    for (size_t first = 0; first < count; first += PARCEL_BLOCKS) {
        g_autoptr(GByteArray) parcel =
            craft_parcel(settings.flags, blocks + first, MIN(count - first, PARCEL_BLOCKS));
        craft_record(file, parcel->data, parcel->len, true);
    }
    return file;
}
