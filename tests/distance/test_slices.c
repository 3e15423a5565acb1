/* Floor plans. */
#include "tests/distance/clearances.h"

#include <string.h>

/* The sample room from above, where y is up: the slice's x is the world's z, and its y the x. */
static svx_slice room_plan(double low, double high)
{
    return (svx_slice){.width = 100,
                       .height = 125,
                       .pose = {0, 1, 0, -2.48, 0, 0, 1, 0, 1, 0, 0, -2, 0, 0, 0, 1},
                       .low = low,
                       .high = high};
}

static size_t cell_at(double x, double z)
{
    return (size_t)(lround((z + 2) / ROOM_VOXEL) + 100 * lround((x + 2.48) / ROOM_VOXEL));
}

static svx_map *room_map(svx_map_desc desc)
{
    g_autoptr(GPtrArray) views = views_of_tour("room", 160, 120, 16);
    desc.struct_size = sizeof desc;
    desc.voxel_size = ROOM_VOXEL;
    desc.flags = SVX_MAP_FREE_SPACE;
    svx_map *map = new_map(desc);
    submit_all(map, views);
    return map;
}

/* Against the crossings and negative voxels within the band, dropped onto the plane. */
static void assert_matches_brute_force(svx_map *map, svx_slice slice, double tolerance)
{
    const double range = 20;
    g_autoptr(GArray) crossings = crossing_voxels(map, 1, true);
    g_autoptr(GArray) dropped = g_array_new(FALSE, FALSE, sizeof(vec3));
    const double *pose = slice.pose;
    const vec3 corner = vec3_scale((vec3){pose[3], pose[7], pose[11]}, 1 / ROOM_VOXEL);
    for (guint i = 0; i < crossings->len; i++) {
        const vec3 way = vec3_sub(g_array_index(crossings, vec3, i), corner);
        const double height = vec3_dot(way, vec3_turn(pose, (vec3){0, 0, 1}));
        const vec3 flat = {vec3_dot(way, vec3_turn(pose, (vec3){1, 0, 0})),
                           vec3_dot(way, vec3_turn(pose, (vec3){0, 1, 0})), 0};
        if (height > slice.low / ROOM_VOXEL - 0.5 && height < slice.high / ROOM_VOXEL + 0.5) {
            g_array_append_val(dropped, flat);
        }
    }
    assert_true(dropped->len > 100);
    g_autoptr(clearances) found = in_slice(map, FIELD(.range = range * ROOM_VOXEL), slice);
    for (size_t i = 0; i < found->count; i += 7) {
        const vec3 cell = voxel_in_box((svx_voxel_box){.size = {slice.width, slice.height, 1}}, i);
        assert_near(fabs(found->distance[i] / ROOM_VOXEL),
                    MIN(distance_to_nearest(dropped, cell) + 0.5, range), tolerance);
        assert_int_equal(found->distance[i] < 0, found->state[i] == SVX_STATE_OCCUPIED);
    }
}

TEST(a_plan_matches_brute_force_level_or_tilted)
{
    AUTO_MAP map = room_map((svx_map_desc){0});
    assert_matches_brute_force(map, room_plan(0.2, 0.6), 1e-3);
    assert_matches_brute_force(map, room_plan(0.28, 0.28), 1e-3);

    scene_camera plane = tiny_camera();
    scene_camera_look_at(&plane, (vec3){1.1, 0.3, -0.9}, (vec3){1.3, 1.3, -0.6});
    svx_slice tilted = {.width = 61, .height = 47, .low = -0.08, .high = 0.2};
    memcpy(tilted.pose, plane.pose, sizeof tilted.pose);
    assert_matches_brute_force(map, tilted, sqrt(0.5));
}

