#include "plugin/handle.h"

#include "plugin/arguments.h"

#include <dlfcn.h>
#include <glib.h>
#include <stdalign.h>
#include <string.h>

svx_status report_status(const hc_error *cause, svx_error *error)
{
    static const svx_status statuses[] = {[HC_OK] = SVX_OK,
                                          [HC_BAD_ARGUMENT] = SVX_ERROR_ARGUMENT,
                                          [HC_NO_DEVICE] = SVX_ERROR_NO_DEVICE,
                                          [HC_NO_MEMORY] = SVX_ERROR_MEMORY,
                                          [HC_FAILED] = SVX_ERROR_DEVICE,
                                          [HC_LOST] = SVX_ERROR_DEVICE_LOST,
                                          [HC_CANCELLED] = SVX_ERROR_CANCELED,
                                          [HC_FILE_FAILED] = SVX_ERROR_FILE,
                                          [HC_BAD_FORMAT] = SVX_ERROR_FORMAT,
                                          [HC_INEXACT] = SVX_ERROR_INEXACT};
    svx_status status = cause ? statuses[cause->status] : SVX_OK;
    if (error) { /* by bytes, since there is no way to refuse a misaligned one */
        char *bytes = (char *)error;
        memcpy(bytes, &status, sizeof status);
        (void)g_strlcpy(bytes + offsetof(svx_error, message), cause ? cause->message : "",
                        sizeof error->message);
    }
    return status;
}

bool handle_check(hc_error *error, const handle *base, const handle_kind *kind, const char *name)
{
    return CHECK_POINTER(error, base, name) &&
           (base->kind == kind ||
            hc_fail(error, HC_BAD_ARGUMENT, "%s points to no %s", name, kind->name));
}

static bool is_of_kind(const handle *base, const handle_kind *kind)
{
    hc_error unused;
    return handle_check(&unused, base, kind, kind->name);
}

bool handle_begin(handle *base, const handle_kind *kind)
{
    if (!is_of_kind(base, kind)) {
        return false;
    }
    turns_take(&base->line);
    return hc_enter(base->device);
}

svx_status handle_end(handle *base, const handle_kind *kind, bool succeeded, svx_error *error)
{
    if (!is_of_kind(base, kind)) {
        hc_error wrong = {0};
        (void)handle_check(&wrong, base, kind, kind->name);
        return report_status(&wrong, error);
    }
    svx_status status = report_status(succeeded ? NULL : &base->device->error, error);
    hc_leave(base->device);
    turns_pass(&base->line);
    return status;
}

bool handle_await_news(handle *base)
{
    hc_leave(base->device);
    turns_await_news(&base->line);
    return hc_enter(base->device);
}

static bool check_one_stream(hc_error *error, const void *cuda_stream)
{
    return cuda_stream != SVX_EVERY_STREAM ||
           hc_fail(error, HC_BAD_ARGUMENT,
                   "cuda_stream is SVX_EVERY_STREAM, which only follow_stream takes");
}

bool handle_follow(handle *base, void *cuda_stream)
{
    return cuda_stream == SVX_EVERY_STREAM ? hc_follow_all(base->device)
                                           : hc_follow_stream(base->device, cuda_stream);
}

bool handle_precede(handle *base, void *cuda_stream)
{
    return check_one_stream(&base->device->error, cuda_stream) &&
           hc_precede_stream(base->device, cuda_stream);
}

void handle_end_and_disown(handle *base)
{
    bool last = --base->owners == 0;
    (void)handle_end(base, base->kind, true, NULL);
    if (last) {
        hc_close(base->device);
        turns_destroy(&base->line);
        if (base->library) {
            (void)dlclose(base->library);
        }
        g_free(base);
    }
}

void handle_destroy(handle *base, const handle_kind *kind)
{
    if (!is_of_kind(base, kind)) {
        return;
    }
    (void)handle_begin(base, kind);
    base->kind->destroy(base);
    landing_close(base->device, &base->results);
    hc_retire(base->device);
    handle_end_and_disown(base);
}

