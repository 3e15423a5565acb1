/* The last step for a batch: tell the host how it went, and clear up. */
#ifndef VOXELGRID_CONCLUDE_H
#define VOXELGRID_CONCLUDE_H

#include "plugin/voxelgrid/frame.h"

typedef struct vg_conclude_args {
    vg_batch batch;
    vg_receipt *receipts; /* by slot, in pinned memory */
    vg_counters *counters;
    const hc_table_counters *table_counters;
} vg_conclude_args;

HC_FN void vg_conclude(const vg_conclude_args *args, uint32_t group)
{
    (void)group;
    HC_FOR_ITEMS (item, args->batch.size * VG_FIGURES) {
        const uint32_t slot = vg_batch_slot(&args->batch, (uint32_t)item / VG_FIGURES);
        const int figure = item % VG_FIGURES;
        uint32_t *tally = &args->batch.tallies[slot].figures[figure];
        hc_signal(&args->receipts[slot].figures[figure],
                  *(figure == VG_SHORTAGE ? &args->table_counters->shortage : tally));
        *tally = 0;
    }
    if (hc_is_leader()) {
        args->counters->work_count = args->counters->sorted_rays = 0;
    }
}
HC_KERNEL(vg_conclude, vg_conclude_args)

#endif
