/* The sample scenes. y is up. */
#include "data/scene.h"

#include <glib.h>
#include <string.h>

/* The odd millimetres keep flat surfaces off the voxel lattice, where they would be too easy. */
static const scene_shape room[] = {
    /* A tiled floor and four walls; no ceiling, so that the mesh can be seen from above. */
    {SHAPE_PLANE, {226, 208, 178}, {0, 0.003, 0}, .normal = {0, 1, 0}, .tile = 0.4},
    {SHAPE_PLANE, {168, 196, 190}, {-1.904, 0, 0}, .normal = {1, 0, 0}},
    {SHAPE_PLANE, {168, 196, 190}, {1.907, 0, 0}, .normal = {-1, 0, 0}},
    {SHAPE_PLANE, {236, 230, 216}, {0, 0, -1.502}, .normal = {0, 0, 1}},
    {SHAPE_PLANE, {236, 230, 216}, {0, 0, 1.506}, .normal = {0, 0, -1}},
    /* A sofa: seat, back and arms. */
    {SHAPE_BOX, {58, 96, 156}, {-0.301, 0.2, -1.15}, .half_size = {0.7, 0.214, 0.357}},
    {SHAPE_BOX, {48, 80, 134}, {-0.301, 0.4, -1.41}, .half_size = {0.7, 0.426, 0.103}},
    {SHAPE_BOX, {48, 80, 134}, {-1.092, 0.3, -1.15}, .half_size = {0.1, 0.308, 0.376}},
    {SHAPE_BOX, {48, 80, 134}, {0.493, 0.3, -1.15}, .half_size = {0.1, 0.308, 0.376}},
    /* A table with a book and an orange. */
    {SHAPE_BOX, {140, 92, 56}, {-0.204, 0.16, 0.052}, .half_size = {0.45, 0.172, 0.28}},
    {SHAPE_BOX, {60, 140, 96}, {-0.407, 0.36, 0.004}, .half_size = {0.13, 0.037, 0.1}},
    {SHAPE_SPHERE, {244, 150, 40}, {0.04, 0.42, 0.1}, .radius = 0.09},
    /* A cabinet with a globe, two crates and two balls. */
    {SHAPE_BOX, {176, 128, 84}, {1.7, 0.35, 0.303}, .half_size = {0.216, 0.361, 0.55}},
    {SHAPE_SPHERE, {70, 160, 200}, {1.68, 0.87, 0.5}, .radius = 0.16},
    {SHAPE_BOX, {200, 170, 90}, {-1.6, 0.25, 1.2}, .half_size = {0.315, 0.259, 0.312}},
    {SHAPE_BOX, {150, 90, 150}, {-1.7, 0.65, 1.3}, .half_size = {0.213, 0.154, 0.218}},
    {SHAPE_SPHERE, {206, 62, 54}, {1.25, 0.32, -0.9}, .radius = 0.32},
    {SHAPE_SPHERE, {240, 208, 70}, {0.3, 0.2, 1.05}, .radius = 0.2},
};

/* Walks round the table, looking across it, in turn at the far wall and at the floor. */
static void walk_round_room(scene_camera *camera, uint32_t frame, uint32_t frame_count)
{
    double angle = 2 * G_PI * frame / frame_count;
    vec3 eye = {0.9 * cos(angle), 1.45, 0.7 * sin(angle)};
    scene_camera_look_at(camera, eye, (vec3){-eye.x, frame % 2 ? -0.2 : 0.65, -eye.z});
}

/* Goes round low and near the walls, looking along them. Much of floor and walls is seen at 70 to
 * 85 degrees from their normals. */
static void creep_along_walls(scene_camera *camera, uint32_t frame, uint32_t frame_count)
{
    const vec3 corners[] = {
        {-1.65, 0.3, -0.55}, {1.3, 0.3, -0.45}, {1.3, 0.3, 1.33}, {-1.1, 0.3, 1.33}};
    double lap = 4.0 * frame / frame_count;
    vec3 from = corners[(int)lap];
    vec3 along = vec3_sub(corners[((int)lap + 1) % 4], from);
    vec3 eye = vec3_add(from, vec3_scale(along, fmod(lap, 1)));
    vec3 ahead = vec3_scale(vec3_unit(along), fmod(lap, 1) < 0.5 ? 1 : -1);
    scene_camera_look_at(camera, eye, vec3_add(eye, vec3_add(ahead, (vec3){0, 0.1, 0})));
}

/* The same round as a hand-held camera would film it: it rises, sinks and nods, and never jumps. */
static void film_room(scene_camera *camera, uint32_t frame, uint32_t frame_count)
{
    double angle = 2 * G_PI * frame / frame_count;
    vec3 eye = {0.9 * cos(angle), 1.4 + 0.1 * sin(3 * angle), 0.7 * sin(angle)};
    scene_camera_look_at(camera, eye, (vec3){-eye.x, 0.3 + 0.2 * sin(5 * angle), -eye.z});
}

static const scene_shape sphere[] = {{SHAPE_SPHERE, {206, 62, 54}, .radius = 0.25}};

/* Looks at the origin from 1 m, along a spiral that spreads the views evenly. */
static void orbit_sphere(scene_camera *camera, uint32_t frame, uint32_t frame_count)
{
    double golden_angle = G_PI * (3 - sqrt(5));
    double y = 1 - (2.0 * frame + 1) / frame_count;
    double ring = sqrt(1 - y * y);
    vec3 eye = {ring * cos(golden_angle * frame), y, ring * sin(golden_angle * frame)};
    scene_camera_look_at(camera, eye, (vec3){0, 0, 0});
}

static const scene_tour tours[] = {
    {"room", {room, G_N_ELEMENTS(room)}, walk_round_room},
    {"room-grazing", {room, G_N_ELEMENTS(room)}, creep_along_walls},
    {"room-smooth", {room, G_N_ELEMENTS(room)}, film_room},
    {"sphere", {sphere, G_N_ELEMENTS(sphere)}, orbit_sphere},
};

const scene_tour *scene_find_tour(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tours); i++) {
        if (strcmp(tours[i].name, name) == 0) {
            return &tours[i];
        }
    }
    return NULL;
}
