#include "host/output/output.h"

#include "host/output/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_FILES "/proc/thread-self/fd"
#define TEMPORARY_PREFIX ".slabvox-"

typedef struct destination {
    const output *wanted;
    char *target;    /* with links resolved, so that they survive; NULL to write in place */
    char *temporary; /* set while a file of that name exists */
    int unnamed;     /* the new file's descriptor, if it was made without a name; else -1 */
    int stream;      /* a standard stream to write through, or 0 */
    bool replaces;   /* the target exists */
    mode_t mode;     /* the permissions of the file that is replaced */
} destination;

static bool fail_with_errno(const destination *place, GError **error)
{
    return HOST_FAIL(error, "cannot write %s: %s", place->wanted->path, g_strerror(errno));
}

/* ---- One destination ---- */

/* The path may be a link to a file that does not exist yet. stat has ruled out a loop of links. */
static char *resolve_new_file(const char *path)
{
    g_autofree char *current = g_strdup(path);
    for (;;) {
        g_autofree char *folder = g_path_get_dirname(current);
        g_autofree char *link = g_file_read_link(current, NULL);
        if (!link) {
            g_autofree char *name = g_path_get_basename(current);
            g_autofree char *real_folder = realpath(folder, NULL);
            return real_folder ? g_build_filename(real_folder, name, NULL) : NULL;
        }
        g_free(current);
        current = g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(folder, link, NULL);
    }
}

/* The standard stream that already leads to this file, or 0. Replacing the file would lose what
 * that stream has written and will write. */
static int stream_into(const struct stat *file)
{
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        struct stat status;
        if (fstat(stream, &status) == 0 && status.st_dev == file->st_dev &&
            status.st_ino == file->st_ino) {
            return stream;
        }
    }
    return 0;
}

static bool resolve(destination *place, GError **error)
{
    const char *path = place->wanted->path;
    struct stat status;
    if (!*path) {
        return HOST_FAIL(error, "the name of an output file is empty");
    }
    if (stat(path, &status) != 0) {
        place->target = errno == ENOENT ? resolve_new_file(path) : NULL;
        return place->target || fail_with_errno(place, error);
    }
    if (S_ISDIR(status.st_mode)) {
        return HOST_FAIL(error, "cannot write %s: it is a folder", path);
    }
    if (access(path, W_OK) != 0) {
        return fail_with_errno(place, error);
    }
    place->stream = stream_into(&status);
    if (place->stream || !S_ISREG(status.st_mode)) {
        return true;
    }
    place->replaces = true;
    place->mode = status.st_mode & ACCESSPERMS;
    place->target = realpath(path, NULL);
    return place->target || fail_with_errno(place, error);
}

/* Returns a descriptor, or -1 with errno set. A file without a name goes when the process does, but
 * not every file system has such files, and only /proc can give one a name. */
static int create_temporary(destination *place)
{
    g_autofree char *folder = g_path_get_dirname(place->target);
    if (access(OPEN_FILES, X_OK) == 0) {
        place->unnamed = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    }
    if (place->unnamed < 0) {
        place->temporary = g_build_filename(folder, TEMPORARY_PREFIX "XXXXXX", NULL);
    }
    int descriptor = place->temporary
                         ? g_mkstemp_full(place->temporary, O_WRONLY | O_CLOEXEC, DEFFILEMODE)
                         : fcntl(place->unnamed, F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0) {
        g_clear_pointer(&place->temporary, g_free);
    } else if (place->replaces) {
        fchmod(descriptor, place->mode); /* a file system without permissions may refuse */
    }
    return descriptor;
}

static bool probe(destination *place, GError **error)
{
    int descriptor = create_temporary(place);
    return (descriptor >= 0 && close(descriptor) == 0) || fail_with_errno(place, error);
}

/* Closes the descriptor. Before an old file is given up, the new one must be on the disk. */
static bool write_content(const destination *place, int descriptor, GError **error)
{
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!file) {
        return fail_with_errno(place, error);
    }
    bool written = (place->wanted->write(file, place->wanted->content) && fflush(file) == 0 &&
                    (!place->replaces || fsync(descriptor) == 0)) ||
                   fail_with_errno(place, error);
    return (fclose(file) == 0 || !written || fail_with_errno(place, error)) && written;
}

