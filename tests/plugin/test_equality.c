/* However frames reach a map, it must equal the one that the plainest CPU settings give. */
#include "tests/plugin/outputs.h"
#include "tests/plugin/subjects.h"

#define VOXEL 0.03 /* metres */

enum { FRAMES = SVX_MAX_BATCH_FRAMES + 3 };

static GPtrArray *views;
static svx_map *reference;

static int fuse_reference(void **state)
{
    rig_load(state);
    views = views_of_tour("room", 123, 91, FRAMES); /* no multiple of any tile or vector */
    add_noise(views);
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        view *seen = views->pdata[frame];
        for (size_t i = 0; i < seen->pixels; i++) {
            float exact_in_u16 = roundf(seen->depth[i] * U16_DEPTH_SCALE) / U16_DEPTH_SCALE;
            seen->depth[i] = (i + frame) % 53 == 0 ? 0 : exact_in_u16;
        }
    }
    reference = NEW_MAP(.voxel_size = VOXEL, .batch_frames = 1, PLAINEST);
    submit_all(reference, views);
    return 0;
}

static int free_reference(void **state)
{
    g_ptr_array_unref(views);
    api->destroy_map(reference);
    return rig_unload(state);
}

/* Takes the map over. */
static void check_settings(svx_map *fresh)
{
    AUTO_MAP map = fresh;
    submit_all(map, views);
    assert_maps_equal(map, reference);
    for (svx_ticket ticket = 1; ticket <= FRAMES; ticket++) {
        assert_reports_equal(report_of(map, ticket), report_of(reference, ticket));
    }
}

TEST(default_settings)
{
    assert_true(info_of(reference).blocks > 500);
    check_settings(NEW_MAP(.voxel_size = VOXEL));
}

TEST(any_thread_count)
{
    const uint32_t counts[] = {1, 2, 3, 16};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        check_settings(NEW_MAP(.voxel_size = VOXEL, .threads = counts[i]));
    }
}

TEST(any_instruction_set)
{
    for (svx_simd simd = SVX_SIMD_BASELINE; simd <= SVX_SIMD_AVX512; simd++) {
        svx_map *map = NEW_MAP(.voxel_size = VOXEL, .device = SVX_DEVICE_CPU, .max_simd = simd);
        assert_in_range(info_of(map).simd, SVX_SIMD_BASELINE, simd);
        check_settings(map);
    }
}

TEST(any_batch_size)
{
    const uint32_t sizes[] = {1, 2, 7, SVX_MAX_BATCH_FRAMES};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        check_settings(NEW_MAP(.voxel_size = VOXEL, .batch_frames = sizes[i]));
    }
}

TEST(growing_while_frames_are_queued)
{
    check_settings(NEW_MAP(.voxel_size = VOXEL, .initial_blocks = 1, .batch_frames = 3));
}

TEST(any_frame_order)
{
    const uint32_t steps[] = {FRAMES - 1, 4, 13}; /* each shares no factor with FRAMES */
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        AUTO_MAP map = NEW_MAP(.voxel_size = VOXEL);
        for (uint32_t frame = 0; frame < FRAMES; frame++) {
            submit(map, frame_of(views->pdata[frame * steps[i] % FRAMES]));
        }
        assert_maps_equal(map, reference);
    }
}

TEST(reads_between_frames)
{
    AUTO_MAP map = NEW_MAP(.voxel_size = VOXEL);
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        submit(map, frame_of(views->pdata[frame]));
        if (frame % 9 == 0) {
            api->release(mesh_of(map));
            snapshot_free(snapshot_of(map));
        }
    }
    assert_maps_equal(map, reference);
}

/* With a thread for each tile, a CPU too prepares and touches such a frame in one kernel. */
TEST(a_wait_after_each_frame)
{
    AUTO_MAP map = NEW_MAP(.voxel_size = VOXEL, .threads = 24);
    for (svx_ticket ticket = 1; ticket <= FRAMES; ticket++) {
        submit(map, frame_of(views->pdata[ticket - 1]));
        assert_reports_equal(report_of(map, ticket), report_of(reference, ticket));
    }
    assert_maps_equal(map, reference);
}

/* Each bit of `choice` picks one property. */
static layout layout_number(uint32_t choice)
{
    return (layout){.depth_format = choice & 1 ? SVX_FORMAT_U16 : SVX_FORMAT_F32,
                    .padding = choice & 2 ? 3 : 0,
                    .depth_memory = choice & 4 ? last_memory() : SVX_MEMORY_HOST,
                    .color_memory = choice & 8 ? last_memory() : SVX_MEMORY_HOST,
                    .color_format = choice & 16 ? SVX_FORMAT_BGRA8 : SVX_FORMAT_RGB8};
}

