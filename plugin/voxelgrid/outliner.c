#include "plugin/voxelgrid/outliner.h"

#include "plugin/voxelgrid/outline_kernels.h"
#include "plugin/voxelgrid/selection.h"

#include <glib.h>

enum { SPARE_ITEMS = 256, DIRECTORY_PLACES_PER_ITEM = 4 /* at least */ };

void vg_outliner_destroy(vg_outliner *outliner)
{
    hc_device *device = outliner->grid->device;
    hc_release(device, &outliner->items);
    hc_release(device, &outliner->directory);
}

static int directory_bits(uint32_t room)
{
    return (int)MIN(g_bit_storage((gulong)room * DIRECTORY_PLACES_PER_ITEM), 31);
}

vg_outlines vg_outliner_view(const vg_outliner *outliner)
{
    return (vg_outlines){outliner->items.data, outliner->room, outliner->directory.data,
                         directory_bits(outliner->room)};
}

/* Keeps the contents, and adds zeros. */
static bool grow(vg_grid *grid, hc_buffer *buffer, size_t bytes)
{
    hc_device *device = grid->device;
    if (bytes <= buffer->bytes) {
        return true;
    }
    hc_buffer larger;
    const bool grown = vg_grid_allocate(grid, &larger, bytes) &&
                       hc_zero(device, larger.data, bytes) &&
                       hc_copy(device, larger.data, buffer->data, buffer->bytes);
    hc_release(device, grown ? buffer : &larger);
    if (grown) {
        *buffer = larger;
    }
    return grown;
}

/* Leaves room for the items that were given and some more, and an empty directory. */
static bool make_room(vg_outliner *outliner)
{
    vg_grid *grid = outliner->grid;
    const uint32_t rows = grid->table.view.capacity;
    const uint32_t given = outliner->items_given;
    const uint32_t room = given > outliner->room || outliner->room == 0
                              ? MIN(given + given / 4 + SPARE_ITEMS, rows)
                              : outliner->room;
    if (!grow(grid, &outliner->items, room * sizeof(vg_outline))) {
        return false;
    }
    outliner->room = room;
    hc_release(grid->device, &outliner->directory);
    return hc_allocate_zeroed(grid->device, &outliner->directory,
                              sizeof(uint32_t) << directory_bits(room));
}

/* Outlines beyond the room are only counted. */
static bool trace(vg_outliner *outliner, const vg_selection *selection, uint32_t min_weight)
{
    vg_grid *grid = outliner->grid;
    vg_outline_totals *totals = make_room(outliner) ? vg_grid_ask(grid) : NULL;
    const vg_outline_args args = {.blocks = vg_grid_blocks(grid),
                                  .outlines = vg_outliner_view(outliner),
                                  .rows = selection->rows,
                                  .min_weight = min_weight,

                                  .items_given = outliner->items_given,
                                  .totals = totals,
                                  .extent = HC_EXTENT(outliner->room),
                                  .reduction = vg_census_into(totals)};
    vg_outline_totals found;
    if (!totals || !HC_LAUNCH_AS(grid->device, vg_trace_outline, &args, selection->groups) ||
        !HC_LAUNCH_EACH(grid->device, vg_list_outline, &args) ||
        !vg_grid_answer(grid, &found, sizeof found)) {
        return false;
    }
    outliner->items_given += found.added;
    outliner->count = (uint32_t)found.census[VG_COUNT];
    outliner->bounds = vg_census_range(found.census);
    return true;
}

bool vg_refresh_outlines(vg_outliner *outliner, uint32_t min_weight)
{
    vg_grid *grid = outliner->grid;
    if (outliner->min_weight != min_weight) {
        outliner->revision = 0;
    } else if (outliner->revision == grid->revision) {
        return true;
    }
    outliner->min_weight = 0; /* no caller's, so that a failure is followed by a fresh start */
    vg_selection selection;
    if (!vg_select_affected(grid, outliner->revision, &selection) ||
        !trace(outliner, &selection, min_weight) ||
        (outliner->items_given > outliner->room && !trace(outliner, &selection, min_weight))) {
        return false;
    }
    outliner->revision = grid->revision;
    outliner->min_weight = min_weight;
    return true;
}
