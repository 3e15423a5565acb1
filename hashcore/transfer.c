#include "hashcore/transfer.h"

#include "hashcore/backend.h"

#include <string.h>

bool hc_mirror_create(hc_device *device, hc_mirror *mirror, size_t bytes)
{
    *mirror = (hc_mirror){0};
    if (!hc_allocate(device, &mirror->on_host, HC_PINNED, bytes)) {
        return false;
    }
    if (bytes > 0) {
        memset(mirror->on_host.data, 0, bytes);
    }
    return hc_allocate_zeroed(device, &mirror->on_device, bytes);
}

void hc_mirror_destroy(hc_device *device, hc_mirror *mirror)
{
    hc_release(device, &mirror->on_device);
    hc_release(device, &mirror->on_host);
}

bool hc_mirror_upload(hc_device *device, const hc_mirror *mirror)
{
    const hc_rows to = hc_packed_rows(&mirror->on_device, 1);
    const hc_rows from = hc_packed_rows(&mirror->on_host, 1);
    return hc_queue_copy(device, &to, &from);
}

bool hc_mirror_download(hc_device *device, const hc_mirror *mirror)
{
    return hc_copy(device, mirror->on_host.data, mirror->on_device.data, mirror->on_host.bytes);
}

bool hc_reach(hc_device *device, hc_stand_ins *stand_ins, hc_rows *rows, hc_direction direction)
{
    if (rows->count == 0 || hc_kernels_reach(device, rows->space)) {
        return true;
    }
    if (stand_ins->count == HC_MAX_STAND_INS) {
        return hc_fail(&device->error, HC_BAD_ARGUMENT, "more than %d arrays need a stand-in",
                       HC_MAX_STAND_INS);
    }
    hc_buffer *buffer = &stand_ins->buffers[stand_ins->count];
    if (!hc_allocate(device, buffer, HC_DEVICE, rows->count * rows->bytes)) {
        return false;
    }
    const hc_rows given = *rows;
    stand_ins->outputs[stand_ins->count++] = direction == HC_OUTPUT ? given : (hc_rows){0};
    *rows = hc_packed_rows(buffer, given.bytes);
    return direction == HC_OUTPUT || device->backend->relay(device, buffer->data, &given, HC_INPUT);
}

bool hc_reach_all(hc_device *device, hc_stand_ins *stand_ins, const hc_rows *given,
                  hc_rows *reached, int count, int inputs)
{
    bool done = true;
    for (int i = 0; done && i < count; i++) {
        reached[i] = given[i];
        done = hc_reach(device, stand_ins, &reached[i], i < inputs ? HC_INPUT : HC_OUTPUT);
    }
    return done;
}

bool hc_stand_ins_close(hc_device *device, hc_stand_ins *stand_ins, bool copy_back)
{
    bool copied = true;
    for (int i = 0; i < stand_ins->count; i++) {
        const hc_rows *output = &stand_ins->outputs[i];
        if (copy_back && copied && output->count > 0) {
            copied = device->backend->relay(device, stand_ins->buffers[i].data, output, HC_OUTPUT);
        }
        hc_release(device, &stand_ins->buffers[i]);
    }
    stand_ins->count = 0;
    return copied;
}

bool hc_stand_ins_finish(hc_device *device, hc_stand_ins *stand_ins, bool launched)
{
    return hc_stand_ins_close(device, stand_ins, launched) && launched && hc_finish(device);
}
