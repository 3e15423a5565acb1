/* The CUDA back end's state, and what its files need from each other. */
#ifndef HASHCORE_CUDA_GPU_H
#define HASHCORE_CUDA_GPU_H

#include "hashcore/transfer.h"

#include <cuda.h>
#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Driver functions, each with the version whose signature we use. They are fetched at run time,
 * so that the plugin loads where there is no driver. */
#define HC_DRIVER_FUNCTIONS(X)                                                                     \
    X(GetErrorString, 6000)                                                                        \
    X(DeviceGet, 2000)                                                                             \
    X(DevicePrimaryCtxRetain, 7000)                                                                \
    X(DevicePrimaryCtxRelease, 11000)                                                              \
    X(CtxPushCurrent, 4000)                                                                        \
    X(CtxPopCurrent, 4000)                                                                         \
    X(CtxRecordEvent, 12050)                                                                       \
    X(PointerGetAttributes, 7000)                                                                  \
    X(StreamGetCtx, 9020)                                                                          \
    X(MemGetAllocationGranularity, 10020)                                                          \
    X(MemAddressReserve, 10020)                                                                    \
    X(MemAddressFree, 10020)                                                                       \
    X(MemCreate, 10020)                                                                            \
    X(MemRelease, 10020)                                                                           \
    X(MemMap, 10020)                                                                               \
    X(MemUnmap, 10020)                                                                             \
    X(MemSetAccess, 10020)

typedef struct hc_driver {
#define HC_DRIVER_FIELD(name, version) PFN_cu##name##_v##version name;
    HC_DRIVER_FUNCTIONS(HC_DRIVER_FIELD)
#undef HC_DRIVER_FIELD
} hc_driver;

enum { HC_STAGING_SLOTS = 3, HC_RELAY_PIECES = 3 };

typedef struct hc_staging_slot {
    hc_buffer pinned, on_device;
    cudaEvent_t uploaded, vacant; /* once `on_device` has its input, and once that has been read */
} hc_staging_slot;

typedef struct hc_staging {
    hc_staging_slot slots[HC_STAGING_SLOTS];
    int latest;
    cudaStream_t stream;
} hc_staging;

typedef struct hc_relay {
    hc_buffer pieces; /* pinned, if the system allows */
    cudaEvent_t moved[HC_RELAY_PIECES];
} hc_relay;

typedef struct hc_gpu {
    hc_device device;
    hc_driver driver;
    CUdevice handle;
    CUcontext context;
    bool holds_primary_context;
    bool entered;
    bool overlaps_launches; /* the kernels were compiled to wait for their predecessors */
    cudaStream_t own_stream;
    cudaStream_t stream; /* that takes new work: device.cuda_stream or, for a while, side_stream */
    cudaStream_t side_stream;
    bool has_side_work;   /* that device.cuda_stream does not yet follow */
    cudaEvent_t junction; /* for ordering one stream with another */
    cudaMemPool_t pool;
    hc_staging staging;
    hc_relay relay;
} hc_gpu;

static inline hc_gpu *hc_gpu_of(hc_device *device)
{
    return (hc_gpu *)device;
}

/* True on success. Otherwise they record that the GPU could not do `what`. */
bool hc_gpu_check(hc_gpu *gpu, cudaError_t result, const char *what);
bool hc_gpu_check_driver(hc_gpu *gpu, CUresult result, const char *what);

/* memory.c */
bool hc_gpu_open_memory(hc_gpu *gpu, const hc_device_desc *desc);
bool hc_gpu_pin(hc_device *device, void *data, size_t bytes);
bool hc_gpu_unpin(hc_device *device, void *data);
bool hc_gpu_check_space(hc_device *device, const hc_rows *rows, const char *name);
void *hc_gpu_allocate(hc_device *device, hc_space space, size_t bytes);
void hc_gpu_release(hc_device *device, const hc_buffer *buffer);
size_t hc_gpu_pooled_bytes(hc_device *device);
bool hc_gpu_can_spare(hc_device *device, size_t bytes);
bool hc_gpu_reserve(hc_device *device, hc_region *region, size_t bytes);
bool hc_gpu_commit(hc_device *device, hc_region *region, hc_space space, size_t more_bytes);
void hc_gpu_unreserve(hc_device *device, hc_region *region);
bool hc_gpu_zero(hc_device *device, void *data, size_t bytes);
bool hc_gpu_queue_copy(hc_device *device, const hc_rows *to, const hc_rows *from);

/* events.c */
bool hc_gpu_record(hc_device *device, hc_event *event);
bool hc_gpu_follow(hc_device *device, const hc_event *event);
bool hc_gpu_wait_for(hc_device *device, const hc_event *event);
bool hc_gpu_elapsed(hc_device *device, const hc_event *start, const hc_event *end, double *seconds);
void hc_gpu_free_event(hc_device *device, const hc_event *event);

/* streams.c */
bool hc_gpu_make_stream(hc_gpu *gpu, cudaStream_t *stream); /* not ordered with any other */
bool hc_gpu_make_mark(hc_gpu *gpu, cudaEvent_t *mark);      /* an event that takes no time stamp */
void hc_gpu_free_mark(cudaEvent_t mark);                    /* takes NULL */
bool hc_gpu_set_mark(hc_gpu *gpu, cudaStream_t stream, cudaEvent_t mark);
bool hc_gpu_await_mark(hc_gpu *gpu, cudaEvent_t mark);
bool hc_gpu_follow_mark(hc_gpu *gpu, cudaStream_t stream, cudaEvent_t mark);
bool hc_gpu_check_not_capturing(hc_gpu *gpu, cudaStream_t stream);
bool hc_gpu_follow_stream(hc_device *device, void *cuda_stream);
bool hc_gpu_precede_stream(hc_device *device, void *cuda_stream);
bool hc_gpu_follow_all(hc_device *device);
bool hc_gpu_step_aside(hc_device *device);
void hc_gpu_step_back(hc_device *device);
bool hc_gpu_rejoin(hc_device *device);

/* staging.c */
bool hc_gpu_stage(hc_device *device, hc_rows *parts, int count);
void hc_gpu_free_staging(hc_gpu *gpu);

/* relay.c */
bool hc_gpu_relay(hc_device *device, void *on_device, const hc_rows *on_host,
                  hc_direction direction);
void hc_gpu_free_relay(hc_gpu *gpu);

/* algorithms.cu */
bool hc_gpu_sort(hc_device *device, hc_pair *pairs, uint32_t count);
bool hc_gpu_scan(hc_device *device, uint64_t *values, uint32_t count);
const void *hc_gpu_sample_kernel(void); /* compiled like every other kernel */

#ifdef __cplusplus
}
#endif

#endif
