/* What both back ends share: errors, bookkeeping and dispatch. */
#include "hashcore/backend.h"
#include "hashcore/workers.h"

#include <glib.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

bool hc_fail(hc_error *error, hc_status status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    (void)vsnprintf(error->message, sizeof error->message, format, values);
    va_end(values);
    error->status = status;
    return false;
}

static const hc_backend *backend_for(hc_target target)
{
#if SLABVOX_HAS_CUDA
    return target == HC_CUDA ? &hc_cuda_backend : &hc_cpu_backend;
#else
    return target == HC_CUDA ? NULL : &hc_cpu_backend;
#endif
}

/* New threads, ours and a GPU driver's, inherit a mask that leaves the host's signals to the host.
 * The workers come first, so that the back end sees the addresses that their stacks take. */
static bool start(hc_device *device, const hc_device_desc *desc)
{
    static const int faults[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        sigdelset(&blocked, faults[i]);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    device->workers = hc_workers_start(device->threads, &device->error);
    const bool started = device->workers && device->backend->open(device, desc);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

hc_device *hc_open(const hc_device_desc *desc, hc_error *error)
{
    const hc_backend *backend = backend_for(desc->target);
    if (!backend) {
        hc_fail(error, HC_NO_DEVICE, "this build of Slabvox has no CUDA back end");
        return NULL;
    }
    hc_device *device = g_try_malloc0(backend->device_size);
    if (!device) {
        hc_fail(error, HC_NO_MEMORY, "out of host memory");
        return NULL;
    }
    device->backend = backend;
    device->threads =
        desc->threads ? desc->threads : MIN(hc_usable_cores(), backend->default_threads);
    if (!start(device, desc)) {
        *error = device->error;
        hc_close(device);
        return NULL;
    }
    return device;
}

void hc_close(hc_device *device)
{
    if (!device) {
        return;
    }
    hc_workers_stop(device->workers);
    if (device->backend->close) {
        device->backend->close(device);
    }
    g_free(device);
}

fenv_t hc_use_default_modes(void)
{
    fenv_t earlier;
    (void)fegetenv(&earlier);
    (void)fesetenv(FE_DFL_ENV);
    return earlier;
}

bool hc_enter(hc_device *device)
{
    device->caller_fenv = hc_use_default_modes();
    bool entered = !device->backend->enter || device->backend->enter(device);
    if (device->loss.status == HC_LOST) {
        device->error = device->loss;
        return false;
    }
    return entered;
}

void hc_leave(hc_device *device)
{
    if (device->backend->leave) {
        device->backend->leave(device);
    }
    (void)fesetenv(&device->caller_fenv);
}

void hc_retire(hc_device *device)
{
    if (device->backend->retire) {
        device->backend->retire(device);
    }
    hc_workers_stop(device->workers);
    device->workers = NULL;
}

/* ---- Memory ---- */

static size_t *bytes_held(hc_device *device, hc_space space)
{
    return space == HC_DEVICE ? &device->device_bytes : &device->host_bytes;
}

static void count_bytes(hc_device *device, hc_space space, size_t bytes)
{
    *bytes_held(device, space) += bytes;
    device->peak_bytes = MAX(device->peak_bytes, device->device_bytes);
}

static const hc_backend *allocator_for(const hc_device *device, hc_space space)
{
    return space == HC_HOST ? &hc_cpu_backend : device->backend;
}

bool hc_allocate(hc_device *device, hc_buffer *buffer, hc_space space, size_t bytes)
{
    *buffer = (hc_buffer){.space = space};
    if (bytes == 0) {
        return true;
    }
    buffer->data = allocator_for(device, space)->allocate(device, space, bytes);
    if (!buffer->data) {
        return false;
    }
    buffer->bytes = bytes;
    count_bytes(device, space, bytes);
    return true;
}

bool hc_allocate_zeroed(hc_device *device, hc_buffer *buffer, size_t bytes)
{
    return hc_allocate(device, buffer, HC_DEVICE, bytes) && hc_zero(device, buffer->data, bytes);
}

void hc_release(hc_device *device, hc_buffer *buffer)
{
    if (buffer->data) {
        allocator_for(device, buffer->space)->release(device, buffer);
        *bytes_held(device, buffer->space) -= buffer->bytes;
    }
    *buffer = (hc_buffer){0};
}

bool hc_pin(hc_device *device, void *data, size_t bytes)
{
    return !device->backend->pin || device->backend->pin(device, data, bytes);
}

bool hc_unpin(hc_device *device, void *data)
{
    return !device->backend->unpin || device->backend->unpin(device, data);
}

size_t hc_pooled_bytes(hc_device *device)
{
    return device->backend->pooled_bytes ? device->backend->pooled_bytes(device) : 0;
}

bool hc_can_spare(hc_device *device, size_t bytes)
{
    return device->backend->can_spare(device, bytes);
}

bool hc_region_reserve(hc_device *device, hc_region *region, size_t bytes)
{
    *region = (hc_region){0};
    size_t reserved = hc_round_up(MAX(bytes, 1), device->page_bytes);
    if (!device->backend->reserve(device, region, reserved)) {
        return false;
    }
    region->reserved = reserved;
    return true;
}

static bool commit(hc_device *device, hc_region *region, hc_space space, size_t bytes)
{
    if (bytes <= region->committed) {
        return true;
    }
    if (bytes > region->reserved) {
        return hc_fail(&device->error, HC_NO_MEMORY, "%zu bytes do not fit in the %zu reserved",
                       bytes, region->reserved);
    }
    size_t more = hc_round_up(bytes, device->page_bytes) - region->committed;
    if (!device->backend->commit(device, region, space, more)) {
        return false;
    }
    region->committed += more;
    region->spilled += space == HC_HOST ? more : 0;
    count_bytes(device, space, more);
    return true;
}

bool hc_region_grow(hc_device *device, hc_region *region, size_t bytes)
{
    return commit(device, region, HC_DEVICE, bytes);
}

bool hc_region_spill(hc_device *device, hc_region *region, size_t bytes)
{
    return commit(device, region, HC_HOST, bytes);
}

void hc_region_free(hc_device *device, hc_region *region)
{
    if (region->data) {
        device->backend->unreserve(device, region);
        device->device_bytes -= region->committed - region->spilled;
        device->host_bytes -= region->spilled;
    }
    *region = (hc_region){0};
}

bool hc_check_space(hc_device *device, const hc_rows *rows, const char *name)
{
    return rows->count == 0 || !device->backend->check_space ||
           device->backend->check_space(device, rows, name);
}

bool hc_zero(hc_device *device, void *data, size_t bytes)
{
    return bytes == 0 || device->backend->zero(device, data, bytes);
}

bool hc_copy(hc_device *device, void *to, const void *from, size_t bytes)
{
    hc_rows target = {.data = to, .count = 1, .bytes = bytes, .stride = bytes};
    hc_rows source = target;
    source.data = (void *)from;
    return hc_copy_rows(device, &target, &source);
}

bool hc_copy_rows(hc_device *device, const hc_rows *to, const hc_rows *from)
{
    return hc_queue_copy(device, to, from) && hc_finish(device);
}

bool hc_queue_copy(hc_device *device, const hc_rows *to, const hc_rows *from)
{
    hc_rows target = *to;
    hc_rows source = *from;
    if (target.stride == target.bytes && source.stride == source.bytes) {
        target.bytes = target.stride = source.bytes = source.stride = from->count * from->bytes;
        target.count = source.count = 1;
    }
    return from->count * from->bytes == 0 || device->backend->queue_copy(device, &target, &source);
}

bool hc_stage(hc_device *device, hc_rows *parts, int count)
{
    return !device->backend->stage || device->backend->stage(device, parts, count);
}

/* ---- Work ---- */

bool hc_launch(hc_device *device, const hc_kernel *kernel, const void *args, hc_groups groups)
{
    return groups.limit == 0 || device->backend->launch(device, kernel, args, groups);
}

bool hc_sort(hc_device *device, hc_pair *pairs, uint32_t count)
{
    return count < 2 || device->backend->sort(device, pairs, count);
}

bool hc_scan(hc_device *device, uint64_t *values, uint32_t count)
{
    return count == 0 || device->backend->scan(device, values, count);
}

bool hc_step_aside(hc_device *device)
{
    return !device->backend->step_aside || device->backend->step_aside(device);
}

void hc_step_back(hc_device *device)
{
    if (device->backend->step_back) {
        device->backend->step_back(device);
    }
}

bool hc_rejoin(hc_device *device)
{
    return !device->backend->rejoin || device->backend->rejoin(device);
}

bool hc_finish(hc_device *device)
{
    return !device->backend->finish || device->backend->finish(device);
}

bool hc_event_record(hc_device *device, hc_event *event)
{
    if (device->backend->record) {
        return device->backend->record(device, event);
    }
    event->microseconds = g_get_monotonic_time();
    return true;
}

void hc_event_free(hc_device *device, hc_event *event)
{
    if (event->mark) {
        device->backend->free_event(device, event);
    }
    *event = (hc_event){0};
}

bool hc_event_wait(hc_device *device, const hc_event *event)
{
    return !event->mark || device->backend->wait_for(device, event);
}

bool hc_event_follow(hc_device *device, const hc_event *event)
{
    return !event->mark || device->backend->follow(device, event);
}

bool hc_event_elapsed(hc_device *device, const hc_event *start, const hc_event *end,
                      double *seconds)
{
    *seconds = (double)(end->microseconds - start->microseconds) / G_USEC_PER_SEC;
    return hc_event_wait(device, start) && hc_event_wait(device, end) &&
           (!device->backend->elapsed || device->backend->elapsed(device, start, end, seconds));
}

bool hc_follow_stream(hc_device *device, void *cuda_stream)
{
    return !device->backend->follow_stream || device->backend->follow_stream(device, cuda_stream);
}

bool hc_precede_stream(hc_device *device, void *cuda_stream)
{
    return !device->backend->precede_stream || device->backend->precede_stream(device, cuda_stream);
}

bool hc_follow_all(hc_device *device)
{
    return !device->backend->follow_all || device->backend->follow_all(device);
}

bool hc_await(hc_device *device, const uint32_t *word, uint32_t *value)
{
    if (device->backend->await && !device->backend->await(device, word)) {
        return false;
    }
    *value = *word - 1;
    return true;
}
