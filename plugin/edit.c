/* The slots of the edit table. */
#include "plugin/arguments.h"
#include "plugin/map.h"
#include "plugin/slots.h"
#include "plugin/voxelgrid/erase.h"

static svx_status erase_blocks(svx_map *map, const svx_array *keys, uint64_t *erased,
                               svx_error *error)
{
    hc_rows rows;
    uint32_t count = 0;
    const bool done = map_begin(map) &&
                      check_whole_array(map->base.device, keys, SVX_FORMAT_I32X3, "keys", &rows) &&
                      map_await_views(map) && map_settle(map) &&
                      vg_erase(&map->grid, &rows, &count);
    if (erased) {
        *erased = done ? count : 0;
    }
    return map_end(map, done, error);
}

const svx_edit_api edit_table = {
    TABLE_HEAD(svx_edit_api),
    .erase_blocks = erase_blocks,
};
