#include "tests/store/failing.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <zstd.h>
#include <zstd_errors.h>

/* ---- The plan, and the books ---- */

enum { MOST_HELD = 1024 };

G_LOCK_DEFINE_STATIC(books);
static failure_kind plan;
static unsigned left_to_spare;
static const char *first_failed;
static struct entry {
    holding kind;
    uint64_t address;
} held[MOST_HELD];
static unsigned held_count;

static void arm(failure_kind kind, unsigned spared)
{
    plan = kind;
    left_to_spare = spared;
    first_failed = NULL;
}

static const char *disarm(void)
{
    plan = FAIL_NEVER;
    return first_failed;
}

static unsigned count_held(void)
{
    return held_count;
}

__attribute__((visibility("default"))) const failing_control failing = {arm, disarm, count_held};

bool must_fail(const char *request)
{
    G_LOCK(books);
    const bool fails =
        plan != FAIL_NEVER && (first_failed ? plan == FAIL_FROM_THEN_ON : left_to_spare-- == 0);
    if (fails && plan == FAIL_BY_DYING) {
        (void)raise(SIGKILL);
    }
    if (fails && !first_failed) {
        first_failed = request;
    }
    G_UNLOCK(books);
    return fails;
}

void note_taken(holding kind, uint64_t address)
{
    G_LOCK(books);
    g_assert_true(held_count < MOST_HELD);
    held[held_count++] = (struct entry){kind, address};
    G_UNLOCK(books);
}

void note_given_back(holding kind, uint64_t address)
{
    G_LOCK(books);
    for (unsigned i = 0; i < held_count; i++) {
        if (held[i].kind == kind && held[i].address == address) {
            held[i] = held[--held_count];
            break;
        }
    }
    G_UNLOCK(books);
}

static void *taken(void *memory)
{
    if (memory && memory != MAP_FAILED) {
        note_taken(HELD_MEMORY, (uintptr_t)memory);
    }
    return memory;
}

static void *given_back(void *memory)
{
    note_given_back(HELD_MEMORY, (uintptr_t)memory);
    return memory;
}

static int fail_with(int cause)
{
    errno = cause;
    return -1;
}

/* ---- Memory and threads ---- */

WRAP(int, posix_memalign, void **memory, size_t alignment, size_t bytes)
{
    const int result = MUST_FAIL() ? ENOMEM : real_posix_memalign(memory, alignment, bytes);
    taken(result == 0 ? *memory : NULL);
    return result;
}

WRAP(void, free, void *memory)
{
    real_free(given_back(memory));
}

WRAP(void *, g_try_malloc, gsize bytes)
{
    return MUST_FAIL() ? NULL : taken(real_g_try_malloc(bytes));
}

WRAP(void *, g_try_malloc0, gsize bytes)
{
    return MUST_FAIL() ? NULL : taken(real_g_try_malloc0(bytes));
}

WRAP(void *, g_try_malloc_n, gsize count, gsize bytes)
{
    return MUST_FAIL() ? NULL : taken(real_g_try_malloc_n(count, bytes));
}

WRAP(void *, g_try_malloc0_n, gsize count, gsize bytes)
{
    return MUST_FAIL() ? NULL : taken(real_g_try_malloc0_n(count, bytes));
}

WRAP(void, g_free, void *memory)
{
    real_g_free(given_back(memory));
}

/* What g_free may turn into, from GLib 2.78 on. */
WRAP(void, g_free_sized, void *memory, size_t bytes G_GNUC_UNUSED)
{
    wrap_g_free(memory);
}

WRAP(void *, mmap, void *at, size_t bytes, int access, int flags, int descriptor, off_t offset)
{
    if (MUST_FAIL()) {
        errno = ENOMEM;
        return MAP_FAILED;
    }
    return taken(real_mmap(at, bytes, access, flags, descriptor, offset));
}

WRAP(int, mprotect, void *memory, size_t bytes, int access)
{
    return MUST_FAIL() ? fail_with(ENOMEM) : real_mprotect(memory, bytes, access);
}

WRAP(int, munmap, void *memory, size_t bytes)
{
    return real_munmap(given_back(memory), bytes);
}

WRAP(GThread *, g_thread_try_new, const char *name, GThreadFunc work, void *data, GError **error)
{
    if (MUST_FAIL()) {
        g_set_error_literal(error, G_THREAD_ERROR, G_THREAD_ERROR_AGAIN, "no more threads");
        return NULL;
    }
    return taken(real_g_thread_try_new(name, work, data, error));
}

WRAP(void *, g_thread_join, GThread *thread)
{
    return real_g_thread_join(given_back(thread));
}

/* ---- zstd, which allocates for itself ---- */

#define ZSTD_OUT_OF_MEMORY ((size_t)0 - ZSTD_error_memory_allocation)

WRAP(ZSTD_CCtx *, ZSTD_createCCtx, void)
{
    return MUST_FAIL() ? NULL : taken(real_ZSTD_createCCtx());
}

WRAP(size_t, ZSTD_freeCCtx, ZSTD_CCtx *context)
{
    return real_ZSTD_freeCCtx(given_back(context));
}

WRAP(size_t, ZSTD_compress2, ZSTD_CCtx *context, void *to, size_t room, const void *from,
     size_t bytes)
{
    return MUST_FAIL() ? ZSTD_OUT_OF_MEMORY : real_ZSTD_compress2(context, to, room, from, bytes);
}

WRAP(size_t, ZSTD_decompress, void *to, size_t room, const void *from, size_t bytes)
{
    return MUST_FAIL() ? ZSTD_OUT_OF_MEMORY : real_ZSTD_decompress(to, room, from, bytes);
}

/* ---- Files ---- */

/* Writes come up short, as they may. CUDA's runtime is linked in too, and its pipes are spared. */
WRAP(ssize_t, write, int descriptor, const void *data, size_t bytes)
{
    enum { MOST_BYTES = 256 };
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        return real_write(descriptor, data, bytes);
    }
    return MUST_FAIL() ? fail_with(ENOSPC) : real_write(descriptor, data, MIN(bytes, MOST_BYTES));
}

/* Nothing here outlives the machine, so there is no need to wait for its disk. */
WRAP(int, fsync, int descriptor G_GNUC_UNUSED)
{
    return MUST_FAIL() ? fail_with(EIO) : 0;
}

WRAP(int, rename, const char *from, const char *to)
{
    return MUST_FAIL() ? fail_with(ENOSPC) : real_rename(from, to);
}

WRAP(int, linkat, int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return MUST_FAIL() ? fail_with(ENOSPC) : real_linkat(from_folder, from, to_folder, to, flags);
}

/* As on a system that cannot give an open file a name. */
WRAP(int, access, const char *path, int mode)
{
    const bool fails = strcmp(path, "/proc/thread-self/fd") == 0 && MUST_FAIL();
    return fails ? fail_with(ENOENT) : real_access(path, mode);
}
