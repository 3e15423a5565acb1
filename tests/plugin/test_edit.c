/* Erasing by shape, pruning, clearing and writing voxels. test_erase.c has erasing by key. */
#include "tests/plugin/buffers.h"
#include "tests/plugin/edits.h"
#include "tests/plugin/meshes.h"
#include "tests/plugin/replica.h"

static svx_map *new_room(void)
{
    g_autoptr(GPtrArray) views = room_views(8);
    svx_map *map = NEW_ROOM_MAP(.origin = {0.5, -0.25, 3});
    submit_all(map, views);
    return map;
}

TEST(a_box_erases_the_blocks_that_meet_it_or_all_others)
{
    const svx_box box = {{-1, -INFINITY, 0}, {0.7, 0.4, INFINITY}};
    for (svx_side side = SVX_SIDE_INSIDE; side <= SVX_SIDE_OUTSIDE; side++) {
        AUTO_MAP map = new_room();
        AUTO_LIST all = blocks_of(map, NULL, SVX_MEMORY_HOST);
        AUTO_LIST inside = blocks_of(map, &box, SVX_MEMORY_HOST);
        assert_in_range(inside->keys.count, 10, all->keys.count - 10);
        uint64_t erased = 0;
        assert_ok(edit_api->erase_box(map, &box, side, &erased, &last_error));
        AUTO_LIST left = blocks_of(map, NULL, SVX_MEMORY_HOST);
        assert_int_equal(erased + left->keys.count, all->keys.count);
        for (size_t i = 0; i < all->keys.count; i++) {
            const coord key = ((const coord *)all->keys.data)[i];
            assert_int_equal(has_key(left->keys, key), has_key(inside->keys, key) == side);
        }
        assert_exactness(map, false, false);
    }
}

TEST(a_ball_erases_the_blocks_within_its_radius_or_all_others)
{
    const svx_ball ball = {{0.3, 0.2, -0.4}, 0.9};
    const double block = 8 * ROOM_VOXEL;
    for (svx_side side = SVX_SIDE_INSIDE; side <= SVX_SIDE_OUTSIDE; side++) {
        AUTO_MAP map = new_room();
        const svx_map_info info = info_of(map);
        AUTO_LIST all = blocks_of(map, NULL, SVX_MEMORY_HOST);
        uint64_t erased = 0;
        assert_ok(edit_api->erase_ball(map, &ball, side, &erased, &last_error));
        assert_in_range(erased, 10, all->keys.count - 10);
        AUTO_LIST left = blocks_of(map, NULL, SVX_MEMORY_HOST);
        for (size_t i = 0; i < all->keys.count; i++) {
            const int32_t *key = (const int32_t *)all->keys.data + 3 * i;
            double distance = 0;
            for (int axis = 0; axis < 3; axis++) {
                const double low = info.origin[axis] + key[axis] * block;
                distance =
                    hypot(distance, CLAMP(ball.center[axis], low, low + block) - ball.center[axis]);
            }
            assert_int_equal(has_key(left->keys, (coord){key[0], key[1], key[2]}),
                             (distance <= ball.radius) == side);
        }
    }
}

TEST(erasing_nothing_keeps_a_map_exact)
{
    AUTO_MAP map = new_room();
    uint64_t erased = 1;
    assert_ok(edit_api->erase_ball(map, &(svx_ball){{90, 0, 0}, 1}, SVX_SIDE_INSIDE, &erased,
                                   &last_error));
    assert_ok(
        edit_api->erase_ball(map, &(svx_ball){{0}, INFINITY}, SVX_SIDE_OUTSIDE, NULL, &last_error));
    assert_int_equal(erased, 0);
    assert_exactness(map, true, true);
}

TEST(pruning_leaves_every_bit_of_the_mesh)
{
    for (uint32_t min_weight = 1; min_weight <= 2; min_weight++) {
        for (int subject = 0; subject < 2; subject++) {
            AUTO_MAP map = subject ? new_room() : new_map_after_steps(30);
            AUTO_MESH before = mesh_with(map, min_weight, SVX_MEMORY_HOST);
            const uint64_t blocks = info_of(map).blocks;
            uint64_t erased = 0;
            assert_ok(edit_api->prune(map, min_weight, &erased, &last_error));
            assert_in_range(erased, 1, blocks - 1);
            assert_int_equal(info_of(map).blocks, blocks - erased);
            AUTO_MESH after = mesh_with(map, min_weight, SVX_MEMORY_HOST);
            assert_meshes_equal(before, after);
            assert_ok(edit_api->prune(map, min_weight, &erased, &last_error));
            assert_int_equal(erased, 0);
        }
    }
}

