#include "plugin/voxelgrid/selection.h"

#include "plugin/voxelgrid/selection_kernels.h"

static uint32_t pages_of(const vg_grid *grid)
{
    return hc_divide_up(grid->table.view.capacity, VG_PAGE_ROWS);
}

bool vg_start_selection(vg_grid *grid)
{
    return hc_zero(grid->device, &vg_grid_blocks(grid).counters->selected,
                   sizeof(vg_selection_counts));
}

bool vg_finish_selection(vg_grid *grid, vg_selection *selection)
{
    const vg_select_args args = {.blocks = vg_grid_blocks(grid)};
    const vg_blocks *blocks = &args.blocks;
    *selection =
        (vg_selection){blocks->work, {blocks->table.capacity, &blocks->counters->selected.all, 0}};
    return HC_LAUNCH(grid->device, vg_unmark, &args, pages_of(grid));
}

static bool add_keys(vg_grid *grid, const hc_rows *keys, uint32_t neighbours, uint64_t born_by)
{
    const vg_select_args args = {vg_grid_blocks(grid), born_by,
                                 HC_EXTENT(neighbours, (uint32_t)keys->count), *keys};
    return HC_LAUNCH_EACH(grid->device, vg_select_at_key, &args);
}

bool vg_select_changed(vg_grid *grid, uint64_t since, vg_selection *selection)
{
    const vg_select_args args = {.blocks = vg_grid_blocks(grid), .revision = since};
    return vg_start_selection(grid) &&
           HC_LAUNCH(grid->device, vg_select_page, &args, pages_of(grid)) &&
           vg_finish_selection(grid, selection);
}

bool vg_select_affected(vg_grid *grid, uint64_t since, vg_selection *selection)
{
    if (since == 0 || vg_removals_forgotten(&grid->removals, since)) {
        *selection = (vg_selection){.groups = {.limit = grid->table.view.capacity}};
        return true;
    }
    hc_device *device = grid->device;
    hc_buffer removed;
    const vg_select_args args = {.blocks = vg_grid_blocks(grid), .revision = since};
    /* A block that came and went may have shaped the pieces of a stream meanwhile. */
    bool done = vg_removals_list(device, &grid->removals, since, VG_ANY_REMOVAL, &removed) &&
                vg_start_selection(grid);
    const hc_rows keys = hc_packed_rows(&removed, sizeof(hc_key));
    done = done && HC_LAUNCH(device, vg_select_page, &args, pages_of(grid)) &&
           HC_LAUNCH_COUNTED(device, vg_select_neighbours, &args,
                             &args.blocks.counters->selected.changed, args.blocks.table.capacity) &&
           add_keys(grid, &keys, VG_NEIGHBOURS, UINT64_MAX) && vg_finish_selection(grid, selection);
    hc_release(device, &removed);
    return done;
}

bool vg_select_keys(vg_grid *grid, const hc_rows *keys, uint64_t born_by, vg_selection *selection)
{
    return vg_start_selection(grid) && add_keys(grid, keys, 1, born_by) &&
           vg_finish_selection(grid, selection);
}

bool vg_count_selection(vg_grid *grid, uint32_t *count)
{
    return hc_copy(grid->device, count, &vg_grid_blocks(grid).counters->selected.all,
                   sizeof *count);
}
