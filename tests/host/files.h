/* Making and inspecting files in a scratch folder. Any failure fails the test. */
#ifndef TESTS_HOST_FILES_H
#define TESTS_HOST_FILES_H

#include "tests/support/programs.h"
#include "tests/support/suite.h"

/* These make the folders above `path`, and return it. */
const char *write_bytes(const char *path, const void *bytes, gssize size);
const char *write_text(const char *path, const char *text);
const char *copy_file(const char *from, const char *path);

/* `format` is one of libpng's PNG_FORMAT_* values. */
const char *write_png(const char *path, uint32_t width, uint32_t height, uint32_t format,
                      const void *pixels);
const char *write_jpeg(const char *path, int width, int height, const uint8_t *rgb);

void cut_in_half(const char *path);

void assert_file_holds(const char *path, const char *text);
void assert_same_files(const char *a, const char *b);

/* Hidden files included. */
unsigned count_entries(const char *folder);

#endif
