#include "plugin/voxelgrid/distance/sighting_kernels.h"

enum { MOST_TILES_AROUND_VIEW = 1 << 25 };

static bool refuse_as_huge(hc_device *device, hc_status status)
{
    return hc_fail(&device->error, status,
                   "this is more free space than can be recorded at once; use a shorter range or a "
                   "larger voxel_size");
}

static bool mark_with_growth(hc_table *air, bool (*launch)(hc_device *, const vg_marks *),
                             vg_marks *marks)
{
    const uint32_t capacity = air->view.capacity;
    for (;;) {
        hc_table_counters counters;
        marks->air = air->view;
        if (!launch(air->device, marks) || !hc_table_read_counters(air, &counters)) {
            return false;
        }
        if (!counters.shortage) {
            return true;
        }
        const uint32_t growth = air->view.capacity - capacity;
        if (!hc_table_clear_shortage(air) ||
            (growth >= VG_MAX_SIGHTED_TILES && !refuse_as_huge(air->device, HC_NO_MEMORY)) ||
            !hc_table_relieve(air, counters.shortage, growth)) {
            return false;
        }
    }
}

bool vg_mark_air(vg_grid *grid, bool (*launch)(hc_device *device, const vg_marks *marks),
                 vg_marks *marks, hc_buffer *sighting)
{
    hc_device *device = grid->device;
    uint32_t count = 0;
    hc_release(device, sighting);
    marks->listed = vg_grid_ask(grid);
    if (!marks->listed) {
        return false;
    }
    const bool marked = mark_with_growth(&grid->air, launch, marks) &&
                        vg_grid_answer(grid, &count, sizeof count) &&
                        hc_allocate(device, sighting, HC_DEVICE, count * sizeof(vg_tile_marks));
    /* After a failure too, the marks are cleared. */
    const vg_collect_args args = {grid->air.view, sighting->data};
    return HC_LAUNCH_COUNTED(device, vg_collect_marks, &args, marks->listed,
                             marked ? count : args.air.capacity) &&
           marked;
}

/* ---- Frames ---- */

static vg_key_range tiles_around_view(const vg_frame *frame, double max_depth)
{
    const vg_camera *camera = &frame->camera;
    const int32_t anchor[3] = {camera->anchor.x, camera->anchor.y, camera->anchor.z};
    const double reach = sqrt((double)frame->lens.max_squared);
    const bool is_pinhole = frame->lens.model == VG_PINHOLE;
    const double first = is_pinhole ? 0 : -reach; /* image positions */
    const double last[2] = {is_pinhole ? frame->width : reach, is_pinhole ? frame->height : reach};
    vg_key_range voxels;
    for (int axis = 0; axis < 3; axis++) {
        const float *row = camera->to_point[axis];
        double low = row[2];
        double high = row[2];
        for (int side = 0; side < 2; side++) {
            low += fmin(row[side] * first, row[side] * last[side]);
            high += fmax(row[side] * first, row[side] * last[side]);
        }
        const double position = (double)anchor[axis] * VG_EDGE + row[3];
        voxels.low[axis] = (int32_t)floor(position + fmin(low, 0) * max_depth);
        voxels.high[axis] = (int32_t)ceil(position + fmax(high, 0) * max_depth);
    }
    return vg_range_around(voxels, 1, 0, VG_TILE_EDGE);
}

static bool launch_frame(hc_device *device, const vg_marks *marks)
{
    const vg_frame_sight_args *args = (const vg_frame_sight_args *)marks;
    const uint32_t tiles = (uint32_t)vg_range_volume(&args->tiles);
    return HC_LAUNCH(device, vg_sight_tile, args, tiles) &&
           (args->depth_of_matter == 0 || HC_LAUNCH(device, vg_shade_tile, args, tiles));
}

bool vg_sight_frame(vg_grid *grid, const vg_frame *frame, double max_depth, bool carves,
                    hc_buffer *sighting)
{
    const vg_grid_desc *desc = &grid->desc;
    const double tiles_deep = max_depth / desc->voxel_size / VG_TILE_EDGE;
    vg_frame_sight_args args = {
        .frame = *frame,
        .frustum = vg_frustum_of(frame, (float)max_depth, (float)desc->voxel_size),
        .tiles = tiles_around_view(frame, max_depth),
        .depth_of_matter = carves ? (float)(VG_AIR_EDGE * desc->voxel_size) : 0};
    return vg_volume_in_view(frame, tiles_deep) <= VG_MAX_SIGHTED_TILES &&
                   vg_range_volume(&args.tiles) <= MOST_TILES_AROUND_VIEW
               ? vg_mark_air(grid, launch_frame, &args.marks, sighting)
               : refuse_as_huge(grid->device, HC_BAD_ARGUMENT);
}

/* ---- Clouds ---- */

static bool launch_cloud(hc_device *device, const vg_marks *marks)
{
    return HC_LAUNCH_EACH(device, vg_sight_ray, (const vg_cloud_sight_args *)marks);
}

bool vg_sight_cloud(vg_grid *grid, const vg_cloud *cloud, hc_buffer *sighting)
{
    vg_cloud_sight_args args = {
        .extent = HC_EXTENT(cloud->points), .sensor = cloud->sensor, .rays = cloud->rays.data};
    return vg_mark_air(grid, launch_cloud, &args.marks, sighting);
}

bool vg_count_sighting(vg_grid *grid, const hc_buffer *sighting, int change)
{
    if (sighting->bytes == 0) {
        return true;
    }
    const vg_count_air_args args = {vg_grid_blocks(grid), grid->air.view, sighting->data, change};
    return HC_LAUNCH(grid->device, vg_count_air_tile, &args,
                     (uint32_t)(sighting->bytes / sizeof(vg_tile_marks)));
}