TEST(a_column_has_the_worst_state_of_its_layers)
{
    enum { LAYERS = 5 };
    AUTO_MAP map = room_map((svx_map_desc){0});
    scene_camera plane = tiny_camera();
    scene_camera_look_at(&plane, (vec3){2.1, 0.3, -1.9}, (vec3){2.3, 1.3, -1.6});
    for (int band = 0; band < 6; band++) {
        svx_slice slice = {.width = 120, .height = 120, .low = (LAYERS * band - 15) * ROOM_VOXEL};
        memcpy(slice.pose, plane.pose, sizeof slice.pose);
        slice.high = slice.low + (LAYERS - 1) * ROOM_VOXEL;
        g_autoptr(clearances) whole = in_slice(map, FIELD(.range = 2 * ROOM_VOXEL), slice);
        g_autofree uint8_t *expected = memset(g_malloc(whole->count), SVX_STATE_FREE, whole->count);
        for (int i = 0; i < LAYERS; i++) {
            slice.high = slice.low;
            g_autoptr(clearances) layer = in_slice(map, FIELD(.range = 2 * ROOM_VOXEL), slice);
            for (size_t cell = 0; cell < whole->count; cell++) {
                if (expected[cell] != SVX_STATE_OCCUPIED && layer->state[cell] != SVX_STATE_FREE) {
                    expected[cell] = layer->state[cell];
                }
            }
            slice.low += ROOM_VOXEL;
        }
        assert_non_null(memchr(expected, SVX_STATE_OCCUPIED, whole->count));
        assert_memory_equal(whole->state, expected, whole->count);
    }
}

TEST(the_floor_does_not_count_but_furniture_does)
{
    AUTO_MAP map = room_map((svx_map_desc){0});
    g_autoptr(clearances) low = in_slice(map, NULL, room_plan(0.12, 0.4));
    const size_t beside_table = cell_at(0.52, 0.04);
    assert_near(low->distance[beside_table], 0.52 - 0.246, 1.5 * ROOM_VOXEL);
    assert_near(gradient_of(low, beside_table).x, 1, 0.02);
    assert_int_equal(low->state[beside_table], SVX_STATE_FREE);
    assert_int_equal(low->state[cell_at(-0.2, 0.2)], SVX_STATE_OCCUPIED);
    assert_int_equal(low->state[cell_at(-1.96, 0)], SVX_STATE_OCCUPIED);
    assert_int_equal(low->state[cell_at(-2.4, 0)], SVX_STATE_UNKNOWN);

    g_autoptr(clearances) high = in_slice(map, NULL, room_plan(0.6, 0.68));
    assert_int_equal(high->state[cell_at(-0.2, 0.2)], SVX_STATE_FREE);
    assert_near(high->distance[beside_table], 0.04 + 0.774, ROOM_VOXEL); /* the sofa's arm */
    g_autoptr(clearances) tall = in_slice(map, NULL, room_plan(0.6, 3));
    assert_int_equal(tall->state[cell_at(-0.2, 0.2)],
                     SVX_STATE_UNKNOWN); /* no camera looks up there */
}

TEST(a_long_plan_has_no_seams_and_every_device_agrees)
{
    AUTO_MAP map = room_map((svx_map_desc){0});
    AUTO_MAP plain = room_map((svx_map_desc){PLAINEST});
    svx_slice slice = room_plan(0.2, 0.4);
    g_autoptr(clearances) expected = in_slice(plain, NULL, slice);
    const uint32_t lead = 4096 - 60; /* rows */
    slice.height += lead;
    slice.pose[3] -= lead * ROOM_VOXEL;
    g_autoptr(clearances) whole = in_slice(map, NULL, slice);
    const size_t skipped = (size_t)lead * slice.width;
    const clearances end = {expected->count, whole->distance + skipped, whole->gradient + skipped,
                            whole->state + skipped};
    assert_clearances_equal(&end, expected);
    assert_near(whole->distance[0], 50 * ROOM_VOXEL, 1e-6);
}

TEST(a_plan_of_nothing_is_unknown)
{
    AUTO_MAP map = NEW_ROOM_MAP();
    svx_slice slice = room_plan(0, 0.1);
    for (int far = 0; far < 2; far++) {
        g_autoptr(clearances) found = in_slice(map, FIELD(.range = 1), slice);
        for (size_t i = 0; i < found->count; i++) {
            assert_near(found->distance[i], 1, 1e-6);
            assert_int_equal(found->state[i], SVX_STATE_UNKNOWN);
        }
        submit_wall(map, tiny_camera(), WALL_DEPTH);
        slice.pose[3] = -1e308;
        slice.pose[7] = 1e12;
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plan_matches_brute_force_level_or_tilted),
        cmocka_unit_test(a_column_has_the_worst_state_of_its_layers),
        cmocka_unit_test(the_floor_does_not_count_but_furniture_does),
        cmocka_unit_test(a_long_plan_has_no_seams_and_every_device_agrees),
        cmocka_unit_test(a_plan_of_nothing_is_unknown),
    };
    return RIG_RUN(argc, argv, tests);
}
