#include "bench/frames.h"

#include "host/scan/frame_stream.h"

#include <string.h>

size_t view_bytes(const svx_image *view)
{
    return image_bytes(
        &(image){.format = view->format, .width = view->width, .height = view->height});
}

static bool copy_on_host(const svx_image *view, svx_image *copy)
{
    void *pixels = g_try_malloc(view_bytes(view));
    copy->data = pixels ? memcpy(pixels, view->data, view_bytes(view)) : NULL;
    return pixels || !view->data;
}

bool frames_load(loaded_frames *frames, const scan *source, GError **error)
{
    if (source->kind == SCAN_POINT_CLOUDS) {
        return HOST_FAIL(
            error, "this benchmark takes depth images; 'slabvox-bench sensors' times point clouds");
    }
    g_autoptr(frame_stream) stream = frame_stream_start(source, 0, error);
    if (!stream) {
        return false;
    }
    frames->items = g_try_new0(loaded_frame, source->frames->len);
    bool fits = frames->items != NULL;
    while (fits && frames->count < source->frames->len) {
        observation seen;
        if (!frame_stream_next(stream, &seen, error)) {
            return false;
        }
        loaded_frame *item = &frames->items[frames->count++];
        item->on_host = seen.frame;
        bool depth_fits = copy_on_host(&seen.frame.depth, &item->on_host.depth);
        bool mask_fits = copy_on_host(&seen.frame.mask, &item->on_host.mask);
        fits = copy_on_host(&seen.frame.color, &item->on_host.color) && depth_fits && mask_fits;
        item->resident = item->on_host;
    }
    return fits ||
           HOST_FAIL(error, "the decoded frames do not fit in memory; choose fewer with --frames");
}

double frames_mean_bytes(const loaded_frames *frames)
{
    size_t bytes = 0;
    for (size_t i = 0; i < frames->count; i++) {
        const svx_frame *frame = &frames->items[i].on_host;
        bytes += view_bytes(&frame->depth) + view_bytes(&frame->color) + view_bytes(&frame->mask);
    }
    return (double)bytes / (double)frames->count;
}

static bool upload(svx_image *view, const device *gpu, GError **error)
{
    if (!view->data) {
        return true;
    }
    void *copy = NULL;
    bool uploaded = gpu->calls->allocate(view_bytes(view), &copy, error) &&
                    gpu->calls->copy(copy, view->data, view_bytes(view), error);
    view->data = copy;
    view->memory = SVX_MEMORY_DEVICE;
    return uploaded;
}

bool frames_upload(loaded_frames *frames, const device *gpu, GError **error)
{
    frames->gpu = gpu;
    for (size_t i = 0; i < frames->count; i++) {
        svx_frame *frame = &frames->items[i].resident;
        if (!upload(&frame->depth, gpu, error) || !upload(&frame->color, gpu, error) ||
            !upload(&frame->mask, gpu, error)) {
            return false;
        }
    }
    return true;
}

static void free_image(const device *gpu, const svx_image *on_host, const svx_image *resident)
{
    g_free((void *)on_host->data);
    if (resident->memory == SVX_MEMORY_DEVICE) {
        gpu->calls->release((void *)resident->data);
    }
}

void frames_clear(loaded_frames *frames)
{
    for (size_t i = 0; i < frames->count; i++) {
        const loaded_frame *item = &frames->items[i];
        free_image(frames->gpu, &item->on_host.depth, &item->resident.depth);
        free_image(frames->gpu, &item->on_host.color, &item->resident.color);
        free_image(frames->gpu, &item->on_host.mask, &item->resident.mask);
    }
    g_free(frames->items);
    *frames = (loaded_frames){0};
}
