#include "bench/scene_module.h"

#include "data/lidar.h"

#include <glib.h>
#include <string.h>

void scenes_depth_frame(const char *tour_name, uint32_t index, uint32_t count, uint32_t noisy,
                        uint32_t width, uint32_t height, uint16_t *millimetres,
                        double intrinsics[4], double pose[16])
{
    const scene_tour *tour = scene_find_tour(tour_name);
    scene_camera camera = scene_camera_of_size(width, height);
    tour->place_camera(&camera, index, count);
    const size_t pixels = (size_t)width * height;
    g_autofree float *depth = g_new(float, pixels);
    g_autofree uint8_t *rgb = g_malloc_n(pixels, 3);
    scene_render(&tour->world, &camera, depth, rgb);
    if (noisy) {
        scene_add_noise(depth, pixels, index);
    }
    scene_depth_to_millimetres(depth, pixels, millimetres);
    memcpy(intrinsics, (double[]){camera.fx, camera.fy, camera.cx, camera.cy}, sizeof(double[4]));
    memcpy(pose, camera.pose, sizeof camera.pose);
}

uint32_t scenes_street_points(void)
{
    const scene_lidar lidar = scene_street_lidar(0);
    return lidar.beams * lidar.columns;
}

void scenes_street_scan(uint32_t index, float *points, double pose[16])
{
    const scene_lidar lidar = scene_street_lidar(index);
    g_autofree uint8_t *rgb = g_malloc_n(scenes_street_points(), 3);
    scene_lidar_scan(scene_street(), &lidar, points, rgb);
    memcpy(pose, lidar.pose, sizeof lidar.pose);
}

double scenes_mean_distance(const char *world_name, const double *points, uint32_t count)
{
    const scene *world =
        g_str_equal(world_name, "street") ? scene_street() : &scene_find_tour(world_name)->world;
    double sum = 0;
    for (const double *at = points; at < points + 3 * (size_t)count; at += 3) {
        sum += fabs(scene_distance(world, (vec3){at[0], at[1], at[2]}));
    }
    return sum / count;
}