/* A host that forgets a handle and unloads the plugin must not pull the code from under its
 * threads.
 */
static void *hold_library(const handle_kind *kind)
{
    Dl_info place;
    return dladdr(kind, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static handle *open_on(const handle_kind *kind, const hc_device_desc *device, const void *desc,
                       hc_error *error)
{
    handle *base = g_try_malloc0(kind->bytes);
    if (!base) {
        hc_fail(error, HC_NO_MEMORY, "out of host memory");
        return NULL;
    }
    *base = (handle){.owners = 1, .device = hc_open(device, error), .kind = kind};
    if (!base->device) {
        g_free(base);
        return NULL;
    }
    turns_init(&base->line);
    base->library = hold_library(kind);
    const bool created =
        handle_begin(base, kind) && kind->create(base, desc) && hc_finish(base->device);
    *error = base->device->error;
    (void)handle_end(base, kind, created, NULL);
    if (!created) {
        handle_destroy(base, kind);
        return NULL;
    }
    return base;
}

static bool check_choice(hc_error *error, const device_choice *choice)
{
    if (choice->device == SVX_DEVICE_CPU && choice->cuda_stream) {
        return hc_fail(error, HC_BAD_ARGUMENT, "cuda_stream is set, but the device is the CPU");
    }
    return check_one_stream(error, choice->cuda_stream) &&
           check_at_most(error, choice->device, SVX_DEVICE_CUDA, "device") &&
           check_at_most(error, choice->threads, SVX_MAX_THREADS, "threads") &&
           check_at_most(error, choice->max_simd, SVX_SIMD_AVX512, "max_simd");
}

handle *handle_open(const handle_kind *kind, device_choice choice, const void *desc,
                    hc_error *error)
{
    static const hc_target cpu_targets[] = {[SVX_SIMD_BEST] = HC_AVX512,
                                            [SVX_SIMD_BASELINE] = HC_BASELINE,
                                            [SVX_SIMD_AVX2] = HC_AVX2,
                                            [SVX_SIMD_AVX512] = HC_AVX512};
    if (!check_choice(error, &choice)) {
        return NULL;
    }
    hc_device_desc device = {.target = HC_CUDA,
                             .threads = choice.threads,
                             .cuda_index = choice.cuda_index,
                             .cuda_stream = choice.cuda_stream,
                             .priority = choice.priority};
    hc_error fallback = {0};
    if (choice.device != SVX_DEVICE_CPU) {
        handle *base = open_on(kind, &device, desc, error);
        /* A host that names a stream will pass device memory, which the CPU could not take. */
        if (base || choice.device == SVX_DEVICE_CUDA || choice.cuda_stream) {
            return base;
        }
        fallback = *error;
    }
    device.target = cpu_targets[choice.max_simd];
    handle *base = open_on(kind, &device, desc, error);
    if (base) {
        base->fallback = fallback;
    }
    return base;
}

device_report handle_report(const handle *base)
{
    static const svx_simd simd_of[HC_TARGET_COUNT] = {[HC_BASELINE] = SVX_SIMD_BASELINE,
                                                      [HC_AVX2] = SVX_SIMD_AVX2,
                                                      [HC_AVX512] = SVX_SIMD_AVX512};
    hc_device *device = base->device;
    const bool on_gpu = device->target == HC_CUDA;
    const size_t working_bytes = device->device_bytes + hc_pooled_bytes(device);
    return (device_report){.device = on_gpu ? SVX_DEVICE_CUDA : SVX_DEVICE_CPU,
                           .cuda_index = device->cuda_index,
                           .threads = device->threads,
                           .simd = simd_of[device->target],
                           .device_bytes = on_gpu ? working_bytes : 0,
                           .host_bytes = base->kind->bytes + device->host_bytes +
                                         (on_gpu ? 0 : working_bytes)};
}
