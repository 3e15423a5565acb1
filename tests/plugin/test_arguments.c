/* A call with a bad argument is refused, names the cause and changes nothing. */
#include "tests/plugin/buffers.h"
#include "tests/plugin/refusals.h"
#include "tests/plugin/voxels.h"

#define assert_bad_desc(change, cause)                                                             \
    assert_refused_after(desc, change, api->create_map(&changed, &made, &last_error), cause)

TEST(map_descriptions)
{
    svx_map_desc desc = {.struct_size = sizeof desc, .device = tested_device()};
    svx_map *made = NULL;
    assert_bad_desc(flags = 1U << 20, "flag");
    assert_bad_desc(voxel_size = -0.01, "voxel_size");
    assert_bad_desc(voxel_size = 0.00009, "voxel_size");
    assert_bad_desc(voxel_size = 101, "voxel_size");
    assert_bad_desc(voxel_size = NAN, "voxel_size");
    assert_bad_desc(truncation = 0.04, "truncation");
    assert_bad_desc(truncation = 33, "truncation");
    assert_bad_desc(truncation = NAN, "truncation");
    assert_bad_desc(device = 3, "device");
    assert_bad_desc(threads = SVX_MAX_THREADS + 1, "threads");
    assert_bad_desc(max_simd = 4, "simd");
    assert_bad_desc(batch_frames = SVX_MAX_BATCH_FRAMES + 1, "batch_frames");
    assert_bad_desc(max_weight = 65536, "max_weight");
    assert_null(made);
}

TEST(the_ends_of_each_range_are_allowed)
{
    AUTO_MAP fine = NEW_MAP(.voxel_size = 0.0001, .truncation = 32, .threads = 3);
    AUTO_MAP coarse = NEW_MAP(.voxel_size = 100, .truncation = 1, .max_blocks = UINT64_MAX);
    assert_true(info_of(fine).voxel_size == 0.0001 && info_of(fine).truncation == 32);
    assert_true(suite_uses_cuda() || info_of(fine).threads == 3);

    scene_camera camera = scene_camera_of_size(SVX_MAX_IMAGE_SIDE, 1);
    g_autoptr(view) seen = view_of_wall(camera, WALL_DEPTH);
    assert_int_equal(fuse(coarse, frame_of(seen)).pixels.used, SVX_MAX_IMAGE_SIDE);
}

TEST(an_impossible_size_hint_is_an_error)
{
    const svx_map_desc desc = {
        .struct_size = sizeof desc, .device = tested_device(), .initial_blocks = UINT64_MAX / 2};
    svx_map *made = NULL;
    svx_status status = api->create_map(&desc, &made, NULL);
    assert_true(status == SVX_ERROR_MEMORY || status == SVX_ERROR_ARGUMENT);
    assert_null(made);
}

#define assert_bad_frame(change, cause)                                                            \
    assert_refused_after(frame, change, api->integrate(map, &changed, NULL, &last_error), cause)

TEST(frames)
{
    svx_frame frame = frame_of(wall);
    assert_bad_frame(depth.format = SVX_FORMAT_RGBA8, "depth.*format");
    assert_bad_frame(depth.row_stride = 16, "depth.*stride");
    assert_bad_frame(depth.row_stride = 16 * 4 + 2, "depth.*(stride|align|multiple)");
    assert_bad_frame(color.format = SVX_FORMAT_F32, "colou?r.*format");
    assert_bad_frame(color.width = 8, "colou?r");
    assert_bad_frame(color.height = 8, "colou?r");
    assert_bad_frame(color.row_stride = 16 * 3 - 1, "colou?r.*stride");
}

TEST(tickets)
{
    assert_refused(api->wait(map, 0, NULL, &last_error), "ticket");
    assert_refused(api->wait(map, 2, NULL, &last_error), "ticket");
    assert_refused(api->wait(map, UINT64_MAX, NULL, &last_error), "ticket");
    assert_ok(api->wait(map, 1, NULL, &last_error));
}

TEST(only_the_latest_reports_are_kept)
{
    enum { FRAMES = SVX_TICKET_HISTORY + 40 };
    AUTO_MAP busy = NEW_MAP();
    g_autoptr(view) seen = view_of_wall(tiny_camera(), 0);
    for (svx_ticket ticket = 1; ticket <= FRAMES; ticket++) {
        svx_frame frame = without_color(frame_of(seen));
        frame.depth.height = (uint32_t)(1 + ticket % 13); /* marks the report as this frame's */
        assert_int_equal(submit(busy, frame), ticket);
    }
    assert_refused(api->wait(busy, FRAMES - SVX_TICKET_HISTORY, NULL, &last_error), "ticket");
    for (svx_ticket ticket = FRAMES - SVX_TICKET_HISTORY + 1; ticket <= FRAMES; ticket++) {
        assert_int_equal(report_of(busy, ticket).pixels.invalid, 16 * (1 + ticket % 13));
    }
}

TEST(boxes_and_lists)
{
    svx_box box = {{0, 0, 0}, {1, 1, 1}};
    const svx_block_list *list = NULL;
    uint64_t count = 0;
    assert_refused_after(box, min[1] = NAN, api->count_blocks(map, &changed, &count, &last_error),
                         "box");
    assert_refused_after(box, max[2] = NAN, api->list_blocks(map, &changed, 0, &list, &last_error),
                         "box");
    assert_null(list);
}

#define assert_bad_mesh_desc(change, cause)                                                        \
    assert_refused_after(desc, change, mesh_api->extract(map, &changed, &mesh, &last_error), cause)

TEST(mesh_descriptions)
{
    svx_mesh_desc desc = {.struct_size = sizeof desc};
    const svx_mesh *mesh = NULL;
    assert_bad_mesh_desc(min_weight = 65536, "min_weight");
    assert_bad_mesh_desc(channel_mask = 1, "channel_mask");
    assert_null(mesh);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        ON_A_MAP(map_descriptions),
        ON_A_MAP(the_ends_of_each_range_are_allowed),
        ON_A_MAP(an_impossible_size_hint_is_an_error),
        ON_A_MAP(frames),
        ON_A_MAP(tickets),
        ON_A_MAP(only_the_latest_reports_are_kept),
        ON_A_MAP(boxes_and_lists),
        ON_A_MAP(mesh_descriptions),
    };
    return RIG_RUN(argc, argv, tests);
}
