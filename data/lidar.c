#include "data/lidar.h"

#include <glib.h>
#include <string.h>

void scene_lidar_place(scene_lidar *lidar, vec3 eye, double heading)
{
    const double pose[4][4] = {{cos(heading), -sin(heading), 0, eye.x},
                               {0, 0, 1, eye.y},
                               {-sin(heading), -cos(heading), 0, eye.z},
                               {0, 0, 0, 1}};
    memcpy(lidar->pose, pose, sizeof pose);
}

static vec3 beam_direction(const scene_lidar *lidar, uint32_t beam, uint32_t column)
{
    double spacing = (lidar->highest - lidar->lowest) / MAX(lidar->beams - 1, 1);
    double elevation = (lidar->lowest + beam * spacing) * G_PI / 180;
    double azimuth = 2 * G_PI * column / lidar->columns;
    return (vec3){cos(elevation) * cos(azimuth), cos(elevation) * sin(azimuth), sin(elevation)};
}

void scene_lidar_scan(const scene *world, const scene_lidar *lidar, float *points, uint8_t *rgb)
{
    for (uint32_t column = 0; column < lidar->columns; column++) {
        for (uint32_t beam = 0; beam < lidar->beams; beam++, points += 3, rgb += 3) {
            vec3 ray = beam_direction(lidar, beam, column);
            double range = scene_trace(world, lidar->pose, ray, rgb);
            bool returns = range > 0 && range <= lidar->max_range;
            for (int axis = 0; axis < 3; axis++) {
                points[axis] = returns ? (float)(range * vec3_at(ray, axis)) : 0;
                rgb[axis] = returns ? rgb[axis] : 0;
            }
        }
    }
}

static void swap_bytes(uint8_t *a, uint8_t *b, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        uint8_t kept = a[i];
        a[i] = b[i];
        b[i] = kept;
    }
}

void scene_lidar_shuffle(float *points, uint8_t *rgb, size_t count, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (size_t i = 1; i < count; i++) {
        size_t other = (size_t)g_rand_int_range(random, 0, (gint32)i + 1);
        swap_bytes((uint8_t *)(points + 3 * i), (uint8_t *)(points + 3 * other), 3 * sizeof(float));
        swap_bytes(rgb + 3 * i, rgb + 3 * other, 3);
    }
}

static const scene_shape street[] = {
    /* The road and two pavements. */
    {SHAPE_PLANE, {96, 96, 100}, {0, 0.013, 0}, .normal = {0, 1, 0}, .tile = 3},
    {SHAPE_BOX, {170, 166, 158}, {0, 0, 7.53}, .half_size = {80, 0.16, 2.5}},
    {SHAPE_BOX, {170, 166, 158}, {0, 0, -7.56}, .half_size = {80, 0.16, 2.5}},
    /* Houses, with side streets between them, and one across each end. */
    {SHAPE_BOX, {188, 120, 92}, {-46.03, 6, 16.04}, .half_size = {30, 6, 6}},
    {SHAPE_BOX, {222, 206, 170}, {3.02, 4.5, 17.57}, .half_size = {11, 4.5, 7}},
    {SHAPE_BOX, {150, 160, 176}, {49.06, 8, 16.03}, .half_size = {27, 8, 6}},
    {SHAPE_BOX, {204, 190, 184}, {-52.04, 5, -16.07}, .half_size = {24, 5, 6}},
    {SHAPE_BOX, {164, 96, 80}, {-8.01, 7, -18.02}, .half_size = {14, 7, 6}},
    {SHAPE_BOX, {214, 214, 200}, {47.07, 5, -16.54}, .half_size = {29, 5, 6}},
    {SHAPE_BOX, {176, 170, 150}, {-85.03, 6, 0}, .half_size = {5, 6, 40}},
    {SHAPE_BOX, {176, 170, 150}, {85.06, 6, 0}, .half_size = {5, 6, 40}},
    /* Parked cars. */
    {SHAPE_BOX, {190, 40, 40}, {-17.02, 0.8, 4.01}, .half_size = {2.2, 0.65, 0.9}},
    {SHAPE_BOX, {40, 70, 150}, {-4.05, 0.8, -4.03}, .half_size = {2.1, 0.65, 0.9}},
    {SHAPE_BOX, {235, 235, 235}, {9.04, 1.3, 3.94}, .half_size = {2.8, 1.15, 1}},
    {SHAPE_BOX, {30, 30, 34}, {24.03, 0.8, -4.06}, .half_size = {2.3, 0.65, 0.9}},
    /* Two poles and two trees. */
    {SHAPE_BOX, {70, 74, 78}, {-9.03, 3, 5.52}, .half_size = {0.08, 3, 0.08}},
    {SHAPE_BOX, {70, 74, 78}, {16.04, 3, -5.57}, .half_size = {0.08, 3, 0.08}},
    {SHAPE_BOX, {96, 70, 48}, {1.02, 1.2, 7.03}, .half_size = {0.2, 1.2, 0.2}},
    {SHAPE_SPHERE, {64, 132, 60}, {1.02, 3.6, 7.03}, .radius = 1.9},
    {SHAPE_BOX, {96, 70, 48}, {-22.06, 1.2, -7.04}, .half_size = {0.2, 1.2, 0.2}},
    {SHAPE_SPHERE, {64, 132, 60}, {-22.06, 3.8, -7.04}, .radius = 2.1},
};

const scene *scene_street(void)
{
    static const scene world = {street, G_N_ELEMENTS(street)};
    return &world;
}

scene_lidar scene_street_lidar(uint32_t scan)
{
    scene_lidar lidar = {64, 1875, .lowest = -24.8, .highest = 2, .max_range = 100};
    double x = scan - 20.0;
    scene_lidar_place(&lidar, (vec3){x, 1.74, sin(x / 10)}, -atan(cos(x / 10) / 10));
    return lidar;
}
