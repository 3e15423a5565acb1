/* The second step for a batch: find the blocks that each frame will update, and give them rows.
 *
 * A frame touches every block with a voxel within the truncation distance of a pixel's depth, and
 * a few around them. Which ones depends on that frame alone. A group takes a patch of cells, bounds
 * each cell's band by a box of blocks, and removes duplicates before it goes to the table. */
#ifndef VOXELGRID_TOUCH_H
#define VOXELGRID_TOUCH_H

#include "hashcore/group_map.h"
#include "plugin/voxelgrid/beam.h"
#include "plugin/voxelgrid/claims.h"

enum {
    VG_PATCH_BOXES = 2 * VG_PATCH_CELLS, /* each cell's nearest surface, then each one's second */
    VG_SET_BITS = 9,
    VG_SET_PROBES = 16,
    VG_CELL_SLOTS = HC_SLOTS(VG_PATCH_CELLS),
    VG_EMPTYING = 1 << 24, /* moves the ends of any box past each other */
    /* Where a group has threads to spare, this many along each axis share a box. */
    VG_BOX_STRIDE = HC_GROUP_THREADS > 1 ? 2 : 1,
    VG_BOX_SHARES = VG_BOX_STRIDE * VG_BOX_STRIDE * VG_BOX_STRIDE
};

typedef struct vg_touch_args {
    vg_claims claims;
    vg_batch batch;
    int patch_height; /* pixels: VG_PATCH_HEIGHT, or a part of it to keep more threads busy */
    uint32_t patches; /* groups for each frame: enough for the largest */
} vg_touch_args;

typedef struct vg_patch_tally {
    uint32_t open_boxes, rough_cells, marked_blocks;
    uint32_t pixels[2]; /* the even kinds and the odd ones, 16 bits each */
} vg_patch_tally;

typedef struct vg_patch {
    HC_GROUP_MAP_STORAGE(VG_SET_BITS) set;
    uint32_t rows[1 << VG_SET_BITS]; /* of the set's blocks */
    int low[3][VG_PATCH_BOXES], high[3][VG_PATCH_BOXES];
    uint8_t open_boxes[VG_PATCH_BOXES];  /* those whose blocks go into the set */
    uint8_t rough_cells[VG_PATCH_CELLS]; /* those that need a beam for each pixel */
    vg_patch_tally tally;
    bool is_short; /* then the batch will be replayed, so the table can be spared the rest */
} vg_patch;

typedef struct vg_toucher {
    const vg_claims *claims;
    vg_frame frame;
    bool has_lens;
    uint32_t frame_bit;
    int left, top; /* of the patch, in pixels */
    int cells, cells_across;
} vg_toucher;

/* Sets the frame's bit in a row and, if it is the first, puts the row on the batch's work list. */
HC_FN void vg_mark_row(const vg_blocks *blocks, vg_patch *patch, uint32_t row, uint32_t frame_bit)
{
    if (row == HC_NONE) {
        return;
    }
    const uint32_t before = hc_atomic_or(&blocks->states[row].marks, frame_bit);
    if (!(before & frame_bit)) {
        hc_scratch_add(&patch->tally.marked_blocks, 1);
    }
    if (before == 0) {
        vg_add_to_work(blocks, row);
    }
}

/* Sends a block that the set cannot hold to the table at once. False if the table is full. */
HC_FN bool vg_bypass_set(const vg_claims *claims, vg_patch *patch, uint64_t key, uint32_t frame_bit)
{
    if (vg_is_short(&claims->blocks)) {
        return false;
    }
    vg_mark_row(&claims->blocks, patch, vg_row_for(claims, key), frame_bit);
    return true;
}

/* Adds every `stride`th block along each axis of a box to the set. At one that does not fit, it
 * gives up and returns false, unless it `may_bypass` the set. One flat loop keeps a warp together.
 */
