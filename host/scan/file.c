#include "host/scan/file.h"

#include <errno.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

static bool check_file(const char *path, size_t max_bytes, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
        return HOST_FAIL(error, "%s: %s", path, g_strerror(errno));
    }
    if (!S_ISREG(status.st_mode)) { /* a FIFO or a device might never end */
        return HOST_FAIL(error, "%s: not a regular file", path);
    }
    if (status.st_size == 0) {
        return HOST_FAIL(error, "%s: the file is empty", path);
    }
    if ((size_t)status.st_size > max_bytes) {
        return HOST_FAIL(error, "%s: %zu bytes is too large; the limit is %zu", path,
                         (size_t)status.st_size, max_bytes);
    }
    return true;
}

bool file_read(const char *path, size_t max_bytes, char **contents, size_t *size, GError **error)
{
    return check_file(path, max_bytes, error) && g_file_get_contents(path, contents, size, error);
}

bool path_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot + 1, extension) == 0;
}

GMappedFile *file_map(const char *path, GError **error)
{
    return check_file(path, SIZE_MAX, error) ? g_mapped_file_new(path, FALSE, error) : NULL;
}

bool file_is_same(const char *path, const char *other)
{
    struct stat first;
    struct stat second;
    return path && other && stat(path, &first) == 0 && stat(other, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
