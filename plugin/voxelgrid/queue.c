#include "plugin/voxelgrid/queue.h"

#include "plugin/voxelgrid/conclude.h"
#include "plugin/voxelgrid/erase.h"
#include "plugin/voxelgrid/fuse.h"
#include "plugin/voxelgrid/prepare.h"
#include "plugin/voxelgrid/touch.h"

#include <glib.h>

/* A batch whose pixels fit in the last cache level fuses fastest. */
#define BATCH_BYTES ((size_t)20 << 20)

enum { LEADING_PIXELS = 16 }; /* before a slot's image: a cache line that ends in VG_OUTSIDE */

void vg_queue_init(vg_queue *queue, vg_grid *grid, uint32_t batch_size)
{
    queue->grid = grid;
    queue->requested_batch = batch_size;
}

void vg_queue_destroy(vg_queue *queue)
{
    hc_buffer *ring[] = {&queue->pixels, &queue->cells, &queue->frames, &queue->tallies,
                         &queue->receipts};
    for (size_t i = 0; i < G_N_ELEMENTS(ring); i++) {
        hc_release(queue->grid->device, ring[i]);
    }
    queue->patches_per_slot = 0;
}

/* ---- Batches ---- */

/* Launches up to `most` of the frames that wait. */
static bool launch_batch(vg_queue *queue, uint32_t most)
{
    hc_device *device = queue->grid->device;
    const vg_blocks blocks = vg_grid_blocks(queue->grid);
    const vg_batch batch = {.frames = queue->frames.data,
                            .tallies = queue->tallies.data,
                            .slots = queue->slots,
                            .first_slot = (uint32_t)(queue->launched % queue->slots),
                            .size = (uint32_t)MIN(queue->submitted - queue->launched, most)};
    vg_receipt *receipts = queue->receipts.data;
    for (uint32_t i = 0; i < batch.size; i++) {
        receipts[vg_batch_slot(&batch, i)] = (vg_receipt){0};
    }
    queue->launched += batch.size;

    vg_touch_args touch = {blocks, batch, VG_PATCH_HEIGHT, queue->patches_per_slot};
    while (2 * batch.size * touch.patches <= device->busy_groups &&
           touch.patch_height > VG_CELL_SIDE) {
        touch.patch_height /= 2;
        touch.patches *= 2;
    }
    const vg_fuse_args fuse = {blocks, batch,
                               queue->grid->revision - (queue->submitted - queue->launched)};
    const vg_conclude_args conclude = {batch, receipts, blocks.counters, blocks.table.counters};
    return HC_LAUNCH(device, vg_touch, &touch, batch.size * touch.patches) &&
           HC_LAUNCH_COUNTED(device, vg_fuse, &fuse, &blocks.counters->work_count,
                             blocks.table.capacity) &&
           HC_LAUNCH(device, vg_conclude, &conclude, 1);
}

static bool await_receipt(vg_queue *queue, vg_receipt *receipt)
{
    const vg_receipt *sent = (vg_receipt *)queue->receipts.data + queue->settled % queue->slots;
    for (int i = 0; i < VG_FIGURES; i++) {
        if (!hc_await(queue->grid->device, &sent->figures[i], &receipt->figures[i])) {
            return false;
        }
    }
    return true;
}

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

/* Fuses or refuses the oldest frame that is neither yet. Where the grid cannot grow, the frame gets
 * one last try, alone and with every spare row freed, so that batches have no say in a refusal. */
