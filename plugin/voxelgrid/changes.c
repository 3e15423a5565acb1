#include "plugin/voxelgrid/changes.h"

#include "plugin/voxelgrid/changes_kernels.h"
#include "plugin/voxelgrid/query.h"
#include "plugin/voxelgrid/selection.h"

static bool list_selected(vg_grid *grid, uint64_t since, uint32_t count,
                          hc_buffer arrays[VG_CHANGE_ARRAYS])
{
    hc_device *device = grid->device;
    hc_buffer order;
    if (!hc_allocate(device, &order, HC_DEVICE, count * sizeof(hc_pair))) {
        return false;
    }
    const vg_change_args args = {HC_EXTENT(count), vg_grid_blocks(grid), since, order.data,
                                 vg_grid_ask(grid)};
    uint32_t added = 0;
    const bool done =
        args.added && HC_LAUNCH_EACH(device, vg_label_change, &args) &&
        hc_sort(device, args.order, count) && vg_grid_answer(grid, &added, sizeof added) &&
        vg_unpack_keys(device, args.order, added, &arrays[VG_ADDED]) &&
        vg_unpack_keys(device, args.order + added, count - added, &arrays[VG_CHANGED]) &&
        hc_finish(device);
    hc_release(device, &order);
    return done;
}

bool vg_list_changes(vg_grid *grid, uint64_t since, hc_buffer arrays[VG_CHANGE_ARRAYS])
{
    vg_selection selection;
    uint32_t count = 0;
    return since == grid->revision ||
           (vg_removals_list(grid->device, &grid->removals, since, VG_WAS_ACTIVE,
                             &arrays[VG_REMOVED]) &&
            vg_select_changed(grid, since, &selection) && vg_count_selection(grid, &count) &&
            (count == 0 || list_selected(grid, since, count, arrays)));
}
