#include "plugin/voxelgrid/grid.h"

/* The table's value buffers. The work list is one too, since it needs at most an entry a row. */
enum { STATES, WORK, TSDF, WEIGHT, COLOR };

bool vg_grid_create(vg_grid *grid, hc_device *device, const vg_grid_desc *desc)
{
    *grid = (vg_grid){.device = device, .desc = *desc};
    const hc_table_desc table = {
        .value_bytes = {[STATES] = sizeof(vg_block_state),
                        [WORK] = sizeof(uint32_t),
                        [TSDF] = sizeof(vg_tsdf_block),
                        [WEIGHT] = sizeof(vg_weight_block),
                        [COLOR] = desc->has_color ? sizeof(vg_color_block) : 0},
        .capacity = desc->initial_blocks,
        .max_capacity = desc->max_blocks,
        .limit_name = "max_blocks"};
    bool created =
        hc_table_create(&grid->table, device, &table) && hc_table_expose(&grid->table) &&
        hc_allocate_zeroed(device, &grid->counters, sizeof(vg_counters)) &&
        hc_allocate_zeroed(device, &grid->page_revisions,
                           (grid->table.desc.max_capacity / VG_PAGE_ROWS + 1) * sizeof(uint64_t)) &&
        hc_mirror_create(device, &grid->answers, VG_ANSWER_BYTES);

    /* A system supplies pages on first use. A host that gives a size would rather wait for that now
     * than during frames. */
    for (int i = 0; created && i < grid->table.view.value_count; i++) {
        created = hc_zero(device, grid->table.values[i].data,
                          desc->initial_blocks * table.value_bytes[i]);
    }
    return created;
}

void vg_grid_destroy(vg_grid *grid)
{
    hc_table_destroy(&grid->table);
    hc_release(grid->device, &grid->counters);
    hc_release(grid->device, &grid->page_revisions);
    hc_release(grid->device, &grid->removals.log);
    hc_mirror_destroy(grid->device, &grid->answers);
}

void *vg_grid_ask(vg_grid *grid)
{
    const hc_buffer *answers = &grid->answers.on_device;
    return hc_zero(grid->device, answers->data, answers->bytes) ? answers->data : NULL;
}

bool vg_grid_answer(vg_grid *grid, void *answers, size_t bytes)
{
    const bool received = hc_mirror_download(grid->device, &grid->answers);
    memcpy(answers, grid->answers.on_host.data, bytes);
    return received;
}

vg_blocks vg_grid_blocks(const vg_grid *grid)
{
    const float truncation = (float)(grid->desc.truncation * grid->desc.voxel_size);
    const hc_region *values = grid->table.values;
    return (vg_blocks){.table = grid->table.view,
                       .states = values[STATES].data,
                       .tsdf = values[TSDF].data,
                       .weight = values[WEIGHT].data,
                       .color = values[COLOR].data,
                       .work = values[WORK].data,
                       .page_revisions = grid->page_revisions.data,
                       .counters = grid->counters.data,
                       .voxel_size = (float)grid->desc.voxel_size,
                       .truncation = truncation,
                       .units_per_metre = VG_TRUNCATION_UNITS / truncation,
                       .voxels_per_metre = 1 / grid->desc.voxel_size,
                       .origin = VG_ORIGIN_OF(&grid->desc)};
}
