/* The slots of the view table. */
#include "plugin/arguments.h"
#include "plugin/blocks.h"
#include "plugin/channel.h"
#include "plugin/slots.h"
#include "plugin/voxelgrid/raycast.h"

static bool check_camera(svx_map *map, const svx_camera *camera, vg_frustum *frustum)
{
    hc_error *error = map_error(map);
    if (!CHECK_INPUT_STRUCT(error, camera, "camera")) {
        return false;
    }
    vg_view view = {.width = (int)camera->width,
                    .height = (int)camera->height,
                    .fx = camera->fx,
                    .fy = camera->fy,
                    .cx = camera->cx,
                    .cy = camera->cy,
                    .min_depth = camera->min_depth,
                    .max_depth = camera->max_depth};
    memcpy(view.pose, camera->pose, sizeof camera->pose);
    return check_at_most(error, camera->reserved, 0, "reserved") &&
           check_image_size(error, camera->width, camera->height, "the camera") &&
           check_number(error, &view.min_depth, 0, 0, INFINITY, "min_depth") &&
           check_number(error, &view.max_depth, INFINITY, 0, INFINITY, "max_depth") &&
           vg_make_frustum(&view, &map->grid.desc, frustum, error);
}

static svx_status list_blocks(svx_map *map, const svx_camera *camera, svx_memory memory,
                              const svx_block_list **list, svx_error *error)
{
    SET_OUTPUT(list, NULL);
    vg_filter filter = vg_every_block();
    const bool done = map_begin(map) && check_camera(map, camera, &filter.frustum) &&
                      map_list_blocks(map, &filter, memory, list);
    return map_end(map, done, error);
}

/* A checked svx_cast_desc. Starts zeroed. */
typedef struct cast {
    uint32_t min_weight;
    hc_rows arrays[VG_RAY_ARRAYS];
    vg_channel_outputs channels;
    vg_hit_buffers hits;
} cast;

/* Whatever this returns, the call ends in end_cast. */
static bool begin_cast(svx_map *map, const svx_cast_desc *desc, uint64_t rays, cast *job)
{
    if (!CHECK_INPUT_STRUCT(map_error(map), desc, "desc")) {
        return false;
    }
    const output_array outputs[] = {{&desc->depth, SVX_FORMAT_F32, "depth"},
                                    {&desc->position, position_format(&desc->position), "position"},
                                    {&desc->normal, SVX_FORMAT_F32X3, "normal"},
                                    {&desc->color, SVX_FORMAT_RGB8, "color"},
                                    {0}};
    return map_check_weight(map, desc->min_weight, &job->min_weight) &&
           check_outputs(map->base.device, outputs, rays, &job->arrays[VG_HIT_DEPTH]) &&
           check_channel_outputs(map, desc->channels, rays, &job->channels) && map_settle(map) &&
           vg_catch_hits(&map->grid, &job->channels, &job->arrays[VG_HIT_DEPTH],
                         &job->arrays[VG_HIT_POSITION], &job->hits);
}

static svx_status end_cast(svx_map *map, cast *job, bool done, svx_error *error)
{
    return map_end(map,
                   job->channels.wanted ? vg_read_hits(&map->grid, &job->channels, &job->hits, done)
                                        : done,
                   error);
}

static svx_status raycast(svx_map *map, const svx_camera *camera, const svx_cast_desc *desc,
                          svx_error *error)
{
    vg_frustum frustum;
    cast job = {0};
    const bool done = map_begin(map) && check_camera(map, camera, &frustum) &&
                      begin_cast(map, desc, (uint64_t)camera->width * camera->height, &job) &&
                      vg_cast_image(&map->outliner, &frustum, job.min_weight, job.arrays);
    return end_cast(map, &job, done, error);
}

static bool check_rays(hc_device *device, const svx_rays *rays, double *max_range,
                       hc_rows arrays[VG_RAY_ARRAYS])
{
    hc_error *error = &device->error;
    if (!CHECK_INPUT_STRUCT(error, rays, "rays")) {
        return false;
    }
    *max_range = rays->max_range;
    return check_at_most(error, rays->reserved, 0, "reserved") &&
           check_number(error, max_range, INFINITY, 0, INFINITY, "max_range") &&
           check_whole_array(device, &rays->origins, position_format(&rays->origins), "origins",
                             &arrays[VG_RAY_ORIGINS]) &&
           check_array(device, &rays->directions, SVX_FORMAT_F32X3, rays->origins.count,
                       "directions", &arrays[VG_RAY_DIRECTIONS]);
}

static svx_status cast_rays(svx_map *map, const svx_rays *rays, const svx_cast_desc *desc,
                            svx_error *error)
{
    cast job = {0};
    double max_range = 0;
    const bool done = map_begin(map) &&
                      check_rays(map->base.device, rays, &max_range, job.arrays) &&
                      begin_cast(map, desc, rays->origins.count, &job) &&
                      vg_cast_rays(&map->outliner, (float)fmin(max_range, VG_FAR_AWAY),
                                   job.min_weight, job.arrays);
    return end_cast(map, &job, done, error);
}

const svx_view_api view_table = {
    TABLE_HEAD(svx_view_api),
    .list_blocks = list_blocks,
    .raycast = raycast,
    .cast_rays = cast_rays,
};
