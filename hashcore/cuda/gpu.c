/* The CUDA back end: its context, stream, errors and launches. */
#include "hashcore/cuda/gpu.h"

#include "hashcore/backend.h"
#include "hashcore/kernel.h"
#include "hashcore/workers.h"

#include <glib.h>
#include <stdio.h>

enum {
    /* A launch holds this many thread blocks a multiprocessor at most; each loops over groups. */
    BLOCKS_PER_MULTIPROCESSOR = 32,
    BUSY_BLOCKS_PER_MULTIPROCESSOR = 8,
    SPINS_BETWEEN_CHECKS = 1 << 14,
    STAGING_THREADS = 8 /* more do not copy faster */
};

static bool lose(hc_gpu *gpu)
{
    gpu->device.error.status = HC_LOST;
    if (gpu->device.loss.status != HC_LOST) {
        gpu->device.loss = gpu->device.error;
    }
    return false;
}

static bool fail(hc_gpu *gpu, bool out_of_memory, const char *what, const char *cause)
{
    hc_fail(&gpu->device.error, out_of_memory ? HC_NO_MEMORY : HC_FAILED, "CUDA cannot %s: %s",
            what, cause);
    /* An error that breaks the context comes back from every later call. */
    cudaError_t again = gpu->own_stream ? cudaStreamQuery(gpu->own_stream) : cudaSuccess;
    (void)cudaGetLastError();
    return again == cudaSuccess || again == cudaErrorNotReady ? false : lose(gpu);
}

bool hc_gpu_check(hc_gpu *gpu, cudaError_t result, const char *what)
{
    return result == cudaSuccess ||
           fail(gpu, result == cudaErrorMemoryAllocation, what, cudaGetErrorString(result));
}

bool hc_gpu_check_driver(hc_gpu *gpu, CUresult result, const char *what)
{
    if (result == CUDA_SUCCESS) {
        return true;
    }
    const char *cause = NULL;
    (void)gpu->driver.GetErrorString(result, &cause);
    return fail(gpu, result == CUDA_ERROR_OUT_OF_MEMORY, what, cause ? cause : "unknown error");
}

/* Pushing and popping leaves the caller's own context and current device as they were. */
static bool push_context(hc_device *device)
{
    hc_gpu *gpu = hc_gpu_of(device);
    gpu->entered = gpu->driver.CtxPushCurrent(gpu->context) == CUDA_SUCCESS;
    return gpu->entered || hc_fail(&device->error, HC_LOST, "the CUDA context is gone");
}

static bool gpu_enter(hc_device *device)
{
    hc_gpu *gpu = hc_gpu_of(device);
    return push_context(device) && (device->cuda_stream == gpu->own_stream ||
                                    hc_gpu_check_not_capturing(gpu, device->cuda_stream));
}

static void gpu_leave(hc_device *device)
{
    hc_gpu *gpu = hc_gpu_of(device);
    if (gpu->entered) {
        (void)gpu->driver.CtxPopCurrent(NULL);
        gpu->entered = false;
    }
}

static bool find_gpu(hc_gpu *gpu, uint32_t index)
{
    hc_error *error = &gpu->device.error;
    int count = 0;
    cudaError_t result = cudaGetDeviceCount(&count);
    if (result == cudaErrorInsufficientDriver) {
        return hc_fail(error, HC_NO_DEVICE, "no NVIDIA driver for CUDA %d or later is installed",
                       CUDART_VERSION / 1000);
    }
    if (result != cudaSuccess) {
        return hc_fail(error, HC_NO_DEVICE, "no usable GPU: %s", cudaGetErrorString(result));
    }
    return index < (uint32_t)count ||
           hc_fail(error, HC_NO_DEVICE, "there is no GPU %u: CUDA sees %d, numbered from 0", index,
                   count);
}

static bool fetch(hc_gpu *gpu, const char *name, unsigned version, void *slot)
{
    void **function = slot;
    cudaError_t result =
        cudaGetDriverEntryPointByVersion(name, function, version, cudaEnableLegacyStream, NULL);
    return (result == cudaSuccess && *function) ||
           hc_fail(&gpu->device.error, HC_NO_DEVICE, "the NVIDIA driver lacks %s", name);
}

static bool fetch_driver(hc_gpu *gpu)
{
#define FETCH(name, version) fetch(gpu, "cu" #name, version, (void *)&gpu->driver.name) &&
    return HC_DRIVER_FUNCTIONS(FETCH) true;
#undef FETCH
}

