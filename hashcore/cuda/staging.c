/* Takes host input to the GPU without waiting for it, on a stream of its own, so that the bus and
 * the kernels work side by side. Pinned input is sent from where it lies. Other input is first
 * packed into pinned memory by all the workers, since one thread is slower than the bus. */
#include "hashcore/cuda/gpu.h"

#include "hashcore/backend.h"
#include "hashcore/cuda/packing.h"
#include "hashcore/workers.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    PART_ALIGNMENT = 256,
    PIECES = 4, /* each is sent as soon as it is packed */
    LEAST_PIECE_SLICES = 8
};

/* ---- Packing ---- */

static size_t span_of(const hc_rows *part)
{
    return (part->count - 1) * part->stride + part->bytes;
}

/* Its padding goes with it, so there must not be much. */
static bool is_sent_in_place(const hc_rows *part)
{
    return part->count > 0 && part->space == HC_PINNED && part->stride <= 2 * part->bytes;
}

static size_t packed_bytes(const hc_rows *part)
{
    return part->space == HC_DEVICE || is_sent_in_place(part) ? 0 : part->count * part->bytes;
}

typedef struct packing {
    hc_gpu *gpu;
    const hc_staging_slot *slot;
    const hc_rows *parts;
    int count;
    size_t bytes;
    uint32_t slices, piece_slices;
    atomic_uint packed[PIECES]; /* slices */

    pthread_t sender; /* the caller, which alone has the CUDA context, and uses the next two */
    uint32_t sent_slices;
    bool failed;
} packing;

static bool send(hc_gpu *gpu, void *to, const void *from, size_t bytes)
{
    return hc_gpu_check(
        gpu, cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, gpu->staging.stream),
        "upload");
}

static void send_packed_pieces(packing *job)
{
    uint32_t ready = job->sent_slices;
    while (ready < job->slices && atomic_load(&job->packed[ready / job->piece_slices]) ==
                                      MIN(job->piece_slices, job->slices - ready)) {
        ready += job->piece_slices;
    }
    if (ready > job->sent_slices && !job->failed) {
        const size_t first = (size_t)job->sent_slices * HC_SLICE_BYTES;
        job->failed = !send(job->gpu, (char *)job->slot->on_device.data + first,
                            (char *)job->slot->pinned.data + first,
                            MIN((size_t)ready * HC_SLICE_BYTES, job->bytes) - first);
        job->sent_slices = ready;
    }
}

static void pack_slices(const void *args, uint32_t first_slice, uint32_t end_slice)
{
    packing *job = (packing *)args;
    for (size_t slice = first_slice; slice < end_slice; slice++) {
        size_t start = 0;
        for (int i = 0; i < job->count; i++) {
            const size_t bytes = packed_bytes(&job->parts[i]);
            const size_t first = MAX(slice * HC_SLICE_BYTES, start);
            const size_t end = MIN((slice + 1) * HC_SLICE_BYTES, start + bytes);
            if (first < end) {
                hc_move_packed(&job->parts[i], (char *)job->slot->pinned.data + first,
                               first - start, end - start, HC_INPUT);
            }
            start += hc_round_up(bytes, PART_ALIGNMENT);
        }
        atomic_fetch_add(&job->packed[slice / job->piece_slices], 1);
        if (pthread_equal(pthread_self(), job->sender)) {
            send_packed_pieces(job);
        }
    }
}

static bool pack_and_send(hc_gpu *gpu, const hc_staging_slot *slot, const hc_rows *parts, int count,
                          size_t bytes)
{
    const uint32_t slices = (uint32_t)((bytes + HC_SLICE_BYTES - 1) / HC_SLICE_BYTES);
    packing job = {.gpu = gpu,
                   .slot = slot,
                   .parts = parts,
                   .count = count,
                   .bytes = bytes,
                   .slices = slices,
                   .piece_slices = MAX((slices + PIECES - 1) / PIECES, LEAST_PIECE_SLICES),
                   .sender = pthread_self()};
    if (!hc_gpu_await_mark(gpu, slot->uploaded)) {
        return false;
    }
    hc_workers_run(gpu->device.workers, pack_slices, &job, slices);
    send_packed_pieces(&job);
    return !job.failed;
}

/* ---- Slots ---- */

