/* The kernels behind outliner.c. */
#ifndef VOXELGRID_OUTLINE_KERNELS_H
#define VOXELGRID_OUTLINE_KERNELS_H

#include "hashcore/table.h"
#include "plugin/voxelgrid/census.h"
#include "plugin/voxelgrid/outline.h"

typedef struct vg_outline_totals {
    int32_t census[VG_CENSUS_RESULTS]; /* of the outlines in use */
    uint32_t added;                    /* rows that were given an item */
} vg_outline_totals;

typedef struct vg_outline_args {
    vg_blocks blocks;
    vg_outlines outlines;
    const uint32_t *rows; /* by group; NULL for every row */
    uint32_t min_weight;
    uint32_t items_given;
    vg_outline_totals *totals;
    hc_extent extent; /* vg_list_outline only, like the next */
    hc_reduction reduction;
} vg_outline_args;

typedef struct vg_tracer {
    vg_signs signs;
    vg_apron apron;
    int16_t distances[VG_SPAN * VG_LINES];
    uint8_t cells[VG_LINES];
    uint32_t slopes[3]; /* int32 sums over the crossed cells */
    uint32_t places, item;
} vg_tracer;

/* `places` has a byte for each axis, with a bit for each place at which a cell is crossed. */
HC_FN vg_cell_box vg_box_around(uint32_t places)
{
    vg_cell_box box = {{0, 0, 0}, {0, 0, 0}};
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t bits = places >> 8 * axis & 0xFF;
        uint32_t filled = bits | bits >> 1;
        filled |= filled >> 2;
        box.low[axis] = (uint8_t)hc_lowest_bit(bits | 1U << VG_EDGE);
        box.high[axis] = (uint8_t)hc_count_bits(filled | filled >> 4);
    }
    return box;
}

/* Rounds down, which keeps every sign. */
HC_FN void vg_round_distances(const vg_field *field, vg_point start, int count, int16_t *distances)
{
    const vg_address at = vg_locate(field, start);
    const int32_t *sums = vg_sums_at(field, at);
    const uint16_t *weights = vg_weights_at(field, at);
    HC_WIDE
    for (int i = 0; i < count; i++) {
        const float mean = vg_distance_mean(sums[i], weights[i]);
        distances[i] = (int16_t)vg_floor(mean);
    }
}

/* Finds the crossed cells, and returns whether there are any. */
HC_FN bool vg_find_crossed_cells(const vg_field *field, vg_tracer *tracer)
{
    uint32_t places = 0;
    HC_FOR_ITEMS (line, VG_LINES) {
        const vg_point start = {0, line % VG_SPAN, line / VG_SPAN};
        const uint32_t cells =
            vg_crossed_cells(&tracer->apron, &tracer->signs, vg_line_in_apron(line));
        tracer->cells[line] = (uint8_t)cells;
        places |= cells ? cells | 1U << (8 + start.y) | 1U << (16 + start.z) : 0;
        int16_t *distances = &tracer->distances[VG_SPAN * line];
        vg_round_distances(field, start, VG_EDGE, distances);
        vg_round_distances(field, vg_step(start, 0, VG_EDGE), 1, distances + VG_EDGE);
    }
    places = hc_group_or(places);
    if (hc_is_leader()) {
        tracer->places = places;
        tracer->slopes[0] = tracer->slopes[1] = tracer->slopes[2] = 0;
    }
    hc_barrier();
    return tracer->places != 0;
}

/* Adds four times the mean slope of the cell whose first corner is at `first`. */
HC_FN void vg_add_cell_slopes(const int16_t *first, int slopes[3])
{
    HC_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        const int distance = first[vg_corner_offset(corner)];
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            slopes[axis] += corner >> axis & 1 ? distance : -distance;
        }
    }
}

/* The mean slope in the crossed cells, scaled so that its largest component is 1 or -1. */
HC_FN void vg_find_normal(vg_tracer *tracer, float normal[3])
{
    HC_FOR_ITEMS (line, VG_LINES) {
        int slopes[3] = {0, 0, 0};
        HC_FOR_BITS (x, tracer->cells[line]) {
            vg_add_cell_slopes(&tracer->distances[VG_SPAN * line + x], slopes);
        }
        for (int axis = 0; axis < 3 && tracer->cells[line]; axis++) {
            hc_scratch_add(&tracer->slopes[axis], (uint32_t)slopes[axis]);
        }
    }
    hc_barrier();
    float largest = 1.0F;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        normal[axis] = (float)(int32_t)tracer->slopes[axis];
        largest = hc_max(largest, fabsf(normal[axis]));
    }
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        normal[axis] /= largest;
    }
}

/* Widens the sheet to take in the surface of a cell whose first corner has the height `base`.
 *
 * For any k, height - k * distance is trilinear, and so lies between its values at the corners. On
 * the surface it is the height. The k that cancels the field's slope gives the best bounds. */
