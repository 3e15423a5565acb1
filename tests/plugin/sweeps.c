#include "tests/plugin/sweeps.h"

#include "tests/plugin/buffers.h"
#include "tests/plugin/views.h"

#include <string.h>

static sweep *sweep_new(size_t count, const double pose[16])
{
    sweep swept = {count, g_new(float, 3 * count), g_malloc_n(count, 3), {0}};
    memcpy(swept.pose, pose, sizeof swept.pose);
    return g_memdup2(&swept, sizeof swept);
}

void sweep_free(sweep *swept)
{
    g_free(swept->points);
    g_free(swept->rgb);
    g_free(swept);
}

sweep *sweep_of(const scene *world, scene_lidar lidar)
{
    sweep *swept = sweep_new((size_t)lidar.beams * lidar.columns, lidar.pose);
    scene_lidar_scan(world, &lidar, swept->points, swept->rgb);
    return swept;
}

sweep *sweep_of_room(uint32_t columns, uint32_t number)
{
    scene_lidar lidar = {64, columns, .lowest = -50, .highest = 20, .max_range = 10};
    scene_lidar_place(&lidar, (vec3){0.7 * cos(number), 1.21, 0.5 * sin(number)}, 0.3 + number);
    return sweep_of(&scene_find_tour("room")->world, lidar);
}

sweep *sweep_of_points(vec3 eye, const vec3 *points, size_t count)
{
    const double pose[16] = {1, 0, 0, eye.x, 0, 1, 0, eye.y, 0, 0, 1, eye.z, 0, 0, 0, 1};
    sweep *swept = sweep_new(count, pose);
    for (size_t i = 0; i < 3 * count; i++) {
        swept->points[i] = (float)vec3_at(points[i / 3], (int)(i % 3));
        swept->rgb[i] = wall_color[i % 3];
    }
    return swept;
}

void sweep_shuffle(sweep *swept, uint32_t seed)
{
    scene_lidar_shuffle(swept->points, swept->rgb, swept->count, seed);
}

svx_cloud cloud_of(const sweep *swept)
{
    svx_cloud cloud = {.struct_size = sizeof cloud,
                       .points = host_array(swept->points, SVX_FORMAT_F32X3, swept->count),
                       .color = host_array(swept->rgb, SVX_FORMAT_RGB8, swept->count)};
    memcpy(cloud.pose, swept->pose, sizeof cloud.pose);
    return cloud;
}

svx_cloud cloud_copy(svx_cloud cloud, uint32_t placing, svx_format color_format)
{
    const size_t count = cloud.points.count;
    const bool padded = placing & PADDED;
    cloud.points = array_new(placing & 1 ? last_memory() : SVX_MEMORY_HOST, SVX_FORMAT_F32X3,
                             cloud.points.data, count, padded ? 8 : 0);
    if (cloud.color.data) {
        g_autofree uint8_t *colors = colors_as(color_format, cloud.color.data, count);
        cloud.color = array_new(placing & 2 ? last_memory() : SVX_MEMORY_HOST, color_format, colors,
                                count, padded ? 10 : 0);
    }
    return cloud;
}

void cloud_free(svx_cloud copy)
{
    array_free(copy.points);
    array_free(copy.color);
}

svx_ticket submit_cloud_copy(svx_map *map, svx_cloud cloud, uint32_t placing,
                             svx_format color_format)
{
    svx_cloud copy = cloud_copy(cloud, placing, color_format);
    svx_ticket ticket = submit_cloud(map, copy);
    cloud_free(copy);
    return ticket;
}