TEST(memory_stays_flat_over_a_thousand_rounds_of_fusing_meshing_and_clearing)
{
    g_autoptr(view) seen = view_of_wall(tiny_camera(), WALL_DEPTH);
    g_autoptr(replica) viewer = replica_new(1, SVX_MEMORY_HOST);
    AUTO_MAP map = NEW_MAP(.initial_blocks = 64, .threads = 1);
    uint64_t warmed_up = 0;
    for (int round = 0; round < 1000; round++) {
        svx_frame frame = frame_of(seen);
        frame.pose[3] = 0.16 * round;
        submit(map, frame);
        replica_catch_up(viewer, map);
        assert_true(assert_replica_matches(viewer, map) > 0);
        assert_ok(edit_api->clear(map, &last_error));
        const svx_map_info info = info_of(map);
        assert_int_equal(info.blocks, 0);
        warmed_up = round == 10 ? info.host_bytes + info.device_bytes : warmed_up;
        assert_true(round < 10 || info.host_bytes + info.device_bytes <= warmed_up);
    }
    assert_int_equal(info_of(map).block_capacity, 64);
}

static svx_array copy_to(svx_memory memory, svx_array array)
{
    return array_new(memory, array.format, array.data, array.count, format_size(array.format));
}

TEST(what_is_read_can_be_written_to_another_map)
{
    AUTO_MAP source = new_room();
    g_autoptr(snapshot) original = snapshot_of(source);
    for (svx_memory memory = SVX_MEMORY_HOST; memory <= last_memory(); memory++) {
        AUTO_MAP map = NEW_ROOM_MAP(.initial_blocks = 8);
        const svx_array keys = copy_to(memory, original->keys);
        const svx_voxel_arrays voxels = {sizeof voxels,
                                         0,
                                         copy_to(memory, original->voxels.distance),
                                         copy_to(memory, original->voxels.weight),
                                         copy_to(memory, original->voxels.color),
                                         NULL};
        for (int times = 0; times < 2; times++) { /* it replaces, and does not add */
            assert_ok(edit_api->write_blocks(map, &keys, &voxels, &last_error));
        }
        array_free(keys);
        voxel_arrays_free(voxels);
        g_autoptr(snapshot) copy = snapshot_of(map);
        assert_arrays_equal(copy->keys, original->keys);
        assert_arrays_equal(copy->voxels.weight, original->voxels.weight);
        assert_arrays_equal(copy->voxels.color, original->voxels.color);
        for (size_t i = 0; i < copy->count; i++) {
            assert_near(snapshot_voxel(copy, i).distance, snapshot_voxel(original, i).distance,
                        1e-7);
        }
        assert_exactness(map, false, false);
    }
}

typedef struct two_blocks {
    coord keys[2];
    float distances[2 * SVX_BLOCK_VOXELS];
    uint16_t weights[2 * SVX_BLOCK_VOXELS];
} two_blocks;

static svx_status write_two(svx_map *map, two_blocks *given)
{
    const svx_array keys = host_array(given->keys, SVX_FORMAT_I32X3, 2);
    const svx_voxel_arrays voxels = {
        .struct_size = sizeof voxels,
        .distance = host_array(given->distances, SVX_FORMAT_F32, G_N_ELEMENTS(given->distances)),
        .weight = host_array(given->weights, SVX_FORMAT_U16, G_N_ELEMENTS(given->weights))};
    return edit_api->write_blocks(map, &keys, &voxels, &last_error);
}

