#include "plugin/voxelgrid/grid.h"

#include "hashcore/host_memory.h"
#include "plugin/voxelgrid/distance/air.h"

/* The table's value buffers. The work list is one too, since it needs at most an entry a row. */
enum { STATES, WORK, TSDF, WEIGHT, COLOR };

enum {
    /* With a mesher's scratch, a quarter more than the voxels is the most held. */
    GROWTH_DIVISOR = 8,
    /* Beside a block a bucket is small, and a frame waits for its longest search. */
    KEYS_PER_BUCKET = 2,
    INDEX_BYTES = 320 /* for each row beside its voxels, at most */
};

/* The table's buffers leave no gap. */
static int channel_buffer(const vg_grid_desc *desc)
{
    return desc->has_color ? COLOR + 1 : COLOR;
}

static uint32_t channel_bytes(const vg_grid_desc *desc)
{
    return vg_channel_words(&desc->channels) * (uint32_t)sizeof(int32_t);
}

size_t vg_block_bytes(const vg_grid_desc *desc)
{
    return sizeof(vg_tsdf_block) + sizeof(vg_weight_block) +
           (desc->has_color ? sizeof(vg_color_block) : 0) + channel_bytes(desc);
}

typedef struct row_limit {
    uint64_t rows;
    const char *name;
} row_limit;

/* The lower of a machine's limit, which must hold the index too, and the host's own, if any. */
static row_limit rows_within(const vg_grid_desc *desc, hc_limit machine, hc_limit chosen)
{
    const row_limit fitting = {HC_MAX(machine.bytes / (vg_block_bytes(desc) + INDEX_BYTES), 1),
                               machine.name};
    const row_limit allowed = {chosen.bytes / vg_block_bytes(desc), chosen.name};
    return chosen.bytes > 0 && allowed.rows < fitting.rows ? allowed : fitting;
}

static row_limit lower(row_limit a, row_limit b)
{
    return b.rows < a.rows ? b : a;
}

static bool set_limits(hc_device *device, const vg_grid_desc *desc, hc_table_desc *table)
{
    const row_limit resident =
        rows_within(desc, device->memory_limit, (hc_limit){desc->budget_bytes, VG_BUDGET_NAME});
    row_limit most =
        rows_within(desc, hc_host_limit(), (hc_limit){desc->max_host_bytes, "max_host_bytes"});
    if (resident.rows == 0 || most.rows == 0) {
        return hc_fail(&device->error, HC_BAD_ARGUMENT,
                       "%s is too small to hold one block, of %zu bytes",
                       resident.rows == 0 ? resident.name : most.name, vg_block_bytes(desc));
    }
    table->most_spilled_rows = most.rows;
    table->spill_limit_name = most.name;
    most.rows += device->target == HC_CUDA ? resident.rows : 0;
    most = desc->may_page ? most : lower(most, resident);
    most = lower(most, (row_limit){desc->max_blocks ? desc->max_blocks : UINT64_MAX, "max_blocks"});
    most = lower(most, (row_limit){HC_MAX_ROWS - 1, "a map's index"});
    table->max_capacity = most.rows;
    table->limit_name = most.name;
    table->resident_rows = (uint32_t)HC_MIN(resident.rows, most.rows);
    table->spilling_buffers =
        desc->may_page ? 1U << TSDF | 1U << WEIGHT | 1U << COLOR | 1U << channel_buffer(desc) : 0;
    return true;
}

