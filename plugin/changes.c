/* The slots of the changes table. */
#include "plugin/voxelgrid/changes.h"

#include "plugin/arguments.h"
#include "plugin/map.h"
#include "plugin/result.h"
#include "plugin/slots.h"

static svx_status get_revision(svx_map *map, svx_revision *revision, svx_error *error)
{
    const bool done =
        map_begin(map) && CHECK_POINTER(map_error(map), revision, "revision") && map_settle(map);
    if (done) {
        *revision = map->grid.revision;
    }
    return map_end(map, done, error);
}

static bool make_changes(svx_map *map, svx_revision since, svx_memory memory,
                         const svx_changes **changes)
{
    hc_buffer arrays[RESULT_ARRAYS] = {0};
    bool reset = false;
    const bool filled = CHECK_POINTER(map_error(map), changes, "changes") &&
                        check_memory(map->base.device, memory, "the list") &&
                        map_check_since(map, &since, &reset) &&
                        vg_list_changes(&map->grid, since, arrays);
    result *made = result_make(&map->base, filled, arrays, memory);
    if (!made) {
        return false;
    }
    made->changes = (svx_changes){.struct_size = sizeof made->changes,
                                  .reset = reset,
                                  .revision = map->grid.revision,
                                  .removed = result_view(made, VG_REMOVED, SVX_FORMAT_I32X3),
                                  .added = result_view(made, VG_ADDED, SVX_FORMAT_I32X3),
                                  .changed = result_view(made, VG_CHANGED, SVX_FORMAT_I32X3)};
    *changes = &made->changes;
    return true;
}

static svx_status list(svx_map *map, svx_revision since, svx_memory memory,
                       const svx_changes **changes, svx_error *error)
{
    SET_OUTPUT(changes, NULL);
    return map_end(map, map_begin(map) && make_changes(map, since, memory, changes), error);
}

const svx_changes_api changes_table = {
    TABLE_HEAD(svx_changes_api),
    .get_revision = get_revision,
    .list = list,
};
