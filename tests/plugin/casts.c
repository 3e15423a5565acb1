#include "tests/plugin/casts.h"

hits hits_new(size_t count, placement place)
{
    const size_t gaps = place.gaps;
    return (hits){.struct_size = sizeof(hits),
                  .depth = array_new(place.output, SVX_FORMAT_F32, NULL, count, 4 * gaps),
                  .position = array_new(place.output, SVX_FORMAT_F32X3, NULL, count, 4 * gaps),
                  .normal = array_new(place.output, SVX_FORMAT_F32X3, NULL, count, 8 * gaps),
                  .color = array_new(place.output, SVX_FORMAT_RGB8, NULL, count, gaps)};
}

void hits_clear(hits *found)
{
    array_free(found->depth);
    array_free(found->position);
    array_free(found->normal);
    array_free(found->color);
}

hits raycast_with(svx_map *map, svx_camera camera, uint32_t min_weight, placement place)
{
    hits found = hits_new((size_t)camera.width * camera.height, place);
    found.min_weight = min_weight;
    assert_ok(view_api->raycast(map, &camera, &found, &last_error));
    return found;
}

hits raycast_of(svx_map *map, scene_camera camera)
{
    return raycast_with(map, camera_of(camera), 0, (placement){0});
}

hits cast_with(svx_map *map, const ray *rays, size_t count, ray_options options)
{
    g_autofree vec3 *origins = g_new(vec3, count);
    g_autofree vec3 *directions = g_new(vec3, count);
    for (size_t i = 0; i < count; i++) {
        origins[i] = rays[i].origin;
        directions[i] = rays[i].direction;
    }
    const placement place = options.place;
    const svx_rays given = {.struct_size = sizeof given,
                            .origins = vectors_new(place.input, origins, count, place.gaps),
                            .directions =
                                vectors_new(place.input, directions, count, 2 * place.gaps),
                            .max_range = options.max_range};
    hits found = hits_new(count, place);
    found.min_weight = options.min_weight;
    assert_ok(view_api->cast_rays(map, &given, &found, &last_error));
    array_free(given.origins);
    array_free(given.directions);
    return found;
}

ray *rays_of(scene_camera camera)
{
    ray *rays = g_new(ray, (size_t)camera.width * camera.height);
    const vec3 eye = scene_camera_unproject(&camera, 0, 0, 0);
    for (uint32_t v = 0; v < camera.height; v++) {
        for (uint32_t u = 0; u < camera.width; u++) {
            vec3 ahead = scene_camera_unproject(&camera, u, v, 1);
            rays[(size_t)v * camera.width + u] = (ray){eye, vec3_sub(ahead, eye)};
        }
    }
    return rays;
}

hit hit_at(const hits *found, size_t index)
{
    hit one = {.depth = ((const float *)found->depth.data)[index],
               .position = vector_at(found->position, index),
               .normal = vector_at(found->normal, index),
               .rgb = (const uint8_t *)found->color.data + 3 * index};
    one.found = vec3_length(one.normal) != 0;
    if (one.found) {
        assert_near(vec3_length(one.normal), 1, 1e-5);
    } else {
        assert_true(one.depth == 0 && vec3_length(one.position) == 0);
        assert_int_equal(one.rgb[0] | one.rgb[1] | one.rgb[2], 0);
    }
    return one;
}

size_t count_hits(const hits *found)
{
    size_t count = 0;
    for (size_t i = 0; i < found->depth.count; i++) {
        count += hit_at(found, i).found;
    }
    return count;
}

void assert_all_at_depth(const hits *found, double depth)
{
    for (size_t i = 0; i < found->depth.count; i++) {
        hit one = hit_at(found, i);
        assert_near(one.depth, depth, 1e-4);
        assert_int_equal(one.found, depth > 0);
    }
}

void assert_hits_equal(const hits *a, const hits *b)
{
    assert_arrays_equal(a->depth, b->depth);
    assert_arrays_equal(a->position, b->position);
    assert_arrays_equal(a->normal, b->normal);
    assert_arrays_equal(a->color, b->color);
}
