/* Counting, listing, finding and reading blocks; bounds; the digest. */
#include "tests/plugin/buffers.h"
#include "tests/plugin/views.h"
#include "tests/plugin/voxels.h"

#include <string.h>

#define BLOCK 0.125 /* metres; a power of two, so that boxes can end exactly on a border */

/* The sphere lies round the origin, so its keys have every sign. */
static svx_map *new_sphere_map(void)
{
    g_autoptr(GPtrArray) views = views_of_tour("sphere", 80, 60, 5);
    svx_map *map = NEW_MAP(.voxel_size = BLOCK / SVX_BLOCK_EDGE);
    submit_all(map, views);
    return map;
}

static uint64_t count_in(svx_map *map, const svx_box *box)
{
    uint64_t count = UINT64_MAX;
    assert_ok(api->count_blocks(map, box, &count, &last_error));
    return count;
}

static bool meets(coord key, const svx_box *box)
{
    bool met = true;
    for (int axis = 0; axis < 3; axis++) {
        double low = BLOCK * vec3_at((vec3){key.x, key.y, key.z}, axis);
        met = met && low <= box->max[axis] && low + BLOCK > box->min[axis];
    }
    return met;
}

TEST(the_list_is_sorted_and_holds_only_observed_blocks)
{
    AUTO_MAP map = new_sphere_map();
    g_autoptr(snapshot) copy = snapshot_of(map);
    const coord *keys = copy->keys.data;
    assert_true(copy->keys.count > 50);
    assert_int_equal(count_in(map, NULL), copy->keys.count);
    assert_int_equal(info_of(map).blocks, copy->keys.count);
    for (size_t block = 0; block < copy->keys.count; block++) {
        assert_true(block == 0 || compare_keys(&keys[block - 1], &keys[block]) < 0);
        unsigned observations = 0;
        for (size_t i = 0; i < SVX_BLOCK_VOXELS; i++) {
            observations += snapshot_voxel(copy, block * SVX_BLOCK_VOXELS + i).weight;
        }
        assert_true(observations > 0);
    }
}

TEST(a_box_selects_the_blocks_that_it_meets)
{
    const svx_box boxes[] = {
        {{-0.1, -0.3, 0.01}, {0.2, 0.1, 0.3}},
        {{-BLOCK, 0, -2 * BLOCK}, {BLOCK, 2 * BLOCK, 0}},
        {{0.24, 0, 0}, {0.24, 0, 0}},
        {{-INFINITY, -INFINITY, -1e-9}, {INFINITY, -1e-9, INFINITY}},
        {{-1e300, -1e300, -1e300}, {1e300, 1e300, 1e300}},
        {{1e30, 0, 0}, {INFINITY, 1, 1}},
        {{5, 5, 5}, {6, 6, 6}},
    };
    AUTO_MAP map = new_sphere_map();
    AUTO_LIST all = blocks_of(map, NULL, SVX_MEMORY_HOST);
    const coord *keys = all->keys.data;
    g_autofree coord *met = g_new(coord, all->keys.count);
    for (size_t box = 0; box < G_N_ELEMENTS(boxes); box++) {
        svx_array expected = {.data = met, .format = SVX_FORMAT_I32X3};
        for (size_t i = 0; i < all->keys.count; i++) {
            met[expected.count] = keys[i];
            expected.count += meets(keys[i], &boxes[box]);
        }
        assert_int_equal(count_in(map, &boxes[box]), expected.count);
        for (svx_memory memory = SVX_MEMORY_HOST; memory <= last_memory(); memory++) {
            AUTO_LIST list = blocks_of(map, &boxes[box], memory);
            assert_arrays_equal(list->keys, expected);
        }
    }
}

TEST(a_list_outlives_its_map)
{
    for (svx_memory memory = SVX_MEMORY_HOST; memory <= last_memory(); memory++) {
        svx_map *map = new_sphere_map();
        g_autoptr(snapshot) copy = snapshot_of(map);
        AUTO_LIST list = blocks_of(map, NULL, memory);
        api->destroy_map(map);
        assert_int_equal(list->struct_size, sizeof *list);
        assert_int_equal(list->keys.memory, memory);
        assert_arrays_equal(list->keys, copy->keys);
    }
}