/* Linking cannot replace the target. The file's own number makes a name that no other has. */
static bool give_name(destination *place)
{
    struct stat status;
    if (fstat(place->unnamed, &status) != 0) {
        return false;
    }
    g_autofree char *own = g_strdup_printf(OPEN_FILES "/%d", place->unnamed);
    g_autofree char *folder = g_path_get_dirname(place->target);
    place->temporary =
        g_strdup_printf("%s/" TEMPORARY_PREFIX "%ju", folder, (uintmax_t)status.st_ino);
    if (linkat(AT_FDCWD, own, AT_FDCWD, place->temporary, AT_SYMLINK_FOLLOW) != 0) {
        g_clear_pointer(&place->temporary, g_free);
    }
    return place->temporary != NULL;
}

/* Where the file system can swap names, the old file lives on as the temporary, for retract. */
static bool publish(destination *place, GError **error)
{
    if (!place->temporary && !give_name(place)) {
        return fail_with_errno(place, error);
    }
    if (place->replaces &&
        renameat2(AT_FDCWD, place->temporary, AT_FDCWD, place->target, RENAME_EXCHANGE) == 0) {
        return true;
    }
    if (rename(place->temporary, place->target) != 0) {
        return fail_with_errno(place, error);
    }
    g_clear_pointer(&place->temporary, g_free);
    return true;
}

static void retract(const destination *place)
{
    if (place->temporary) {
        (void)rename(place->temporary, place->target);
    } else if (!place->replaces) {
        unlink(place->target);
    }
}

static void clear(const destination *place)
{
    if (place->unnamed >= 0) {
        close(place->unnamed);
    }
    if (place->temporary) {
        unlink(place->temporary);
    }
    g_free(place->temporary);
    g_free(place->target);
}

/* ---- All destinations ---- */

static bool probe_files(destination *files, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++) {
        if (!probe(&files[i], error)) {
            return false;
        }
    }
    return true;
}

static bool write_files(destination *files, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++) {
        if (!write_content(&files[i], create_temporary(&files[i]), error)) {
            return false;
        }
        if (signal_is_pending()) {
            return HOST_FAIL(error, "interrupted while writing %s", files[i].wanted->path);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!publish(&files[i], error)) {
            while (i-- > 0) {
                retract(&files[i]);
            }
            return false;
        }
    }
    return true;
}

/* Takes over the place's target. */
static bool add_file(destination *files, size_t *count, destination place, GError **error)
{
    files[(*count)++] = place;
    for (size_t i = 0; i + 1 < *count; i++) {
        if (g_str_equal(files[i].target, place.target)) {
            return HOST_FAIL(error, "%s is named for two outputs", place.wanted->path);
        }
    }
    return true;
}

typedef enum purpose { CHECK, WRITE, WRITE_IN_LIBRARY } purpose;

static bool process(const output *outputs, size_t count, purpose aim, GError **error)
{
    const bool check_only = aim == CHECK;
    const bool defers_signals = aim != WRITE_IN_LIBRARY;
    destination *files = g_new0(destination, count);
    size_t file_count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        destination place = {.wanted = &outputs[i], .unnamed = -1};
        if (!outputs[i].path) {
            continue;
        }
        ok = resolve(&place, error);
        if (ok && place.target) {
            ok = add_file(files, &file_count, place, error);
        } else if (ok && !check_only) { /* may block, so signals are not deferred yet */
            int descriptor =
                place.stream ? dup(place.stream) : open(outputs[i].path, O_WRONLY | O_CLOEXEC);
            ok = write_content(&place, descriptor, error);
        }
    }

    if (defers_signals) {
        signals_defer();
    }
    ok = ok && (check_only ? probe_files : write_files)(files, file_count, error);
    for (size_t i = 0; i < file_count; i++) {
        clear(&files[i]);
    }
    g_free(files);
    if (defers_signals) {
        signals_resume();
    }
    return ok;
}

bool outputs_check(const output *outputs, size_t count, GError **error)
{
    return process(outputs, count, CHECK, error);
}

bool outputs_write(const output *outputs, size_t count, GError **error)
{
    (void)signal(SIGXFSZ, SIG_IGN); /* a file size limit then fails the write like a full disk */
    return process(outputs, count, WRITE, error);
}

bool output_write_in_library(const output *wanted, GError **error)
{
    return process(wanted, 1, WRITE_IN_LIBRARY, error);
}
