#include "plugin/voxelgrid/removals.h"

#include <stdlib.h>

enum { LOG_ENTRIES = 2 * VG_REMOVAL_HISTORY };

bool vg_removals_prepare(hc_device *device, vg_removals *removals)
{
    const size_t bytes = LOG_ENTRIES * sizeof(vg_removal);
    return (removals->log.data || hc_allocate(device, &removals->log, HC_HOST, bytes)) &&
           (removals->latest.data || hc_allocate(device, &removals->latest, HC_DEVICE, bytes));
}

void vg_removals_clear(hc_device *device, vg_removals *removals)
{
    hc_release(device, &removals->log);
    hc_release(device, &removals->latest);
}

bool vg_removals_make_room(vg_removals *removals, size_t count, uint64_t revision)
{
    vg_removal *log = removals->log.data;
    if (removals->count + count > LOG_ENTRIES) {
        const size_t dropped = removals->count + count - VG_REMOVAL_HISTORY;
        if (dropped > removals->count) { /* some of a revision are of no more use than none */
            removals->horizon = revision;
            removals->count = 0;
            return false;
        }
        removals->horizon = log[dropped - 1].removed;
        removals->count -= dropped;
        memmove(log, log + dropped, removals->count * sizeof *log);
    }
    return true;
}

bool vg_removals_add(hc_device *device, vg_removals *removals, size_t count)
{
    vg_removal *end = (vg_removal *)removals->log.data + removals->count;
    removals->count += count;
    return hc_copy(device, end, removals->latest.data, count * sizeof *end);
}

static int compare_keys(const void *left, const void *right)
{
    const hc_key *a = left;
    const hc_key *b = right;
    const uint64_t first = vg_pack_key(a->x, a->y, a->z);
    const uint64_t second = vg_pack_key(b->x, b->y, b->z);
    return (first > second) - (first < second);
}

bool vg_removals_list(hc_device *device, const vg_removals *removals, uint64_t since,
                      vg_removal_kind kind, hc_buffer *keys)
{
    const vg_removal *log = removals->log.data;
    size_t first = removals->count;
    while (since > 0 && first > 0 && log[first - 1].removed > since) {
        first--;
    }
    *keys = (hc_buffer){0};
    if (first == removals->count) {
        return true;
    }
    hc_buffer on_host;
    if (!hc_allocate(device, &on_host, HC_HOST, (removals->count - first) * sizeof(hc_key))) {
        return false;
    }
    hc_key *found = on_host.data;
    size_t count = 0;
    for (size_t i = first; i < removals->count; i++) {
        if (kind == VG_ANY_REMOVAL ||
            (log[i].born <= since && (kind == VG_WAS_ACTIVE || log[i].has_had_piece))) {
            found[count++] = log[i].key;
        }
    }
    qsort(found, count, sizeof *found, compare_keys);
    const bool done = hc_allocate(device, keys, HC_DEVICE, count * sizeof *found) &&
                      hc_copy(device, keys->data, found, keys->bytes);
    hc_release(device, &on_host);
    return done;
}
