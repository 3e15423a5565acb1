#include "plugin/voxelgrid/deposit.h"

#include "plugin/voxelgrid/channels/upkeep.h"
#include "plugin/voxelgrid/deposit_kernels.h"
#include "plugin/voxelgrid/erase.h"
#include "plugin/voxelgrid/selection.h"

/* Frees the rows that were claimed, keeping the cause of the failure, and returns false. */
static bool give_up(vg_grid *grid)
{
    const hc_error cause = grid->device->error;
    if (hc_table_clear_shortage(&grid->table) && vg_free_inactive_rows(grid)) {
        grid->device->error = cause;
    }
    return false;
}

static bool try_claiming(vg_grid *grid, vg_claim_args *args, vg_claim_totals *totals,
                         hc_table_counters *counters)
{
    vg_selection selection;
    args->claims.blocks = vg_grid_blocks(grid);
    args->totals = vg_grid_ask(grid);
    return args->totals && vg_start_selection(grid) &&
           HC_LAUNCH_EACH(grid->device, vg_claim_block, args) &&
           vg_finish_selection(grid, &selection) && vg_grid_answer(grid, totals, sizeof *totals) &&
           hc_table_read_counters(&grid->table, counters);
}

bool vg_claim_blocks(vg_grid *grid, const hc_rows *keys, const vg_placement *placement,
                     uint32_t rows_to_come, uint32_t *count)
{
    vg_claim_args args = {
        .extent = HC_EXTENT((uint32_t)keys->count), .keys = *keys, .placement = *placement};
    bool spare_rows_freed = false;
    for (;;) {
        vg_claim_totals totals;
        hc_table_counters counters;
        if (!try_claiming(grid, &args, &totals, &counters)) {
            return false;
        }
        if (totals.out_of_range > 0) {
            hc_fail(&grid->device->error, HC_BAD_ARGUMENT,
                    "%u of the blocks would lie out of the map's range, which ends at keys of "
                    "plus or minus %d",
                    totals.out_of_range, VG_MAX_KEY);
            return give_up(grid);
        }
        if (!counters.shortage) {
            return vg_count_selection(grid, count);
        }
        if (!hc_table_relieve(&grid->table, counters.shortage, totals.left_out + rows_to_come)) {
            give_up(grid);
            if (spare_rows_freed || grid->device->error.status != HC_NO_MEMORY) {
                return false;
            }
            spare_rows_freed = true;
        }
    }
}

static bool check_distances(vg_grid *grid, vg_write_args *args, uint32_t count)
{
    uint32_t not_numbers = 0;
    args->not_numbers = vg_grid_ask(grid);
    return args->not_numbers && HC_LAUNCH(grid->device, vg_check_distances, args, count) &&
           vg_grid_answer(grid, &not_numbers, sizeof not_numbers) &&
           (!not_numbers || hc_fail(&grid->device->error, HC_BAD_ARGUMENT,
                                    "distance is NaN at a voxel whose weight is not 0"));
}

static bool write_reached(vg_grid *grid, vg_write_args *args, uint32_t count,
                          const vg_value_set *values)
{
    const vg_placement in_place = {0};
    uint32_t distinct = 0;
    if (!vg_removals_prepare(grid->device, &grid->removals) ||
        !check_distances(grid, args, count) ||
        !vg_claim_blocks(grid, &args->given.arrays[VG_KEYS], &in_place, 0, &distinct)) {
        return false;
    }
    if (distinct < count) {
        hc_fail(&grid->device->error, HC_BAD_ARGUMENT, "keys must differ, but %u of them repeat",
                count - distinct);
        return give_up(grid);
    }
    args->given.blocks = vg_grid_blocks(grid);
    args->revision = ++grid->revision;
    return HC_LAUNCH(grid->device, vg_write_block, args, count) &&
           vg_write_channels(grid, &args->given.arrays[VG_KEYS], values) &&
           vg_erase_emptied(grid, args->revision - 1) && vg_write_inexact(grid, VG_ALL_INEXACT);
}

bool vg_write_blocks(vg_grid *grid, const hc_rows arrays[VG_LOOKUP_ARRAYS],
                     const vg_given_channels *channels)
{
    const uint32_t count = (uint32_t)arrays[VG_KEYS].count;
    vg_write_args args = {0};
    hc_stand_ins stand_ins = {0};
    hc_buffer values = {0};
    const bool written =
        count == 0 || (hc_reach_all(grid->device, &stand_ins, arrays, args.given.arrays,
                                    VG_LOOKUP_ARRAYS, VG_LOOKUP_ARRAYS) &&
                       vg_allocate_values(grid->device, &values, vg_values_bytes(grid, channels)) &&
                       vg_copy_values(grid, channels, values.data) &&
                       write_reached(grid, &args, count, values.data));
    hc_release(grid->device, &values);
    return hc_stand_ins_finish(grid->device, &stand_ins, written);
}