TEST(any_layout_overwritten_on_return)
{
    for (uint32_t choice = 0; choice < (suite_uses_cuda() ? 16 : 4); choice++) {
        AUTO_MAP map = NEW_MAP(.voxel_size = VOXEL);
        for (uint32_t frame = 0; frame < FRAMES; frame++) {
            submit_as(map, views->pdata[frame], layout_number(choice));
        }
        assert_int_equal(digest_of(map), digest_of(reference));
    }
}

TEST(layouts_mixed_within_a_batch)
{
    AUTO_MAP map = NEW_MAP(.voxel_size = VOXEL, .batch_frames = SVX_MAX_BATCH_FRAMES);
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        submit_as(map, views->pdata[frame], layout_number(frame));
    }
    assert_maps_equal(map, reference);
}

TEST(sizes_and_ranges_that_change_within_a_batch)
{
    const uint32_t sizes[][2] = {{32, 24},   {320, 240}, {1, 1},  {97, 3},
                                 {641, 479}, {5, 7},     {64, 48}};
    const scene_tour *tour = scene_find_tour("room");
    AUTO_MAP map = NEW_MAP(.voxel_size = VOXEL, .batch_frames = SVX_MAX_BATCH_FRAMES);
    AUTO_MAP expected = NEW_MAP(.voxel_size = VOXEL, PLAINEST);
    for (uint32_t i = 0; i < 2 * G_N_ELEMENTS(sizes); i++) {
        const uint32_t *size = sizes[i % G_N_ELEMENTS(sizes)];
        scene_camera camera = scene_camera_of_size(size[0], size[1]);
        tour->place_camera(&camera, i, 2 * G_N_ELEMENTS(sizes));
        g_autoptr(view) seen = view_of(&tour->world, camera);
        svx_frame frame = i % 3 == 2 ? without_color(frame_of(seen)) : frame_of(seen);
        frame.max_depth = 2 + i % 4;
        submit(map, frame);
        fuse(expected, frame);
    }
    assert_maps_equal(map, expected);
}

/* Takes the map over. */
static void check_outputs(svx_map *fresh, placement place)
{
    AUTO_MAP map = fresh;
    AUTO_MAP plainest = NEW_HISTORY_MAP(.batch_frames = 1, PLAINEST);
    followed_map tested = {map, .place = place};
    followed_map expected = {.map = plainest};
    for (uint32_t step = 0; step < 24; step++) {
        take_step(map, step, NULL);
        take_step(plainest, step, NULL);
        if (step % 3 == 2) {
            assert_outputs_equal(&tested, &expected, step);
        }
    }
}

TEST(a_viewers_outputs_in_any_memory)
{
    for (uint32_t i = 0; i < placement_count(); i++) {
        check_outputs(NEW_HISTORY_MAP(.initial_blocks = i), placement_number(i));
    }
}

TEST(a_viewers_outputs_for_any_instruction_set_and_thread_count)
{
    const uint32_t threads[] = {
        [SVX_SIMD_BASELINE] = 16, [SVX_SIMD_AVX2] = 3, [SVX_SIMD_AVX512] = 1};
    for (svx_simd simd = SVX_SIMD_BASELINE; simd <= SVX_SIMD_AVX512; simd++) {
        check_outputs(
            NEW_HISTORY_MAP(.device = SVX_DEVICE_CPU, .max_simd = simd, .threads = threads[simd]),
            (placement){0});
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(default_settings),
        cmocka_unit_test(any_thread_count),
        cmocka_unit_test(any_instruction_set),
        cmocka_unit_test(any_batch_size),
        cmocka_unit_test(growing_while_frames_are_queued),
        cmocka_unit_test(any_frame_order),
        cmocka_unit_test(reads_between_frames),
        cmocka_unit_test(a_wait_after_each_frame),
        cmocka_unit_test(any_layout_overwritten_on_return),
        cmocka_unit_test(layouts_mixed_within_a_batch),
        cmocka_unit_test(sizes_and_ranges_that_change_within_a_batch),
        cmocka_unit_test(a_viewers_outputs_in_any_memory),
        cmocka_unit_test(a_viewers_outputs_for_any_instruction_set_and_thread_count),
    };
    return SUITE_RUN(argc, argv, tests, fuse_reference, free_reference);
}
