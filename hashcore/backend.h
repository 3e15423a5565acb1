/* What a back end gives device.c. The slots keep the promises of their hc_ namesakes. */
#ifndef HASHCORE_BACKEND_H
#define HASHCORE_BACKEND_H

#include "hashcore/transfer.h"

typedef struct hc_backend {
    size_t device_size;       /* bytes of the back end's own struct, which starts with hc_device */
    uint32_t default_threads; /* at most; fewer on fewer cores */

    bool (*open)(hc_device *device, const hc_device_desc *desc);

    void *(*allocate)(hc_device *device, hc_space space, size_t bytes);
    void (*release)(hc_device *device, const hc_buffer *buffer);
    bool (*reserve)(hc_device *device, hc_region *region, size_t bytes);
    bool (*commit)(hc_device *device, hc_region *region, hc_space space, size_t more_bytes);
    void (*unreserve)(hc_device *device, hc_region *region);
    bool (*can_spare)(hc_device *device, size_t bytes);
    bool (*zero)(hc_device *device, void *data, size_t bytes);
    bool (*queue_copy)(hc_device *device, const hc_rows *to, const hc_rows *from);

    bool (*launch)(hc_device *device, const hc_kernel *kernel, const void *args, hc_groups groups);
    bool (*sort)(hc_device *device, hc_pair *pairs, uint32_t count);
    bool (*scan)(hc_device *device, uint64_t *values, uint32_t count);

    /* NULL where there is nothing to do, because work runs at once in the host's own memory. */
    void (*close)(hc_device *device); /* also after a failed open */
    void (*retire)(hc_device *device);
    bool (*enter)(hc_device *device);
    void (*leave)(hc_device *device);
    bool (*check_space)(hc_device *device, const hc_rows *rows, const char *name);
    size_t (*pooled_bytes)(hc_device *device);
    bool (*stage)(hc_device *device, hc_rows *parts, int count);
    /* Fills a packed stand-in from a host's rows, or them from it. They are done with on return. */
    bool (*relay)(hc_device *device, void *on_device, const hc_rows *on_host,
                  hc_direction direction);
    bool (*pin)(hc_device *device, void *data, size_t bytes);
    bool (*unpin)(hc_device *device, void *data);
    bool (*record)(hc_device *device, hc_event *event);
    bool (*wait_for)(hc_device *device, const hc_event *event);
    bool (*follow)(hc_device *device, const hc_event *event);
    bool (*elapsed)(hc_device *device, const hc_event *start, const hc_event *end, double *seconds);
    void (*free_event)(hc_device *device, const hc_event *event);
    bool (*follow_stream)(hc_device *device, void *cuda_stream);
    bool (*precede_stream)(hc_device *device, void *cuda_stream);
    bool (*follow_all)(hc_device *device);
    bool (*step_aside)(hc_device *device);
    void (*step_back)(hc_device *device);
    bool (*rejoin)(hc_device *device);
    bool (*finish)(hc_device *device);
    bool (*await)(hc_device *device, const uint32_t *word); /* until it is not zero */
} hc_backend;

extern const hc_backend hc_cpu_backend;
extern const hc_backend hc_cuda_backend;

static inline size_t hc_round_up(size_t value, size_t step)
{
    return (value + step - 1) / step * step;
}

#endif
