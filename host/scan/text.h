/* Text files, as they reach every parser: UTF-8 or any other superset of ASCII. */
#ifndef HOST_SCAN_TEXT_H
#define HOST_SCAN_TEXT_H

#include "host/scan/error.h"

/* Drops a byte-order mark, converts from UTF-16 if the mark says so, and ends every line with LF
 * alone. The result is freed with g_free. */
char *text_read(const char *path, size_t max_bytes, GError **error);

/* Counts from 1. */
size_t text_line_of(const char *text, const char *at);

#endif
