/* Lenses, colour cameras, weights and clouds, mixed in one map. However they reach it, it must
 * equal the one that the plainest CPU settings give. */
#include "tests/plugin/lenses.h"
#include "tests/plugin/sweeps.h"
#include "tests/plugin/voxels.h"

#define SETTINGS .voxel_size = 0.04, .origin = {0.3, -0.1, 0.7}

enum { INPUTS = 47 }; /* a prime, and more than a batch */

typedef struct input {
    view *depth, *color;
    uint8_t *bytes;
    sweep *swept; /* NULL for a frame */
    svx_frame frame;
    svx_cloud cloud;
} input;

static input inputs[INPUTS];
static svx_map *reference;

static input make_cloud(uint32_t number)
{
    input made = {.swept = sweep_of_room(7 + 3 * number, number)};
    sweep_shuffle(made.swept, number);
    made.swept->count -= number;
    made.swept->points[5] = NAN;
    made.cloud = cloud_of(made.swept);
    made.cloud.weighting = number % 2;
    made.cloud.full_weight_range = 1;
    made.cloud.max_range = 2 + number % 3;
    made.cloud.color = number % 3 == 1 ? (svx_array){0} : made.cloud.color;
    return made;
}

/* The properties recur with different periods, so that they meet in many ways. */
static input make_frame(uint32_t number)
{
    scene_camera camera = camera_with(&sample_lenses[number % LENS_COUNT], 75 + number % 4);
    camera.lens = number % 9 >= 6 ? (svx_lens){0} : camera.lens;
    camera.fy *= number % 7 == 3 ? -1 : 1;
    input made = {.depth = view_of_room(camera, number / 2)};
    scene_add_noise(made.depth->depth, made.depth->pixels, number);
    made.frame = frame_of(made.depth);
    if (number % 5 < 2) {
        scene_camera own = camera_with(&sample_lenses[number / 5 % LENS_COUNT], 50 + 2 * number);
        own.lens = number % 5 ? (svx_lens){0} : own.lens;
        vec3 eye = vec3_move(made.depth->camera.pose, (vec3){0.05, 0.002 * number, 0});
        own = camera_at(own, eye, vec3_move(made.depth->camera.pose, (vec3){0, 0, 1}));
        made.color = view_of(&scene_find_tour("room")->world, own);
        made.frame = frame_of_pair(made.depth, made.color);
    }
    made.bytes = g_malloc(made.depth->pixels + 1);
    for (size_t i = 0; i <= made.depth->pixels; i++) {
        made.bytes[i] = (uint8_t)((i + number) % 23);
    }
    made.frame.weighting = number % 3;
    made.frame.mask = number % 4 < 2 ? bytes_over(made.depth, made.bytes + 1) : (svx_image){0};
    made.frame.weight = number % 7 < 3 ? bytes_over(made.depth, made.bytes) : (svx_image){0};
    return made;
}

static void submit_input(svx_map *map, const input *one, uint32_t placing)
{
    if (one->swept) {
        submit_cloud_copy(map, one->cloud, placing, SVX_FORMAT_RGB8);
    } else {
        submit_copy(map, one->frame, placing);
    }
}

static svx_agreement compare_input(svx_map *map, const input *one, uint32_t placing)
{
    svx_agreement found;
    if (one->swept) {
        svx_cloud copy = cloud_copy(one->cloud, placing, SVX_FORMAT_RGB8);
        found = compare_cloud(map, copy, 0);
        cloud_free(copy);
    } else {
        svx_frame copy = frame_copy(one->frame, placing);
        found = compare_frame(map, copy, 0);
        frame_free(copy);
    }
    return found;
}

static int fuse_reference(void **state)
{
    rig_load(state);
    reference = NEW_MAP(SETTINGS, .batch_frames = 1, PLAINEST);
    for (uint32_t i = 0; i < INPUTS; i++) {
        inputs[i] = i % 11 == 4 || i % 11 == 5 ? make_cloud(i) : make_frame(i);
        submit_input(reference, &inputs[i], 0);
    }
    return 0;
}

