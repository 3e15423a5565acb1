/* Launching and settling the frames that wait. submit.c takes them in. */
#include "plugin/voxelgrid/queue.h"

#include "plugin/voxelgrid/distance/sighting.h"
#include "plugin/voxelgrid/erase.h"

#include <glib.h>

enum {
    /* Before a grid grows by more rows or bytes, the frames' sizes are checked. */
    UNCHECKED_GROWTH = 1 << 14,
    UNCHECKED_BYTES = 128 << 20,
    IDLE_DIVISOR = 32, /* this share of the rows may be idle, beside those of some frames */
    IDLE_FRAMES = 2,
    RECOVERY_FRAMES = 32 /* after so many, a batch may be one frame larger again */
};

void vg_queue_init(vg_queue *queue, vg_grid *grid, uint32_t batch_size)
{
    queue->grid = grid;
    queue->requested_batch = batch_size;
    queue->batch_limit = VG_MAX_BATCH;
}

void vg_queue_destroy(vg_queue *queue)
{
    (void)hc_rejoin(queue->grid->device);
    vg_ring_clear(queue->grid->device, &queue->ring);
    for (int i = 0; i < VG_REPOSE_FRAMES; i++) {
        vg_cloud_clear(queue->grid->device, &queue->clouds[i]);
    }
}

/* ---- Batches ---- */

static vg_launch launch_of(vg_queue *queue, uint64_t first, uint32_t size)
{
    const vg_outcome *outcome = vg_queue_outcome(queue, first);
    vg_launch launch = {.action = outcome->action,
                        .cloud = outcome->cloud,
                        .first = first,
                        .size = size,
                        .all_plain = true,
                        .max_depth = outcome->max_depth,
                        .revision = queue->grid->revision - (queue->submitted - first - size)};
    for (uint32_t i = 0; i < size; i++) {
        launch.all_plain &= vg_queue_outcome(queue, first + i)->is_plain;
        launch.with_values |= (uint32_t)(vg_queue_outcome(queue, first + i)->channels != 0) << i;
    }
    return launch;
}

static bool can_share_batch(const vg_outcome *first, const vg_outcome *other)
{
    return !first->cloud && !other->cloud && !first->is_huge && !other->is_huge &&
           first->action == other->action;
}

/* A CPU shares its last cache, and every further frame of a batch pushes pixels out of it. That
 * pays only if the frame's blocks far outweigh its pixels, or many threads need the work. */
static uint32_t most_that_pay(const vg_queue *queue)
{
    const hc_device *device = queue->grid->device;
    if (device->target == HC_CUDA || queue->requested_batch) {
        return VG_MAX_BATCH;
    }
    const size_t ratio = queue->latest_blocks * vg_block_bytes(&queue->grid->desc) /
                         vg_ring_slot_bytes(&queue->ring);
    return (uint32_t)CLAMP(MAX(ratio, device->threads) / 2, 2, VG_MAX_BATCH);
}

/* What one frame carves depends on those before it. */
static uint32_t batch_size(const vg_queue *queue)
{
    const uint32_t most = MIN(queue->ring.batch_size, queue->batch_limit);
    return queue->grid->desc.carves ? 1 : MIN(most, most_that_pay(queue));
}

/* Launches up to `most` of the frames that wait. */
static bool launch_batch(vg_queue *queue, uint32_t most)
{
    const uint64_t first = queue->launched++;
    vg_outcome *outcome = vg_queue_outcome(queue, first);
    const bool alone = outcome->action == VG_REMOVE && queue->grid->desc.channels.count > 0;
    while (!alone && queue->launched < MIN(first + most, queue->submitted) &&
           can_share_batch(outcome, vg_queue_outcome(queue, queue->launched))) {
        queue->launched++;
    }
    outcome->batch_size = (uint32_t)(queue->launched - first);
    vg_launch launch = launch_of(queue, first, outcome->batch_size);
    outcome->revision = launch.revision;
    launch.postponed = queue->postponed.tiles ? &queue->postponed : NULL;
    const bool launched = outcome->is_huge || vg_launch_batch(queue->grid, &queue->ring, &launch);
    queue->postponed.tiles = 0;
    return launched;
}

static bool launch_in_turn(vg_queue *queue, uint32_t most)
{
    return hc_rejoin(queue->grid->device) && launch_batch(queue, most);
}

/* Taking further frames in meanwhile touches nothing that a batch does. */
static bool launch_aside(vg_queue *queue, uint32_t most)
{
    hc_device *device = queue->grid->device;
    const bool launched = hc_step_aside(device) && launch_batch(queue, most);
    hc_step_back(device);
    return launched;
}