HC_FN bool vg_collect(const vg_toucher *toucher, vg_patch *patch, vg_box box, int stride,
                      bool may_bypass)
{
    const hc_group_map set = HC_GROUP_MAP(patch->set, VG_SET_PROBES);
    const bool is_empty = (box.low[0] > box.high[0]) | (box.low[1] > box.high[1]);
    hc_key at = {box.low[0], box.low[1], is_empty ? INT32_MAX : box.low[2]};
    bool placed = true;
    HC_ROLLED
    while (placed & (at.z <= box.high[2])) {
        const uint64_t key = vg_pack_key(at.x, at.y, at.z);
        placed = hc_group_map_insert(&set, key) ||
                 (may_bypass && vg_bypass_set(toucher->claims, patch, key, toucher->frame_bit));
        const bool ends_line = at.x + stride > box.high[0];
        const bool ends_layer = ends_line & (at.y + stride > box.high[1]);
        at.x = ends_line ? box.low[0] : at.x + stride;
        at.y = ends_layer ? box.low[1] : at.y + (ends_line ? stride : 0);
        at.z += ends_layer ? stride : 0;
    }
    return placed;
}

HC_FN vg_beam vg_cell_beam(const vg_toucher *toucher, int cell, float near, float far)
{
    const vg_beam beam = {toucher->left + cell % toucher->cells_across * VG_CELL_SIDE,
                          toucher->top + cell / toucher->cells_across * VG_CELL_SIDE, VG_CELL_SIDE,
                          near, far};
    return beam;
}

/* A beam without depth gets a box that holds nothing. */
HC_FN vg_box vg_box_of_beam(const vg_toucher *toucher, vg_beam beam)
{
    const int emptying = beam.far < 0.0F ? VG_EMPTYING : 0;
    beam.far = fabsf(beam.far) < VG_FAR_AWAY ? beam.far : 0.0F;
    beam.near = hc_min(beam.near, beam.far);
    vg_box box =
        vg_band_box(&toucher->frame, toucher->has_lens, toucher->claims->blocks.truncation, beam);
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] += emptying;
        box.high[axis] -= emptying;
    }
    return box;
}

HC_FN void vg_store_box(const vg_toucher *toucher, vg_patch *patch, int index, vg_beam beam)
{
    const vg_box box = vg_box_of_beam(toucher, beam);
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        patch->low[axis][index] = box.low[axis];
        patch->high[axis][index] = box.high[axis];
    }
}

HC_FN void vg_open_box(vg_patch *patch, int index)
{
    patch->open_boxes[hc_scratch_add(&patch->tally.open_boxes, 1)] = (uint8_t)index;
}

/* Deals with a cell that one beam would describe badly. Returns the far end of the beam that is
 * left for it. */
HC_FN float vg_divide_cell(const vg_toucher *toucher, vg_patch *patch, int cell, vg_beam beam)
{
    const float truncation = toucher->claims->blocks.truncation;
    if (beam.far <= toucher->frame.coarse_depth) {
        const vg_beam rest = vg_split_beam(&toucher->frame, truncation, &beam);
        if (!vg_spans_gap(rest.near, rest.far, truncation)) {
            vg_store_box(toucher, patch, VG_PATCH_CELLS + cell, rest);
            vg_open_box(patch, VG_PATCH_CELLS + cell);
            return beam.far;
        }
    }
    patch->rough_cells[hc_scratch_add(&patch->tally.rough_cells, 1)] = (uint8_t)cell;
    return VG_NO_DEPTH;
}

HC_FN void vg_bound_cells(const vg_toucher *toucher, vg_patch *patch)
{
    float nears[VG_CELL_SLOTS] = {0};
    float fars[VG_CELL_SLOTS] = {0};
    uint32_t even_kinds = 0;
    uint32_t odd_kinds = 0;
    HC_FOR_SLOTS_IN (slot, VG_PATCH_CELLS, 0, toucher->cells) {
        const vg_beam beam = vg_cell_beam(toucher, hc_slot_item(slot), 0.0F, 0.0F);
        const vg_cell cell = *vg_cell_at(&toucher->frame, beam.left, beam.top);
        nears[slot] = cell.near;
        fars[slot] = cell.far;
        even_kinds += cell.counts & 0x00FF00FF;
        odd_kinds += cell.counts >> 8 & 0x00FF00FF;
    }
    hc_scratch_add(&patch->tally.pixels[0], even_kinds);
    hc_scratch_add(&patch->tally.pixels[1], odd_kinds);

    for (int slot = 0; slot < VG_CELL_SLOTS && hc_slot_item(slot) < toucher->cells; slot++) {
        const int cell = hc_slot_item(slot);
        if (vg_spans_gap(nears[slot], fars[slot], toucher->claims->blocks.truncation) ||
            fars[slot] > toucher->frame.coarse_depth) {
            fars[slot] = vg_divide_cell(toucher, patch, cell,
                                        vg_cell_beam(toucher, cell, nears[slot], fars[slot]));
        }
    }
    HC_FOR_SLOTS_IN (slot, VG_PATCH_CELLS, 0, toucher->cells) {
        const int cell = hc_slot_item(slot);
        vg_store_box(toucher, patch, cell, vg_cell_beam(toucher, cell, nears[slot], fars[slot]));
    }
}

