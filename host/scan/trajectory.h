/* The poses of many frames, as they are stored. */
#ifndef HOST_SCAN_TRAJECTORY_H
#define HOST_SCAN_TRAJECTORY_H

#include "host/scan/finder.h"

typedef struct trajectory_pose {
    double matrix[16]; /* finite unless pose_is_lost */
    double time;       /* seconds, or a frame's number in their place; NaN if the file has none */
    double number;     /* of the frame; NaN if the file has none */
    const char *path;
    unsigned line; /* 0 if the pose has a file to itself */
} trajectory_pose;

/* Headings of a column of times that are the frames' own stamps. A frame without a row then has no
 * pose, however near the next row is. */
#define FRAME_TIME_COLUMN "frame_time"
#define FRAME_INDEX_COLUMN "frame_index"

typedef enum stamp_kind { STAMPS_LOOSE, STAMPS_FRAME_TIMES, STAMPS_FRAME_INDICES } stamp_kind;

typedef struct trajectory {
    const char *path;
    GArray *poses;    /* of trajectory_pose: at least one, in the file's order */
    bool opengl_axes; /* the format says so */
    stamp_kind stamps;
} trajectory;

/* Takes a folder with a matrix in each .txt file, nerfstudio's JSON, or a text file of:
 * - rows "[time] tx ty tz qx qy qz qw", or such columns in any order under a heading;
 * - rows of the 12 or 16 numbers of a matrix;
 * - 4x4 matrices, each below a line of three integers, as in a .log file, or without.
 * `result` starts zeroed, points into `files` and `path`, and is cleared even after a failure. */
bool trajectory_read(finder *files, const char *path, trajectory *result, GError **error);
void trajectory_clear(trajectory *poses);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(trajectory, trajectory_clear)

static inline trajectory_pose *trajectory_at(const trajectory *poses, size_t index)
{
    return &g_array_index(poses->poses, trajectory_pose, index);
}

#endif
