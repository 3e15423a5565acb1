#include "hashcore/host_memory.h"

#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define MOST_HEADROOM_BYTES ((size_t)256 << 20)

/* The number after the first `label` in a file of the kernel's, if there is one. */
static size_t number_in_file(const char *path, const char *label, size_t otherwise)
{
    char text[4096];
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return otherwise;
    }
    const ssize_t length = read(descriptor, text, sizeof text - 1);
    (void)close(descriptor);
    text[MAX(length, 0)] = '\0';
    const char *found = strstr(text, label);
    if (!found) {
        return otherwise;
    }
    char *end = NULL;
    const size_t number = g_ascii_strtoull(found + strlen(label), &end, 10);
    return end > found + strlen(label) ? number : otherwise;
}

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

size_t hc_host_memory_bytes(void)
{
    size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * page_bytes();
    const size_t second_version = number_in_file("/sys/fs/cgroup/memory.max", "", memory);
    const size_t first_version =
        number_in_file("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", memory);
    return MIN(memory, MIN(first_version, second_version));
}

hc_limit hc_host_limit(void)
{
    const hc_limit of_memory = {hc_host_memory_bytes() / 4 * 3, "three quarters of the memory"};
    struct rlimit addresses = {RLIM_INFINITY, RLIM_INFINITY};
    (void)getrlimit(RLIMIT_AS, &addresses);
    const size_t in_use = number_in_file("/proc/self/statm", "", 0) * page_bytes();
    const hc_limit of_addresses = {(addresses.rlim_cur - MIN(in_use, addresses.rlim_cur)) / 2,
                                   "half of the addresses that ulimit -v leaves"};
    return of_addresses.bytes < of_memory.bytes ? of_addresses : of_memory;
}

/* Less the file cache, which the system can take back. */
static size_t container_bytes_in_use(void)
{
    const char *statistics = "/sys/fs/cgroup/memory.stat";
    const size_t cache = number_in_file(statistics, "\ninactive_file ", 0) +
                         number_in_file(statistics, "\nactive_file ", 0);
    const size_t charged = number_in_file("/sys/fs/cgroup/memory.current", "", 0);
    return charged > 0 ? charged - MIN(cache, charged)
                       : number_in_file("/sys/fs/cgroup/memory/memory.stat", "\ntotal_rss ", 0);
}

bool hc_host_can_spare(hc_device *device, size_t bytes)
{
    const size_t memory = hc_host_memory_bytes();
    const size_t on_machine = number_in_file("/proc/meminfo", "MemAvailable:", memory >> 10) << 10;
    const size_t in_use = container_bytes_in_use();
    const size_t available = MIN(on_machine, memory - MIN(in_use, memory));
    return available >= bytes + MIN(memory / 16, MOST_HEADROOM_BYTES) ||
           hc_fail(&device->error, HC_NO_MEMORY, "the host has only %zu MiB of memory available",
                   available >> 20);
}
