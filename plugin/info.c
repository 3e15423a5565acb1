/* The slots that describe a map as a whole. */
#include "plugin/arguments.h"
#include "plugin/blocks.h"
#include "plugin/slots.h"

#include <glib.h>

static bool get_info(svx_map *map, svx_map_info *given)
{
    svx_map_info info = {0};
    uint32_t inexact = 0;
    if (!CHECK_OUTPUT_STRUCT(map_error(map), given, "info") ||
        !map_survey(map, NULL, &info.blocks, &info.bounds) ||
        !vg_read_inexact(&map->grid, &inexact)) {
        return false;
    }
    FILL_IN_DEVICE(&info, &map->base);
    info.flags = map_flags(&map->grid.desc);
    info.max_weight = map->grid.desc.max_weight;
    info.geometry_exact = !(inexact & VG_INEXACT_GEOMETRY);
    info.color_exact = !(inexact & VG_INEXACT_COLOR);
    memcpy(info.origin, map->grid.desc.origin, sizeof info.origin);
    info.voxel_size = map->grid.desc.voxel_size;
    info.truncation = map->grid.desc.truncation;
    info.block_capacity = map->grid.table.view.capacity;
    const uint64_t resident = vg_grid_resident_rows(&map->grid);
    info.budget_bytes = resident * vg_block_bytes(&map->grid.desc);
    info.paged_bytes =
        (MAX(info.block_capacity, resident) - resident) * vg_block_bytes(&map->grid.desc);
    info.peak_bytes = map->base.device->peak_bytes;
    info.channel_count = map->grid.desc.channels.count;
    memcpy(info.channels, map->grid.desc.channels.items, sizeof info.channels);
    for (uint32_t i = 0; i < info.channel_count; i++) {
        info.channel_exact[i] = !(inexact & (uint32_t)VG_INEXACT_CHANNEL << i);
    }
    info.file_format = map->file_format;
    info.frames_fused = map->queue.fused;
    info.frames_removed = map->queue.removed;
    info.frames_refused = map->queue.refused;
    info.pixels = pixel_counts(map->queue.fused_area, map->queue.fused_pixels);
    write_struct(given, &info, sizeof info);
    return true;
}

svx_status slot_get_info(svx_map *map, svx_map_info *info, svx_error *error)
{
    return map_end(map, map_begin(map) && get_info(map, info), error);
}

svx_status slot_get_digest(svx_map *map, uint64_t *digest, svx_error *error)
{
    bool done = map_begin(map) && CHECK_POINTER(map_error(map), digest, "digest") &&
                map_settle(map) && vg_digest(&map->grid, digest);
    return map_end(map, done, error);
}
