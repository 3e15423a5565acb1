/* The blocks in a camera's view, against brute force. */
#include "tests/plugin/casts.h"
#include "tests/plugin/subjects.h"

#define BLOCK 0.25 /* metres */

enum { SIDES = 6 };

static svx_map *new_room(void)
{
    g_autoptr(GPtrArray) views = views_of_tour("room", 80, 60, 8);
    svx_map *map = NEW_MAP(.voxel_size = BLOCK / SVX_BLOCK_EDGE);
    submit_all(map, views);
    return map;
}

/* A bit for each side of the frustum that the point is more than `margin` metres beyond. */
static unsigned sides_passed(const svx_camera *camera, vec3 point, double margin)
{
    const double *m = camera->pose;
    const vec3 offset = vec3_sub(point, (vec3){m[3], m[7], m[11]});
    const double x = vec3_dot(offset, (vec3){m[0], m[4], m[8]});
    const double y = vec3_dot(offset, (vec3){m[1], m[5], m[9]});
    const double z = vec3_dot(offset, (vec3){m[2], m[6], m[10]});
    const double beyond[SIDES] = {z * (-0.5 - camera->cx) / camera->fx - x,
                                  x - z * (camera->width - 0.5 - camera->cx) / camera->fx,
                                  z * (-0.5 - camera->cy) / camera->fy - y,
                                  y - z * (camera->height - 0.5 - camera->cy) / camera->fy,
                                  camera->min_depth - z,
                                  camera->max_depth > 0 ? z - camera->max_depth : -INFINITY};
    unsigned sides = 0;
    for (int side = 0; side < SIDES; side++) {
        sides |= (unsigned)(beyond[side] > margin) << side;
    }
    return sides;
}

typedef enum { INSIDE, NEAR_AN_EDGE, OUTSIDE } verdict;

static verdict judge(const svx_camera *camera, coord key)
{
    enum { STEPS = 5 };
    unsigned passed_by_all = ~0U;
    for (int i = 0; i < STEPS * STEPS * STEPS; i++) {
        coord step = {i % STEPS, i / STEPS % STEPS, i / STEPS / STEPS};
        vec3 within = vec3_scale((vec3){step.x, step.y, step.z}, 1.0 / (STEPS - 1));
        vec3 point = vec3_scale(vec3_add((vec3){key.x, key.y, key.z}, within), BLOCK);
        if (sides_passed(camera, point, -1e-4) == 0) {
            return INSIDE;
        }
        passed_by_all &= sides_passed(camera, point, BLOCK / SVX_BLOCK_EDGE);
    }
    return passed_by_all ? OUTSIDE : NEAR_AN_EDGE;
}

/* Adds to the counts of listed blocks, by their verdict. */
static void check_view(svx_map *map, svx_camera camera, size_t counts[3])
{
    AUTO_LIST all = blocks_of(map, NULL, SVX_MEMORY_HOST);
    AUTO_LIST list = blocks_in_view(map, camera, SVX_MEMORY_HOST);
    g_autoptr(GArray) listed = g_array_new(FALSE, FALSE, sizeof(coord));
    for (size_t i = 0; i < all->keys.count; i++) {
        coord key = ((const coord *)all->keys.data)[i];
        verdict place = judge(&camera, key);
        if (has_key(list->keys, key)) {
            g_array_append_val(listed, key);
            counts[place]++;
        } else {
            assert_int_not_equal(place, INSIDE);
        }
    }
    AUTO_LIST again = blocks_in_view(map, camera, last_memory());
    assert_array_is(again->keys, SVX_FORMAT_I32X3, last_memory());
    assert_arrays_equal(again->keys, keys_in(listed));
    assert_int_equal(list->keys.count, listed->len);
}

TEST(no_block_in_view_is_missed_and_few_others_are_listed)
{
    AUTO_MAP map = new_room();
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    size_t counts[3] = {0};
    for (int pose = 0; pose < 24; pose++) {
        vec3 eye = random_point(random, pose % 2 ? 1 : 4);
        svx_camera camera =
            camera_of(camera_at(scene_camera_of_size(16, 12), eye, random_point(random, 1)));
        camera.fx *= g_rand_double_range(random, 0.3, 3);
        camera.cx += g_rand_double_range(random, -10, 10);
        camera.cy += g_rand_double_range(random, -10, 10);
        camera.min_depth = pose % 3 ? 0 : g_rand_double_range(random, 0, 2);
        camera.max_depth = pose % 4 ? 0 : g_rand_double_range(random, 2, 5);
        check_view(map, camera, counts);
    }
    assert_true(counts[INSIDE] > 2000);
    assert_in_range(counts[NEAR_AN_EDGE], 0, counts[INSIDE] / 10);
    assert_int_equal(counts[OUTSIDE], 0);
}

/* Such a frustum can pass through a block without holding any of its corners. */
TEST(a_needle_of_a_view_lists_the_blocks_that_it_pierces)
{
    AUTO_MAP map = new_room();
    AUTO_LIST all = blocks_of(map, NULL, SVX_MEMORY_HOST);
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    size_t pierced = 0;
    for (int pose = 0; pose < 50; pose++) {
        vec3 eye = random_point(random, 2);
        scene_camera camera = camera_at(zoomed_camera(1, 1, 10000), eye, random_point(random, 1));
        AUTO_LIST list = blocks_in_view(map, camera_of(camera), SVX_MEMORY_HOST);
        assert_in_range(list->keys.count, 0, 60);
        for (int centimetres = 0; centimetres < 600; centimetres++) {
            vec3 at =
                vec3_scale(scene_camera_unproject(&camera, 0, 0, centimetres / 100.0), 1 / BLOCK);
            coord key = {(int32_t)floor(at.x), (int32_t)floor(at.y), (int32_t)floor(at.z)};
            assert_int_equal(has_key(list->keys, key), has_key(all->keys, key));
            pierced += has_key(all->keys, key);
        }
    }
    assert_true(pierced > 1000);
}

static size_t count_in_view(svx_map *map, vec3 eye, vec3 target)
{
    AUTO_LIST list =
        blocks_in_view(map, camera_of(camera_at(vga_camera(), eye, target)), last_memory());
    return list->keys.count;
}

TEST(a_view_from_far_away_has_every_block_or_none)
{
    const vec3 eye = {3000, -2000, 5000};
    AUTO_MAP map = new_room();
    assert_int_equal(count_in_view(map, eye, (vec3){0}), info_of(map).blocks);
    assert_int_equal(count_in_view(map, eye, vec3_scale(eye, 2)), 0);
    erase_within(map, NULL);
    assert_int_equal(count_in_view(map, eye, (vec3){0}), 0);
    AUTO_MAP empty = NEW_MAP();
    assert_int_equal(count_in_view(empty, eye, (vec3){0}), 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_block_in_view_is_missed_and_few_others_are_listed),
        cmocka_unit_test(a_needle_of_a_view_lists_the_blocks_that_it_pierces),
        cmocka_unit_test(a_view_from_far_away_has_every_block_or_none),
    };
    return RIG_RUN(argc, argv, tests);
}
