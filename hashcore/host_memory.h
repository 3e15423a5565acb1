/* How much host memory there is to use. The system hands out more than it has, and kills the
 * process that then touches it, so a failing allocation would come too late. */
#ifndef HASHCORE_HOST_MEMORY_H
#define HASHCORE_HOST_MEMORY_H

#include "hashcore/device.h"

/* The machine's, or its container's if that is less. */
size_t hc_host_memory_bytes(void);

hc_limit hc_host_limit(void);

/* Fails if taking so much more would leave the machine or the container too little. */
bool hc_host_can_spare(hc_device *device, size_t bytes);

#endif
