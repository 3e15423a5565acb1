/* One small matrix in a text file, one row a line. */
#ifndef HOST_SCAN_MATRIX_TEXT_H
#define HOST_SCAN_MATRIX_TEXT_H

#include "host/scan/intrinsics.h"
#include "host/scan/table.h"

/* A 4x4 matrix, its top three rows, or the 16 or 12 numbers on one line. It is finite unless
 * pose_is_lost. The plugin checks rigidity. */
bool matrix_text_read_pose(const char *path, double pose[16], GError **error);

/* A 3x3 pinhole matrix, its 9 numbers on one line, a 4x4 matrix that starts with it, or the line
 * "fx fy cx cy". */
bool matrix_text_read_intrinsics(const char *path, intrinsics *camera, GError **error);

#endif
