/* Regular files, read exactly or replaced whole. Failures name the path and the system's reason. */
#ifndef VOXELGRID_FILE_H
#define VOXELGRID_FILE_H

#include "hashcore/device.h"

#include <limits.h>

typedef struct vg_reader {
    const char *path;
    int descriptor;
    uint64_t bytes_left;
} vg_reader;

/* Close it even on failure. */
bool vg_reader_open(vg_reader *reader, const char *path, hc_error *error);
void vg_reader_close(vg_reader *reader);

/* Fails with HC_BAD_FORMAT if the file ends first. */
bool vg_read(vg_reader *reader, void *data, size_t bytes, hc_error *error);

/* Writes to a new file beside the target, which takes the target's name once it is on the disk. */
typedef struct vg_writer {
    const char *path;
    char target[PATH_MAX]; /* with links followed, so that they survive */
    char temporary[PATH_MAX];
    bool has_name; /* the new file goes by `temporary` */
    int descriptor;
    uint64_t room; /* bytes; writing more would have the system kill the process */
} vg_writer;

/* Close it even on failure. Unless it was committed, that leaves the target as it was. */
bool vg_writer_open(vg_writer *writer, const char *path, hc_error *error);
void vg_writer_close(vg_writer *writer);

bool vg_write(vg_writer *writer, const void *data, size_t bytes, hc_error *error);
bool vg_writer_commit(vg_writer *writer, hc_error *error);

#endif
