/* The map's own buffers, as one thread sees them. test_threads.c has the writers that wait. */
#include "tests/plugin/outputs.h"
#include "tests/plugin/subjects.h"

#define HELD "raw|view"

static void check_color(uint64_t sums, const uint8_t rgb[3])
{
    const double count = (double)(sums >> 54);
    for (int channel = 0; channel < 3; channel++) {
        double sum = (double)(sums >> 18 * channel & 0x3FFFF);
        assert_near(rgb[channel], count > 0 ? sum / count : 0, 0.501);
    }
}

/* The padding of `active` holds other things, so it is read along with the flags. */
static uint32_t *read_active(svx_array active)
{
    const size_t step = active.stride / sizeof(uint32_t);
    const size_t words = active.count ? (active.count - 1) * step + 1 : 0;
    uint32_t *flags = array_read((svx_array){active.data, active.memory, active.format, words, 0});
    for (size_t row = 0; row < active.count; row++) {
        flags[row] = flags[row * step];
    }
    return flags;
}

static void check_layout(const svx_raw_view *raw)
{
    assert_int_equal(raw->struct_size, sizeof *raw);
    assert_true(raw->active.format == SVX_FORMAT_U32 && raw->active.memory == last_memory());
    assert_array_is(raw->keys, SVX_FORMAT_I32X3, last_memory());
    assert_array_is(raw->tsdf, SVX_FORMAT_I32, last_memory());
    assert_array_is(raw->weight, SVX_FORMAT_U16, last_memory());
    assert_array_is(raw->color, SVX_FORMAT_U64, last_memory());
    assert_int_equal(raw->keys.count, raw->active.count);
    assert_int_equal(raw->tsdf.count, raw->keys.count * SVX_BLOCK_VOXELS);
    assert_int_equal(raw->weight.count, raw->tsdf.count);
    assert_true(raw->color.count == 0 || raw->color.count == raw->tsdf.count);
}

static void assert_decodes_to(const svx_raw_view *raw, const snapshot *copy)
{
    check_layout(raw);
    g_autofree uint32_t *active = read_active(raw->active);
    g_autofree coord *keys = array_read(raw->keys);
    g_autofree int32_t *tsdf = array_read(raw->tsdf);
    g_autofree uint16_t *weight = array_read(raw->weight);
    g_autofree uint64_t *color = array_read(raw->color);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(coord));
    for (size_t row = 0; row < raw->keys.count; row++) {
        assert_in_range(active[row], 0, 1);
        if (!active[row]) {
            continue;
        }
        const coord key = keys[row];
        g_array_append_val(found, key);
        for (int i = 0; i < SVX_BLOCK_VOXELS; i++) {
            const size_t at = row * SVX_BLOCK_VOXELS + (size_t)i;
            voxel expected = snapshot_find(copy, voxel_in_block(key, i));
            assert_int_equal(weight[at], expected.weight);
            assert_near(tsdf[at] * raw->meters_per_unit / MAX(weight[at], 1), expected.distance,
                        1e-7);
            check_color(raw->color.count ? color[at] : 0, expected.rgb);
        }
    }
    g_array_sort(found, compare_keys);
    assert_arrays_equal(keys_in(found), copy->keys);
}

static void check_view_of(svx_map *map)
{
    AUTO_RAW raw = raw_view_of(map);
    g_autoptr(snapshot) copy = snapshot_of(map);
    assert_int_equal(raw->revision, revision_of(map));
    assert_decodes_to(raw, copy);
}

TEST(a_view_decodes_to_the_blocks_throughout_a_history)
{
    AUTO_MAP map = NEW_HISTORY_MAP(.initial_blocks = 1);
    for (uint32_t step = 0; step < 24; step++) {
        check_view_of(map);
        take_step(map, step, NULL);
    }
}

TEST(a_view_of_a_map_without_color_has_none)
{
    AUTO_MAP map = new_two_walls(SVX_MAP_NO_COLOR);
    check_view_of(map);
    AUTO_RAW raw = raw_view_of(map);
    assert_int_equal(raw->color.count, 0);
}

TEST(a_view_outlives_its_map)
{
    svx_map *map = new_map_after_steps(10);
    g_autoptr(snapshot) copy = snapshot_of(map);
    AUTO_RAW raw = raw_view_of(map);
    api->destroy_map(map);
    AUTO_MAP successor = new_two_walls(0); /* would take over memory that was given back */
    assert_ok(api->flush(successor, &last_error));
    assert_decodes_to(raw, copy);
}

TEST(every_read_goes_on_and_leaves_the_view_as_it_is)
{
    AUTO_MAP map = new_map_after_steps(20);
    AUTO_MAP same = new_map_after_steps(20);
    g_autoptr(snapshot) copy = snapshot_of(same);
    AUTO_RAW raw = raw_view_of(map);
    assert_ok(api->flush(map, &last_error));
    report_of(map, 1);
    assert_maps_equal(map, same);
    assert_outputs_equal(&(followed_map){.map = map}, &(followed_map){.map = same}, 0);
    assert_decodes_to(raw, copy);
}

static void assert_writes_are_refused(svx_map *map, svx_frame frame, svx_array keys)
{
    assert_refused(api->integrate(map, &frame, NULL, &last_error), HELD);
    assert_refused(edit_api->erase_blocks(map, &keys, NULL, &last_error), HELD);
}

TEST(the_holder_cannot_write_until_its_last_view_is_released)
{
    g_autoptr(view) seen = view_of_wall(tiny_camera(), WALL_DEPTH);
    AUTO_MAP map = NEW_MAP();
    AUTO_MAP other = NEW_MAP();
    submit(map, frame_of(seen));
    AUTO_LIST list = blocks_of(map, NULL, SVX_MEMORY_HOST);
    const svx_raw_view *first = raw_view_of(map);
    const svx_raw_view *second = raw_view_of(map);
    assert_writes_are_refused(map, frame_of(seen), list->keys);
    api->release(first);
    assert_writes_are_refused(map, frame_of(seen), list->keys);
    submit(other, frame_of(seen));
    assert_maps_equal(map, other);

    api->release(second);
    assert_int_equal(submit(map, frame_of(seen)), 2);
    assert_int_equal(erase_keys(map, list->keys), list->keys.count);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_view_decodes_to_the_blocks_throughout_a_history),
        cmocka_unit_test(a_view_of_a_map_without_color_has_none),
        cmocka_unit_test(a_view_outlives_its_map),
        cmocka_unit_test(every_read_goes_on_and_leaves_the_view_as_it_is),
        cmocka_unit_test(the_holder_cannot_write_until_its_last_view_is_released),
    };
    return RIG_RUN(argc, argv, tests);
}