/* A borrowed stream brings its context. Otherwise we share the one that the runtime API uses. */
static bool choose_context(hc_gpu *gpu, const hc_device_desc *desc)
{
    if (desc->cuda_stream == cudaStreamPerThread) {
        return hc_fail(&gpu->device.error, HC_BAD_ARGUMENT,
                       "cuda_stream is cudaStreamPerThread, which differs from thread to thread; "
                       "pass a stream made by cudaStreamCreate");
    }
    if (desc->cuda_stream && desc->cuda_stream != cudaStreamLegacy) {
        return hc_gpu_check_driver(gpu, gpu->driver.StreamGetCtx(desc->cuda_stream, &gpu->context),
                                   "use cuda_stream");
    }
    gpu->holds_primary_context =
        hc_gpu_check_driver(gpu, gpu->driver.DeviceGet(&gpu->handle, (int)desc->cuda_index),
                            "find the GPU") &&
        hc_gpu_check_driver(gpu, gpu->driver.DevicePrimaryCtxRetain(&gpu->context, gpu->handle),
                            "open the GPU");
    return gpu->holds_primary_context;
}

static bool describe(hc_gpu *gpu, uint32_t index)
{
    hc_device *device = &gpu->device;
    int current = 0;
    struct cudaDeviceProp properties;
    struct cudaFuncAttributes kernel;
    if (!hc_gpu_check(gpu, cudaGetDevice(&current), "identify the GPU") ||
        !hc_gpu_check(gpu, cudaGetDeviceProperties(&properties, current), "describe the GPU") ||
        !hc_gpu_check(gpu, cudaFuncGetAttributes(&kernel, hc_gpu_sample_kernel()),
                      "run this build's kernels on the GPU")) {
        return false;
    }
    if ((uint32_t)current != index) {
        return hc_fail(&device->error, HC_BAD_ARGUMENT,
                       "cuda_stream belongs to GPU %d, but cuda_index is %u", current, index);
    }
    device->target = HC_CUDA;
    device->cuda_index = index;
    device->memory_limit = (hc_limit){properties.totalGlobalMem / 4 * 3, /* the rest holds a mesh */
                                      "three quarters of the GPU's memory"};
    (void)g_strlcpy(device->name, properties.name, sizeof device->name);
    device->processors = (uint32_t)properties.multiProcessorCount;
    device->warp_threads = (uint32_t)properties.warpSize;
    device->compute_capability = (uint32_t)(10 * properties.major + properties.minor);
    device->cache_bytes = (size_t)properties.l2CacheSize;
    device->memory_bytes = properties.totalGlobalMem;
    device->busy_groups = device->processors * BUSY_BLOCKS_PER_MULTIPROCESSOR;
    gpu->overlaps_launches = kernel.ptxVersion >= 90;
    return true;
}

/* It blocks, to be ordered with the default stream, where most hosts make their input. CUDA counts
 * priority downwards, and takes the nearest level that the GPU has. */
static bool create_stream(hc_gpu *gpu, int priority)
{
    int level = 0;
    const bool created =
        hc_gpu_check(
            gpu,
            cudaStreamCreateWithPriority(&gpu->own_stream, cudaStreamDefault, -MAX(priority, 0)),
            "create a stream") &&
        hc_gpu_check(gpu, cudaStreamGetPriority(gpu->own_stream, &level), "inspect a stream");
    gpu->device.priority = -level;
    return created;
}

static bool gpu_open(hc_device *device, const hc_device_desc *desc)
{
    hc_gpu *gpu = hc_gpu_of(device);
    bool opened = find_gpu(gpu, desc->cuda_index) && fetch_driver(gpu) &&
                  choose_context(gpu, desc) && push_context(device) &&
                  describe(gpu, desc->cuda_index) && create_stream(gpu, desc->priority) &&
                  hc_gpu_make_stream(gpu, &gpu->side_stream) &&
                  hc_gpu_make_mark(gpu, &gpu->junction) && hc_gpu_open_memory(gpu, desc);
    device->cuda_stream = gpu->stream = desc->cuda_stream ? desc->cuda_stream : gpu->own_stream;
    gpu_leave(device);
    return opened;
}

static bool gpu_finish(hc_device *device)
{
    hc_gpu *gpu = hc_gpu_of(device);
    return hc_gpu_rejoin(device) &&
           hc_gpu_check(gpu, cudaStreamSynchronize(gpu->stream), "finish its work");
}

static void gpu_retire(hc_device *device)
{
    hc_gpu *gpu = hc_gpu_of(device);
    hc_gpu_free_staging(gpu);
    (void)gpu_finish(device);
    hc_gpu_free_relay(gpu);
    device->cuda_stream = gpu->stream = gpu->own_stream;
    (void)cudaMemPoolTrimTo(gpu->pool, 0);
}

