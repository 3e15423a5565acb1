/* Ordering a device's queue with a CUDA stream of the host's. The host does not wait, and on the
 * CPU there is nothing to do. */
#ifndef HASHCORE_STREAMS_H
#define HASHCORE_STREAMS_H

#include "hashcore/device.h"

/* The device's later work follows the stream's earlier work. NULL is the default stream. */
bool hc_follow_stream(hc_device *device, void *cuda_stream);

/* The stream's later work follows the device's earlier work. */
bool hc_precede_stream(hc_device *device, void *cuda_stream);

#endif
