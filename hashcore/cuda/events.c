/* Events: marks in a GPU's stream that can be waited for and timed. */
#include "hashcore/cuda/gpu.h"

bool hc_gpu_record(hc_device *device, hc_event *event)
{
    hc_gpu *gpu = hc_gpu_of(device);
    cudaEvent_t mark = event->mark;
    if (!mark && !hc_gpu_check(gpu, cudaEventCreate(&mark), "create an event")) {
        return false;
    }
    event->mark = mark;
    return hc_gpu_set_mark(gpu, gpu->stream, mark);
}

bool hc_gpu_follow(hc_device *device, const hc_event *event)
{
    hc_gpu *gpu = hc_gpu_of(device);
    return hc_gpu_follow_mark(gpu, gpu->stream, event->mark);
}

bool hc_gpu_wait_for(hc_device *device, const hc_event *event)
{
    return hc_gpu_await_mark(hc_gpu_of(device), event->mark);
}

bool hc_gpu_elapsed(hc_device *device, const hc_event *start, const hc_event *end, double *seconds)
{
    float milliseconds = 0;
    const bool timed =
        hc_gpu_check(hc_gpu_of(device), cudaEventElapsedTime(&milliseconds, start->mark, end->mark),
                     "time events");
    *seconds = milliseconds / 1000.0;
    return timed;
}

void hc_gpu_free_event(hc_device *device, const hc_event *event)
{
    (void)device;
    (void)cudaEventDestroy(event->mark);
}
