#include "plugin/voxelgrid/queue.h"

#include "plugin/voxelgrid/conclude.h"
#include "plugin/voxelgrid/erase.h"
#include "plugin/voxelgrid/fuse.h"
#include "plugin/voxelgrid/touch.h"

#include <glib.h>

/* Rows. Before a grid grows by more, the frames that wait are checked for their size. */
enum { UNCHECKED_GROWTH = 1 << 14 };

void vg_queue_init(vg_queue *queue, vg_grid *grid, uint32_t batch_size)
{
    queue->grid = grid;
    queue->requested_batch = batch_size;
}

void vg_queue_destroy(vg_queue *queue)
{
    vg_ring_clear(queue->grid->device, &queue->ring);
    vg_cloud_clear(queue->grid->device, &queue->cloud);
}

/* ---- Batches ---- */

static bool launch_frames(const vg_queue *queue, const vg_claims *claims, const vg_batch *batch,
                          bool all_plain, uint64_t revision)
{
    hc_device *device = queue->grid->device;
    vg_touch_args touch = {*claims, *batch, VG_PATCH_HEIGHT, queue->ring.patches_per_slot};
    while (2 * batch->size * touch.patches <= device->busy_groups &&
           touch.patch_height > VG_CELL_SIDE) {
        touch.patch_height /= 2;
        touch.patches *= 2;
    }
    const uint32_t patches = batch->size * touch.patches;
    const vg_fuse_args fuse = {claims->blocks, *batch, revision};
    const hc_groups work = {claims->blocks.table.capacity, &claims->blocks.counters->work_count, 0};
    return all_plain ? HC_LAUNCH(device, vg_touch_plain, &touch, patches) &&
                           HC_LAUNCH_AS(device, vg_fuse_plain, &fuse, work)
                     : HC_LAUNCH(device, vg_touch, &touch, patches) &&
                           HC_LAUNCH_AS(device, vg_fuse, &fuse, work);
}

/* Launches `size` frames from number `first` on, which a cloud must be the only one of. */
static bool launch(vg_queue *queue, const vg_claims *claims, uint64_t first, uint32_t size)
{
    hc_device *device = queue->grid->device;
    const vg_ring *ring = &queue->ring;
    const vg_batch batch = {.frames = ring->frames.data,
                            .tallies = ring->tallies.data,
                            .slots = ring->slots,
                            .first_slot = (uint32_t)(first % ring->slots),
                            .size = size};
    vg_receipt *receipts = ring->receipts.data;
    bool all_plain = true;
    for (uint32_t i = 0; i < size; i++) {
        receipts[vg_batch_slot(&batch, i)] = (vg_receipt){0};
        all_plain &= vg_queue_outcome(queue, first + i)->is_plain;
    }
    const uint64_t revision = queue->grid->revision - (queue->submitted - first - size);
    const vg_conclude_args conclude = {batch, receipts, claims->blocks.counters,
                                       claims->blocks.table.counters};
    return (vg_queue_outcome(queue, first)->is_cloud
                ? vg_launch_cloud(device, &queue->cloud, claims, &batch.tallies[batch.first_slot],
                                  revision)
                : launch_frames(queue, claims, &batch, all_plain, revision)) &&
           HC_LAUNCH(device, vg_conclude, &conclude, 1);
}

static bool goes_alone(vg_queue *queue, uint64_t frame)
{
    return vg_queue_outcome(queue, frame)->is_cloud || vg_queue_outcome(queue, frame)->is_huge;
}

/* Launches up to `most` of the frames that wait. */
static bool launch_batch(vg_queue *queue, uint32_t most)
{
    const uint64_t first = queue->launched++;
    const uint64_t end = goes_alone(queue, first) ? first : MIN(first + most, queue->submitted);
    while (queue->launched < end && !goes_alone(queue, queue->launched)) {
        queue->launched++;
    }
    const vg_claims claims = {.blocks = vg_grid_blocks(queue->grid)};
    return vg_queue_outcome(queue, first)->is_huge ||
           launch(queue, &claims, first, (uint32_t)(queue->launched - first));
}