bool vg_queue_launch_full_batches(vg_queue *queue)
{
    /* Nothing can join a cloud, and a frame that is not yet prepared cannot wait. */
    const bool at_once =
        vg_queue_outcome(queue, queue->submitted - 1)->cloud || queue->postponed.tiles > 0;
    const uint32_t enough = at_once ? 1 : batch_size(queue);
    /* Air is counted against the blocks as each frame settles. */
    const bool aside = enough > 1 && !queue->grid->desc.records_air;
    bool running = true;
    while (running && queue->submitted - queue->launched >= enough) {
        running = (aside ? launch_aside : launch_in_turn)(queue, batch_size(queue));
    }
    return running;
}

static bool await_receipt(vg_queue *queue, uint64_t frame, vg_receipt *receipt)
{
    const vg_receipt *sent =
        (vg_receipt *)queue->ring.receipts.data + vg_ring_slot(&queue->ring, frame);
    for (int i = 0; i < VG_FIGURES; i++) {
        if (!hc_await(queue->grid->device, &sent->figures[i], &receipt->figures[i])) {
            return false;
        }
    }
    return true;
}

/* ---- Frames that touch too many blocks ---- */

uint32_t vg_queue_frame_limit(const vg_queue *queue)
{
    return MIN(queue->grid->budget_rows, VG_MAX_FRAME_BLOCKS);
}

/* Counts the blocks of the frames that wait in dry runs, while nothing else is under way. */
static bool find_huge_frames(vg_queue *queue)
{
    vg_grid *grid = queue->grid;
    hc_buffer roll;
    bool done = hc_allocate(grid->device, &roll, HC_DEVICE, sizeof(vg_roll)) &&
                hc_table_clear_shortage(&grid->table);
    for (uint64_t frame = queue->settled; done && frame < queue->submitted; frame++) {
        vg_outcome *outcome = vg_queue_outcome(queue, frame);
        if (outcome->may_be_huge) {
            vg_launch launch = launch_of(queue, frame, 1);
            launch.roll = roll.data;
            launch.roll_limit = vg_queue_frame_limit(queue);
            done = hc_zero(grid->device, roll.data, roll.bytes) &&
                   vg_launch_batch(grid, &queue->ring, &launch) &&
                   await_receipt(queue, frame, &outcome->receipt) &&
                   hc_table_clear_shortage(&grid->table);
            outcome->is_huge = done && outcome->receipt.figures[VG_SHORTAGE];
            outcome->may_be_huge = false;
        }
    }
    hc_release(grid->device, &roll);
    return done;
}

/* ---- Settling ---- */

static void record_refusal(vg_queue *queue, const vg_receipt *receipt)
{
    vg_outcome *outcome = vg_queue_outcome(queue, queue->settled++);
    outcome->receipt = *receipt;
    outcome->receipt.figures[VG_BLOCKS_TOUCHED] = 0; /* cut short, and so not repeatable */
    if (!queue->reposing) {
        vg_refusals *kind =
            receipt->figures[VG_SHORTAGE] & VG_MISFIT ? &queue->misfits : &queue->lacking_room;
        *kind = (vg_refusals){kind->count + 1, *receipt};
        queue->refused++;
    }
}

static void record(vg_queue *queue, const vg_receipt *receipt)
{
    vg_outcome *outcome = vg_queue_outcome(queue, queue->settled++);
    outcome->receipt = *receipt;
    queue->latest_blocks = receipt->figures[VG_BLOCKS_TOUCHED];
    if (queue->emptied == 0 && receipt->figures[VG_BLOCKS_EMPTIED] > 0) {
        queue->emptied_after = outcome->revision - 1;
    }
    queue->emptied += receipt->figures[VG_BLOCKS_EMPTIED];
    queue->wasteful =
        receipt->figures[VG_IDLE_ROWS] > queue->grid->table.view.capacity / IDLE_DIVISOR +
                                             IDLE_FRAMES * receipt->figures[VG_BLOCKS_TOUCHED];
    queue->batch_limit +=
        queue->batch_limit < VG_MAX_BATCH && queue->settled % RECOVERY_FRAMES == 0;
    if (queue->reposing) {
        return;
    }
    if (outcome->action == VG_REMOVE) {
        queue->removed++;
        return;
    }
    queue->fused++;
    queue->fused_area += outcome->area;
    for (int kind = 0; kind < VG_PIXEL_KINDS; kind++) {
        queue->fused_pixels[kind] += receipt->figures[kind];
    }
}

static bool erase_emptied(vg_queue *queue)
{
    /* A re-posing may yet put back what it has taken out. */
    if (queue->emptied == 0 || queue->reposing) {
        return true;
    }
    queue->emptied = 0;
    return vg_erase_emptied(queue->grid, queue->emptied_after);
}

