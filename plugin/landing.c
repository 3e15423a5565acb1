#include "plugin/landing.h"

#include <string.h>

/* Sizes between these are pinned, and rounded up to a power of two so that they recur. */
#define LEAST_PINNED_BYTES ((size_t)HC_ANY_PAGE_BYTES)
#define MOST_SPARE_BYTES ((size_t)256 << 20)

static bool is_pinned_size(size_t bytes)
{
    return bytes > 0 && bytes <= MOST_SPARE_BYTES;
}

static hc_buffer remove_spare(landing *pool, int index)
{
    const hc_buffer spare = pool->spares[index];
    pool->count--;
    memmove(&pool->spares[index], &pool->spares[index + 1],
            (size_t)(pool->count - index) * sizeof spare);
    pool->spare_bytes -= spare.bytes;
    return spare;
}

static bool take_spare(landing *pool, size_t bytes, hc_buffer *buffer)
{
    for (int i = pool->count - 1; i >= 0; i--) {
        if (pool->spares[i].bytes == bytes) {
            *buffer = remove_spare(pool, i);
            return true;
        }
    }
    return false;
}

static void free_pinned(hc_device *device, hc_buffer buffer)
{
    (void)hc_unpin(device, buffer.data);
    hc_release(device, &buffer);
}

bool landing_take(hc_device *device, landing *pool, size_t bytes, bool must_pin, hc_buffer *buffer)
{
    if (!is_pinned_size(bytes) || (must_pin && pool->pinning_failed)) {
        return hc_allocate(device, buffer, must_pin ? HC_PINNED : HC_HOST, bytes);
    }
    size_t size = LEAST_PINNED_BYTES;
    while (size < bytes) {
        size *= 2;
    }
    /* The larger size comes second, or one array would take the spare of the next. */
    if (take_spare(pool, size, buffer) || take_spare(pool, 2 * size, buffer)) {
        return true;
    }
    if (!hc_allocate(device, buffer, HC_HOST, size)) {
        return false;
    }
    const bool pinned = hc_pin(device, buffer->data, size);
    pool->pinning_failed |= !pinned;
    if (!pinned && must_pin) {
        hc_release(device, buffer);
    }
    return pinned || !must_pin; /* ordinary memory only makes copies slower */
}

void landing_give_back(hc_device *device, landing *pool, hc_buffer *buffer)
{
    if (!is_pinned_size(buffer->bytes)) {
        hc_release(device, buffer);
    } else if (pool->closed) {
        free_pinned(device, *buffer);
    } else {
        while (pool->count == LANDING_SPARES ||
               pool->spare_bytes + buffer->bytes > MOST_SPARE_BYTES) {
            free_pinned(device, remove_spare(pool, 0));
        }
        pool->spares[pool->count++] = *buffer;
        pool->spare_bytes += buffer->bytes;
    }
    *buffer = (hc_buffer){0};
}

void landing_close(hc_device *device, landing *pool)
{
    pool->closed = true;
    while (pool->count > 0) {
        free_pinned(device, remove_spare(pool, 0));
    }
}
