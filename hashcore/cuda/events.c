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
    return hc_gpu_check(gpu, cudaEventRecord(mark, gpu->stream), "record an event");
}

bool hc_gpu_follow(hc_device *device, const hc_event *event)
{
    hc_gpu *gpu = hc_gpu_of(device);
    return hc_gpu_check(gpu, cudaStreamWaitEvent(gpu->stream, event->mark, 0), "follow an event");
}

bool hc_gpu_wait_for(hc_device *device, const hc_event *event)
{
    return hc_gpu_check(hc_gpu_of(device), cudaEventSynchronize(event->mark), "wait for an event");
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

static bool follow_junction(hc_gpu *gpu, cudaStream_t stream)
{
    return hc_gpu_check(gpu, cudaStreamWaitEvent(stream, gpu->junction, 0), "join streams");
}

/* Joining a stream that records a graph would draw ours into the graph. */
static bool mark_foreign_stream(hc_gpu *gpu, cudaStream_t stream)
{
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaError_t result = cudaStreamIsCapturing(stream, &capture);
    if (result == cudaSuccess && capture != cudaStreamCaptureStatusNone) {
        return hc_fail(&gpu->device.error, HC_BAD_ARGUMENT, "cuda_stream is capturing a graph");
    }
    result = result == cudaSuccess ? cudaEventRecord(gpu->junction, stream) : result;
    const bool marked = hc_gpu_check(gpu, result, "use cuda_stream with this GPU");
    if (result == cudaErrorInvalidResourceHandle && gpu->device.error.status == HC_FAILED) {
        gpu->device.error.status = HC_BAD_ARGUMENT;
    }
    return marked;
}

bool hc_gpu_join(hc_device *device, void *cuda_stream)
{
    hc_gpu *gpu = hc_gpu_of(device);
    cudaStream_t other = cuda_stream ? cuda_stream : cudaStreamLegacy;
    return other == gpu->stream ||
           (mark_foreign_stream(gpu, other) && follow_junction(gpu, gpu->stream) &&
            hc_gpu_check(gpu, cudaEventRecord(gpu->junction, gpu->stream), "join streams") &&
            follow_junction(gpu, other));
}

bool hc_gpu_follow_all(hc_device *device)
{
    hc_gpu *gpu = hc_gpu_of(device);
    return hc_gpu_check_driver(gpu, gpu->driver.CtxRecordEvent(gpu->context, gpu->junction),
                               "follow every stream") &&
           follow_junction(gpu, gpu->stream);
}