/* Finds room after a shortage. `capacity` is what the grid had when the frame was first tried.
 * Fails with HC_NO_MEMORY if there is none. */
static bool find_room(vg_queue *queue, uint32_t shortage, uint32_t capacity)
{
    hc_table *table = &queue->grid->table;
    bool unchecked = false;
    for (uint64_t frame = queue->settled; frame < queue->submitted; frame++) {
        unchecked |= vg_queue_outcome(queue, frame)->may_be_huge;
    }
    const size_t growth = table->view.capacity + hc_table_step(table) - capacity;
    if (unchecked && (growth > UNCHECKED_GROWTH ||
                      growth * vg_block_bytes(&queue->grid->desc) > UNCHECKED_BYTES)) {
        return find_huge_frames(queue) && vg_free_inactive_rows(queue->grid);
    }
    return hc_table_relieve(table, shortage, 0);
}

typedef enum remedy { NO_REMEDY, TRY_AGAIN, LAST_TRY, REFUSE } remedy;

/* After the oldest waiting frame's batch has failed. Where the grid cannot grow, the frame gets one
 * last try, alone and with every spare row freed, so that batches have no say in a refusal. */
static remedy find_remedy(vg_queue *queue, uint32_t shortage, uint32_t capacity, bool was_last_try)
{
    vg_grid *grid = queue->grid;
    const uint32_t size = vg_queue_outcome(queue, queue->settled)->batch_size;
    remedy found = was_last_try ? REFUSE : LAST_TRY;
    if (shortage & (VG_OVER_BUDGET | VG_MISFIT)) { /* more rows would not help */
        found = size == 1 ? REFUSE : TRY_AGAIN;
        queue->batch_limit = size == 1 ? queue->batch_limit : size / 2;
    } else if (find_room(queue, shortage, capacity)) {
        return TRY_AGAIN;
    } else if (grid->device->error.status == HC_NO_MEMORY) {
        hc_fail(&queue->shortage, HC_NO_MEMORY,
                "the map has room for %u blocks and cannot grow: %.250s", grid->table.view.capacity,
                grid->device->error.message);
    } else {
        return NO_REMEDY;
    }
    return hc_table_clear_shortage(&grid->table) && erase_emptied(queue) &&
                   vg_free_inactive_rows(grid)
               ? found
               : NO_REMEDY;
}

/* Does or refuses the oldest frame that is neither yet. */
static bool settle_next(vg_queue *queue)
{
    const uint32_t capacity = queue->grid->table.view.capacity;
    const vg_outcome *outcome = vg_queue_outcome(queue, queue->settled);
    vg_receipt receipt = {0};
    bool last_try = false;
    remedy next = TRY_AGAIN;
    while (next == TRY_AGAIN || next == LAST_TRY) {
        last_try |= next == LAST_TRY;
        if (queue->launched == queue->settled &&
            !launch_in_turn(queue, last_try ? 1 : batch_size(queue))) {
            return false;
        }
        if (outcome->is_huge) {
            receipt = outcome->receipt; /* of its dry run */
            receipt.figures[VG_SHORTAGE] = VG_OVER_BUDGET;
            record_refusal(queue, &receipt);
            return true;
        }
        if (!await_receipt(queue, queue->settled, &receipt)) {
            return false;
        }
        if (!receipt.figures[VG_SHORTAGE]) {
            record(queue, &receipt);
            return vg_count_sighting(queue->grid,
                                     vg_ring_sighting(&queue->ring, queue->settled - 1),
                                     outcome->action == VG_REMOVE ? -1 : 1);
        }
        queue->launched = queue->settled;
        next = hc_finish(queue->grid->device)
                   ? find_remedy(queue, receipt.figures[VG_SHORTAGE], capacity, last_try)
                   : NO_REMEDY;
    }
    if (next == REFUSE) {
        record_refusal(queue, &receipt);
        queue->launched = queue->settled;
    }
    return next == REFUSE;
}

bool vg_queue_settle(vg_queue *queue, uint64_t count)
{
    bool running = true;
    while (running && queue->launched < count) {
        running = launch_in_turn(queue, batch_size(queue));
    }
    while (running && queue->settled < count) {
        running = settle_next(queue);
    }
    return running && (count < queue->submitted || hc_rejoin(queue->grid->device));
}

bool vg_queue_drain(vg_queue *queue)
{
    if (!vg_queue_settle(queue, queue->submitted) || !erase_emptied(queue)) {
        return false;
    }
    const bool wasteful = queue->wasteful;
    queue->wasteful = false;
    return !wasteful || vg_free_inactive_rows(queue->grid);
}
