/* Erasing blocks. */
#include "tests/plugin/buffers.h"
#include "tests/plugin/subjects.h"

static const svx_box front = {{-INFINITY, -INFINITY, 0}, {INFINITY, INFINITY, 1.5}};

/* Two walls, or only the back one. */
static svx_map *new_walls(bool with_front)
{
    svx_map *map = NEW_MAP(.voxel_size = 0.02);
    if (with_front) {
        submit_wall(map, scene_camera_of_size(80, 60), WALL_DEPTH);
    }
    submit_wall(map, scene_camera_of_size(80, 60), BACK_WALL_DEPTH);
    return map;
}

TEST(keys_repeated_and_absent_in_any_memory_and_stride)
{
    AUTO_MAP expected = new_walls(false);
    for (uint32_t i = 0; i < placement_count() && i < 4; i++) {
        AUTO_MAP map = new_walls(true);
        AUTO_LIST list = blocks_of(map, &front, SVX_MEMORY_HOST);
        g_autofree coord *mixed = mix_with_absent_keys(list->keys);
        g_autoptr(GArray) repeated = g_array_new(FALSE, FALSE, sizeof(coord));
        for (int copy = 0; copy < 3; copy++) {
            g_array_append_vals(repeated, mixed, 2 * (guint)list->keys.count);
        }
        placement place = placement_number(i);
        svx_array keys =
            array_new(place.input, SVX_FORMAT_I32X3, repeated->data, repeated->len, 4 * place.gaps);
        assert_int_equal(erase_keys(map, keys), list->keys.count);
        assert_int_equal(erase_keys(map, keys), 0);
        array_free(keys);

        assert_maps_equal(map, expected);
        svx_map_info info = info_of(map);
        svx_map_info expected_info = info_of(expected);
        assert_int_equal(info.blocks, expected_info.blocks);
        assert_memory_equal(&info.bounds, &expected_info.bounds, sizeof info.bounds);
    }
}

TEST(an_absent_key_erases_no_block_with_the_same_low_bits)
{
    AUTO_MAP map = new_walls(true);
    uint64_t digest = digest_of(map);
    AUTO_LIST list = blocks_of(map, NULL, SVX_MEMORY_HOST);
    g_autofree coord *mixed = mix_with_absent_keys(list->keys);
    const svx_array absent = {mixed + 1, SVX_MEMORY_HOST, SVX_FORMAT_I32X3, list->keys.count,
                              2 * sizeof(coord)};
    assert_int_equal(erase_keys(map, absent), 0);
    assert_int_equal(erase_keys(map, host_array(NULL, SVX_FORMAT_I32X3, 0)), 0);
    assert_int_equal(digest_of(map), digest);
}

TEST(erasing_everything_leaves_an_empty_map)
{
    AUTO_MAP map = new_walls(true);
    AUTO_MAP empty = NEW_MAP(.voxel_size = 0.02);
    assert_int_equal(erase_block(empty, (coord){0, 0, 0}), 0);
    AUTO_LIST list = blocks_of(map, NULL, SVX_MEMORY_HOST);
    assert_ok(edit_api->erase_blocks(map, &list->keys, NULL, &last_error));
    assert_maps_equal(map, empty);
    svx_map_info info = info_of(map);
    assert_int_equal(info.blocks, 0);
    assert_memory_equal(&info.bounds, &(svx_box){0}, sizeof(svx_box));
}

TEST(queued_frames_go_in_first_and_later_ones_start_from_zero)
{
    AUTO_MAP expected = new_walls(true);
    AUTO_LIST list = blocks_of(expected, &front, SVX_MEMORY_HOST);
    AUTO_MAP map = new_walls(true);
    g_autoptr(view) seen = view_of_wall(scene_camera_of_size(80, 60), WALL_DEPTH);
    submit(map, frame_of(seen));
    assert_int_equal(erase_keys(map, list->keys), list->keys.count);
    assert_int_equal(fuse(map, frame_of(seen)).blocks_new, list->keys.count);
    assert_maps_equal(map, expected);
}

/* Each patch has blocks that are touched but not observed, whose room must come back too. */
TEST(freed_room_is_used_again)
{
    enum { LIMIT = 150 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    AUTO_MAP map = NEW_HISTORY_MAP(.max_blocks = LIMIT);
    uint64_t erased = 0;
    for (int round = 0; round < 100; round++) {
        g_autoptr(view) seen = random_patch(random);
        seen->camera.pose[3] += round;
        fuse(map, frame_of(seen));
        if (round % 20 == 19) {
            AUTO_MAP expected = NEW_HISTORY_MAP();
            submit(expected, frame_of(seen));
            assert_maps_equal(map, expected);
        }
        erased += erase_within(map, NULL);
    }
    assert_true(erased > 10 * LIMIT);
}

TEST(a_refused_frame_fits_after_an_erasure)
{
    g_autoptr(view) near = view_of_wall(scene_camera_of_size(80, 60), WALL_DEPTH);
    g_autoptr(view) far = view_of_wall(scene_camera_of_size(80, 60), BACK_WALL_DEPTH);
    AUTO_MAP expected = NEW_MAP(.voxel_size = 0.02);
    uint64_t needed = fuse(expected, frame_of(far)).blocks_touched;
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.02, .max_blocks = needed + needed / 8);
    fuse(map, frame_of(near));
    submit(map, frame_of(far));
    assert_fails(api->flush(map, &last_error), SVX_ERROR_MEMORY, "max_blocks|room");
    erase_within(map, NULL);
    fuse(map, frame_of(far));
    assert_maps_equal(map, expected);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_repeated_and_absent_in_any_memory_and_stride),
        cmocka_unit_test(an_absent_key_erases_no_block_with_the_same_low_bits),
        cmocka_unit_test(erasing_everything_leaves_an_empty_map),
        cmocka_unit_test(queued_frames_go_in_first_and_later_ones_start_from_zero),
        cmocka_unit_test(freed_room_is_used_again),
        cmocka_unit_test(a_refused_frame_fits_after_an_erasure),
    };
    return RIG_RUN(argc, argv, tests);
}
