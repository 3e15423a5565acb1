/* Small matrices in text files, one row a line. Numbers are separated by blanks, commas or
 * semicolons, and '#' starts a comment. The locale has no effect. */
#ifndef HOST_SCAN_MATRIX_TEXT_H
#define HOST_SCAN_MATRIX_TEXT_H

#include "host/scan/error.h"
#include "host/scan/intrinsics.h"

/* Reads a whole string as one finite decimal number. */
bool number_parse(const char *text, double *value);

/* A 4x4 matrix, its top three rows, or its 16 numbers on one line. The plugin checks rigidity. */
bool matrix_text_read_pose(const char *path, double pose[16], GError **error);

/* A 3x3 pinhole matrix, its 9 numbers on one line, or a 4x4 matrix that starts with it. */
bool matrix_text_read_intrinsics(const char *path, intrinsics *camera, GError **error);

#endif