static bool settle_next(vg_queue *queue)
{
    hc_device *device = queue->grid->device;
    bool last_try = false;
    for (;;) {
        if (queue->launched == queue->settled &&
            !launch_batch(queue, last_try ? 1 : queue->batch_size)) {
            return false;
        }
        vg_receipt receipt;
        if (!await_receipt(queue, &receipt)) {
            return false;
        }
        const uint32_t shortage = receipt.figures[VG_SHORTAGE];
        if (!shortage) {
            record(queue, &receipt);
            return true;
        }

        if (!hc_finish(device)) {
            return false;
        }
        queue->launched = queue->settled;
        if (hc_table_relieve(&queue->grid->table, shortage, 0)) {
            continue;
        }
        if (device->error.status != HC_NO_MEMORY) {
            return false;
        }
        queue->refusal = device->error;
        if (!vg_free_inactive_rows(queue->grid) || !hc_table_clear_shortage(&queue->grid->table)) {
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
        running = launch_batch(queue, queue->batch_size);
    }
    while (running && queue->settled < count) {
        running = settle_next(queue);
    }
    return running;
}

/* ---- Frames ---- */

static size_t slot_pixels(uint32_t patches)
{
    return (size_t)patches * VG_PATCH_WIDTH * VG_PATCH_HEIGHT + LEADING_PIXELS;
}

static bool fit_ring(vg_queue *queue, const vg_frame *frame)
{
    hc_device *device = queue->grid->device;
    const uint32_t patches =
        (uint32_t)(frame->pitch / VG_PATCH_WIDTH * (frame->rows / VG_PATCH_HEIGHT));
    if (patches <= queue->patches_per_slot) {
        return true;
    }
    if (!vg_queue_settle(queue, queue->submitted)) {
        return false;
    }
    vg_queue_destroy(queue);

    const size_t pixels = slot_pixels(patches);
    const size_t fitting = CLAMP(BATCH_BYTES / (pixels * sizeof(vg_pixel)), 1, VG_MAX_BATCH);
    queue->batch_size = queue->requested_batch ? queue->requested_batch : (uint32_t)fitting;
    /* While a GPU fuses one batch, the host fills the next. */
    queue->slots = device->target == HC_CUDA ? 2 * queue->batch_size : queue->batch_size;
    size_t slots = queue->slots;
    if (!hc_allocate(device, &queue->pixels, HC_DEVICE, slots * pixels * sizeof(vg_pixel)) ||
        !hc_allocate(device, &queue->cells, HC_DEVICE,
                     slots * patches * VG_PATCH_CELLS * sizeof(vg_cell)) ||
        !hc_allocate(device, &queue->frames, HC_DEVICE, slots * sizeof(vg_frame)) ||
        !hc_allocate_zeroed(device, &queue->tallies, slots * sizeof(vg_receipt)) ||
        !hc_allocate(device, &queue->receipts, HC_PINNED, slots * sizeof(vg_receipt))) {
        vg_queue_destroy(queue);
        return false;
    }
    queue->patches_per_slot = patches;
    return true;
}

static bool describe_frame(const vg_grid *grid, const vg_view *view, vg_frame *frame)
{
    const double voxel_size = grid->desc.voxel_size;
    *frame = (vg_frame){
        .width = view->width,
        .height = view->height,
        .pitch = (int)hc_divide_up((uint32_t)view->width, VG_TILE_WIDTH) * VG_TILE_WIDTH,
        .rows = (int)hc_divide_up((uint32_t)view->height, VG_PATCH_HEIGHT) * VG_PATCH_HEIGHT,
        .coarse_depth = (float)(VG_EDGE * voxel_size * fmin(view->fx, view->fy) / VG_CELL_SIDE)};
    return vg_make_camera(view, voxel_size, grid->desc.truncation * voxel_size, &frame->camera,
                          &grid->device->error);
}

static bool prepare(vg_queue *queue, const vg_input *input, vg_frame frame)
{
    hc_device *device = queue->grid->device;
    hc_rows images[] = {input->depth, input->color};
    if (!hc_stage(device, images, G_N_ELEMENTS(images))) {
        return false;
    }
    const size_t slot = queue->submitted % queue->slots;
    frame.pixels = (vg_pixel *)queue->pixels.data + slot * slot_pixels(queue->patches_per_slot) +
                   LEADING_PIXELS;
    frame.cells = (vg_cell *)queue->cells.data + slot * queue->patches_per_slot * VG_PATCH_CELLS;
    const vg_prepare_args args = {.frame = frame,
                                  .stored_frame = (vg_frame *)queue->frames.data + slot,
                                  .depth = images[0].data,
                                  .color = images[1].data,
                                  .depth_stride = images[0].stride,
                                  .color_stride = images[1].stride,
                                  .depth_bytes = (int)images[0].bytes / frame.width,
                                  .color_bytes = (int)images[1].bytes / frame.width,
                                  .blue_first = input->blue_first,
                                  .depth_scale = (float)input->depth_scale,
                                  .min_depth = (float)input->view.min_depth,
                                  .max_depth = (float)input->view.max_depth,
                                  .pixel_angle = (float)(1 / fmin(input->view.fx, input->view.fy)),
                                  .truncation = vg_grid_blocks(queue->grid).truncation};
    const uint32_t tiles = (uint32_t)(frame.pitch / VG_TILE_WIDTH * (frame.rows / VG_CELL_SIDE));
    if (!HC_LAUNCH(device, vg_prepare, &args, tiles)) {
        return false;
    }
    queue->grid->revision++;
    *vg_queue_outcome(queue, queue->submitted++) =
        (vg_outcome){.area = (uint32_t)(frame.width * frame.height),
                     .depth_scale = args.depth_scale,
                     .min_depth = args.min_depth,
                     .max_depth = args.max_depth};
    return true;
}

bool vg_queue_submit(vg_queue *queue, const vg_input *input)
{
    vg_frame frame;
    if (!describe_frame(queue->grid, &input->view, &frame) || !fit_ring(queue, &frame)) {
        return false;
    }
    bool ring_full = queue->submitted - queue->settled == queue->slots;
    bool running = (!ring_full || settle_next(queue)) && prepare(queue, input, frame);
    while (running && queue->submitted - queue->launched >= queue->batch_size) {
        running = launch_batch(queue, queue->batch_size);
    }
    return running;
}
