#include "plugin/voxelgrid/cloud.h"

#include "plugin/voxelgrid/cloud_touch.h"

static bool suits(const hc_buffer *buffer, size_t bytes)
{
    return bytes <= buffer->bytes && buffer->bytes / 4 <= bytes;
}

static bool fit(hc_device *device, hc_buffer *buffer, size_t bytes)
{
    if (suits(buffer, bytes)) {
        return true;
    }
    hc_release(device, buffer);
    return hc_allocate(device, buffer, HC_DEVICE, bytes + bytes / 8);
}

static bool load_values(vg_grid *grid, const vg_given_channels *given, hc_buffer *values)
{
    const size_t bytes = vg_values_bytes(grid, given);
    if (bytes > 0 && !suits(values, bytes)) {
        hc_release(grid->device, values);
        if (!vg_allocate_values(grid->device, values, bytes + bytes / 8)) {
            return false;
        }
    }
    return vg_copy_values(grid, given, values->data);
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
    if (!load_values(grid, &input->channels, &cloud->values) ||
        !fit(device, &cloud->rays, points * sizeof(vg_cloud_ray)) ||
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

void vg_cloud_clear(hc_device *device, vg_cloud *cloud)
{
    hc_release(device, &cloud->rays);
    hc_release(device, &cloud->visits);
    hc_release(device, &cloud->sorted);
    hc_release(device, &cloud->values);
}
