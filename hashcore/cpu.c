/* The CPU back end. Work runs at once, on the worker threads. */
#include "hashcore/backend.h"
#include "hashcore/host_memory.h"
#include "hashcore/kernel.h"
#include "hashcore/workers.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

static hc_target best_target(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2")) {
        bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
        return wide ? HC_AVX512 : HC_AVX2;
    }
#endif
    return HC_BASELINE;
}

static bool cpu_open(hc_device *device, const hc_device_desc *desc)
{
    static const char *const names[] = {"baseline", "AVX2", "AVX-512"};
    device->target = MIN(desc->target, best_target());
    (void)snprintf(device->name, sizeof device->name, "CPU (%s, %u thread%s)",
                   names[device->target], device->threads, device->threads == 1 ? "" : "s");
    device->processors = hc_usable_cores();
    device->warp_threads = 1;
    device->cache_bytes = (size_t)MAX(sysconf(_SC_LEVEL2_CACHE_SIZE), 0);
    device->busy_groups = device->threads;
    device->page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    device->memory_bytes = hc_host_memory_bytes();
    device->memory_limit = hc_host_limit();
    return true;
}

static void *cpu_allocate(hc_device *device, hc_space space, size_t bytes)
{
    (void)space;
    /* Huge pages spare a large buffer most of its page faults. */
    bool large = bytes >= HUGE_PAGE_BYTES;
    const size_t alignment = bytes % HC_ANY_PAGE_BYTES == 0 ? HC_ANY_PAGE_BYTES : HC_CACHE_LINE;
    void *data = NULL;
    if (posix_memalign(&data, large ? HUGE_PAGE_BYTES : alignment, bytes) != 0) {
        hc_fail(&device->error, HC_NO_MEMORY, "cannot allocate %zu bytes of host memory", bytes);
        return NULL;
    }
    if (large) {
        (void)madvise(data, bytes, MADV_HUGEPAGE);
    }
    return data;
}

static void cpu_release(hc_device *device, const hc_buffer *buffer)
{
    (void)device;
    free(buffer->data);
}

static bool cpu_reserve(hc_device *device, hc_region *region, size_t bytes)
{
    void *data = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data == MAP_FAILED) {
        return hc_fail(&device->error, HC_NO_MEMORY, "cannot reserve %zu bytes of addresses: %s",
                       bytes, g_strerror(errno));
    }
    (void)madvise(data, bytes, MADV_HUGEPAGE);
    region->data = data;
    return true;
}

static bool cpu_commit(hc_device *device, hc_region *region, hc_space space, size_t more_bytes)
{
    (void)space;
    return mprotect((char *)region->data + region->committed, more_bytes, PROT_READ | PROT_WRITE) ==
               0 ||
           hc_fail(&device->error, HC_NO_MEMORY, "cannot get %zu more bytes of host memory: %s",
                   more_bytes, g_strerror(errno));
}

static void cpu_unreserve(hc_device *device, hc_region *region)
{
    (void)device;
    (void)munmap(region->data, region->reserved);
}

static bool cpu_zero(hc_device *device, void *data, size_t bytes)
{
    (void)device;
    memset(data, 0, bytes);
    return true;
}

static bool cpu_queue_copy(hc_device *device, const hc_rows *to, const hc_rows *from)
{
    (void)device;
    for (size_t i = 0; i < from->count; i++) {
        memcpy((char *)to->data + i * to->stride, (const char *)from->data + i * from->stride,
               from->bytes);
    }
    return true;
}

static bool cpu_launch(hc_device *device, const hc_kernel *kernel, const void *args,
                       hc_groups groups)
{
    uint32_t count = groups.count ? MIN(*groups.count, groups.limit) : groups.limit;
    hc_workers_run(device->workers, kernel->run_groups, args, count);
    return true;
}

static int compare_pairs(const void *left, const void *right)
{
    uint64_t a = ((const hc_pair *)left)->key;
    uint64_t b = ((const hc_pair *)right)->key;
    return (a > b) - (a < b);
}

static bool cpu_sort(hc_device *device, hc_pair *pairs, uint32_t count)
{
    (void)device;
    qsort(pairs, count, sizeof *pairs, compare_pairs);
    return true;
}

static bool cpu_scan(hc_device *device, uint64_t *values, uint32_t count)
{
    (void)device;
    uint64_t sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t value = values[i];
        values[i] = sum;
        sum += value;
    }
    return true;
}

const hc_backend hc_cpu_backend = {
    .device_size = sizeof(hc_device),
    .default_threads = 256,
    .open = cpu_open,
    .allocate = cpu_allocate,
    .release = cpu_release,
    .reserve = cpu_reserve,
    .commit = cpu_commit,
    .unreserve = cpu_unreserve,
    .zero = cpu_zero,
    .queue_copy = cpu_queue_copy,
    .launch = cpu_launch,
    .sort = cpu_sort,
    .scan = cpu_scan,
    .can_spare = hc_host_can_spare,
};
