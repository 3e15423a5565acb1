/* The log of erased blocks, which have no row left to tell of them. It is kept on the host. */
#ifndef VOXELGRID_REMOVALS_H
#define VOXELGRID_REMOVALS_H

#include "plugin/voxelgrid/blocks.h"

enum { VG_REMOVAL_HISTORY = 1 << 16 }; /* the log holds up to twice as many */

typedef struct vg_removal {
    hc_key key;
    uint32_t has_had_piece;
    uint64_t born, removed; /* revisions */
} vg_removal;

/* Starts zeroed. */
typedef struct vg_removals {
    hc_buffer log;    /* oldest first */
    hc_buffer latest; /* on the device, where a kernel writes them; as large as the log */
    size_t count;
    uint64_t horizon; /* removals up to this revision may have been forgotten */
} vg_removals;

/* Takes all the memory that erasing needs. */
bool vg_removals_prepare(hc_device *device, vg_removals *removals);

void vg_removals_clear(hc_device *device, vg_removals *removals);

/* Makes room for `count` removals of one `revision`. False if they are too many to keep. */
bool vg_removals_make_room(vg_removals *removals, size_t count, uint64_t revision);

/* Then appends so many from `latest`. Waits. */
bool vg_removals_add(hc_device *device, vg_removals *removals, size_t count);

/* Whether one who knows the map as it was at `since` must start afresh. */
static inline bool vg_removals_forgotten(const vg_removals *removals, uint64_t since)
{
    return since > 0 && since < removals->horizon;
}

/* Which of the blocks that were erased after a revision. */
typedef enum vg_removal_kind {
    VG_ANY_REMOVAL,
    VG_WAS_ACTIVE,   /* at that revision; this gives each key once */
    VG_HAS_HAD_PIECE /* as well */
} vg_removal_kind;

/* Allocates `keys` on the device and fills it, sorted. Release it even on failure. */
bool vg_removals_list(hc_device *device, const vg_removals *removals, uint64_t since,
                      vg_removal_kind kind, hc_buffer *keys);

#endif