HC_FN bool vg_box_holds(const vg_patch *patch, int outer, int inner)
{
    bool holds = true;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        holds &= (patch->low[axis][outer] <= patch->low[axis][inner]) &
                 (patch->high[axis][outer] >= patch->high[axis][inner]);
    }
    return holds;
}

/* Most boxes lie within that of the cell to their left or above, and need no more work. */
HC_FN void vg_open_new_boxes(const vg_toucher *toucher, vg_patch *patch)
{
    uint32_t held[VG_CELL_SLOTS] = {0};
    HC_FOR_SLOTS_IN (slot, VG_PATCH_CELLS, 0, toucher->cells) {
        held[slot] = patch->low[0][hc_slot_item(slot)] > patch->high[0][hc_slot_item(slot)];
    }
    HC_FOR_SLOTS_IN (slot, VG_PATCH_CELLS, 1, toucher->cells) {
        held[slot] |= vg_box_holds(patch, hc_slot_item(slot) - 1, hc_slot_item(slot));
    }
    HC_FOR_SLOTS_IN (slot, VG_PATCH_CELLS, toucher->cells_across, toucher->cells) {
        held[slot] |=
            vg_box_holds(patch, hc_slot_item(slot) - toucher->cells_across, hc_slot_item(slot));
    }
    for (int slot = 0; slot < VG_CELL_SLOTS && hc_slot_item(slot) < toucher->cells; slot++) {
        if (!held[slot]) {
            vg_open_box(patch, hc_slot_item(slot));
        }
    }
}

HC_FN vg_box vg_share_of_open_box(const vg_patch *patch, uint32_t item)
{
    const int index = patch->open_boxes[item / VG_BOX_SHARES];
    vg_box box;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = patch->low[axis][index] + (int)(item % VG_BOX_SHARES >> axis & 1);
        box.high[axis] = patch->high[axis][index];
    }
    return box;
}

HC_FN vg_box vg_box_of_rough_pixel(const vg_toucher *toucher, const vg_patch *patch, int pixel)
{
    const vg_beam cell = vg_cell_beam(toucher, patch->rough_cells[pixel >> 4], 0.0F, 0.0F);
    const int x = cell.left + (pixel & 3);
    const int y = cell.top + (pixel >> 2 & 3);
    const float depth = toucher->frame.pixels[y * toucher->frame.pitch + x].depth;
    const vg_beam beam = {x, y, 1, depth, depth};
    return vg_box_of_beam(toucher, beam);
}

/* Collects the open boxes, and then the pixels of the rough cells. Called with a constant
 * `may_bypass`, and returns as vg_collect does. */
HC_FN bool vg_collect_patch(const vg_toucher *toucher, vg_patch *patch, bool may_bypass)
{
    const int box_items = (int)patch->tally.open_boxes * VG_BOX_SHARES;
    const int items = box_items + (int)patch->tally.rough_cells * VG_CELL_SIDE * VG_CELL_SIDE;
    bool placed = true;
    HC_FOR_ITEMS (item, items) {
        const vg_box box = item < box_items
                               ? vg_share_of_open_box(patch, (uint32_t)item)
                               : vg_box_of_rough_pixel(toucher, patch, item - box_items);
        placed &= vg_collect(toucher, patch, box, item < box_items ? VG_BOX_STRIDE : 1, may_bypass);
    }
    return placed;
}

