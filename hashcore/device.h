/* The host side of the portability layer: one ordered queue of work on the CPU or on a GPU.
 *
 * One thread at a time may use a device, between hc_enter and hc_leave. A function that returns
 * false has left the cause in device->error. */
#ifndef HASHCORE_DEVICE_H
#define HASHCORE_DEVICE_H

#include <fenv.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hc_status {
    HC_OK,
    HC_BAD_ARGUMENT,
    HC_NO_DEVICE,
    HC_NO_MEMORY,
    HC_FAILED,
    HC_LOST, /* nothing more can run on this device */
    HC_CANCELLED,
    HC_FILE_FAILED,
    HC_BAD_FORMAT,
    HC_INEXACT
} hc_status;

typedef struct hc_error {
    hc_status status;
    char message[400];
} hc_error;

/* Records a failure and returns false. */
bool hc_fail(hc_error *error, hc_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* What a kernel is compiled for. The CPU targets ascend in what they need of the processor. */
typedef enum hc_target { HC_BASELINE, HC_AVX2, HC_AVX512, HC_CUDA, HC_TARGET_COUNT } hc_target;

typedef struct hc_device_desc {
    hc_target target;    /* HC_CUDA, or the best instruction set that the CPU may use */
    uint32_t threads;    /* 0 chooses by the number of cores */
    uint32_t cuda_index; /* which GPU */
    void *cuda_stream;   /* a stream to borrow, or NULL */
    int priority; /* of the device's own stream: 0, or more to go first, as far as the GPU has
                     levels */
    size_t pool_keeps_bytes; /* released GPU memory above this goes back to the system; 0 for 256
                                MiB */
} hc_device_desc;

typedef struct hc_limit {
    size_t bytes;
    const char *name; /* what sets it, for messages */
} hc_limit;

typedef struct hc_device {
    const struct hc_backend *backend;
    struct hc_workers *workers;
    hc_target target;
    uint32_t threads;
    uint32_t busy_groups; /* how many it takes to keep the device busy */
    uint32_t cuda_index;
    void *cuda_stream; /* the one in use; NULL on the CPU */
    char name[128];
    uint32_t processors; /* cores, or a GPU's multiprocessors */
    uint32_t warp_threads;
    uint32_t compute_capability; /* such as 90; 0 on the CPU */
    int priority;                /* the level that its own stream got */
    size_t cache_bytes;          /* of the second level; 0 if unknown */
    size_t memory_bytes;
    hc_limit memory_limit; /* what one table may plan to grow to */
    size_t page_bytes;     /* regions grow in steps of this size */
    size_t device_bytes;   /* held now, in memory that kernels use */
    size_t peak_bytes;     /* the most that device_bytes has been */
    size_t host_bytes;     /* held now, in other memory */
    hc_error error;
    hc_error loss; /* the first HC_LOST failure, which every later hc_enter repeats */
    fenv_t caller_fenv;
} hc_device;

/* Returns NULL and fills in `error` on failure. */
hc_device *hc_open(const hc_device_desc *desc, hc_error *error);
void hc_close(hc_device *device); /* outside hc_enter; takes NULL */

/* A host may round otherwise, flush denormals or trap on NaN; results must not notice. Returns its
 * modes, for fesetenv. */
fenv_t hc_use_default_modes(void);

/* Sets up the calling thread (CUDA context, floating-point modes); hc_leave puts it back. Call
 * hc_leave even if hc_enter fails: memory can still be released in between. */
bool hc_enter(hc_device *device);
void hc_leave(hc_device *device);

/* Waits for all work and lets go of what only work needs: threads, staging, a borrowed stream.
 * Memory stays valid, and letting go of it is the one thing left to do. */
void hc_retire(hc_device *device);

/* ---- Memory ---- */

typedef enum hc_space {
    HC_HOST,   /* ordinary memory */
    HC_DEVICE, /* what kernels use; allocated and released in queue order */
    HC_PINNED  /* pinned host memory that kernels can also reach */
} hc_space;

/* No machine has larger pages. A host buffer of a multiple of this shares no page with others. */
enum { HC_ANY_PAGE_BYTES = 64 << 10 };

typedef struct hc_buffer {
    void *data; /* aligned to 64 bytes; NULL when empty */
    size_t bytes;
    hc_space space;
} hc_buffer;

/* The contents are undefined. Zero bytes give an empty buffer. */
bool hc_allocate(hc_device *device, hc_buffer *buffer, hc_space space, size_t bytes);
bool hc_allocate_zeroed(hc_device *device, hc_buffer *buffer, size_t bytes); /* HC_DEVICE */
void hc_release(hc_device *device, hc_buffer *buffer); /* takes an empty buffer */

/* Lets copies use the host's own memory at full speed. Unpin it before it is freed. */
bool hc_pin(hc_device *device, void *data, size_t bytes);
bool hc_unpin(hc_device *device, void *data);

/* Bytes released to the device's pool but not yet to the system. */
size_t hc_pooled_bytes(hc_device *device);

/* Fails if growing by so much would leave the device too little for anything else. */
bool hc_can_spare(hc_device *device, size_t bytes);

/* Device memory that grows without moving. */
typedef struct hc_region {
    void *data;
    size_t reserved;  /* bytes of address space */
    size_t committed; /* bytes that can be used */
    size_t spilled;   /* those of them that lie in host memory */
    void *mappings;   /* the back end's record of the committed pieces */
} hc_region;

typedef bool (*hc_region_step)(hc_device *device, hc_region *region, size_t bytes);

bool hc_region_reserve(hc_device *device, hc_region *region, size_t bytes);
bool hc_region_grow(hc_device *device, hc_region *region, size_t bytes); /* new bytes are zero */

/* The same with host memory, which kernels reach at the same addresses, but a GPU's slowly. */
bool hc_region_spill(hc_device *device, hc_region *region, size_t bytes);
void hc_region_free(hc_device *device, hc_region *region);

/* Equal pieces of memory at a fixed distance: an image's rows, or an array's elements. */
typedef struct hc_rows {
    void *data;
    size_t count;
    size_t bytes;  /* of one piece */
    size_t stride; /* bytes from one piece to the next */
    hc_space space;
} hc_rows;

/* Fails, calling them `name`, if the rows can be seen not to lie in the space that they claim. */
bool hc_check_space(hc_device *device, const hc_rows *rows, const char *name);

bool hc_zero(hc_device *device, void *data, size_t bytes);

/* Copies between any spaces, in queue order; complete on return. */
bool hc_copy(hc_device *device, void *to, const void *from, size_t bytes);
bool hc_copy_rows(hc_device *device, const hc_rows *to, const hc_rows *from);

/* The same without waiting, for device and pinned memory. */
bool hc_queue_copy(hc_device *device, const hc_rows *to, const hc_rows *from);

/* Makes each of `parts` readable by launches up to the next call, replacing those that it has to
 * move. Ordinary host memory is no longer needed on return, and pinned memory once those launches
 * start. Neither waits nor allocates, once warm. */
bool hc_stage(hc_device *device, hc_rows *parts, int count);

static inline bool hc_kernels_reach(const hc_device *device, hc_space space)
{
    return space != HC_HOST || device->target != HC_CUDA;
}

/* ---- Work ---- */

/* One kernel compiled for one target; see kernel.h. */
typedef struct hc_kernel {
    void (*run_groups)(const void *args, uint32_t first, uint32_t end); /* CPU */
    const void *cuda_function;
} hc_kernel;

typedef struct hc_groups {
    uint32_t limit;
    const uint32_t *count; /* optional, in device memory: run only this many, read in queue order */
    uint32_t at_once;      /* optional: run no more than this many together */
} hc_groups;

/* Use HC_LAUNCH, which picks the kernel's variant and checks the type of its arguments. */
bool hc_launch(hc_device *device, const hc_kernel *kernel, const void *args, hc_groups groups);

typedef struct hc_pair {
    uint64_t key, value;
} hc_pair;

bool hc_sort(hc_device *device, hc_pair *pairs, uint32_t count);   /* by ascending key */
bool hc_scan(hc_device *device, uint64_t *values, uint32_t count); /* exclusive sum, in place */

/* Work queued between the first two follows all earlier work, but later work may run beside it,
 * up to the next hc_rejoin or hc_finish. It yields to the device's own stream if that has priority.
 */
bool hc_step_aside(hc_device *device);
void hc_step_back(hc_device *device);
bool hc_rejoin(hc_device *device);

bool hc_finish(hc_device *device); /* waits for all queued work */

/* A point in a device's queue. Starts zeroed, and may be recorded again. */
typedef struct hc_event {
    void *mark;           /* a GPU's */
    int64_t microseconds; /* a CPU's */
} hc_event;

bool hc_event_record(hc_device *device, hc_event *event);
void hc_event_free(hc_device *device, hc_event *event);

/* Make the host, or the later work of this or another device of the same kind, wait for an event.
 * One that was never recorded has passed. */
bool hc_event_wait(hc_device *device, const hc_event *event);
bool hc_event_follow(hc_device *device, const hc_event *event);

/* Waits for two recorded events, and gives the time between them. */
bool hc_event_elapsed(hc_device *device, const hc_event *start, const hc_event *end,
                      double *seconds);

/* The device's later work follows the stream's earlier work. NULL is the default stream. */
bool hc_follow_stream(hc_device *device, void *cuda_stream);

/* The stream's later work follows the device's earlier work. */
bool hc_precede_stream(hc_device *device, void *cuda_stream);

/* The device's later work follows all earlier work in its CUDA context. */
bool hc_follow_all(hc_device *device);

/* Waits until queued work has called hc_signal on `word`, and gives the value that it sent. */
bool hc_await(hc_device *device, const uint32_t *word, uint32_t *value);

#ifdef __cplusplus
}
#endif

#endif