static bool await_receipt(vg_queue *queue, uint64_t frame, vg_receipt *receipt)
{
    const vg_receipt *sent = (vg_receipt *)queue->ring.receipts.data + frame % queue->ring.slots;
    for (int i = 0; i < VG_FIGURES; i++) {
        if (!hc_await(queue->grid->device, &sent->figures[i], &receipt->figures[i])) {
            return false;
        }
    }
    return true;
}

/* ---- Frames that touch too many blocks ---- */

static uint32_t frame_block_limit(const vg_queue *queue)
{
    return (uint32_t)MIN(queue->grid->table.desc.max_capacity, VG_MAX_FRAME_BLOCKS);
}

/* Counts the blocks of the frames that wait in dry runs, while nothing else is under way. */
static bool find_huge_frames(vg_queue *queue)
{
    vg_grid *grid = queue->grid;
    hc_buffer roll;
    bool done = hc_allocate(grid->device, &roll, HC_DEVICE, sizeof(vg_roll)) &&
                hc_table_clear_shortage(&grid->table);
    const vg_claims claims = {vg_grid_blocks(grid), roll.data, frame_block_limit(queue)};
    for (uint64_t frame = queue->settled; done && frame < queue->submitted; frame++) {
        vg_outcome *outcome = vg_queue_outcome(queue, frame);
        if (outcome->may_be_huge) {
            done = hc_zero(grid->device, roll.data, roll.bytes) &&
                   launch(queue, &claims, frame, 1) &&
                   await_receipt(queue, frame, &outcome->receipt) &&
                   hc_table_clear_shortage(&grid->table);
            outcome->is_huge = done && outcome->receipt.figures[VG_SHORTAGE];
            outcome->may_be_huge = false;
        }
    }
    hc_release(grid->device, &roll);
    return done;
}

static void refuse_huge_frame(vg_queue *queue)
{
    const uint32_t limit = frame_block_limit(queue);
    hc_fail(&queue->refusal, HC_NO_MEMORY,
            "one frame touches more than %u blocks, which is all that %s allows", limit,
            limit == VG_MAX_FRAME_BLOCKS ? "the limit for a frame"
                                         : queue->grid->table.desc.limit_name);
    queue->settled++; /* with the receipt of its dry run */
    queue->refused++;
}

/* ---- Settling ---- */

static void record(vg_queue *queue, const vg_receipt *receipt)
{
    vg_outcome *outcome = vg_queue_outcome(queue, queue->settled++);
    outcome->receipt = *receipt;
    if (receipt->figures[VG_SHORTAGE]) {
        outcome->receipt.figures[VG_BLOCKS_TOUCHED] = 0; /* cut short, and so not repeatable */
        queue->launched = queue->settled;
        queue->refused++;
        return;
    }
    queue->fused_area += outcome->area;
    for (int kind = 0; kind < VG_PIXEL_KINDS; kind++) {
        queue->fused_pixels[kind] += receipt->figures[kind];
    }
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
    const uint32_t next_capacity = table->view.capacity + table->view.capacity / HC_GROWTH_DIVISOR;
    if (unchecked && next_capacity - capacity > UNCHECKED_GROWTH) {
        return find_huge_frames(queue) && vg_free_inactive_rows(queue->grid);
    }
    return hc_table_relieve(table, shortage, 0);
}

/* Fuses or refuses the oldest frame that is neither yet. Where the grid cannot grow, the frame gets
 * one last try, alone and with every spare row freed, so that batches have no say in a refusal. */
static bool settle_next(vg_queue *queue)
{
    vg_grid *grid = queue->grid;
    const uint32_t capacity = grid->table.view.capacity;
    bool last_try = false;
    for (;;) {
        if (queue->launched == queue->settled &&
            !launch_batch(queue, last_try ? 1 : queue->ring.batch_size)) {
            return false;
        }
        if (vg_queue_outcome(queue, queue->settled)->is_huge) {
            refuse_huge_frame(queue);
            return true;
        }
        vg_receipt receipt;
        if (!await_receipt(queue, queue->settled, &receipt)) {
            return false;
        }
        const uint32_t shortage = receipt.figures[VG_SHORTAGE];
        if (!shortage) {
            record(queue, &receipt);
            return true;
        }

        if (!hc_finish(grid->device)) {
            return false;
        }
        queue->launched = queue->settled;
        if (find_room(queue, shortage, capacity)) {
            continue;
        }
        if (grid->device->error.status != HC_NO_MEMORY) {
            return false;
        }
        queue->refusal = grid->device->error;
        if (!vg_free_inactive_rows(grid) || !hc_table_clear_shortage(&grid->table)) {
            return false;
        }
        if (last_try) {
            record(queue, &receipt);
            return true;
        }
        last_try = true;
    }
}

