/* The fuzz targets for the plugin's loader. A map that loads is also meshed and saved. */
#ifndef TESTS_FUZZ_MAPS_H
#define TESTS_FUZZ_MAPS_H

#include <stdbool.h>

bool parse_map(const char *path);

/* Gets past the checksums. The file holds a file_settings and any number of file_block (see
 * tests/store/crafted.h), and is replaced by the map file that they describe. The settings' count
 * of blocks is added to the true one. */
bool parse_map_blocks(const char *path);

#endif
