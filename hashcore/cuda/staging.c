/* Takes host input to the GPU without waiting for it. One thread copies more slowly than the bus
 * transfers, so the workers share the copy into pinned memory. */
#include "hashcore/cuda/gpu.h"

#include "hashcore/backend.h"
#include "hashcore/workers.h"

#include <glib.h>
#include <string.h>

enum { PART_ALIGNMENT = 256, SLICE_BYTES = 64 << 10 };

typedef struct packing {
    const hc_rows *parts;
    int count;
    char *pinned;
    uint32_t slices;
} packing;

static size_t staged_bytes(const hc_rows *part)
{
    return part->space == HC_HOST ? hc_round_up(part->count * part->bytes, PART_ALIGNMENT) : 0;
}

/* A slice is the same share of the rows of every part. */
static void pack_slices(const void *args, uint32_t first, uint32_t end)
{
    const packing *job = args;
    char *start = job->pinned;
    for (int i = 0; i < job->count; i++) {
        const hc_rows *part = &job->parts[i];
        size_t rows = part->space == HC_HOST ? part->count : 0;
        const size_t last = rows * end / job->slices;
        for (size_t row = rows * first / job->slices; row < last;) {
            const size_t run = part->stride == part->bytes ? last - row : 1;
            memcpy(start + row * part->bytes, (const char *)part->data + row * part->stride,
                   run * part->bytes);
            row += run;
        }
        start += staged_bytes(part);
    }
}

void hc_gpu_free_staging(hc_gpu *gpu)
{
    hc_staging *staging = &gpu->staging;
    for (int slot = 0; slot < HC_STAGING_SLOTS; slot++) {
        hc_release(&gpu->device, &staging->pinned[slot]);
        hc_event_free(&gpu->device, &staging->uploaded[slot]);
    }
    hc_release(&gpu->device, &staging->on_device);
    *staging = (hc_staging){0};
}

static bool make_room(hc_gpu *gpu, size_t bytes)
{
    hc_staging *staging = &gpu->staging;
    if (bytes <= staging->on_device.bytes) {
        return true;
    }
    hc_gpu_free_staging(gpu);
    for (int slot = 0; slot < HC_STAGING_SLOTS; slot++) {
        if (!hc_allocate(&gpu->device, &staging->pinned[slot], HC_PINNED, bytes)) {
            return false;
        }
    }
    return hc_allocate(&gpu->device, &staging->on_device, HC_DEVICE, bytes);
}

bool hc_gpu_stage(hc_device *device, hc_rows *parts, int count)
{
    hc_gpu *gpu = hc_gpu_of(device);
    hc_staging *staging = &gpu->staging;
    size_t bytes = 0;
    for (int i = 0; i < count; i++) {
        bytes += staged_bytes(&parts[i]);
    }
    if (bytes == 0) {
        return true;
    }
    if (!make_room(gpu, bytes)) {
        return false;
    }

    int slot = staging->next_slot;
    staging->next_slot = (slot + 1) % HC_STAGING_SLOTS;
    if (!hc_event_wait(device, &staging->uploaded[slot])) {
        return false;
    }
    packing job = {parts, count, staging->pinned[slot].data, (uint32_t)(bytes / SLICE_BYTES + 1)};
    hc_workers_run(device->workers, pack_slices, &job, job.slices);

    char *start = staging->on_device.data;
    for (int i = 0; i < count; i++) {
        size_t part_bytes = staged_bytes(&parts[i]);
        if (part_bytes > 0) {
            parts[i] = (hc_rows){start, parts[i].count, parts[i].bytes, parts[i].bytes, HC_DEVICE};
            start += part_bytes;
        }
    }
    return hc_gpu_check(gpu,
                        cudaMemcpyAsync(staging->on_device.data, job.pinned, bytes,
                                        cudaMemcpyHostToDevice, gpu->stream),
                        "upload") &&
           hc_event_record(device, &staging->uploaded[slot]);
}