static int free_reference(void **state)
{
    for (input *one = inputs; one < inputs + INPUTS; one++) {
        g_clear_pointer(&one->depth, view_free);
        g_clear_pointer(&one->color, view_free);
        g_clear_pointer(&one->swept, sweep_free);
        g_free(one->bytes);
    }
    api->destroy_map(reference);
    return rig_unload(state);
}

/* Takes the map over. */
static void check_settings(svx_map *fresh, uint32_t placing)
{
    AUTO_MAP map = fresh;
    for (uint32_t i = 0; i < INPUTS; i++) {
        submit_input(map, &inputs[i], placing);
    }
    for (svx_ticket ticket = 1; ticket <= INPUTS; ticket++) {
        assert_reports_equal(report_of(map, ticket), report_of(reference, ticket));
    }
    assert_int_equal(digest_of(map), digest_of(reference));
    for (uint32_t i = placing % 5; i < INPUTS; i += 11) {
        svx_agreement found = compare_input(map, &inputs[i], placing);
        svx_agreement expected = compare_input(reference, &inputs[i], 0);
        assert_true(expected.agreeing > 100);
        assert_memory_equal(&found, &expected, sizeof found);
    }
}

TEST(each_input_alone)
{
    for (uint32_t i = 0; i < INPUTS; i++) {
        AUTO_MAP map = NEW_MAP(SETTINGS);
        AUTO_MAP expected = NEW_MAP(SETTINGS, PLAINEST);
        submit_input(map, &inputs[i], 0);
        submit_input(expected, &inputs[i], 0);
        assert_true(info_of(expected).blocks > 20);
        if (digest_of(map) != digest_of(expected)) {
            fail_msg("input %u gives another map", i);
        }
    }
}

TEST(any_memory_and_padding_overwritten_on_return)
{
    for (uint32_t moved = suite_uses_cuda() ? 0 : ALL_MOVED; moved <= ALL_MOVED; moved++) {
        check_settings(NEW_MAP(SETTINGS), moved);
        check_settings(NEW_MAP(SETTINGS), moved | PADDED);
    }
}

TEST(any_instruction_set_and_thread_count)
{
    const uint32_t threads[] = {
        [SVX_SIMD_BASELINE] = 3, [SVX_SIMD_AVX2] = 16, [SVX_SIMD_AVX512] = 1};
    for (svx_simd simd = SVX_SIMD_BASELINE; simd <= SVX_SIMD_AVX512; simd++) {
        check_settings(
            NEW_MAP(SETTINGS, .device = SVX_DEVICE_CPU, .max_simd = simd, .threads = threads[simd]),
            simd % 2 ? 0 : PADDED);
    }
}

TEST(any_batch_size_while_the_map_grows)
{
    const uint32_t sizes[] = {1, 3, SVX_MAX_BATCH_FRAMES};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        check_settings(NEW_MAP(SETTINGS, .batch_frames = sizes[i], .initial_blocks = 1),
                       i % 2 ? 0 : ALL_MOVED);
    }
}

TEST(any_order_with_comparisons_in_between)
{
    const uint32_t steps[] = {INPUTS - 1, 11, 20}; /* 11 brings the clouds together */
    for (uint32_t run = 0; run < G_N_ELEMENTS(steps); run++) {
        AUTO_MAP map = NEW_MAP(SETTINGS, .batch_frames = 5 * run);
        for (uint32_t i = 0; i < INPUTS; i++) {
            submit_input(map, &inputs[i * steps[run] % INPUTS], i);
            if (i % 13 == 12) {
                compare_input(map, &inputs[i + run], i);
            }
        }
        assert_maps_equal(map, reference);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_input_alone),
        cmocka_unit_test(any_memory_and_padding_overwritten_on_return),
        cmocka_unit_test(any_instruction_set_and_thread_count),
        cmocka_unit_test(any_batch_size_while_the_map_grows),
        cmocka_unit_test(any_order_with_comparisons_in_between),
    };
    return SUITE_RUN(argc, argv, tests, fuse_reference, free_reference);
}