void hc_gpu_free_staging(hc_gpu *gpu)
{
    hc_staging *staging = &gpu->staging;
    if (staging->stream) {
        (void)cudaStreamSynchronize(staging->stream);
        (void)cudaStreamDestroy(staging->stream);
    }
    for (int i = 0; i < HC_STAGING_SLOTS; i++) {
        hc_staging_slot *slot = &staging->slots[i];
        hc_release(&gpu->device, &slot->pinned);
        hc_release(&gpu->device, &slot->on_device);
        hc_gpu_free_mark(slot->uploaded);
        hc_gpu_free_mark(slot->vacant);
    }
    *staging = (hc_staging){0};
}

/* With an eighth to spare, since the clouds of one sensor differ a little in size. */
static size_t size_for(const hc_buffer *buffer, size_t bytes)
{
    return bytes <= buffer->bytes ? buffer->bytes : bytes + bytes / 8;
}

/* All slots grow at once, so that only one call is slow. */
static bool make_room(hc_gpu *gpu, size_t pinned_bytes, size_t device_bytes)
{
    hc_staging *staging = &gpu->staging;
    const hc_staging_slot *last = &staging->slots[HC_STAGING_SLOTS - 1];
    if (pinned_bytes <= last->pinned.bytes && device_bytes <= last->on_device.bytes) {
        return true;
    }
    pinned_bytes = size_for(&last->pinned, pinned_bytes);
    device_bytes = size_for(&last->on_device, device_bytes);
    hc_gpu_free_staging(gpu);
    bool made = hc_gpu_make_stream(gpu, &staging->stream);
    for (int i = 0; made && i < HC_STAGING_SLOTS; i++) {
        hc_staging_slot *slot = &staging->slots[i];
        made = hc_gpu_make_mark(gpu, &slot->uploaded) && hc_gpu_make_mark(gpu, &slot->vacant) &&
               hc_allocate(&gpu->device, &slot->pinned, HC_PINNED, pinned_bytes) &&
               hc_allocate(&gpu->device, &slot->on_device, HC_DEVICE, device_bytes) &&
               hc_gpu_set_mark(gpu, gpu->stream, slot->vacant);
    }
    if (!made) {
        hc_gpu_free_staging(gpu);
    }
    return made;
}

/* Whatever reads the latest slot has been launched by now. */
static hc_staging_slot *take_slot(hc_gpu *gpu)
{
    hc_staging *staging = &gpu->staging;
    hc_staging_slot *latest = &staging->slots[staging->latest];
    staging->latest = (staging->latest + 1) % HC_STAGING_SLOTS;
    hc_staging_slot *slot = &staging->slots[staging->latest];
    return hc_gpu_set_mark(gpu, gpu->stream, latest->vacant) &&
                   hc_gpu_follow_mark(gpu, staging->stream, slot->vacant)
               ? slot
               : NULL;
}

/* On the device, the packed parts come first. */
static bool place_parts(hc_gpu *gpu, char *packed, char *in_place, hc_rows *parts, int count)
{
    for (hc_rows *part = parts; part < parts + count; part++) {
        if (is_sent_in_place(part)) {
            if (!send(gpu, in_place, part->data, span_of(part))) {
                return false;
            }
            *part = (hc_rows){in_place, part->count, part->bytes, part->stride, HC_DEVICE};
            in_place += hc_round_up(span_of(part), PART_ALIGNMENT);
        } else if (packed_bytes(part) > 0) {
            *part = (hc_rows){packed, part->count, part->bytes, part->bytes, HC_DEVICE};
            packed += hc_round_up(part->count * part->bytes, PART_ALIGNMENT);
        }
    }
    return true;
}

bool hc_gpu_stage(hc_device *device, hc_rows *parts, int count)
{
    hc_gpu *gpu = hc_gpu_of(device);
    size_t packed = 0;
    size_t in_place = 0;
    for (int i = 0; i < count; i++) {
        packed += hc_round_up(packed_bytes(&parts[i]), PART_ALIGNMENT);
        in_place +=
            is_sent_in_place(&parts[i]) ? hc_round_up(span_of(&parts[i]), PART_ALIGNMENT) : 0;
    }
    if (packed + in_place == 0) {
        return true;
    }
    const hc_staging_slot *slot = make_room(gpu, packed, packed + in_place) ? take_slot(gpu) : NULL;
    if (!slot) {
        return false;
    }
    char *start = slot->on_device.data;
    const bool sent = (packed == 0 || pack_and_send(gpu, slot, parts, count, packed)) &&
                      place_parts(gpu, start, start + packed, parts, count);
    /* Also after a failure, so that nothing overtakes what was sent. */
    return hc_gpu_set_mark(gpu, gpu->staging.stream, slot->uploaded) &&
           hc_gpu_follow_mark(gpu, gpu->stream, slot->uploaded) && sent;
}
