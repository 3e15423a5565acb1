#include "plugin/voxelgrid/cloud.h"

#include "plugin/voxelgrid/cloud_fuse.h"

static bool fit(hc_device *device, hc_buffer *buffer, size_t bytes)
{
    if (bytes <= buffer->bytes && buffer->bytes / 4 <= bytes) {
        return true;
    }
    hc_release(device, buffer);
    return hc_allocate(device, buffer, HC_DEVICE, bytes + bytes / 8);
}

bool vg_load_cloud(vg_grid *grid, const vg_input *input, const vg_camera *sensor, vg_cloud *cloud)
{
    hc_device *device = grid->device;
    hc_rows arrays[] = {input->arrays[VG_DEPTH_INPUT], input->arrays[VG_COLOR_INPUT]};
    const size_t points = arrays[0].count;
    const float truncation = (float)grid->desc.truncation;
    cloud->sensor = *sensor;
    cloud->points = (uint32_t)points;
    cloud->most_visits = cloud->points * vg_most_blocks_of_ray(truncation);
    cloud->has_color = arrays[1].count > 0;
    cloud->full_weight_range = input->weighting == VG_UNIFORM
                                   ? 0
                                   : (float)(input->full_weight_depth / grid->desc.voxel_size);
    if (!fit(device, &cloud->rays, points * sizeof(vg_cloud_ray)) ||
        !fit(device, &cloud->visits, (cloud->most_visits + points) * sizeof(vg_visit)) ||
        !fit(device, &cloud->sorted, cloud->most_visits * sizeof(uint32_t)) ||
        !hc_stage(device, arrays, 2)) {
        return false;
    }
    const vg_aim_args args = {
        .extent = HC_EXTENT(cloud->points),
        .sensor = *sensor,
        .ranges = {(float)input->view.min_depth, (float)input->view.max_depth},
        .truncation = truncation,
        .points = arrays[0],
        .colors = arrays[1],
        .blue_first = input->blue_first,
        .rays = cloud->rays.data};
    return HC_LAUNCH_EACH(device, vg_aim, &args);
}

bool vg_launch_cloud(hc_device *device, const vg_cloud *cloud, const vg_claims *claims,
                     vg_receipt *tally, uint64_t revision)
{
    const vg_blocks *blocks = &claims->blocks;
    const vg_cloud_args args = {.extent = HC_EXTENT(cloud->points),
                                .claims = *claims,
                                .sensor = cloud->sensor,
                                .rays = cloud->rays.data,
                                .visits = cloud->visits.data,
                                .sorted_rays = cloud->sorted.data,
                                .tally = tally,
                                .has_color = cloud->has_color,
                                .full_weight_range = cloud->full_weight_range,
                                .revision = revision};
    const uint32_t most_blocks = HC_MIN(blocks->table.capacity, cloud->most_visits);
    return HC_LAUNCH(device, vg_touch_rays, &args,
                     hc_divide_up(cloud->points, vg_rays_per_group(device->target == HC_CUDA))) &&
           HC_LAUNCH(device, vg_allot_stretches, &args, hc_divide_up(most_blocks, VG_PAGE_ROWS)) &&
           HC_LAUNCH_EACH(device, vg_sort_ray, &args) &&
           HC_LAUNCH_COUNTED(device, vg_fuse_cloud, &args, &blocks->counters->work_count,
                             most_blocks);
}

void vg_cloud_clear(hc_device *device, vg_cloud *cloud)
{
    hc_release(device, &cloud->rays);
    hc_release(device, &cloud->visits);
    hc_release(device, &cloud->sorted);
}