bool vg_queue_settle(vg_queue *queue, uint64_t count)
{
    bool running = true;
    while (running && queue->launched < count) {
        running = launch_batch(queue, queue->ring.batch_size);
    }
    while (running && queue->settled < count) {
        running = settle_next(queue);
    }
    return running;
}

/* ---- Submitting ---- */

/* Makes the next slot free, and large enough for so many patches. */
static bool claim_slot(vg_queue *queue, uint32_t patches)
{
    if (patches > queue->ring.patches_per_slot) {
        return vg_queue_settle(queue, queue->submitted) &&
               vg_ring_resize(queue->grid->device, &queue->ring, patches, queue->requested_batch);
    }
    return queue->submitted - queue->settled < queue->ring.slots || settle_next(queue);
}

/* Roughly, the blocks in a frame's frustum. */
static double blocks_in_view(const vg_grid_desc *grid, const vg_view *view, const vg_lens *lens)
{
    const double depth = (view->max_depth / grid->voxel_size + grid->truncation) / VG_EDGE;
    const double area = lens->model == VG_PINHOLE
                            ? view->width / view->fx * view->height / fabs(view->fy)
                            : G_PI * lens->max_squared;
    return area * depth * depth * depth / 3;
}

static bool take_frame(vg_queue *queue, const vg_input *input, vg_outcome *outcome)
{
    vg_intake intake;
    const vg_frame *frame = &intake.frame;
    if (!vg_plan_intake(queue->grid, input, &intake) ||
        !claim_slot(queue,
                    (uint32_t)(frame->pitch / VG_PATCH_WIDTH * (frame->rows / VG_PATCH_HEIGHT))) ||
        !vg_ring_fill(queue->grid, &queue->ring, queue->submitted, input, &intake)) {
        return false;
    }
    outcome->area = (uint32_t)(frame->width * frame->height);
    outcome->is_plain = frame->is_plain;
    outcome->may_be_huge =
        blocks_in_view(&queue->grid->desc, &input->view, &frame->lens) > frame_block_limit(queue);
    return true;
}

static bool take_cloud(vg_queue *queue, const vg_input *input, vg_outcome *outcome)
{
    vg_grid *grid = queue->grid;
    vg_camera sensor;
    if (!vg_make_sensor(&input->view, &grid->desc, &sensor, &grid->device->error) ||
        !vg_queue_settle(queue, queue->cloud_end) || !claim_slot(queue, 1) ||
        !vg_load_cloud(grid, input, &sensor, &queue->cloud)) {
        return false;
    }
    queue->cloud_end = queue->submitted + 1;
    outcome->area = queue->cloud.points;
    outcome->may_be_huge = queue->cloud.most_visits > frame_block_limit(queue);
    return true;
}

bool vg_queue_submit(vg_queue *queue, const vg_input *input)
{
    vg_outcome outcome = {.is_cloud = input->is_cloud,
                          .depth_scale = (float)input->depth_scale,
                          .min_depth = (float)input->view.min_depth,
                          .max_depth = (float)input->view.max_depth};
    if (!(input->is_cloud ? take_cloud : take_frame)(queue, input, &outcome)) {
        return false;
    }
    queue->grid->revision++;
    *vg_queue_outcome(queue, queue->submitted++) = outcome;
    const uint32_t enough =
        input->is_cloud ? 1 : queue->ring.batch_size; /* nothing can join a cloud */
    bool running = true;
    while (running && queue->submitted - queue->launched >= enough) {
        running = launch_batch(queue, queue->ring.batch_size);
    }
    return running;
}
