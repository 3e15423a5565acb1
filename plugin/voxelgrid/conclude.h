/* The last step for a batch: tell the host how it went, and clear up. */
#ifndef VOXELGRID_CONCLUDE_H
#define VOXELGRID_CONCLUDE_H

#include "plugin/voxelgrid/frame.h"

typedef struct vg_conclude_args {
    vg_batch batch;
    vg_receipt *receipts; /* by slot, in pinned memory */
    vg_counters *counters;
    hc_table_counters *table_counters;
} vg_conclude_args;

HC_FN void vg_conclude(const vg_conclude_args *args, uint32_t group)
{
    (void)group;
    vg_counters *counters = args->counters;
    const uint32_t shortage = args->table_counters->shortage | counters->misfit;
    const uint32_t inexact = counters->inexact;
    const uint32_t idle_rows = args->table_counters->size - counters->active;
    HC_FOR_ITEMS (item, args->batch.size * VG_FIGURES) {
        const uint32_t slot = vg_batch_slot(&args->batch, (uint32_t)item / VG_FIGURES);
        const int figure = item % VG_FIGURES;
        uint32_t *tally = &args->batch.tallies[slot].figures[figure];
        hc_signal(&args->receipts[slot].figures[figure], figure == VG_SHORTAGE    ? shortage
                                                         : figure == VG_IDLE_ROWS ? idle_rows
                                                         : figure == VG_INEXACT   ? inexact
                                                                                  : *tally);
        *tally = 0;
    }
    hc_barrier();
    if (hc_is_leader()) {
        args->table_counters->shortage = shortage;
        counters->work_count = counters->sorted_rays = counters->in_view = counters->misfit = 0;
    }
}
HC_KERNEL(vg_conclude, vg_conclude_args)

#endif