TEST(written_voxels_are_held_to_the_limits_and_empty_blocks_go)
{
    two_blocks given = {{{-1, 0, 0}, {SVX_MAX_BLOCK_KEY, 2, 3}}, {INFINITY, -7, NAN}, {65535, 3}};
    AUTO_MAP map = NEW_MAP(.max_weight = 100);
    assert_ok(write_two(map, &given));
    g_autoptr(snapshot) copy = snapshot_of(map);
    assert_int_equal(copy->keys.count, 1);
    assert_int_equal(snapshot_voxel(copy, 0).weight, 100);
    assert_near(snapshot_voxel(copy, 0).distance, 0.04, 1e-7);
    assert_near(snapshot_voxel(copy, 1).distance, -0.04, 1e-7);
    assert_near(snapshot_voxel(copy, 2).distance, 0, 0);

    const svx_revision before = revision_of(map);
    given.weights[0] = given.weights[1] = 0;
    given.weights[SVX_BLOCK_VOXELS] = 1;
    assert_ok(write_two(map, &given));
    AUTO_CHANGES changes = changes_since(map, before, SVX_MEMORY_HOST);
    assert_arrays_equal(changes->removed, host_array(&given.keys[0], SVX_FORMAT_I32X3, 1));
    assert_arrays_equal(changes->added, host_array(&given.keys[1], SVX_FORMAT_I32X3, 1));
}

TEST(bad_edits_are_refused_and_change_nothing)
{
    g_autoptr(view) seen = view_of_patch(WALL_DEPTH);
    AUTO_MAP map = NEW_MAP(.max_blocks = 3);
    fuse(map, frame_of(seen));
    const uint64_t digest = digest_of(map);
    two_blocks given = {{{5, 0, 0}, {6, 0, 0}}, {0}, {1}};
    assert_fails(write_two(map, &given), SVX_ERROR_MEMORY, "max_blocks");
    assert_refused_after(given, keys[1].x = 5, write_two(map, &changed), "repeat");
    assert_refused_after(given, keys[1].z = INT32_MIN, write_two(map, &changed), "range");
    assert_refused_after(given, distances[0] = NAN, write_two(map, &changed), "NaN");
    const svx_array keys = host_array(given.keys, SVX_FORMAT_I32X3, 2);
    const svx_voxel_arrays none = {.struct_size = sizeof none};
    assert_refused(edit_api->write_blocks(map, &keys, &none, &last_error), "distance.data");

    svx_ball ball = {{0}, 9};
    assert_refused(edit_api->erase_ball(map, &ball, 2, NULL, &last_error), "side");
    assert_refused_after(ball, radius = -1,
                         edit_api->erase_ball(map, &changed, SVX_SIDE_OUTSIDE, NULL, &last_error),
                         "radius");
    assert_refused_after(ball, center[2] = NAN,
                         edit_api->erase_ball(map, &changed, SVX_SIDE_OUTSIDE, NULL, &last_error),
                         "center");
    assert_refused(edit_api->prune(map, 65536, NULL, &last_error), "min_weight");
    assert_refused(edit_api->decay(map, 1.01, &last_error), "factor");
    assert_refused(edit_api->decay(map, NAN, &last_error), "factor");
    assert_refused(edit_api->set_forgetting(map, 65536, 0, &last_error), "max_weight");
    assert_refused(edit_api->set_forgetting(map, 0, 2, &last_error), "carve");
    AUTO_RAW held = raw_view_of(map);
    assert_refused(edit_api->clear(map, &last_error), "raw view");
    assert_int_equal(digest_of(map), digest);
    assert_exactness(map, true, true);
}

TEST(a_voxel_without_colour_is_written_back_without)
{
    g_autoptr(view) seen = view_of_patch(WALL_DEPTH);
    AUTO_MAP map = NEW_MAP();
    submit(map, without_color(frame_of(seen)));
    g_autoptr(snapshot) copy = snapshot_of(map);
    assert_ok(edit_api->write_blocks(map, &copy->keys, &copy->voxels, &last_error));
    submit(map, frame_of(seen));
    AUTO_MESH mesh = mesh_of(map);
    assert_one_color(mesh, wall_color);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_erases_the_blocks_that_meet_it_or_all_others),
        cmocka_unit_test(a_ball_erases_the_blocks_within_its_radius_or_all_others),
        cmocka_unit_test(erasing_nothing_keeps_a_map_exact),
        cmocka_unit_test(pruning_leaves_every_bit_of_the_mesh),
        cmocka_unit_test(memory_stays_flat_over_a_thousand_rounds_of_fusing_meshing_and_clearing),
        cmocka_unit_test(what_is_read_can_be_written_to_another_map),
        cmocka_unit_test(written_voxels_are_held_to_the_limits_and_empty_blocks_go),
        cmocka_unit_test(bad_edits_are_refused_and_change_nothing),
        cmocka_unit_test(a_voxel_without_colour_is_written_back_without),
    };
    return RIG_RUN(argc, argv, tests);
}