static void check_found(svx_map *map, svx_array keys, svx_memory memory, size_t gaps)
{
    svx_array found = array_new(memory, SVX_FORMAT_U8, NULL, keys.count, gaps);
    assert_ok(api->find_blocks(map, &keys, &found, &last_error));
    g_autofree uint8_t *flags = array_read(found);
    for (size_t i = 0; i < keys.count; i++) {
        assert_int_equal(flags[i], i % 2 == 0);
    }
    array_free(found);
}

static void assert_every_other_block_is(svx_array read, svx_array expected)
{
    static const uint8_t zeros[SVX_BLOCK_VOXELS * sizeof(float)];
    size_t size = SVX_BLOCK_VOXELS * format_size(read.format);
    g_autofree uint8_t *bytes = array_read(read);
    for (size_t i = 0; i < expected.count / SVX_BLOCK_VOXELS; i++) {
        assert_true(memcmp(bytes + 2 * i * size, (uint8_t *)expected.data + i * size, size) == 0);
        assert_true(memcmp(bytes + (2 * i + 1) * size, zeros, size) == 0);
    }
}

static void check_read(svx_map *map, svx_array keys, svx_voxel_arrays voxels, const snapshot *copy)
{
    assert_ok(api->read_blocks(map, &keys, &voxels, &last_error));
    assert_every_other_block_is(voxels.distance, copy->voxels.distance);
    assert_every_other_block_is(voxels.weight, copy->voxels.weight);
    assert_every_other_block_is(voxels.color, copy->voxels.color);
    voxel_arrays_free(voxels);
}

TEST(keys_present_and_absent_in_any_memory_and_stride)
{
    AUTO_MAP map = new_sphere_map();
    g_autoptr(snapshot) copy = snapshot_of(map);
    g_autofree coord *mixed = mix_with_absent_keys(copy->keys);
    size_t count = 2 * copy->keys.count;
    for (uint32_t i = 0; i < placement_count(); i++) {
        placement place = placement_number(i);
        svx_array keys = array_new(place.input, SVX_FORMAT_I32X3, mixed, count, 4 * place.gaps);
        check_found(map, keys, place.output, place.gaps);
        check_read(map, keys, voxel_arrays_new(place.output, 2 * copy->count, place.gaps), copy);
        array_free(keys);
    }
}

TEST(arrays_may_be_left_out_or_interleaved)
{
    typedef struct {
        float distance;
        uint16_t weight, untouched;
    } record;
    AUTO_MAP map = new_sphere_map();
    g_autoptr(snapshot) copy = snapshot_of(map);
    g_autofree record *records = g_new(record, copy->count);
    memset(records, FILLER, copy->count * sizeof *records);
    svx_voxel_arrays voxels = {
        .struct_size = sizeof voxels,
        .distance = {&records->distance, 0, SVX_FORMAT_F32, copy->count, sizeof *records},
        .weight = {&records->weight, 0, SVX_FORMAT_U16, copy->count, sizeof *records}};
    assert_ok(api->read_blocks(map, &copy->keys, &voxels, &last_error));
    for (size_t i = 0; i < copy->count; i++) {
        voxel expected = snapshot_voxel(copy, i);
        assert_true(records[i].distance == expected.distance);
        assert_int_equal(records[i].weight, expected.weight);
        assert_int_equal(records[i].untouched, FILLER * 0x101);
    }
}