HC_FN void vg_widen_sheet(const int16_t *first, float base, vg_sheet *sheet)
{
    const float *normal = sheet->normal;
    int slopes[3] = {0, 0, 0};
    vg_add_cell_slopes(first, slopes);
    float along = 0.0F;
    float squared = 1.0F;
    float plain[2] = {base, base}; /* the bounds for a k of 0 */
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        along += normal[axis] * (float)slopes[axis];
        squared += (float)slopes[axis] * (float)slopes[axis];
        plain[0] += hc_min(normal[axis], 0.0F);
        plain[1] += hc_max(normal[axis], 0.0F);
    }
    const float k = 4.0F * along / squared;
    float tight[2] = {VG_FAR_AWAY, -VG_FAR_AWAY};
    HC_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        float value = base - k * (float)first[vg_corner_offset(corner)];
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            value = corner >> axis & 1 ? value + normal[axis] : value;
        }
        tight[0] = hc_min(tight[0], value);
        tight[1] = hc_max(tight[1], value);
    }
    sheet->low = hc_min(sheet->low, hc_max(tight[0], plain[0]));
    sheet->high = hc_max(sheet->high, hc_min(tight[1], plain[1]));
}

/* Only the leader gets the sheet's bounds. */
HC_FN vg_sheet vg_fit_sheet(vg_tracer *tracer)
{
    vg_sheet sheet = {{0.0F, 0.0F, 0.0F}, VG_FAR_AWAY, -VG_FAR_AWAY};
    vg_find_normal(tracer, sheet.normal);
    HC_FOR_ITEMS (line, VG_LINES) {
        const vg_point start = {0, line % VG_SPAN, line / VG_SPAN};
        const float base = sheet.normal[1] * (float)start.y + sheet.normal[2] * (float)start.z;
        HC_FOR_BITS (x, tracer->cells[line]) {
            vg_widen_sheet(&tracer->distances[VG_SPAN * line + x],
                           base + sheet.normal[0] * (float)x, &sheet);
        }
    }
    sheet.low = hc_group_f32(HC_MINIMUM, sheet.low);
    sheet.high = hc_group_f32(HC_MAXIMUM, sheet.high);
    return sheet;
}

HC_FN void vg_store_outline(const vg_tracer *tracer, vg_outline *outline)
{
    HC_FOR_ITEMS (i, VG_SPAN * VG_LINES) {
        outline->distances[i] = tracer->distances[i];
    }
    HC_FOR_ITEMS (line, VG_EDGE * VG_EDGE) {
        outline->cells[line] = tracer->cells[line % VG_EDGE + line / VG_EDGE * VG_SPAN];
    }
    /* A row is used only through a crossed cell, whose corners are all in active blocks. */
    HC_FOR_ITEMS (next, 8) {
        outline->rows[next] =
            tracer->signs.rows[VG_OWN_BLOCK + (next & 1) + 3 * (next >> 1 & 1) + 9 * (next >> 2)];
    }
}

HC_FN void vg_trace_outline(const vg_outline_args *args, uint32_t group)
{
    HC_SCRATCH vg_tracer tracer;
    const vg_blocks *blocks = &args->blocks;
    const vg_outlines *outlines = &args->outlines;
    const uint32_t row = args->rows ? args->rows[group] : group;
    const vg_field field = {blocks, tracer.signs.rows, args->min_weight};
    vg_block_state *state = &blocks->states[row]; /* its item may be beyond the room */
    if (!state->active ||
        !vg_find_meshed_cells(blocks, row, args->min_weight, false, &tracer.apron, &tracer.signs) ||
        !vg_find_crossed_cells(&field, &tracer)) {
        if (hc_is_leader() && state->outline - 1U < outlines->room) {
            outlines->items[state->outline - 1].in_use = false;
        }
        return;
    }
    const vg_sheet sheet = vg_fit_sheet(&tracer);
    if (hc_is_leader()) {
        tracer.item = state->outline ? state->outline - 1U
                                     : args->items_given + hc_atomic_add(&args->totals->added, 1);
        state->outline = (tracer.item + 1) % HC_MAX_ROWS;
    }
    hc_barrier();
    if (tracer.item >= outlines->room) {
        return;
    }
    vg_outline *outline = &outlines->items[tracer.item];
    vg_store_outline(&tracer, outline);
    if (hc_is_leader()) {
        outline->key = vg_key_at(blocks, row);
        outline->sheet = sheet;
        outline->box = vg_box_around(tracer.places);
        outline->in_use = true;
    }
}
HC_KERNEL(vg_trace_outline, vg_outline_args)

/* Enters an outline into the directory and the census, unless its block has been erased. */
HC_FN bool vg_list_outline(const vg_outline_args *args, hc_index index, int32_t *census)
{
    const vg_outlines *outlines = &args->outlines;
    vg_outline *outline = &outlines->items[index.flat];
    if (!outline->in_use) {
        return false;
    }
    const vg_blocks *blocks = &args->blocks;
    for (int next = 0; next < 8 && blocks->table.capacity > blocks->resident_rows; next++) {
        const hc_key key = {outline->key.x + (next & 1), outline->key.y + (next >> 1 & 1),
                            outline->key.z + (next >> 2)};
        outline->rows[next] = vg_find(blocks, key); /* the pager may have moved it */
    }
    const uint32_t row = outline->rows[0];
    if (row == HC_NONE || !blocks->states[row].active ||
        blocks->states[row].outline != index.flat + 1) {
        outline->in_use = false;
        return false;
    }
    uint32_t place = vg_directory_start(outlines, outline->key);
    while (hc_atomic_swap_if(&outlines->directory[place], 0, (uint32_t)index.flat + 1) != 0) {
        place = vg_directory_next(outlines, place);
    }
    vg_count_key(outline->key, census);
    return true;
}
HC_REDUCE_KERNEL(vg_list_outline, vg_outline_args, i32, VG_CENSUS_RESULTS)

#endif
