#include "plugin/voxelgrid/distance/distances.h"

#include "plugin/voxelgrid/distance/transform.h"
#include "plugin/voxelgrid/selection.h"

#include <inttypes.h>

enum { SITE_RIM = 3 }; /* voxels from a changed block at which a site may come or go */

void vg_distances_discard(vg_distances *field)
{
    hc_device *device = field->grid->device;
    if (field->table.device) {
        hc_table_destroy(&field->table);
    }
    hc_region_free(device, &field->tiles);
    vg_tile_set_clear(device, &field->stale);
    *field = (vg_distances){.grid = field->grid};
}

vg_distance_view vg_distances_view(const vg_distances *field)
{
    return (vg_distance_view){field->table.view, field->tiles.data,
                              (float)(VG_FAR_UNITS / field->desc.range)};
}

static bool start_afresh(vg_distances *field, vg_distance_desc desc)
{
    hc_device *device = field->grid->device;
    const size_t most = HC_MAX(device->memory_limit.bytes / sizeof(vg_distance_tile), 1);
    const hc_table_desc table = {.value_bytes = {sizeof field->stamp},
                                 .max_capacity = most,
                                 .limit_name = device->memory_limit.name};
    vg_distances_discard(field);
    if (!hc_table_create(&field->table, device, &table) || !hc_table_expose(&field->table) ||
        !hc_region_reserve(device, &field->tiles, most * sizeof(vg_distance_tile))) {
        return false;
    }
    field->desc = desc;
    field->bounds = vg_no_range();
    return true;
}

/* ---- Following changes ---- */

/* Marks the tiles within reach of some blocks as stale, and lists them. Uses up `blocks`. */
static bool mark_around(vg_distances *field, const hc_buffer *blocks, hc_buffer *tiles)
{
    hc_device *device = field->grid->device;
    const int reach = vg_reach(&field->desc) + SITE_RIM;
    const size_t count = blocks->bytes / sizeof(hc_key);
    hc_key *keys = blocks->data;
    vg_key_range range = vg_no_range();
    for (size_t i = 0; i < count; i++) {
        vg_range_include(&range, keys[i]);
        vg_range_include(&field->bounds, keys[i]);
        keys[i] = (hc_key){keys[i].x >> 2, keys[i].y >> 2, keys[i].z >> 2};
    }
    range = vg_range_around(range, VG_EDGE, reach, VG_TILE_EDGE);
    vg_tile_set near = {0};
    const bool marked =
        vg_tile_set_add(device, &near, keys, count) &&
        vg_tile_set_spread(device, &near, (int)hc_divide_up((uint32_t)reach, VG_TILE_EDGE)) &&
        vg_tile_set_list(device, &near, &range, tiles) &&
        vg_tile_set_add(device, &field->stale, tiles->data, tiles->bytes / sizeof(hc_key));
    vg_tile_set_clear(device, &near);
    return marked;
}

static bool mark_changed(vg_distances *field)
{
    vg_grid *grid = field->grid;
    vg_selection selection;
    uint32_t count = 0;
    hc_buffer blocks = {0};
    hc_buffer tiles = {0};
    if (!vg_select_changed(grid, field->revision, &selection) ||
        !vg_count_selection(grid, &count) ||
        !hc_allocate(grid->device, &blocks, HC_HOST, count * sizeof(hc_key))) {
        return false;
    }
    const hc_rows rows = {(void *)selection.rows, count, sizeof(uint32_t), sizeof(uint32_t),
                          HC_DEVICE};
    const hc_rows keys = hc_packed_rows(&blocks, sizeof(hc_key));
    const bool marked = hc_table_read(&grid->table, HC_KEY_BUFFER, &rows, &keys) &&
                        mark_around(field, &blocks, &tiles);
    hc_release(grid->device, &blocks);
    hc_release(grid->device, &tiles);
    return marked;
}

/* These tiles lose their rows too, or a map that moves on would leave them behind for good. */
static bool mark_erased(vg_distances *field)
{
    hc_device *device = field->grid->device;
    hc_buffer erased = {0};
    hc_buffer blocks = {0};
    hc_buffer tiles = {0};
    const bool marked =
        vg_removals_list(device, &field->grid->removals, field->revision, VG_WAS_ACTIVE, &erased) &&
        (erased.bytes == 0 ||
         (hc_allocate(device, &blocks, HC_HOST, erased.bytes) &&
          hc_copy(device, blocks.data, erased.data, erased.bytes) &&
          mark_around(field, &blocks, &tiles) &&
          hc_table_erase(&field->table,
                         &(hc_batch){.keys = hc_packed_rows(&tiles, sizeof(hc_key))})));
    hc_release(device, &erased);
    hc_release(device, &blocks);
    hc_release(device, &tiles);
    return marked;
}

bool vg_distances_follow(vg_distances *field, vg_distance_desc desc)
{
    const vg_grid *grid = field->grid;
    if ((desc.range != field->desc.range || desc.min_weight != field->desc.min_weight ||
         vg_removals_forgotten(&grid->removals, field->revision)) &&
        !start_afresh(field, desc)) {
        return false;
    }
    if (field->revision != grid->revision && (!mark_erased(field) || !mark_changed(field))) {
        return false;
    }
    field->revision = grid->revision;
    return true;
}

/* ---- Computing ---- */

/* Gives memory to every row that is in use. Rows come off a stack, so none is above the most that
 * were ever in use together. */
static bool back_rows(vg_distances *field)
{
    hc_device *device = field->grid->device;
    hc_table_counters counters;
    if (!hc_table_read_counters(&field->table, &counters)) {
        return false;
    }
    const size_t bytes = counters.size * sizeof(vg_distance_tile);
    return bytes <= field->tiles.committed ||
           (hc_can_spare(device, bytes - field->tiles.committed) &&
            hc_region_grow(device, &field->tiles, bytes));
}

static bool compute(vg_distances *field, const hc_buffer *tiles)
{
    hc_device *device = field->grid->device;
    hc_batch batch = {.keys = hc_packed_rows(tiles, sizeof(hc_key))};
    hc_stand_ins stand_ins = {0};
    const bool done = hc_reach(device, &stand_ins, &batch.keys, HC_INPUT) &&
                      hc_table_reserve(&field->table, batch.keys.count) &&
                      hc_table_insert(&field->table, &batch) && back_rows(field) &&
                      vg_transform(field, tiles->data, &batch.keys);
    return hc_stand_ins_close(device, &stand_ins, false) && done;
}

bool vg_distances_refresh(vg_distances *field, const vg_key_range *blocks)
{
    hc_device *device = field->grid->device;
    const vg_key_range range = vg_range_around(*blocks, VG_EDGE, 0, VG_TILE_EDGE);
    hc_buffer tiles;
    if (!vg_tile_set_list(device, &field->stale, &range, &tiles)) {
        return false;
    }
    const size_t count = tiles.bytes / sizeof(hc_key);
    const bool done = count == 0 || compute(field, &tiles);
    hc_release(device, &tiles);
    if (done) {
        vg_tile_set_remove(&field->stale, &range);
        return true;
    }
    const hc_error cause = device->error;
    vg_distances_discard(field); /* some of its rows have no memory */
    return hc_fail(&device->error, cause.status,
                   "cannot compute %" PRIu64 " MB of distance field; a smaller range or box needs "
                   "less: %.250s",
                   (uint64_t)(count * sizeof(vg_distance_tile) / 1000000 + 1), cause.message);
}
