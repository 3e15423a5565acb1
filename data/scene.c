#include "data/scene.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* ---- Distance ---- */

static double box_distance(vec3 half_size, vec3 offset)
{
    vec3 excess = vec3_sub((vec3){fabs(offset.x), fabs(offset.y), fabs(offset.z)}, half_size);
    vec3 outside = {MAX(excess.x, 0), MAX(excess.y, 0), MAX(excess.z, 0)};
    double inside = fmax(excess.x, fmax(excess.y, excess.z));
    return vec3_length(outside) + MIN(inside, 0);
}

static double shape_distance(const scene_shape *shape, vec3 point)
{
    vec3 offset = vec3_sub(point, shape->center);
    switch (shape->kind) {
    case SHAPE_PLANE:
        return vec3_dot(offset, shape->normal);
    case SHAPE_SPHERE:
        return vec3_length(offset) - shape->radius;
    default:
        return box_distance(shape->half_size, offset);
    }
}

double scene_distance(const scene *world, vec3 point)
{
    double nearest = INFINITY;
    for (size_t i = 0; i < world->count; i++) {
        nearest = fmin(nearest, shape_distance(&world->shapes[i], point));
    }
    return nearest;
}

/* ---- Rays: each gives the t at which start + t * ray enters the shape, or infinity ---- */

static double enter_plane(vec3 normal, vec3 start, vec3 ray)
{
    double approach = -vec3_dot(ray, normal);
    return approach > 0 ? vec3_dot(start, normal) / approach : INFINITY;
}

static double enter_sphere(double radius, vec3 start, vec3 ray)
{
    double a = vec3_dot(ray, ray);
    double half_b = vec3_dot(start, ray);
    double discriminant = half_b * half_b - a * (vec3_dot(start, start) - radius * radius);
    return discriminant >= 0 ? (-half_b - sqrt(discriminant)) / a : INFINITY;
}

static double enter_box(vec3 half_size, vec3 start, vec3 ray)
{
    double enter = -INFINITY;
    double leave = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double low = (-vec3_at(half_size, axis) - vec3_at(start, axis)) / vec3_at(ray, axis);
        double high = (vec3_at(half_size, axis) - vec3_at(start, axis)) / vec3_at(ray, axis);
        enter = MAX(enter, MIN(low, high));
        leave = MIN(leave, MAX(low, high));
    }
    return enter <= leave ? enter : INFINITY;
}

static double enter_shape(const scene_shape *shape, vec3 eye, vec3 ray)
{
    vec3 start = vec3_sub(eye, shape->center);
    switch (shape->kind) {
    case SHAPE_PLANE:
        return enter_plane(shape->normal, start, ray);
    case SHAPE_SPHERE:
        return enter_sphere(shape->radius, start, ray);
    default:
        return enter_box(shape->half_size, start, ray);
    }
}

static void paint(const scene_shape *shape, vec3 point, uint8_t *rgb)
{
    bool darker = shape->tile > 0 &&
                  fmod(floor(point.x / shape->tile) + floor(point.z / shape->tile), 2) != 0;
    for (int channel = 0; channel < 3; channel++) {
        rgb[channel] = (uint8_t)(darker ? shape->color[channel] * 3 / 4 : shape->color[channel]);
    }
}

double scene_trace(const scene *world, const double pose[16], vec3 ray, uint8_t *rgb)
{
    const vec3 eye = vec3_move(pose, (vec3){0});
    ray = vec3_turn(pose, ray);
    const scene_shape *hit = NULL;
    double depth = INFINITY;
    for (size_t i = 0; i < world->count; i++) {
        double t = enter_shape(&world->shapes[i], eye, ray);
        if (t > 0 && t < depth) {
            depth = t;
            hit = &world->shapes[i];
        }
    }
    if (!hit) {
        memset(rgb, 0, 3);
        return 0;
    }
    paint(hit, vec3_add(eye, vec3_scale(ray, depth)), rgb);
    return depth;
}

/* ---- The camera ---- */

scene_camera scene_camera_of_size(uint32_t width, uint32_t height)
{
    double focal = 525.0 * width / 640;
    return (scene_camera){.width = width,
                          .height = height,
                          .fx = focal,
                          .fy = focal,
                          .cx = (width - 1) / 2.0,
                          .cy = (height - 1) / 2.0,
                          .pose = {[0] = 1, [5] = 1, [10] = 1, [15] = 1}};
}

void scene_camera_look_at(scene_camera *camera, vec3 eye, vec3 target)
{
    vec3 forward = vec3_unit(vec3_sub(target, eye));
    vec3 up = fabs(forward.y) < 0.999 ? (vec3){0, 1, 0} : (vec3){0, 0, 1};
    vec3 right = vec3_unit(vec3_cross(forward, up));
    const vec3 columns[4] = {right, vec3_cross(forward, right), forward, eye};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            camera->pose[4 * row + column] = vec3_at(columns[column], row);
        }
    }
}

static bool camera_ray(const scene_camera *camera, double u, double v, vec3 *ray)
{
    lens_point seen = {(u - camera->cx) / camera->fx, (v - camera->cy) / camera->fy};
    return lens_find_ray(&camera->lens, seen, ray);
}

vec3 scene_camera_unproject(const scene_camera *camera, double u, double v, double depth)
{
    vec3 ray;
    bool is_seen = camera_ray(camera, u, v, &ray);
    return vec3_move(camera->pose, vec3_scale(ray, is_seen ? depth / ray.z : NAN));
}

void scene_render(const scene *world, const scene_camera *camera, float *depth, uint8_t *rgb)
{
    const scene nothing = {0};
    for (uint32_t v = 0; v < camera->height; v++) {
        for (uint32_t u = 0; u < camera->width; u++) {
            size_t at = (size_t)v * camera->width + u;
            vec3 ray;
            const scene *seen = camera_ray(camera, u, v, &ray) ? world : &nothing;
            depth[at] = (float)(scene_trace(seen, camera->pose, ray, rgb + 3 * at) * ray.z);
        }
    }
}

/* ---- The sensor ---- */

/* Box and Muller's transform. */
static double random_normal(GRand *random)
{
    double radius = sqrt(-2 * log(1 - g_rand_double(random)));
    return radius * cos(2 * G_PI * g_rand_double(random));
}

void scene_add_noise(float *depth, size_t pixels, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (size_t i = 0; i < pixels; i++) {
        double z = depth[i];
        if (z > 0) {
            double deviation = 0.0012 + 0.0019 * (z - 0.4) * (z - 0.4);
            depth[i] = (float)(z + deviation * random_normal(random));
        }
    }
}

void scene_depth_to_millimetres(const float *depth, size_t pixels, uint16_t *millimetres)
{
    for (size_t i = 0; i < pixels; i++) {
        double rounded = round(depth[i] * 1000.0);
        millimetres[i] = (uint16_t)(rounded > 0 && rounded < UINT16_MAX ? rounded : 0);
    }
}