static void gpu_close(hc_device *device)
{
    hc_gpu *gpu = hc_gpu_of(device);
    if (gpu->own_stream && push_context(device)) {
        if (gpu->pool) {
            gpu_retire(device);
            (void)cudaMemPoolDestroy(gpu->pool);
        }
        hc_gpu_free_mark(gpu->junction);
        if (gpu->side_stream) {
            (void)cudaStreamDestroy(gpu->side_stream);
        }
        (void)cudaStreamDestroy(gpu->own_stream);
        gpu_leave(device);
    }
    if (gpu->holds_primary_context) {
        (void)gpu->driver.DevicePrimaryCtxRelease(gpu->handle);
    }
}

static bool gpu_launch(hc_device *device, const hc_kernel *kernel, const void *args,
                       hc_groups groups)
{
    hc_gpu *gpu = hc_gpu_of(device);
    cudaLaunchAttribute overlap = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                   .val.programmaticStreamSerializationAllowed = 1};
    cudaLaunchConfig_t config = {
        .gridDim = {MIN(groups.limit, groups.at_once
                                          ? groups.at_once
                                          : device->processors * BLOCKS_PER_MULTIPROCESSOR),
                    1, 1},
        .blockDim = {HC_CUDA_GROUP_THREADS, 1, 1},
        .stream = gpu->stream,
        .attrs = &overlap,
        .numAttrs = gpu->overlaps_launches};
    void *parameters[] = {(void *)args, &groups};
    /* Kernels come in sequences that leave no usable state when they stop halfway. */
    return hc_gpu_check(gpu, cudaLaunchKernelExC(&config, kernel->cuda_function, parameters),
                        "launch a kernel") ||
           lose(gpu);
}

static bool is_signalled(const uint32_t *word)
{
    return __atomic_load_n(word, __ATOMIC_ACQUIRE) != 0;
}

/* Watching a word is quicker than synchronising, and ignores work queued after the signal. */
static bool gpu_await(hc_device *device, const uint32_t *word)
{
    hc_gpu *gpu = hc_gpu_of(device);
    for (unsigned spins = 1; !is_signalled(word); spins++) {
        hc_cpu_relax();
        if (spins % SPINS_BETWEEN_CHECKS != 0) {
            continue;
        }
        cudaError_t state = cudaStreamQuery(gpu->stream);
        if (state == cudaSuccess && gpu->has_side_work) {
            state = cudaStreamQuery(gpu->side_stream);
        }
        if (state != cudaErrorNotReady && !is_signalled(word)) {
            if (hc_gpu_check(gpu, state, "finish its work")) {
                hc_fail(&device->error, HC_FAILED, "the GPU finished without signalling");
            }
            return lose(gpu);
        }
        hc_yield();
    }
    return true;
}

const hc_backend hc_cuda_backend = {
    .device_size = sizeof(hc_gpu),
    .default_threads = STAGING_THREADS,
    .open = gpu_open,
    .check_space = hc_gpu_check_space,
    .allocate = hc_gpu_allocate,
    .release = hc_gpu_release,
    .reserve = hc_gpu_reserve,
    .commit = hc_gpu_commit,
    .unreserve = hc_gpu_unreserve,
    .zero = hc_gpu_zero,
    .queue_copy = hc_gpu_queue_copy,
    .launch = gpu_launch,
    .sort = hc_gpu_sort,
    .scan = hc_gpu_scan,
    .close = gpu_close,
    .retire = gpu_retire,
    .enter = gpu_enter,
    .leave = gpu_leave,
    .pooled_bytes = hc_gpu_pooled_bytes,
    .can_spare = hc_gpu_can_spare,
    .stage = hc_gpu_stage,
    .relay = hc_gpu_relay,
    .pin = hc_gpu_pin,
    .unpin = hc_gpu_unpin,
    .record = hc_gpu_record,
    .wait_for = hc_gpu_wait_for,
    .follow = hc_gpu_follow,
    .elapsed = hc_gpu_elapsed,
    .free_event = hc_gpu_free_event,
    .follow_stream = hc_gpu_follow_stream,
    .precede_stream = hc_gpu_precede_stream,
    .follow_all = hc_gpu_follow_all,
    .step_aside = hc_gpu_step_aside,
    .step_back = hc_gpu_step_back,
    .rejoin = hc_gpu_rejoin,
    .finish = gpu_finish,
    .await = gpu_await,
};
