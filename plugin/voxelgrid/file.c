#include "plugin/voxelgrid/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_FILES "/proc/thread-self/fd"
#define TEMPORARY_PREFIX ".slabvox-"

enum { MAX_LINKS = 40 };

static bool fail(hc_error *error, const char *verb, const char *path, const char *reason)
{
    return hc_fail(error, HC_FILE_FAILED, "cannot %s %.280s: %s", verb, path, reason);
}

static bool check_regular(const struct stat *status, const char *verb, const char *path,
                          hc_error *error)
{
    return S_ISREG(status->st_mode) ||
           fail(error, verb, path,
                S_ISDIR(status->st_mode) ? "it is a folder" : "it is not a regular file");
}

/* ---- Reading ---- */

bool vg_reader_open(vg_reader *reader, const char *path, hc_error *error)
{
    /* Opening a FIFO would wait for its writer. */
    *reader = (vg_reader){path, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY), 0};
    struct stat status;
    if (reader->descriptor < 0 || fstat(reader->descriptor, &status) != 0) {
        return fail(error, "read", path, g_strerror(errno));
    }
    reader->bytes_left = (uint64_t)status.st_size;
    return check_regular(&status, "read", path, error);
}

void vg_reader_close(vg_reader *reader)
{
    if (reader->descriptor >= 0) {
        (void)close(reader->descriptor);
    }
}

bool vg_read(vg_reader *reader, void *data, size_t bytes, hc_error *error)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t count =
            TEMP_FAILURE_RETRY(read(reader->descriptor, (char *)data + done, bytes - done));
        if (count <= 0) {
            return count == 0 ? hc_fail(error, HC_BAD_FORMAT, "it is cut short")
                              : fail(error, "read", reader->path, g_strerror(errno));
        }
        done += (size_t)count;
    }
    reader->bytes_left -= MIN(bytes, reader->bytes_left);
    return true;
}

/* ---- Writing. The helpers leave the cause of a failure in errno. ---- */

static bool fail_to_write(const vg_writer *writer, hc_error *error)
{
    return fail(error, "write", writer->path, g_strerror(errno));
}

/* Sets `to` to the path of `name` as seen from the folder that holds `file`. */
static bool path_beside(const char *file, const char *name, char to[PATH_MAX])
{
    const char *slash = name[0] == '/' ? NULL : strrchr(file, '/');
    char joined[PATH_MAX];
    const int length =
        snprintf(joined, sizeof joined, "%.*s%s", slash ? (int)(slash + 1 - file) : 0, file, name);
    if (length >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(to, joined, (size_t)length + 1);
    return true;
}

/* The last link may lead to a file that does not exist yet. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    bool fits = path_beside("", path, target);
    for (int links = 0; fits && links < MAX_LINKS; links++) {
        char link[PATH_MAX] = "";
        if (readlink(target, link, sizeof link - 1) < 0) {
            break;
        }
        fits = path_beside(target, link, target);
    }
    return fits;
}

/* A file without a name goes when its process does. Not every file system has such files, and only
 * /proc can give one a name. */
static bool create_unnamed(vg_writer *writer)
{
    char folder[PATH_MAX];
    if (access(OPEN_FILES, X_OK) == 0 && path_beside(writer->target, ".", folder)) {
        writer->descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    }
    return writer->descriptor >= 0;
}

static bool create_named(vg_writer *writer)
{
    if (path_beside(writer->target, TEMPORARY_PREFIX "XXXXXX", writer->temporary)) {
        writer->descriptor = g_mkstemp_full(writer->temporary, O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    }
    writer->has_name = writer->descriptor >= 0;
    return writer->has_name;
}

/* Linking cannot replace the target. The file's own number makes a name that no other has. */
static bool give_name(vg_writer *writer)
{
    struct stat status;
    if (fstat(writer->descriptor, &status) != 0) {
        return false;
    }
    char own[64];
    char name[64];
    (void)snprintf(own, sizeof own, OPEN_FILES "/%d", writer->descriptor);
    (void)snprintf(name, sizeof name, TEMPORARY_PREFIX "%ju", (uintmax_t)status.st_ino);
    writer->has_name = path_beside(writer->target, name, writer->temporary) &&
                       linkat(AT_FDCWD, own, AT_FDCWD, writer->temporary, AT_SYMLINK_FOLLOW) == 0;
    return writer->has_name;
}

bool vg_writer_open(vg_writer *writer, const char *path, hc_error *error)
{
    struct rlimit size = {RLIM_INFINITY, RLIM_INFINITY};
    (void)getrlimit(RLIMIT_FSIZE, &size);
    *writer = (vg_writer){.path = path, .descriptor = -1, .room = size.rlim_cur};
    struct stat status;
    const bool replaces = stat(path, &status) == 0;
    if (replaces ? access(path, W_OK) != 0 : errno != ENOENT) {
        return fail_to_write(writer, error);
    }
    if (replaces && !check_regular(&status, "write", path, error)) {
        return false;
    }
    if (!follow_links(path, writer->target) || !(create_unnamed(writer) || create_named(writer))) {
        return fail_to_write(writer, error);
    }
    if (replaces) { /* a file system without permissions may refuse */
        (void)fchmod(writer->descriptor, status.st_mode & ACCESSPERMS);
    }
    return true;
}

void vg_writer_close(vg_writer *writer)
{
    if (writer->descriptor >= 0) {
        (void)close(writer->descriptor);
    }
    if (writer->has_name) {
        (void)unlink(writer->temporary);
    }
}

bool vg_write(vg_writer *writer, const void *data, size_t bytes, hc_error *error)
{
    if (bytes > writer->room) {
        return fail(error, "write", writer->path, "it would be larger than ulimit -f allows");
    }
    writer->room -= bytes;
    for (size_t done = 0; done < bytes;) {
        const ssize_t count =
            TEMP_FAILURE_RETRY(write(writer->descriptor, (const char *)data + done, bytes - done));
        if (count < 0) {
            return fail_to_write(writer, error);
        }
        done += (size_t)count;
    }
    return true;
}

/* Makes a new name last. A folder that may not be read, or a file system that cannot do this, is no
 * failure. */
static bool sync_folder_of(const char *file)
{
    char folder[PATH_MAX];
    const int descriptor =
        path_beside(file, ".", folder) ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (descriptor < 0) {
        return errno == EACCES;
    }
    const bool synced = fsync(descriptor) == 0 || errno == EINVAL;
    const int cause = errno;
    (void)close(descriptor);
    errno = cause;
    return synced;
}

bool vg_writer_commit(vg_writer *writer, hc_error *error)
{
    if (fsync(writer->descriptor) != 0 || !(writer->has_name || give_name(writer)) ||
        rename(writer->temporary, writer->target) != 0) {
        return fail_to_write(writer, error);
    }
    writer->has_name = false;
    return sync_folder_of(writer->target) ||
           fail(error, "make sure that the disk has the new", writer->path, g_strerror(errno));
}