bool vg_grid_create(vg_grid *grid, hc_device *device, const vg_grid_desc *desc)
{
    *grid = (vg_grid){
        .device = device, .desc = *desc, .table = {.device = device}, .air = {.device = device}};
    hc_table_desc table = {.value_bytes = {[STATES] = sizeof(vg_block_state),
                                           [WORK] = sizeof(uint32_t),
                                           [TSDF] = sizeof(vg_tsdf_block),
                                           [WEIGHT] = sizeof(vg_weight_block),
                                           [COLOR] = desc->has_color ? sizeof(vg_color_block) : 0},
                           .capacity = desc->initial_blocks,
                           .keys_per_bucket = KEYS_PER_BUCKET,
                           .growth_divisor = GROWTH_DIVISOR};
    table.value_bytes[channel_buffer(desc)] = channel_bytes(desc);
    bool created =
        set_limits(device, desc, &table) && hc_table_create(&grid->table, device, &table) &&
        hc_table_expose(&grid->table) &&
        hc_allocate_zeroed(device, &grid->counters, sizeof(vg_counters)) &&
        hc_allocate_zeroed(device, &grid->page_revisions,
                           (grid->table.desc.max_capacity / VG_PAGE_ROWS + 1) * sizeof(uint64_t)) &&
        hc_mirror_create(device, &grid->answers, VG_ANSWER_BYTES) &&
        (!desc->records_air || vg_air_create(&grid->air, device));
    grid->budget_rows = vg_grid_resident_rows(grid);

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
    hc_table_destroy(&grid->air);
    hc_release(grid->device, &grid->counters);
    hc_release(grid->device, &grid->page_revisions);
    vg_removals_clear(grid->device, &grid->removals);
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

uint32_t vg_grid_resident_rows(const vg_grid *grid)
{
    const hc_table_desc *table = &grid->table.desc;
    return (uint32_t)HC_MIN(table->resident_rows, table->max_capacity);
}

bool vg_grid_allocate(vg_grid *grid, hc_buffer *buffer, size_t bytes)
{
    hc_device *device = grid->device;
    return hc_allocate(device, buffer, HC_DEVICE, bytes) ||
           (device->error.status == HC_NO_MEMORY && vg_grid_is_paged(grid) &&
            hc_host_can_spare(device, bytes) && hc_allocate(device, buffer, HC_PINNED, bytes));
}

static uint32_t *inexact_word(vg_grid *grid)
{
    return &((vg_counters *)grid->counters.data)->inexact;
}

bool vg_read_inexact(vg_grid *grid, uint32_t *inexact)
{
    return hc_copy(grid->device, inexact, inexact_word(grid), sizeof *inexact);
}

bool vg_write_inexact(vg_grid *grid, uint32_t inexact)
{
    inexact &= ((uint32_t)VG_INEXACT_CHANNEL << grid->desc.channels.count) - 1;
    inexact &= grid->desc.has_color ? VG_ALL_INEXACT : ~(uint32_t)VG_INEXACT_COLOR;
    return hc_copy(grid->device, inexact_word(grid), &inexact, sizeof inexact);
}

vg_blocks vg_grid_blocks(const vg_grid *grid)
{
    const float truncation = (float)(grid->desc.truncation * grid->desc.voxel_size);
    const hc_region *values = grid->table.values;
    return (vg_blocks){.table = grid->table.view,
                       .states = values[STATES].data,
                       .tsdf = values[TSDF].data,
                       .weight = values[WEIGHT].data,
                       .color = grid->desc.has_color ? values[COLOR].data : NULL,
                       .work = values[WORK].data,
                       .page_revisions = grid->page_revisions.data,
                       .counters = grid->counters.data,
                       .resident_rows = vg_grid_resident_rows(grid),
                       .budget_rows = grid->budget_rows,
                       .max_weight = grid->desc.max_weight ? grid->desc.max_weight : VG_MAX_WEIGHT,
                       .voxel_size = (float)grid->desc.voxel_size,
                       .truncation = truncation,
                       .units_per_metre = VG_TRUNCATION_UNITS / truncation,
                       .voxels_per_metre = 1 / grid->desc.voxel_size,
                       .origin = VG_ORIGIN_OF(&grid->desc),
                       .channels = values[channel_buffer(&grid->desc)].data,
                       .channel_words = vg_channel_words(&grid->desc.channels)};
}
