#include "hashcore/host_memory.h"

#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define GROUPS "/sys/fs/cgroup"
#define MOST_HEADROOM_BYTES ((size_t)256 << 20)

enum { TEXT_BYTES = 4096 };

/* What follows the first `label` in a file of the kernel's; empty if there is none. */
static const char *text_after(const char *folder, const char *name, const char *label,
                              char text[TEXT_BYTES])
{
    (void)snprintf(text, TEXT_BYTES, "%s/%s", folder, name);
    const int descriptor = open(text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return "";
    }
    const ssize_t length = read(descriptor, text, TEXT_BYTES - 1);
    (void)close(descriptor);
    text[MAX(length, 0)] = '\0';
    const char *found = strstr(text, label);
    return found ? found + strlen(label) : "";
}

static size_t number_after(const char *folder, const char *name, const char *label,
                           size_t otherwise)
{
    char text[TEXT_BYTES];
    const char *start = text_after(folder, name, label, text);
    char *end = NULL;
    const size_t number = g_ascii_strtoull(start, &end, 10);
    return end > start ? number : otherwise;
}

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

typedef struct memory {
    size_t total, available;
} memory;

static memory within(memory outer, size_t limit, size_t in_use)
{
    return (memory){MIN(outer.total, limit), MIN(outer.available, limit - MIN(in_use, limit))};
}

/* The file cache does not count, since the system can take it back. */
static memory within_control_group(memory outer, const char *folder)
{
    const size_t limit = number_after(folder, "memory.max", "", 0);
    if (limit == 0) {
        return outer;
    }
    const size_t charged = number_after(folder, "memory.current", "", 0);
    const size_t cache = number_after(folder, "memory.stat", "\ninactive_file ", 0) +
                         number_after(folder, "memory.stat", "\nactive_file ", 0);
    return within(outer, limit, charged - MIN(cache, charged));
}

/* The machine's, within the limit of a container or a service and of each group above it. */
static memory measure(void)
{
    const size_t total = (size_t)sysconf(_SC_PHYS_PAGES) * page_bytes();
    memory found = {total, number_after("/proc", "meminfo", "MemAvailable:", total >> 10) << 10};
    const char *first_version = GROUPS "/memory";
    found = within(found, number_after(first_version, "memory.limit_in_bytes", "", SIZE_MAX),
                   number_after(first_version, "memory.stat", "\ntotal_rss ", 0));

    char text[TEXT_BYTES];
    const char *group = text_after("/proc/self", "cgroup", "0::/", text);
    char folder[TEXT_BYTES / 2];
    (void)snprintf(folder, sizeof folder, GROUPS "/%.*s/", (int)strcspn(group, "\n"), group);
    while (strlen(folder) > strlen(GROUPS)) {
        *strrchr(folder, '/') = '\0';
        found = within_control_group(found, folder);
    }
    return found;
}

size_t hc_host_memory_bytes(void)
{
    return measure().total;
}

hc_limit hc_host_limit(void)
{
    const hc_limit of_memory = {hc_host_memory_bytes() / 4 * 3, "three quarters of the memory"};
    struct rlimit addresses = {RLIM_INFINITY, RLIM_INFINITY};
    (void)getrlimit(RLIMIT_AS, &addresses);
    const size_t in_use = number_after("/proc/self", "statm", "", 0) * page_bytes();
    const hc_limit of_addresses = {(addresses.rlim_cur - MIN(in_use, addresses.rlim_cur)) / 2,
                                   "half of the addresses that ulimit -v leaves"};
    return of_addresses.bytes < of_memory.bytes ? of_addresses : of_memory;
}

bool hc_host_can_spare(hc_device *device, size_t bytes)
{
    const memory found = measure();
    return found.available >= bytes + MIN(found.total / 16, MOST_HEADROOM_BYTES) ||
           hc_fail(&device->error, HC_NO_MEMORY, "the host has only %zu MiB of memory available",
                   found.available >> 20);
}
