/* Saving and loading that fail the test unless they succeed, and the bytes of files. */
#ifndef TESTS_STORE_SAVING_H
#define TESTS_STORE_SAVING_H

#include "tests/host/files.h"
#include "tests/plugin/voxels.h"
#include "tests/store/crafted.h"

/* Both take fields of svx_map_desc, and load onto the tested device unless they name another. */
#define LOAD(path, ...) load_map(path, (svx_map_desc){sizeof(svx_map_desc), __VA_ARGS__})
#define TRY_LOAD(path, ...) try_load(path, (svx_map_desc){sizeof(svx_map_desc), __VA_ARGS__})
svx_map *load_map(const char *path, svx_map_desc desc);
svx_status try_load(const char *path, svx_map_desc desc); /* keeps no map */

const char *save_map(svx_map *map, const char *path); /* returns the path */

GByteArray *read_file(const char *path);
const char *write_file(const char *path, const GByteArray *bytes);
void assert_file_equals(const char *path, const GByteArray *bytes);

/* For a file with colour that loads. The blocks have surface, differ, and ascend by key. */
file_settings sound_settings(size_t blocks);
file_block *sound_blocks(size_t count); /* for g_free */
GByteArray *sound_file(size_t blocks);

#endif
