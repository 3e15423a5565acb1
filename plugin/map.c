#include "plugin/map.h"

#include "plugin/arguments.h"
#include "plugin/channel.h"
#include "plugin/result.h"
#include "plugin/slots.h"

#include <inttypes.h>

static_assert(SVX_BLOCK_VOXELS == VG_VOXELS && SVX_MAX_BLOCK_KEY == VG_MAX_KEY &&
                  SVX_MAX_BATCH_FRAMES == VG_MAX_BATCH && SVX_TICKET_HISTORY == VG_HISTORY &&
                  SVX_REMOVAL_HISTORY == VG_REMOVAL_HISTORY &&
                  SVX_MAX_CLOUD_POINTS == VG_MAX_CLOUD_POINTS && SVX_MAX_WEIGHT == VG_MAX_WEIGHT &&
                  SVX_MAX_FRAME_BLOCKS == VG_MAX_FRAME_BLOCKS &&
                  SVX_MAX_OBSERVATION_WEIGHT == VG_MAX_OBSERVATION_WEIGHT,
              "the header states the grid's limits");

typedef struct blueprint {
    svx_map_desc desc;
    vg_channel_set channels;
} blueprint;

static bool create_grid(handle *base, const void *checked)
{
    svx_map *map = (svx_map *)base;
    const blueprint *plan = checked;
    const svx_map_desc *desc = &plan->desc;
    const vg_grid_desc grid = {.voxel_size = desc->voxel_size,
                               .truncation = desc->truncation,
                               .origin = VG_ORIGIN_OF(desc),
                               .has_color = !(desc->flags & SVX_MAP_NO_COLOR),
                               .carves = desc->flags & SVX_MAP_CARVE,
                               .records_air = desc->flags & SVX_MAP_FREE_SPACE,
                               .max_weight = map_cap(desc->max_weight),
                               .channels = plan->channels,
                               .may_page = !(desc->flags & SVX_MAP_NO_PAGING),
                               .initial_blocks = desc->initial_blocks,
                               .max_blocks = desc->max_blocks,
                               .budget_bytes = desc->budget_bytes,
                               .max_host_bytes = desc->max_host_bytes};
    map->mesher.grid = map->distances.grid = map->outliner.grid = &map->grid;
    vg_queue_init(&map->queue, &map->grid, desc->batch_frames);
    return vg_grid_create(&map->grid, base->device, &grid);
}

static void destroy_grid(handle *base)
{
    svx_map *map = (svx_map *)base;
    if (!map->grid.device) {
        return;
    }
    vg_queue_destroy(&map->queue);
    vg_outliner_destroy(&map->outliner);
    vg_distances_discard(&map->distances);
    map->views.map_destroyed = true;
    if (!map->views.first) {
        vg_grid_destroy(&map->grid);
    }
}

uint32_t map_flags(const vg_grid_desc *desc)
{
    return (desc->has_color ? 0U : SVX_MAP_NO_COLOR) | (desc->carves ? SVX_MAP_CARVE : 0U) |
           (desc->may_page ? 0U : SVX_MAP_NO_PAGING) |
           (desc->records_air ? SVX_MAP_FREE_SPACE : 0U);
}

bool map_copy_desc(hc_error *error, const svx_map_desc *given, svx_map_desc *desc)
{
    if (given && !CHECK_INPUT_STRUCT(error, given, "desc")) {
        return false;
    }
    *desc = given ? *given : (svx_map_desc){0};
    return true;
}

bool map_check_desc(hc_error *error, svx_map_desc *desc)
{
    for (int axis = 0; axis < 3; axis++) {
        if (!check_number(error, &desc->origin[axis], 0, -1e10, 1e10, "a coordinate of origin")) {
            return false;
        }
    }
    return check_number(error, &desc->voxel_size, 0.01, 0.0001, 100, "voxel_size") &&
           check_number(error, &desc->truncation, 4, 1, 32, "truncation") &&
           check_at_most(error, desc->flags,
                         SVX_MAP_NO_COLOR | SVX_MAP_CARVE | SVX_MAP_NO_PAGING | SVX_MAP_FREE_SPACE,
                         "flags") &&
           check_at_most(error, desc->reserved, 0, "reserved") &&
           check_at_most(error, desc->batch_frames, SVX_MAX_BATCH_FRAMES, "batch_frames") &&
           check_at_most(error, desc->max_weight, VG_MAX_WEIGHT, "max_weight") &&
           (desc->max_blocks == 0 ||
            check_at_most(error, desc->initial_blocks, desc->max_blocks, "initial_blocks"));
}

const handle_kind map_kind = {"map", sizeof(svx_map), create_grid, destroy_grid};

svx_map *map_open(hc_error *error, svx_map_desc desc)
{
    blueprint plan = {.desc = desc};
    device_choice choice = DEVICE_CHOICE_OF(&desc);
    choice.priority = 1; /* so that new frames are taken in while a batch runs aside */
    return map_check_desc(error, &plan.desc) &&
                   check_declared_channels(error, &desc, &plan.channels)
               ? (svx_map *)handle_open(&map_kind, choice, &plan, error)
               : NULL;
}

svx_status slot_create_map(const svx_map_desc *desc, svx_map **map, svx_error *error)
{
    hc_error cause = {0};
    svx_map_desc copy;
    if (!CHECK_POINTER(&cause, map, "map")) {
        return report_status(&cause, error);
    }
    const fenv_t hosts_modes = hc_use_default_modes();
    *map = map_copy_desc(&cause, desc, &copy) ? map_open(&cause, copy) : NULL;
    (void)fesetenv(&hosts_modes);
    return report_status(*map ? NULL : &cause, error);
}

void slot_destroy_map(svx_map *map)
{
    handle_destroy((handle *)map, &map_kind);
}

svx_status slot_allocate(svx_map *map, svx_memory memory, uint64_t bytes, const svx_buffer **buffer,
                         svx_error *error)
{
    SET_OUTPUT(buffer, NULL);
    return map_end(map, map_begin(map) && result_allocate(&map->base, memory, bytes, buffer),
                   error);
}

svx_status slot_follow_stream(svx_map *map, void *cuda_stream, svx_error *error)
{
    return map_end(map, map_begin(map) && handle_follow(&map->base, cuda_stream), error);
}

svx_status slot_precede_stream(svx_map *map, void *cuda_stream, svx_error *error)
{
    return map_end(map, map_begin(map) && handle_precede(&map->base, cuda_stream), error);
}

bool map_check_weight(svx_map *map, uint32_t given, uint32_t *min_weight)
{
    *min_weight = HC_MAX(given, 1);
    return check_at_most(map_error(map), given, VG_MAX_WEIGHT, "min_weight");
}

bool map_check_since(svx_map *map, svx_revision *since, bool *reset)
{
    if (*since > map->grid.revision) {
        return hc_fail(map_error(map), HC_BAD_ARGUMENT,
                       "since is %" PRIu64 ", but this map has only reached revision %" PRIu64,
                       *since, map->grid.revision);
    }
    if (!map_settle(map)) { /* which may erase blocks */
        return false;
    }
    *reset = vg_removals_forgotten(&map->grid.removals, *since);
    *since = *reset ? 0 : *since;
    return true;
}
