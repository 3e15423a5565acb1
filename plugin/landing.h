/* Host memory for results that come from a GPU. Copies into pinned memory are many times faster,
 * but pinning costs more than it saves, so released buffers are kept for the next result. */
#ifndef PLUGIN_LANDING_H
#define PLUGIN_LANDING_H

#include "hashcore/device.h"

enum { LANDING_SPARES = 32 };

/* Starts zeroed. */
typedef struct landing {
    hc_buffer spares[LANDING_SPARES]; /* oldest first */
    int count;
    size_t spare_bytes;
    bool pinning_failed; /* so some spares may be ordinary memory */
    bool closed;
} landing;

/* The buffer may be larger than `bytes`. */
bool landing_take(hc_device *device, landing *pool, size_t bytes, bool must_pin, hc_buffer *buffer);
void landing_give_back(hc_device *device, landing *pool, hc_buffer *buffer);

/* Frees the spares, and from now on whatever is given back. */
void landing_close(hc_device *device, landing *pool);

#endif
