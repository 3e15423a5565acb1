/* Copies a host's array to or from the GPU through a few pinned pieces, which the workers fill or
 * empty while the bus moves others. The driver would use one thread, and take padded rows singly.
 */
#include "hashcore/cuda/gpu.h"

#include "hashcore/cuda/packing.h"
#include "hashcore/workers.h"

#include <glib.h>

enum {
    PIECE_BYTES = 1 << 20,
    LEAST_RELAYED_BYTES = 512 << 10 /* less is not worth waking the workers */
};

/* One piece of a copy. */
typedef struct leg {
    const hc_rows *on_host;
    hc_direction direction;
    size_t first, bytes; /* among those of the whole copy */
    char *midway, *on_device;
    cudaEvent_t moved; /* once the bus is done with `midway` */
} leg;

static leg leg_of(const hc_relay *relay, leg whole, size_t number)
{
    leg piece = whole;
    piece.first = number * PIECE_BYTES;
    piece.bytes = MIN(whole.bytes - piece.first, PIECE_BYTES);
    piece.midway = (char *)relay->pieces.data + number % HC_RELAY_PIECES * PIECE_BYTES;
    piece.on_device += piece.first;
    piece.moved = relay->moved[number % HC_RELAY_PIECES];
    return piece;
}

static void move_slices(const void *args, uint32_t first_slice, uint32_t end_slice)
{
    const leg *piece = args;
    const size_t start = (size_t)first_slice * HC_SLICE_BYTES;
    const size_t end = MIN((size_t)end_slice * HC_SLICE_BYTES, piece->bytes);
    hc_move_packed(piece->on_host, piece->midway + start, piece->first + start, piece->first + end,
                   piece->direction);
}

static bool move_on_host(hc_gpu *gpu, leg piece)
{
    if (!hc_gpu_await_mark(gpu, piece.moved)) {
        return false;
    }
    hc_workers_run(gpu->device.workers, move_slices, &piece,
                   (uint32_t)((piece.bytes + HC_SLICE_BYTES - 1) / HC_SLICE_BYTES));
    return true;
}

static bool move_on_bus(hc_gpu *gpu, leg piece)
{
    const bool up = piece.direction == HC_INPUT;
    return hc_gpu_check(gpu,
                        cudaMemcpyAsync(up ? piece.on_device : piece.midway,
                                        up ? piece.midway : piece.on_device, piece.bytes,
                                        cudaMemcpyDefault, gpu->stream),
                        "copy memory") &&
           hc_gpu_set_mark(gpu, gpu->stream, piece.moved);
}

void hc_gpu_free_relay(hc_gpu *gpu)
{
    hc_release(&gpu->device, &gpu->relay.pieces);
    for (int i = 0; i < HC_RELAY_PIECES; i++) {
        hc_gpu_free_mark(gpu->relay.moved[i]);
    }
    gpu->relay = (hc_relay){0};
}

static bool make_relay(hc_gpu *gpu)
{
    hc_relay *relay = &gpu->relay;
    bool made = true;
    for (int i = 0; made && i < HC_RELAY_PIECES; i++) {
        made = relay->moved[i] || hc_gpu_make_mark(gpu, &relay->moved[i]);
    }
    /* Without pinned memory, an output must still arrive: its work is done. */
    const size_t bytes = (size_t)HC_RELAY_PIECES * PIECE_BYTES;
    return made &&
           (relay->pieces.data || hc_allocate(&gpu->device, &relay->pieces, HC_PINNED, bytes) ||
            hc_allocate(&gpu->device, &relay->pieces, HC_HOST, bytes));
}

static bool is_pinned(const void *data)
{
    struct cudaPointerAttributes attributes;
    return cudaPointerGetAttributes(&attributes, data) == cudaSuccess &&
           attributes.type == cudaMemoryTypeHost;
}

bool hc_gpu_relay(hc_device *device, void *on_device, const hc_rows *on_host,
                  hc_direction direction)
{
    hc_gpu *gpu = hc_gpu_of(device);
    const leg whole = {.on_host = on_host,
                       .direction = direction,
                       .bytes = on_host->count * on_host->bytes,
                       .on_device = on_device};
    if (on_host->stride == on_host->bytes &&
        (whole.bytes < LEAST_RELAYED_BYTES || is_pinned(on_host->data))) {
        return direction == HC_INPUT ? hc_copy(device, on_device, on_host->data, whole.bytes)
                                     : hc_copy(device, on_host->data, on_device, whole.bytes);
    }
    const size_t pieces = (whole.bytes + PIECE_BYTES - 1) / PIECE_BYTES;
    /* On the way down the bus goes first, by as many pieces as there is room for. */
    const size_t lead = direction == HC_OUTPUT ? MIN(pieces, HC_RELAY_PIECES) : 0;
    bool done = make_relay(gpu);
    for (size_t i = 0; done && i < lead; i++) {
        done = move_on_bus(gpu, leg_of(&gpu->relay, whole, i));
    }
    for (size_t i = 0; done && i < pieces; i++) {
        done = move_on_host(gpu, leg_of(&gpu->relay, whole, i)) &&
               (i + lead >= pieces || move_on_bus(gpu, leg_of(&gpu->relay, whole, i + lead)));
    }
    return done;
}
