#include "plugin/result.h"

#include "hashcore/host_memory.h"
#include "hashcore/transfer.h"
#include "plugin/arguments.h"

#include <glib.h>
#include <inttypes.h>
#include <stdalign.h>
#include <string.h>

#define UNCHECKED_BYTES ((uint64_t)16 << 20) /* asking the system takes longer than allocating */

result *result_new(handle *source, size_t bytes, svx_memory memory, void (*let_go)(result *made))
{
    result *made = g_try_malloc0(bytes);
    if (!made) {
        hc_fail(&source->device->error, HC_NO_MEMORY, "out of host memory");
        return NULL;
    }
    made->source = source;
    made->let_go = let_go;
    made->memory = memory;
    source->owners++;
    return made;
}

/* ---- Arrays ---- */

static void release_arrays(handle *source, hc_buffer arrays[RESULT_ARRAYS])
{
    for (int i = 0; i < RESULT_ARRAYS; i++) {
        if (arrays[i].space == HC_HOST) {
            landing_give_back(source->device, &source->results, &arrays[i]);
        } else {
            hc_release(source->device, &arrays[i]);
        }
    }
}

static void let_go_of_arrays(result *made)
{
    release_arrays(made->source, made->arrays);
}

static bool move_to_host(handle *source, hc_buffer arrays[RESULT_ARRAYS], bool must_pin)
{
    hc_device *device = source->device;
    bool queued = true;
    for (int i = 0; queued && i < RESULT_ARRAYS; i++) {
        hc_buffer on_device = arrays[i];
        if (on_device.space == HC_PINNED) {
            continue;
        }
        queued = landing_take(device, &source->results, on_device.bytes, must_pin, &arrays[i]);
        const hc_rows from = hc_packed_rows(&on_device, 1);
        const hc_rows to = {arrays[i].data, from.count, 1, 1, HC_HOST};
        queued = queued && hc_queue_copy(device, &to, &from);
        hc_release(device, &on_device);
    }
    return hc_finish(device) && queued;
}

result *result_make(handle *source, bool filled, hc_buffer arrays[RESULT_ARRAYS], svx_memory memory)
{
    size_t used_bytes[RESULT_ARRAYS];
    for (int i = 0; i < RESULT_ARRAYS; i++) {
        used_bytes[i] = arrays[i].bytes;
    }
    const bool must_move =
        memory != SVX_MEMORY_DEVICE && !hc_kernels_reach(source->device, HC_HOST);
    const bool placed =
        filled && (!must_move || move_to_host(source, arrays, memory == SVX_MEMORY_PINNED));
    result *made = placed ? result_new(source, sizeof *made, memory, let_go_of_arrays) : NULL;
    if (!made) {
        release_arrays(source, arrays);
        return NULL;
    }
    memcpy(made->arrays, arrays, sizeof made->arrays);
    memcpy(made->used_bytes, used_bytes, sizeof used_bytes);
    return made;
}

svx_array result_view(const result *made, int array, svx_format format)
{
    const size_t stride = format_bytes(format);
    return (svx_array){made->arrays[array].data, made->memory, format,
                       made->used_bytes[array] / stride, stride};
}

/* ---- Buffers ---- */

static void let_go_of_buffer(result *made)
{
    hc_release(made->source->device, &made->arrays[0]);
}

static bool can_spare(hc_device *device, hc_space space, uint64_t bytes)
{
    if (bytes > MAX_VIEW_BYTES) {
        return hc_fail(&device->error, HC_NO_MEMORY,
                       "%" PRIu64 " bytes are more than any memory holds", bytes);
    }
    return bytes <= UNCHECKED_BYTES ||
           (space == HC_DEVICE ? hc_can_spare : hc_host_can_spare)(device, bytes);
}

bool result_allocate(handle *source, svx_memory memory, uint64_t bytes, const svx_buffer **buffer)
{
    hc_device *device = source->device;
    const hc_space space = space_of(memory);
    hc_buffer taken;
    if (!CHECK_POINTER(&device->error, buffer, "buffer") ||
        !check_memory(device, memory, "the buffer") || !can_spare(device, space, bytes) ||
        !hc_allocate(device, &taken, space, bytes)) {
        return false;
    }
    result *made = result_new(source, sizeof *made, memory, let_go_of_buffer);
    if (!made) {
        hc_release(device, &taken);
        return false;
    }
    made->arrays[0] = taken;
    made->buffer = (svx_buffer){sizeof made->buffer, memory, taken.data, bytes};
    *buffer = &made->buffer;
    return true;
}

/* ---- The end of all ---- */

void result_release(const void *given)
{
    result *made = (result *)given;
    if (!is_usable(given, alignof(result))) {
        return;
    }
    handle *source = made->source;
    /* The host has no stream left to order its work with. */
    if (handle_begin(source, source->kind) && source->results.closed &&
        made->memory == SVX_MEMORY_DEVICE) {
        (void)(hc_follow_all(source->device) && hc_finish(source->device));
    }
    made->let_go(made);
    g_free(made);
    handle_end_and_disown(source);
}
