/* Raycasts, and what they hit. */
#ifndef TESTS_PLUGIN_CASTS_H
#define TESTS_PLUGIN_CASTS_H

#include "tests/plugin/buffers.h"
#include "tests/plugin/views.h"

typedef svx_cast_desc hits; /* one that owns its arrays */

hits hits_new(size_t count, placement place);
void hits_clear(hits *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hits, hits_clear)

hits raycast_with(svx_map *map, svx_camera camera, uint32_t min_weight, placement place);
hits raycast_of(svx_map *map, scene_camera camera);

typedef struct ray {
    vec3 origin, direction;
} ray;

typedef struct ray_options {
    double max_range; /* metres */
    uint32_t min_weight;
    placement place;
} ray_options;

/* Takes fields of ray_options. */
#define CAST(map, rays, count, ...) cast_with(map, rays, count, (ray_options){__VA_ARGS__})
hits cast_with(svx_map *map, const ray *rays, size_t count, ray_options options);

/* A ray for each pixel, which advances by one in depth. For g_free. */
ray *rays_of(scene_camera camera);

typedef struct hit {
    bool found;
    double depth; /* metres */
    vec3 position, normal;
    const uint8_t *rgb;
} hit;

/* These need unpadded host memory. They fail unless a miss is all zero, and a hit has a normal of
 * unit length. */
hit hit_at(const hits *found, size_t index);
size_t count_hits(const hits *found);

/* Every ray has that depth, to 0.1 mm. Zero stands for a miss. */
void assert_all_at_depth(const hits *found, double depth);

void assert_hits_equal(const hits *a, const hits *b); /* in any placement */

#endif
