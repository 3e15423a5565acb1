/* Growth, and what happens at the limit. */
#include "tests/plugin/outputs.h"
#include "tests/plugin/subjects.h"

#include <string.h>

#define NO_ROOM "max_blocks|room"

static view *view_of_thousands_of_blocks(void)
{
    return view_of_wall(scene_camera_of_size(160, 120), 2.003);
}

/* The same size of image, so that both can share a batch, but about two blocks at x = 8 * key. */
static view *view_of_few_blocks(int key)
{
    scene_camera camera = scene_camera_of_size(160, 120);
    camera.fx = camera.fy = 6000;
    camera.pose[3] = 0.035 + 0.08 * key;
    camera.pose[7] = 0.035;
    return view_of_wall(camera, 2.003);
}

TEST(a_small_map_grows_to_equal_a_presized_one)
{
    g_autoptr(view) large = view_of_thousands_of_blocks();
    g_autoptr(view) small = view_of_few_blocks(0);
    AUTO_MAP map = NEW_MAP(.initial_blocks = 16);
    AUTO_MAP presized = NEW_MAP(.initial_blocks = 8000);
    svx_map_info before = info_of(map);
    assert_in_range(before.block_capacity, 16, 1400);
    assert_true(info_of(presized).block_capacity >= 8000);

    fuse(map, frame_of(small)); /* voxels that must come through the growth */
    submit(map, frame_of(large));
    submit(presized, frame_of(small));
    submit(presized, frame_of(large));
    assert_maps_equal(map, presized);
    svx_map_info after = info_of(map);
    assert_in_range(after.blocks, 1400, after.block_capacity);
    assert_int_equal(after.frames_refused, 0);
}

TEST(a_frame_beyond_the_limit_is_reported_and_changes_nothing)
{
    g_autoptr(view) large = view_of_thousands_of_blocks();
    g_autoptr(view) small = view_of_few_blocks(0);
    AUTO_MAP map = NEW_MAP(.max_blocks = 16);
    submit(map, frame_of(small));
    uint64_t digest = digest_of(map);

    svx_ticket ticket = submit(map, frame_of(large));
    assert_fails(api->wait(map, ticket, NULL, &last_error), SVX_ERROR_MEMORY, NO_ROOM);
    assert_fails(api->flush(map, &last_error), SVX_ERROR_MEMORY, NO_ROOM);
    assert_ok(api->flush(map, &last_error));
    assert_fails(api->wait(map, ticket, NULL, &last_error), SVX_ERROR_MEMORY, NO_ROOM);

    assert_int_equal(digest_of(map), digest);
    svx_map_info info = info_of(map);
    assert_int_equal(info.frames_fused, 1);
    assert_int_equal(info.frames_refused, 1);
    assert_int_equal(info.pixels.used, small->pixels);
    assert_in_range(info.block_capacity, info.blocks, 16);
}

static bool is_large(int frame)
{
    return frame == 0 || frame == 3 || frame == 4 || frame == 9;
}

/* The small frames need fresh rows, so they also show that refused frames give theirs back. */
static void check_mixed_queue(uint32_t batch_frames)
{
    enum { FRAMES = 12 };
    g_autoptr(view) large = view_of_thousands_of_blocks();
    AUTO_MAP map = NEW_MAP(.max_blocks = 32, .batch_frames = batch_frames);
    AUTO_MAP expected = NEW_MAP();
    for (int frame = 0; frame < FRAMES; frame++) {
        g_autoptr(view) small = view_of_few_blocks(frame);
        submit(map, frame_of(is_large(frame) ? large : small));
        if (!is_large(frame)) {
            submit(expected, frame_of(small));
        }
    }
    assert_fails(api->flush(map, &last_error), SVX_ERROR_MEMORY, NO_ROOM);
    for (int frame = 0; frame < FRAMES; frame++) {
        assert_int_equal(api->wait(map, (svx_ticket)frame + 1, NULL, NULL),
                         is_large(frame) ? SVX_ERROR_MEMORY : SVX_OK);
    }
    assert_maps_equal(map, expected);
    assert_int_equal(info_of(map).frames_refused, 4);
}

TEST(small_frames_around_refused_ones_still_go_in)
{
    const uint32_t sizes[] = {0, 1, 2, 3, 5, SVX_MAX_BATCH_FRAMES};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        check_mixed_queue(sizes[i]);
    }
}

/* Takes the map over. Each frame fits alone, but not all of them together. */
static uint64_t digest_after_filling(svx_map *fresh)
{
    AUTO_MAP map = fresh;
    for (int frame = 0; frame < 30; frame++) {
        g_autoptr(view) small = view_of_few_blocks(frame % 20);
        submit(map, frame_of(small));
    }
    assert_fails(api->flush(map, &last_error), SVX_ERROR_MEMORY, NO_ROOM);
    report_of(map, 21); /* a full map still takes frames of the blocks that it has */
    assert_in_range(info_of(map).blocks, 8, 16);
    return digest_of(map);
}

TEST(batch_size_does_not_change_which_frames_fit)
{
    uint64_t expected = digest_after_filling(
        NEW_MAP(.device = SVX_DEVICE_CPU, .max_blocks = 16, .batch_frames = 1));
    for (uint32_t size = 2; size <= SVX_MAX_BATCH_FRAMES; size *= 4) {
        svx_map *map = NEW_MAP(.max_blocks = 16, .batch_frames = size);
        assert_int_equal(digest_after_filling(map), expected);
    }
}

