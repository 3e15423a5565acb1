/* How frames enter the queue. */
#include "plugin/voxelgrid/distance/sighting.h"
#include "plugin/voxelgrid/queue.h"

#include <glib.h>

enum { EMPTIED_DIVISOR = 16 }; /* at most this share of the rows waits to be erased */

/* Makes the next slot free, and large enough for so many patches and bytes of values. */
static bool claim_slot(vg_queue *queue, uint32_t patches, size_t value_bytes)
{
    hc_device *device = queue->grid->device;
    vg_ring *ring = &queue->ring;
    bool claimed = true;
    if (patches > ring->patches_per_slot || value_bytes > ring->value_bytes) {
        claimed = vg_queue_settle(queue, queue->submitted) &&
                  vg_ring_resize(device, ring, MAX(patches, ring->patches_per_slot),
                                 MAX(value_bytes, ring->value_bytes), queue->requested_batch);
    } else if (device->target != HC_CUDA && queue->settled < queue->launched) {
        claimed = vg_queue_settle(queue, queue->launched); /* a CPU has done those already */
    } else if (queue->submitted - queue->settled == ring->slots) {
        claimed = vg_queue_settle(queue, queue->settled + 1);
    }
    /* An empty ring starts again, with the slots that are still in the cache. */
    ring->start = queue->settled == queue->submitted ? queue->submitted : ring->start;
    return claimed;
}

static bool take_frame(vg_queue *queue, const vg_input *input, vg_outcome *outcome)
{
    vg_grid *grid = queue->grid;
    vg_intake intake;
    const vg_frame *frame = &intake.frame;
    const bool carves = grid->desc.carves && outcome->action == VG_FUSE;
    if (!vg_plan_intake(grid, input, &intake)) {
        return false;
    }
    /* Only a host that has learnt of every frame so far is likely to wait for this one too. */
    const bool goes_alone = queue->settled == queue->submitted && !queue->reposing;
    intake.postponed = goes_alone && !grid->desc.records_air ? &queue->postponed : NULL;
    if (!claim_slot(queue,
                    (uint32_t)(frame->pitch / VG_PATCH_WIDTH * (frame->rows / VG_PATCH_HEIGHT)),
                    vg_values_bytes(grid, &input->channels)) ||
        !vg_ring_fill(grid, &queue->ring, queue->submitted, input, &intake) ||
        (grid->desc.records_air &&
         !vg_sight_frame(grid, frame, input->view.max_depth, carves,
                         vg_ring_sighting(&queue->ring, queue->submitted)))) {
        return false;
    }
    outcome->area = (uint32_t)(frame->width * frame->height);
    outcome->is_plain = frame->is_plain;
    const double blocks_deep =
        (input->view.max_depth / grid->desc.voxel_size + grid->desc.truncation) / VG_EDGE;
    outcome->may_be_huge = vg_volume_in_view(frame, blocks_deep) > vg_queue_frame_limit(queue);
    return true;
}

static bool take_cloud(vg_queue *queue, const vg_input *input, vg_outcome *outcome)
{
    vg_grid *grid = queue->grid;
    const bool is_twin = queue->reposing && outcome->action == VG_FUSE;
    vg_cloud *cloud = &queue->clouds[is_twin];
    vg_camera sensor;
    if (!vg_make_sensor(&input->view, &grid->desc, &sensor, &grid->device->error) ||
        !vg_queue_settle(queue, queue->cloud_end) || !claim_slot(queue, 1, 0) ||
        !vg_load_cloud(grid, input, &sensor, cloud) ||
        (grid->desc.records_air &&
         !vg_sight_cloud(grid, cloud, vg_ring_sighting(&queue->ring, queue->submitted)))) {
        return false;
    }
    queue->cloud_end = queue->reposing ? queue->cloud_end : queue->submitted + 1;
    outcome->cloud = cloud;
    outcome->area = cloud->points;
    outcome->may_be_huge = cloud->most_visits > vg_queue_frame_limit(queue);
    return true;
}

/* Takes all the memory that the frame will need, rows aside, and launches nothing for it. */
static bool take(vg_queue *queue, const vg_input *input, vg_action action)
{
    vg_grid *grid = queue->grid;
    vg_outcome outcome = {.action = action,
                          .channels = input->channels.present,
                          .depth_scale = (float)input->depth_scale,
                          .min_depth = (float)input->view.min_depth,
                          .max_depth = (float)input->view.max_depth};
    const bool may_empty_blocks = action == VG_REMOVE || grid->desc.carves;
    if ((may_empty_blocks && !vg_removals_prepare(grid->device, &grid->removals)) ||
        !(input->is_cloud ? take_cloud : take_frame)(queue, input, &outcome)) {
        return false;
    }
    grid->revision++;
    *vg_queue_outcome(queue, queue->submitted++) = outcome;
    return true;
}

bool vg_queue_submit(vg_queue *queue, const vg_input *input, vg_action action)
{
    /* A block that a removal empties may keep inexact colour until it is erased. Whether the next
     * frame meets that must not depend on when the host reads the map. */
    const bool must_drain =
        action == VG_FUSE && (queue->removing || queue->wasteful ||
                              queue->emptied > queue->grid->table.view.capacity / EMPTIED_DIVISOR);
    /* Air is counted when a frame is settled, and removing and carving go by the counts. */
    const vg_grid_desc *grid = &queue->grid->desc;
    const bool must_settle = grid->records_air && (action == VG_REMOVE || grid->carves);
    if ((must_drain && !vg_queue_drain(queue)) ||
        (must_settle && !vg_queue_settle(queue, queue->submitted)) || !take(queue, input, action)) {
        return false;
    }
    queue->removing = action == VG_REMOVE;
    return vg_queue_launch_full_batches(queue);
}

/* Settles the next frame, and fails if it is refused. */
static bool carry_out(vg_queue *queue, vg_outcome *outcome)
{
    const bool settled = vg_queue_settle(queue, queue->settled + 1);
    *outcome = *vg_queue_outcome(queue, queue->settled - 1);
    return settled && (!outcome->receipt.figures[VG_SHORTAGE] ||
                       vg_queue_explain(queue, &outcome->receipt, 1));
}

/* The removed frame is still in its slot, and the rows that it had are still to be had. */
static void restore(vg_queue *queue, uint64_t frame)
{
    hc_device *device = queue->grid->device;
    const hc_error cause = device->error;
    vg_outcome outcome;
    queue->settled = queue->launched = frame;
    queue->submitted = frame + 1;
    vg_queue_outcome(queue, frame)->action = VG_RESTORE;
    if (carry_out(queue, &outcome)) {
        device->error = cause;
    }
}

bool vg_queue_repose(vg_queue *queue, const vg_input *before, const vg_input *after,
                     vg_outcome outcomes[VG_REPOSE_FRAMES])
{
    if (!vg_queue_drain(queue)) {
        return false;
    }
    const uint64_t first = queue->submitted;
    queue->reposing = queue->removing = true;
    const bool removed = take(queue, before, VG_REMOVE) && take(queue, after, VG_FUSE) &&
                         carry_out(queue, &outcomes[0]);
    const bool fused = removed && carry_out(queue, &outcomes[1]);
    if (removed && !fused) {
        restore(queue, first);
    }
    queue->reposing = false;
    queue->submitted = queue->launched = queue->settled = first;
    return fused;
}
