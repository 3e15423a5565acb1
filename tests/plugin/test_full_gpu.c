/* A GPU whose memory really runs out. The suite takes nearly all of it, so it runs alone. */
#include "tests/plugin/buffers.h"
#include "tests/plugin/casts.h"
#include "tests/plugin/meshes.h"

static void *take_all_but(size_t bytes)
{
    void *taken = NULL;
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    assert_cuda(cudaMemGetInfo(&free_bytes, &total_bytes));
    assert_in_range(bytes, 0, MIN(free_bytes, total_bytes));
    assert_cuda(cudaMalloc(&taken, free_bytes - bytes));
    return taken;
}

TEST(a_frame_that_does_not_fit_is_refused_and_the_map_stays_usable)
{
    g_autoptr(view) small = view_of_wall(tiny_camera(), WALL_DEPTH);
    g_autoptr(view) large = view_of_wall(vga_camera(), 4.003); /* over 1 GB of 2 mm voxels */
    AUTO_MAP map = NEW_MAP(.flags = SVX_MAP_NO_PAGING, .voxel_size = 0.002);
    fuse(map, frame_of(small));
    const uint64_t digest = digest_of(map);

    void *taken G_GNUC_UNUSED = take_all_but(600 << 20);
    submit(map, frame_of(large));
    assert_fails(api->flush(map, &last_error), SVX_ERROR_MEMORY, "GPU has only");
    assert_int_equal(digest_of(map), digest);
    assert_true(fuse(map, frame_of(small)).blocks_touched > 0);
    AUTO_MESH mesh = mesh_of(map);
    assert_true(mesh->triangles.count > 0);

    assert_cuda(cudaFree(taken));
    assert_true(fuse(map, frame_of(large)).blocks_new > 50000);
}

enum { WALLS = 50 };

/* Over 2 GB of voxels. */
static void submit_walls(svx_map *map)
{
    for (int i = 0; i < WALLS; i++) {
        scene_camera camera = vga_camera();
        camera.pose[3] = 1.5 * i;
        submit_wall(map, camera, WALL_DEPTH);
    }
    assert_ok(api->flush(map, &last_error));
}

TEST(by_default_a_map_goes_on_in_host_memory_and_can_be_meshed_and_viewed)
{
    svx_map *unlimited = NEW_MAP(.voxel_size = 0.002);
    submit_walls(unlimited);
    const uint64_t digest = digest_of(unlimited);
    AUTO_MESH expected_mesh = mesh_of(unlimited);
    g_auto(hits) expected_hits = raycast_of(unlimited, vga_camera());
    api->destroy_map(unlimited);

    AUTO_MAP map = NEW_MAP(.voxel_size = 0.002);
    void *taken G_GNUC_UNUSED = take_all_but(600 << 20);
    submit_walls(map);
    assert_in_range(info_of(map).budget_bytes, 100 << 20, 400 << 20);
    assert_int_equal(digest_of(map), digest);
    AUTO_MESH mesh = mesh_of(map);
    assert_true(mesh->positions.count * 51 > 600 << 20); /* more than the GPU has room for */
    assert_meshes_equal(mesh, expected_mesh);
    g_auto(hits) found = raycast_of(map, vga_camera());
    assert_hits_equal(&found, &expected_hits);
    assert_cuda(cudaFree(taken));
}

TEST(a_gpu_that_runs_out_early_keeps_the_host_limit_and_takes_large_frames)
{
    g_autoptr(view) large = view_of_wall(vga_camera(), 3.003);
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.002, .max_host_bytes = 1 << 30);
    void *taken G_GNUC_UNUSED = take_all_but(500 << 20);
    svx_frame frame = frame_of(large);
    assert_true(fuse(map, frame).blocks_touched * 14 * SVX_BLOCK_VOXELS >
                info_of(map).budget_bytes);
    for (int i = 0; i < 4; i++) {
        frame.pose[3] += 5;
        submit(map, frame);
    }
    assert_fails(api->flush(map, &last_error), SVX_ERROR_MEMORY, "max_host_bytes");
    assert_in_range(info_of(map).paged_bytes, 1 << 29, 1 << 30);
    assert_cuda(cudaFree(taken));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_that_does_not_fit_is_refused_and_the_map_stays_usable),
        cmocka_unit_test(by_default_a_map_goes_on_in_host_memory_and_can_be_meshed_and_viewed),
        cmocka_unit_test(a_gpu_that_runs_out_early_keeps_the_host_limit_and_takes_large_frames),
    };
    suite_start_on_gpu(argc, argv);
    return cmocka_run_group_tests(tests, rig_load, rig_unload) != 0;
}
