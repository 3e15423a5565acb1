#ifndef HOST_SCAN_FILE_H
#define HOST_SCAN_FILE_H

#include "host/scan/error.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF" /* of UTF-8 */

/* Reads a regular file that is neither empty nor over `max_bytes`. A zero byte follows `contents`,
 * which is freed with g_free. */
bool file_read(const char *path, size_t max_bytes, char **contents, size_t *size, GError **error);

/* In any case. `extension` has no dot. */
bool path_has_extension(const char *path, const char *extension);

/* Whether both exist, and are one file under whatever names. Takes NULL. */
bool file_is_same(const char *path, const char *other);

/* Maps a regular file that is not empty, for reading. */
GMappedFile *file_map(const char *path, GError **error);

#endif
