#include "plugin/voxelgrid/distance/sighting_kernels.h"

enum { MOST_TILES_AROUND_VIEW = 1 << 25 };

static bool refuse_as_huge(hc_device *device)
{
    return hc_fail(&device->error, HC_BAD_ARGUMENT,
                   "this is more free space than can be recorded at once; use a shorter range or a "
                   "larger voxel_size");
}

bool vg_mark_air(vg_grid *grid, bool (*launch)(hc_device *device, const vg_marks *marks),
                 vg_marks *marks, hc_buffer *bits)
{
    hc_device *device = grid->device;
    hc_table *air = &grid->air;
    const uint32_t capacity = air->view.capacity;
    for (;;) {
        hc_table_counters counters;
        hc_release(device, bits);
        if (!hc_allocate_zeroed(device, bits,
                                (size_t)air->view.capacity * VG_MARK_WORDS * sizeof(uint32_t))) {
            return false;
        }
        *marks = (vg_marks){air->view, bits->data};
        if (!launch(device, marks) || !hc_table_read_counters(air, &counters)) {
            return false;
        }
        if (!counters.shortage) {
            return true;
        }
        if (!hc_table_clear_shortage(air) ||
            (air->view.capacity - capacity >= VG_MAX_SIGHTED_TILES && !refuse_as_huge(device)) ||
            !hc_table_relieve(air, counters.shortage, air->view.capacity - capacity)) {
            return false;
        }
    }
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
    return HC_LAUNCH(device, vg_sight_tile, args, (uint32_t)vg_range_volume(&args->tiles));
}

bool vg_sight_frame(vg_grid *grid, const vg_frame *frame, double max_depth, hc_buffer *sighting)
{
    vg_frame_sight_args args = {
        .frame = *frame,
        .frustum = vg_frustum_of(frame, (float)max_depth, (float)grid->desc.voxel_size),
        .tiles = tiles_around_view(frame, max_depth)};
    return vg_range_volume(&args.tiles) <= MOST_TILES_AROUND_VIEW
               ? vg_mark_air(grid, launch_frame, &args.marks, sighting)
               : refuse_as_huge(grid->device);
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
    const vg_count_air_args args = {{grid->air.view, sighting->data}, change};
    return HC_LAUNCH(grid->device, vg_count_air_tile, &args,
                     (uint32_t)(sighting->bytes / (VG_MARK_WORDS * sizeof(uint32_t))));
}
