/* What the host is told of frames that the queue has refused. */
#include "plugin/voxelgrid/queue.h"

#include <inttypes.h>

static bool explain_size(const vg_queue *queue, uint64_t count, const char *frames)
{
    const hc_table_desc *table = &queue->grid->table.desc;
    const uint32_t limit = vg_queue_frame_limit(queue);
    return hc_fail(&queue->grid->device->error, HC_NO_MEMORY,
                   "%" PRIu64 " %s left out for lack of room: one frame touches more than %u "
                   "blocks, which is all that %s allows",
                   count, frames, limit,
                   limit == VG_MAX_FRAME_BLOCKS   ? "the limit for a frame"
                   : limit == table->max_capacity ? table->limit_name
                                                  : VG_BUDGET_NAME);
}

bool vg_queue_explain(const vg_queue *queue, const vg_receipt *receipt, uint64_t count)
{
    hc_error *error = &queue->grid->device->error;
    const uint32_t shortage = receipt->figures[VG_SHORTAGE];
    const char *frames = count == 1 ? "frame was" : "frames were";
    if (shortage & VG_OVER_BUDGET) {
        return explain_size(queue, count, frames);
    }
    if (!(shortage & VG_MISFIT)) {
        return hc_fail(error, HC_NO_MEMORY, "%" PRIu64 " %s left out for lack of room: %.330s",
                       count, frames, queue->shortage.message);
    }
    return hc_fail(error, HC_INEXACT, "%" PRIu64 " %s not removed, because %s", count, frames,
                   receipt->figures[VG_INEXACT] & VG_INEXACT_GEOMETRY
                       ? "the map's geometry is inexact: it has been carved, capped, decayed, "
                         "edited or resampled, or a weight has passed 65,535"
                       : "the map's sums do not hold it: it was never fused with these images, "
                         "this pose and these settings, or has been removed before");
}

bool vg_queue_report_refusals(vg_queue *queue)
{
    const vg_refusals lacking_room = queue->lacking_room;
    const vg_refusals misfits = queue->misfits;
    queue->lacking_room.count = queue->misfits.count = 0;
    if (lacking_room.count == 0) {
        return misfits.count == 0 || vg_queue_explain(queue, &misfits.latest, misfits.count);
    }
    vg_queue_explain(queue, &lacking_room.latest, lacking_room.count);
    const hc_error cause = queue->grid->device->error;
    if (misfits.count > 0) {
        hc_fail(&queue->grid->device->error, cause.status,
                "%.330s; and %" PRIu64 " could not be removed exactly", cause.message,
                misfits.count);
    }
    return false;
}
