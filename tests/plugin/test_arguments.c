/* A call with a bad argument is refused, names the cause and changes nothing. */
#include "tests/plugin/buffers.h"
#include "tests/plugin/refusals.h"
#include "tests/plugin/voxels.h"

#define ANY_CAUSE "."

#define assert_bad_desc(change, cause)                                                             \
    assert_refused_after(desc, change, api->create_map(&changed, &made, &last_error), cause)

TEST(map_descriptions)
{
    svx_map_desc desc = {.struct_size = sizeof desc, .device = tested_device()};
    svx_map *made = NULL;
    assert_bad_desc(struct_size = 0, "struct_size");
    assert_bad_desc(struct_size = sizeof desc - 8, "struct_size");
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

TEST(longer_structs_pass_unless_they_ask_for_something_unknown)
{
    struct {
        svx_mesh_desc known;
        uint64_t added;
    } desc = {{.struct_size = sizeof desc}, 1};
    const svx_mesh *mesh = NULL;
    assert_refused(mesh_api->extract(map, &desc.known, &mesh, &last_error), "struct_size");
    desc.added = 0;
    assert_ok(mesh_api->extract(map, &desc.known, &mesh, &last_error));
    api->release(mesh);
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
    assert_bad_frame(struct_size = sizeof frame - 8, "struct_size");
    assert_bad_frame(depth.data = NULL, "depth");
    assert_bad_frame(depth.data = (const char *)wall->depth + 2, "depth.*(align|multiple)");
    assert_bad_frame(depth.format = 0, "depth.*format");
    assert_bad_frame(depth.format = SVX_FORMAT_RGBA8, "depth.*format");
    assert_bad_frame(depth.memory = 3, "depth.*memory");
    assert_bad_frame(depth.memory = SVX_MEMORY_DEVICE, "depth.*(memory|device|GPU)");
    assert_bad_frame(depth.width = 0, "depth");
    assert_bad_frame(depth.height = SVX_MAX_IMAGE_SIDE + 1, "depth");
    assert_bad_frame(depth.row_stride = 16, "depth.*stride");
    assert_bad_frame(depth.row_stride = 16 * 4 + 2, "depth.*(stride|align|multiple)");
    assert_bad_frame(depth.row_stride = UINT64_MAX - 63, "depth.*stride");
    assert_bad_frame(color.format = SVX_FORMAT_F32, "colou?r.*format");
    assert_bad_frame(color.format = 99, "colou?r.*format");
    assert_bad_frame(color.memory = SVX_MEMORY_DEVICE, "colou?r.*(memory|device|GPU)");
    assert_bad_frame(color.width = 8, "colou?r");
    assert_bad_frame(color.height = 8, "colou?r");
    assert_bad_frame(color.row_stride = 16 * 3 - 1, "colou?r.*stride");
}

TEST(tickets)
{
    assert_refused(api->wait(map, 0, NULL, &last_error), "ticket");
    assert_refused(api->wait(map, 2, NULL, &last_error), "ticket");
    assert_refused(api->wait(map, UINT64_MAX, NULL, &last_error), "ticket");
    assert_refused(api->wait(map, 1, &(svx_frame_report){0}, &last_error), "struct_size");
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
    assert_refused(api->list_blocks(map, NULL, SVX_MEMORY_PINNED + 1, &list, &last_error),
                   "memory");
    assert_null(list);
}

#define assert_bad_keys(change, cause)                                                             \
    assert_refused_after(keys, change, api->find_blocks(map, &changed, &found, &last_error),       \
                         cause);                                                                   \
    assert_refused_after(keys, change, api->read_blocks(map, &changed, &voxels, &last_error), cause)
#define assert_bad_found(change, cause)                                                            \
    assert_refused_after(found, change, api->find_blocks(map, &keys, &changed, &last_error), cause)
#define assert_bad_voxels(change, cause)                                                           \
    assert_refused_after(voxels, change, api->read_blocks(map, &keys, &changed, &last_error), cause)

TEST(arrays)
{
    g_autoptr(snapshot) copy = snapshot_of(map);
    svx_array keys = copy->keys;
    svx_voxel_arrays voxels = copy->voxels;
    svx_array found = array_new(SVX_MEMORY_HOST, SVX_FORMAT_U8, NULL, keys.count, 0);
    assert_bad_keys(data = NULL, "keys");
    assert_bad_keys(data = (char *)keys.data + 1, "keys.*(align|multiple)");
    assert_bad_keys(format = SVX_FORMAT_F32X3, "keys.*format");
    assert_bad_keys(memory = SVX_MEMORY_DEVICE, "keys.*(memory|device|GPU)");
    assert_bad_keys(stride = 8, "keys.*stride");
    assert_bad_keys(stride = 14, "keys.*(stride|align|multiple)");
    assert_bad_keys(count = UINT64_C(1) << 55, ANY_CAUSE); /* times 512, this wraps to zero */
    assert_bad_found(data = NULL, "found");
    assert_bad_found(format = SVX_FORMAT_U16, "found.*format");
    assert_bad_found(count = keys.count - 1, "found");
    assert_bad_voxels(struct_size = 8, "struct_size");
    assert_bad_voxels(reserved = 1, "reserved");
    assert_bad_voxels(distance.format = SVX_FORMAT_U16, "distance.*format");
    assert_bad_voxels(distance.count = copy->count - 1, "distance");
    assert_bad_voxels(weight.data = (char *)voxels.weight.data + 1, "weight.*(align|multiple)");
    assert_bad_voxels(weight.memory = SVX_MEMORY_DEVICE, "weight.*(memory|device|GPU)");
    assert_bad_voxels(color.stride = 2, "colou?r.*stride");
    array_free(found);
}

#define assert_bad_mesh_desc(change, cause)                                                        \
    assert_refused_after(desc, change, mesh_api->extract(map, &changed, &mesh, &last_error), cause)

TEST(mesh_descriptions)
{
    svx_mesh_desc desc = {.struct_size = sizeof desc};
    const svx_mesh *mesh = NULL;
    assert_bad_mesh_desc(struct_size = 4, "struct_size");
    assert_bad_mesh_desc(min_weight = 65536, "min_weight");
    assert_bad_mesh_desc(memory = SVX_MEMORY_PINNED + 1, "memory");
    assert_bad_mesh_desc(channel_mask = 1, "channel_mask");
    assert_null(mesh);
}

TEST(a_null_map)
{
    const svx_frame frame = frame_of(wall);
    g_autoptr(snapshot) copy = snapshot_of(map);
    svx_map_info info = {.struct_size = sizeof info};
    const svx_block_list *list = NULL;
    const svx_mesh *mesh = NULL;
    uint64_t number = 0;
    assert_refused(api->integrate(NULL, &frame, NULL, &last_error), "map");
    assert_refused(api->wait(NULL, 1, NULL, &last_error), "map");
    assert_refused(api->flush(NULL, &last_error), "map");
    assert_refused(api->get_info(NULL, &info, &last_error), "map");
    assert_refused(api->get_digest(NULL, &number, &last_error), "map");
    assert_refused(api->count_blocks(NULL, NULL, &number, &last_error), "map");
    assert_refused(api->list_blocks(NULL, NULL, SVX_MEMORY_HOST, &list, &last_error), "map");
    assert_refused(api->find_blocks(NULL, &copy->keys, &copy->keys, &last_error), ANY_CAUSE);
    assert_refused(api->read_blocks(NULL, &copy->keys, &copy->voxels, &last_error), "map");
    assert_refused(mesh_api->extract(NULL, NULL, &mesh, &last_error), "map");
    assert_int_equal(api->flush(NULL, NULL), SVX_ERROR_ARGUMENT);
    api->destroy_map(NULL);
    api->release(NULL);
    api->release(NULL);
}

TEST(other_null_pointers)
{
    g_autoptr(snapshot) copy = snapshot_of(map);
    assert_refused(api->create_map(NULL, NULL, &last_error), "NULL");
    assert_refused(api->integrate(map, NULL, NULL, &last_error), "NULL");
    assert_refused(api->get_info(map, NULL, &last_error), "NULL");
    assert_refused(api->get_info(map, &(svx_map_info){0}, &last_error), "struct_size");
    assert_refused(api->get_digest(map, NULL, &last_error), "NULL");
    assert_refused(api->count_blocks(map, NULL, NULL, &last_error), "NULL");
    assert_refused(api->list_blocks(map, NULL, SVX_MEMORY_HOST, NULL, &last_error), "NULL");
    assert_refused(api->find_blocks(map, NULL, &copy->keys, &last_error), "NULL");
    assert_refused(api->find_blocks(map, &copy->keys, NULL, &last_error), "NULL");
    assert_refused(api->read_blocks(map, NULL, &copy->voxels, &last_error), "NULL");
    assert_refused(api->read_blocks(map, &copy->keys, NULL, &last_error), "NULL");
    assert_refused(mesh_api->extract(map, NULL, NULL, &last_error), "NULL");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        ON_A_MAP(map_descriptions),
        ON_A_MAP(longer_structs_pass_unless_they_ask_for_something_unknown),
        ON_A_MAP(the_ends_of_each_range_are_allowed),
        ON_A_MAP(an_impossible_size_hint_is_an_error),
        ON_A_MAP(frames),
        ON_A_MAP(tickets),
        ON_A_MAP(only_the_latest_reports_are_kept),
        ON_A_MAP(boxes_and_lists),
        ON_A_MAP(arrays),
        ON_A_MAP(mesh_descriptions),
        ON_A_MAP(a_null_map),
        ON_A_MAP(other_null_pointers),
    };
    return RIG_RUN(argc, argv, tests);
}
