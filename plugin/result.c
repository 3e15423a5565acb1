#include "plugin/result.h"

#include "hashcore/transfer.h"
#include "plugin/arguments.h"

#include <glib.h>
#include <string.h>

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

static bool move_to_host(handle *source, hc_buffer arrays[RESULT_ARRAYS])
{
    hc_device *device = source->device;
    bool queued = true;
    for (int i = 0; queued && i < RESULT_ARRAYS; i++) {
        hc_buffer on_device = arrays[i];
        if (on_device.space == HC_PINNED) {
            continue;
        }
        queued = landing_take(device, &source->results, on_device.bytes, &arrays[i]);
        const hc_rows from = hc_packed_rows(&on_device, 1);
        const hc_rows to = {arrays[i].data, from.count, 1, 1, HC_HOST};
        queued = queued && hc_queue_copy(device, &to, &from);
        hc_release(device, &on_device);
    }
    return hc_finish(device) && queued;
}

result *result_make(handle *source, bool filled, hc_buffer arrays[RESULT_ARRAYS], svx_memory memory)
{
    hc_device *device = source->device;
    result *made = filled ? g_try_new0(result, 1) : NULL;
    if (filled && !made) {
        hc_fail(&device->error, HC_NO_MEMORY, "out of host memory");
    }
    for (int i = 0; made && i < RESULT_ARRAYS; i++) {
        made->used_bytes[i] = arrays[i].bytes;
    }
    const bool must_move = memory == SVX_MEMORY_HOST && !hc_kernels_reach(device, HC_HOST);
    if (!made || (must_move && !move_to_host(source, arrays))) {
        release_arrays(source, arrays);
        g_free(made);
        return NULL;
    }
    made->source = source;
    made->memory = memory;
    memcpy(made->arrays, arrays, sizeof made->arrays);
    source->owners++;
    return made;
}

svx_array result_view(const result *made, int array, svx_format format)
{
    const size_t stride = format_bytes(format);
    return (svx_array){made->arrays[array].data, made->memory, format,
                       made->used_bytes[array] / stride, stride};
}

void result_release(const void *given)
{
    result *made = (result *)given;
    if (!made) {
        return;
    }
    handle *source = made->source;
    (void)handle_begin(source);
    release_arrays(source, made->arrays);
    g_free(made);
    handle_end_and_disown(source);
}
