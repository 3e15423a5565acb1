#include "tests/store/saving.h"

#include <stdio.h>

static svx_status load(const char *path, svx_map_desc desc, svx_map **map)
{
    desc.device = desc.device ? desc.device : tested_device();
    const svx_status status = store_api->load(path, &desc, map, &last_error);
    assert_int_equal(*map != NULL, status == SVX_OK);
    return status;
}

svx_map *load_map(const char *path, svx_map_desc desc)
{
    svx_map *map = NULL;
    assert_ok(load(path, desc, &map));
    return map;
}

svx_status try_load(const char *path, svx_map_desc desc)
{
    AUTO_MAP map = NULL;
    return load(path, desc, &map);
}

const char *save_map(svx_map *map, const char *path)
{
    assert_ok(store_api->save(map, path, &last_error));
    return path;
}

GByteArray *read_file(const char *path)
{
    char *bytes = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return g_byte_array_new_take((guint8 *)bytes, size);
}

const char *write_file(const char *path, const GByteArray *bytes)
{
    (void)remove(path); /* to replace a file, GLib would wait for the disk */
    return write_bytes(path, bytes->data, bytes->len);
}

void assert_file_equals(const char *path, const GByteArray *bytes)
{
    g_autoptr(GByteArray) found = read_file(path);
    assert_int_equal(found->len, bytes->len);
    assert_memory_equal(found->data, bytes->data, bytes->len);
}

file_settings sound_settings(size_t blocks)
{
    return (file_settings){FILE_COLOR, .blocks = blocks, .voxel_size = 0.02, .truncation = 4};
}

file_block *sound_blocks(size_t count)
{
    file_block *blocks = g_new0(file_block, count);
    for (int i = 0; i < (int)count; i++) {
        blocks[i] = (file_block){{i % 16 - 8, i / 16 % 16 - 8, i / 256 - 1},
                                 SVX_BLOCK_VOXELS / 2 - 1,
                                 {{5000 + i, 2, COLOR_SUMS(400, 200, 20, 2)},
                                  {-9000 - i, 3, COLOR_SUMS(30, 60, 700, 3)}}};
    }
    return blocks;
}

GByteArray *sound_file(size_t blocks)
{
    g_autofree file_block *content = sound_blocks(blocks);
    return craft_file(sound_settings(blocks), content, blocks);
}
