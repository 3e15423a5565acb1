/* How the device's stream is ordered with others: a host's, and one of its own for work aside. */
#include "hashcore/cuda/gpu.h"

bool hc_gpu_make_stream(hc_gpu *gpu, cudaStream_t *stream)
{
    return hc_gpu_check(gpu, cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking),
                        "create a stream");
}

bool hc_gpu_make_mark(hc_gpu *gpu, cudaEvent_t *mark)
{
    return hc_gpu_check(gpu, cudaEventCreateWithFlags(mark, cudaEventDisableTiming),
                        "create an event");
}

void hc_gpu_free_mark(cudaEvent_t mark)
{
    if (mark) {
        (void)cudaEventDestroy(mark);
    }
}

bool hc_gpu_set_mark(hc_gpu *gpu, cudaStream_t stream, cudaEvent_t mark)
{
    return hc_gpu_check(gpu, cudaEventRecord(mark, stream), "record an event");
}

bool hc_gpu_follow_mark(hc_gpu *gpu, cudaStream_t stream, cudaEvent_t mark)
{
    return hc_gpu_check(gpu, cudaStreamWaitEvent(stream, mark, 0), "follow an event");
}

bool hc_gpu_await_mark(hc_gpu *gpu, cudaEvent_t mark)
{
    return hc_gpu_check(gpu, cudaEventSynchronize(mark), "wait for an event");
}

static bool put_in_order(hc_gpu *gpu, cudaStream_t earlier, cudaStream_t later)
{
    return hc_gpu_set_mark(gpu, earlier, gpu->junction) &&
           hc_gpu_follow_mark(gpu, later, gpu->junction);
}

/* For the result of a call that was given a stream of the host's, which may be no good. */
static bool check_foreign(hc_gpu *gpu, cudaError_t result)
{
    const bool succeeded = hc_gpu_check(gpu, result, "use cuda_stream with this GPU");
    if (result == cudaErrorInvalidResourceHandle && gpu->device.error.status == HC_FAILED) {
        gpu->device.error.status = HC_BAD_ARGUMENT;
    }
    return succeeded;
}

/* Work put on such a stream would not run. Following it would draw ours into its graph, and
 * preceding it would spoil that. */
bool hc_gpu_check_not_capturing(hc_gpu *gpu, cudaStream_t stream)
{
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    return check_foreign(gpu, cudaStreamIsCapturing(stream, &capture)) &&
           (capture == cudaStreamCaptureStatusNone ||
            hc_fail(&gpu->device.error, HC_BAD_ARGUMENT, "cuda_stream is capturing a graph"));
}

bool hc_gpu_follow_stream(hc_device *device, void *cuda_stream)
{
    hc_gpu *gpu = hc_gpu_of(device);
    cudaStream_t other = cuda_stream ? cuda_stream : cudaStreamLegacy;
    return other == gpu->stream || (hc_gpu_check_not_capturing(gpu, other) &&
                                    check_foreign(gpu, cudaEventRecord(gpu->junction, other)) &&
                                    hc_gpu_follow_mark(gpu, gpu->stream, gpu->junction));
}

bool hc_gpu_precede_stream(hc_device *device, void *cuda_stream)
{
    hc_gpu *gpu = hc_gpu_of(device);
    cudaStream_t other = cuda_stream ? cuda_stream : cudaStreamLegacy;
    return other == gpu->stream ||
           (hc_gpu_check_not_capturing(gpu, other) &&
            hc_gpu_set_mark(gpu, gpu->stream, gpu->junction) &&
            check_foreign(gpu, cudaStreamWaitEvent(other, gpu->junction, 0)));
}

bool hc_gpu_follow_all(hc_device *device)
{
    hc_gpu *gpu = hc_gpu_of(device);
    return hc_gpu_check_driver(gpu, gpu->driver.CtxRecordEvent(gpu->context, gpu->junction),
                               "follow every stream") &&
           hc_gpu_follow_mark(gpu, gpu->stream, gpu->junction);
}

bool hc_gpu_step_aside(hc_device *device)
{
    hc_gpu *gpu = hc_gpu_of(device);
    const bool ready = put_in_order(gpu, gpu->stream, gpu->side_stream);
    gpu->stream = ready ? gpu->side_stream : gpu->stream;
    return ready;
}

void hc_gpu_step_back(hc_device *device)
{
    hc_gpu *gpu = hc_gpu_of(device);
    gpu->has_side_work |= gpu->stream == gpu->side_stream;
    gpu->stream = device->cuda_stream;
}

bool hc_gpu_rejoin(hc_device *device)
{
    hc_gpu *gpu = hc_gpu_of(device);
    gpu->has_side_work = gpu->has_side_work && !put_in_order(gpu, gpu->side_stream, gpu->stream);
    return !gpu->has_side_work;
}