/* Wide pixels far away touch many blocks that they do not observe. */
TEST(rows_of_blocks_that_were_only_touched_do_not_pile_up)
{
    g_autoptr(view) seen = view_of_wall(zoomed_camera(8, 8, 10), 2.003);
    AUTO_MAP map = NEW_MAP(.flags = SVX_MAP_NO_COLOR, .truncation = 1, .initial_blocks = 1);
    svx_frame frame = without_color(frame_of(seen));
    scene_camera_look_at(&seen->camera, (vec3){0}, (vec3){1, 1, 1});
    memcpy(frame.pose, seen->camera.pose, sizeof frame.pose);
    uint64_t touched = 0;
    for (int i = 0; i < 40; i++) {
        frame.pose[3] = 8 * i;
        touched += fuse(map, frame).blocks_touched;
    }
    const svx_map_info info = info_of(map);
    assert_true((double)touched > 1.4 * (double)info.blocks);
    assert_true((double)info.block_capacity < 1.3 * (double)info.blocks);
}

TEST(memory_use_counts_voxels_and_unreleased_results)
{
    enum { BYTES_A_VOXEL = 14, BYTES_A_VERTEX = 27, HELD_MESHES = 40 };
    g_autoptr(view) large = view_of_thousands_of_blocks();
    AUTO_MAP map = NEW_MAP();
    submit(map, frame_of(large));
    uint64_t voxel_bytes = info_of(map).blocks * SVX_BLOCK_VOXELS * BYTES_A_VOXEL;
    assert_in_range(bytes_in(map, last_memory()), voxel_bytes, 2 * voxel_bytes + (128 << 20));
    assert_int_equal(bytes_in(map, SVX_MEMORY_DEVICE) > 0, suite_uses_cuda());

    for (svx_memory memory = SVX_MEMORY_HOST; memory <= last_memory(); memory++) {
        /* Enough to outgrow what a GPU's pool holds in reserve. */
        const svx_mesh *meshes[HELD_MESHES];
        uint64_t before = bytes_in(map, memory);
        for (int i = 0; i < HELD_MESHES; i++) {
            meshes[i] = mesh_with(map, 1, memory);
        }
        uint64_t mesh_bytes = meshes[0]->positions.count * BYTES_A_VERTEX;
        assert_true(bytes_in(map, memory) >= before + HELD_MESHES / 2 * mesh_bytes);
        for (int i = 0; i < HELD_MESHES; i++) {
            api->release(meshes[i]);
        }
    }
}

TEST(a_second_mesh_fits_in_the_host_memory_of_the_first)
{
    g_autoptr(view) large = view_of_thousands_of_blocks();
    AUTO_MAP map = NEW_MAP();
    submit(map, frame_of(large));
    api->release(mesh_with(map, 1, SVX_MEMORY_HOST));
    const uint64_t after_first = bytes_in(map, SVX_MEMORY_HOST);
    api->release(mesh_with(map, 1, SVX_MEMORY_HOST));
    assert_int_equal(bytes_in(map, SVX_MEMORY_HOST), after_first);
}

typedef void (*round_fn)(svx_map *map, svx_memory memory);

static void check_memory_stays_flat(svx_map *map, round_fn run_round)
{
    uint64_t warmed_up = 0;
    for (int round = 0; round < 100; round++) {
        run_round(map, round % 2 ? last_memory() : SVX_MEMORY_HOST);
        uint64_t bytes = bytes_in(map, SVX_MEMORY_HOST) + bytes_in(map, SVX_MEMORY_DEVICE);
        warmed_up = round < 40 ? MAX(warmed_up, bytes) : warmed_up;
        assert_true(bytes <= warmed_up);
    }
}

static void fuse_and_mesh(svx_map *map, svx_memory memory)
{
    submit_wall(map, scene_camera_of_size(80, 60), WALL_DEPTH);
    api->release(mesh_with(map, 1, memory));
    api->release(blocks_of(map, NULL, memory));
}

TEST(memory_stays_flat_over_rounds_of_fusing_and_meshing)
{
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.02);
    check_memory_stays_flat(map, fuse_and_mesh);
}

static void fuse_view_and_erase(svx_map *map, svx_memory memory)
{
    followed_map viewer = {map, {memory, memory, 0}, revision_of(map)};
    followed_map twin = viewer;
    submit_wall(map, camera_at(tiny_camera(), (vec3){0, 0, -WALL_DEPTH}, (vec3){0}), 1);
    assert_outputs_equal(&viewer, &twin, 0);
    api->release(raw_view_of(map));
    assert_true(erase_within(map, NULL) > 0);
}

TEST(memory_stays_flat_over_rounds_of_viewing_and_erasing)
{
    AUTO_MAP map = NEW_HISTORY_MAP();
    check_memory_stays_flat(map, fuse_view_and_erase);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_map_grows_to_equal_a_presized_one),
        cmocka_unit_test(a_frame_beyond_the_limit_is_reported_and_changes_nothing),
        cmocka_unit_test(small_frames_around_refused_ones_still_go_in),
        cmocka_unit_test(batch_size_does_not_change_which_frames_fit),
        cmocka_unit_test(rows_of_blocks_that_were_only_touched_do_not_pile_up),
        cmocka_unit_test(memory_use_counts_voxels_and_unreleased_results),
        cmocka_unit_test(a_second_mesh_fits_in_the_host_memory_of_the_first),
        cmocka_unit_test(memory_stays_flat_over_rounds_of_fusing_and_meshing),
        cmocka_unit_test(memory_stays_flat_over_rounds_of_viewing_and_erasing),
    };
    return RIG_RUN(argc, argv, tests);
}