HC_FN void vg_add_counts(const vg_patch_tally *tally, vg_receipt *receipt)
{
    HC_FOR_ITEMS (kind, VG_PIXEL_KINDS) {
        const uint32_t count = tally->pixels[kind % 2] >> kind / 2 * 16 & 0xFFFF;
        if (count > 0) {
            hc_atomic_add(&receipt->figures[kind], count);
        }
    }
    if (hc_is_leader()) {
        hc_atomic_add(&receipt->figures[VG_BLOCKS_TOUCHED], tally->marked_blocks);
    }
}

/* A CPU asks for all the buckets before it waits for the first. */
HC_FN void vg_find_rows(const vg_claims *claims, vg_patch *patch)
{
    const hc_group_map set = HC_GROUP_MAP(patch->set, VG_SET_PROBES);
    HC_FOR_ITEMS (i, HC_GROUP_THREADS == 1 ? hc_group_map_size(&set) : 0) {
        const hc_key key = vg_unpack_key(hc_group_map_key(&set, i));
        hc_group_prefetch(hc_start_probe(&claims->blocks.table, key).slab, sizeof(hc_slab));
    }
    HC_FOR_ITEMS (i, hc_group_map_size(&set)) {
        const uint32_t row =
            patch->is_short ? HC_NONE : vg_row_for(claims, hc_group_map_key(&set, i));
        hc_prefetch(&claims->blocks.states[row == HC_NONE ? 0 : row]);
        patch->rows[i] = row;
    }
}

/* `is_short` is the leader's to give. */
HC_FN void vg_touch_cells(const vg_toucher *toucher, bool is_short, vg_patch *patch,
                          vg_receipt *receipt)
{
    const hc_group_map set = HC_GROUP_MAP(patch->set, VG_SET_PROBES);
    hc_group_map_clear(&set, hc_thread(), HC_GROUP_THREADS);
    if (hc_is_leader()) {
        memset(&patch->tally, 0, sizeof patch->tally);
        patch->is_short = is_short;
    }
    hc_barrier();
    vg_bound_cells(toucher, patch);
    hc_barrier();
    vg_open_new_boxes(toucher, patch);
    hc_barrier();
    /* With the table's code inside it, the first loop would be far slower. */
    if (__builtin_expect(hc_group_any(!vg_collect_patch(toucher, patch, false)), false)) {
        vg_collect_patch(toucher, patch, true);
        hc_barrier();
    }
    vg_find_rows(toucher->claims, patch);
    hc_barrier(); /* brings together the threads that probing has scattered */
    HC_FOR_ITEMS (i, hc_group_map_size(&set)) {
        vg_mark_row(&toucher->claims->blocks, patch, patch->rows[i], toucher->frame_bit);
    }
    hc_barrier();
    vg_add_counts(&patch->tally, receipt);
}

/* Called with a constant `all_plain`, so that plain frames pay nothing for lenses. */
HC_FN void vg_touch_patch(const vg_touch_args *args, uint32_t group, bool all_plain)
{
    HC_SCRATCH vg_patch patch;
    const bool is_short = hc_is_leader() && vg_is_short(&args->claims.blocks);
    const uint32_t index = group / args->patches;
    const uint32_t place = group % args->patches;
    const uint32_t slot = vg_batch_slot(&args->batch, index);
    const vg_frame *frame = &args->batch.frames[slot];
    const uint32_t patches_x = (uint32_t)frame->pitch / VG_PATCH_WIDTH;
    const vg_toucher toucher = {&args->claims,
                                *frame,
                                !all_plain && frame->corners,
                                1U << index,
                                (int)(place % patches_x) * VG_PATCH_WIDTH,
                                (int)(place / patches_x) * args->patch_height,
                                args->patch_height / VG_CELL_SIDE * VG_PATCH_CELLS_X,
                                VG_PATCH_CELLS_X};
    if (toucher.top < frame->rows) {
        vg_touch_cells(&toucher, is_short, &patch, &args->batch.tallies[slot]);
    }
}

HC_FN void vg_touch_plain(const vg_touch_args *args, uint32_t group)
{
    vg_touch_patch(args, group, true);
}
HC_DENSE_KERNEL(vg_touch_plain, vg_touch_args, 7)

HC_FN void vg_touch(const vg_touch_args *args, uint32_t group)
{
    vg_touch_patch(args, group, false);
}
HC_KERNEL(vg_touch, vg_touch_args)

#endif