TEST(one_voxel_gives_one_block_and_its_bounds)
{
    AUTO_MAP map = new_sketch_map();
    observe_voxel(map, (coord){-8, 15, 24}, 0.25, wall_color); /* its band enters other blocks */
    g_autoptr(snapshot) copy = snapshot_of(map);
    assert_int_equal(copy->keys.count, 1);
    assert_memory_equal(copy->keys.data, (&(coord){-1, 1, 3}), sizeof(coord));
    for (size_t i = 0; i < copy->count; i++) {
        assert_int_equal(snapshot_voxel(copy, i).weight, i == 0 + 8 * 7 + 64 * 0);
    }

    coord neighbour = {-2, 1, 2};
    uint8_t flag = FILLER;
    svx_array keys = {&neighbour, SVX_MEMORY_HOST, SVX_FORMAT_I32X3, 1, 0};
    svx_array found = {&flag, SVX_MEMORY_HOST, SVX_FORMAT_U8, 1, 0};
    assert_ok(api->find_blocks(map, &keys, &found, &last_error));
    assert_int_equal(flag, 0);

    observe_voxel(map, (coord){17, -1, 30}, 0.25, wall_color);
    svx_map_info info = info_of(map);
    assert_memory_equal(&info.bounds, (&(svx_box){{-8, -8, 24}, {24, 16, 32}}), sizeof(svx_box));
}

TEST(an_empty_map_answers_every_query)
{
    AUTO_MAP map = NEW_MAP();
    g_autoptr(snapshot) copy = snapshot_of(map);
    svx_map_info info = info_of(map);
    assert_int_equal(copy->count + count_in(map, NULL) + info.blocks + info.frames_fused, 0);
    assert_memory_equal(&info.bounds, &(svx_box){0}, sizeof(svx_box));
    assert_true(info.geometry_exact && info.color_exact);
    assert_true(info.voxel_size == 0.01 && info.truncation == 4);
    assert_int_equal(info.device, tested_device());
    assert_string_not_equal(info.device_name, "");
    assert_string_equal(info.device_note, "");
    assert_ok(api->flush(map, &last_error));
}

typedef struct sketch {
    coord at;
    double distance;
    int observations;
    uint8_t rgb[3];
} sketch;

static uint64_t digest_of_sketch(sketch drawn)
{
    AUTO_MAP map = new_sketch_map();
    observe_voxel(map, (coord){40, 40, 40}, 0.1, wall_color);
    for (int i = 0; i < drawn.observations; i++) {
        observe_voxel(map, drawn.at, drawn.distance, drawn.rgb);
    }
    return digest_of(map);
}

TEST(the_digest_changes_with_any_key_or_voxel)
{
    const sketch sketches[] = {
        {{1, 2, 3}, 0, 1, {0}},       {{1, 2, 3}, 0, 0, {0}},       {{1, 2, 3}, 0, 2, {0}},
        {{1, 2, 3}, 0.0001, 1, {0}},  {{1, 2, 3}, -0.0001, 1, {0}}, {{1, 2, 3}, 0, 1, {1, 0, 0}},
        {{1, 2, 3}, 0, 1, {0, 1, 0}}, {{1, 2, 3}, 0, 1, {0, 0, 1}}, {{2, 1, 3}, 0, 1, {0}},
        {{9, 2, 3}, 0, 1, {0}},       {{1, 10, 3}, 0, 1, {0}},      {{1, 2, 11}, 0, 1, {0}},
        {{1, 2, -5}, 0, 1, {0}},
    };
    uint64_t digests[G_N_ELEMENTS(sketches)];
    for (size_t i = 0; i < G_N_ELEMENTS(sketches); i++) {
        digests[i] = digest_of_sketch(sketches[i]);
        for (size_t earlier = 0; earlier < i; earlier++) {
            assert_int_not_equal(digests[i], digests[earlier]);
        }
    }
    assert_int_equal(digest_of_sketch(sketches[0]), digests[0]);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_list_is_sorted_and_holds_only_observed_blocks),
        cmocka_unit_test(a_box_selects_the_blocks_that_it_meets),
        cmocka_unit_test(a_list_outlives_its_map),
        cmocka_unit_test(keys_present_and_absent_in_any_memory_and_stride),
        cmocka_unit_test(arrays_may_be_left_out_or_interleaved),
        cmocka_unit_test(one_voxel_gives_one_block_and_its_bounds),
        cmocka_unit_test(an_empty_map_answers_every_query),
        cmocka_unit_test(the_digest_changes_with_any_key_or_voxel),
    };
    return RIG_RUN(argc, argv, tests);
}
