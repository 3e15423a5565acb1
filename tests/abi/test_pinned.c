/* Buffers from the plugin, and pinned memory in every role. */
#include "tests/channels/paint.h"
#include "tests/plugin/casts.h"
#include "tests/plugin/hash_model.h"
#include "tests/plugin/meshes.h"
#include "tests/plugin/samples.h"

static const placement all_pinned = {SVX_MEMORY_PINNED, SVX_MEMORY_PINNED, 1};

static const svx_buffer *buffer_of(svx_map *map, svx_memory memory, uint64_t bytes)
{
    const svx_buffer *buffer = NULL;
    assert_ok(api->allocate(map, memory, bytes, &buffer, &last_error));
    assert_int_equal(buffer->memory, memory);
    assert_int_equal(buffer->bytes, bytes);
    return buffer;
}

static void hold_up(svx_map *map)
{
    hold_up_stream(info_of(map).cuda_stream);
}

static bool is_available(svx_memory memory)
{
    return memory != SVX_MEMORY_DEVICE || suite_uses_cuda();
}

TEST(a_buffer_takes_output_and_outlives_its_map)
{
    const svx_camera camera = camera_of(tiny_camera());
    const size_t pixels = (size_t)camera.width * camera.height;
    for (svx_memory memory = SVX_MEMORY_HOST; memory <= SVX_MEMORY_PINNED; memory++) {
        if (!is_available(memory)) {
            continue;
        }
        svx_map *map = NEW_MAP();
        submit_wall(map, tiny_camera(), WALL_DEPTH);
        g_auto(hits) expected = raycast_of(map, tiny_camera());
        AUTO_BUFFER empty = buffer_of(map, memory, 0);
        AUTO_BUFFER buffer = buffer_of(map, memory, pixels * sizeof(float));
        const svx_cast_desc desc = {sizeof desc,
                                    .depth = {buffer->data, memory, SVX_FORMAT_F32, pixels, 0}};
        assert_ok(view_api->raycast(map, &camera, &desc, &last_error));
        api->destroy_map(map);
        assert_null(empty->data);
        assert_arrays_equal(desc.depth, expected.depth);
    }
}

TEST(a_buffer_is_counted_until_it_is_released_and_may_be_refused)
{
    enum { BYTES = 20 << 20 };
    AUTO_MAP map = NEW_MAP();
    AUTO_HASH hash = NEW_HASH(.threads = 1);
    const uint64_t before = info_of(map).host_bytes;
    const svx_buffer *buffer = buffer_of(map, SVX_MEMORY_PINNED, BYTES);
    assert_int_equal(info_of(map).host_bytes, before + BYTES);
    api->release(buffer);
    assert_int_equal(info_of(map).host_bytes, before);

    assert_ok(hash_api->allocate(hash, SVX_MEMORY_HOST, BYTES, &buffer, &last_error));
    assert_true(hash_info_of(hash).host_bytes > BYTES);
    api->release(buffer);
    for (svx_memory memory = SVX_MEMORY_HOST; memory <= SVX_MEMORY_PINNED; memory++) {
        if (is_available(memory)) {
            assert_fails(api->allocate(map, memory, UINT64_C(1) << 46, &buffer, &last_error),
                         SVX_ERROR_MEMORY, "has only");
        }
    }
}

/* ---- Frames ---- */

static svx_image pinned_image(svx_image image, size_t padding)
{
    image.memory = SVX_MEMORY_PINNED;
    return image_new(image, image.data, padding);
}

/* Sends a copy of the frame in pinned memory, and overwrites it once the loan has ended. */
static void lend_frame(__typeof__(api->integrate) slot, svx_map *map, svx_frame frame, size_t gaps)
{
    g_autoptr(paint) painted =
        paint_frame(&frame, ALL_PAINTS, (placement){SVX_MEMORY_PINNED, 0, gaps});
    frame.depth = pinned_image(frame.depth, gaps * sizeof(float));
    frame.color = pinned_image(frame.color, gaps);
    svx_ticket ticket = 0;
    hold_up(map);
    assert_ok(slot(map, &frame, &ticket, &last_error));
    report_of(map, ticket);
    image_free(frame.depth);
    image_free(frame.color);
}

TEST(lent_frames_give_the_same_map_and_come_back_with_their_ticket)
{
    g_autoptr(GPtrArray) views = speckled_views(3);
    AUTO_MAP expected = PAINTED_MAP(PLAINEST);
    AUTO_MAP map = PAINTED_MAP();
    paint_views(expected, views, 1, 1);
    for (uint32_t i = 0; i < views->len; i++) {
        lend_frame(api->integrate, map, frame_of(views->pdata[i]), i % 2);
    }
    lend_frame(edit_api->remove_frame, map, frame_of(views->pdata[0]), 1);
    assert_int_equal(digest_of(map), digest_of(expected));
}

TEST(many_frames_may_be_on_loan_at_once_beside_host_memory)
{
    enum { FRAMES = 12 };
    g_autoptr(GPtrArray) views = room_views(FRAMES);
    AUTO_MAP expected = NEW_ROOM_MAP(PLAINEST);
    AUTO_MAP map = NEW_ROOM_MAP();
    submit_all(expected, views);
    svx_image lent[FRAMES];
    hold_up(map);
    for (uint32_t i = 0; i < FRAMES; i++) {
        svx_frame frame = frame_of(views->pdata[i]);
        svx_image *image = i % 2 ? &frame.depth : &frame.color;
        lent[i] = *image = pinned_image(*image, 0);
        submit(map, frame);
    }
    assert_ok(api->flush(map, &last_error));
    for (uint32_t i = 0; i < FRAMES; i++) {
        image_free(lent[i]);
    }
    assert_int_equal(digest_of(map), digest_of(expected));
}

TEST(lent_clouds_give_the_same_map)
{
    g_autoptr(sweep) swept = speckled_sweep(0);
    AUTO_MAP expected = PAINTED_MAP(PLAINEST);
    AUTO_MAP map = PAINTED_MAP();
    svx_cloud cloud = cloud_of(swept);
    send_cloud(sensor_api->integrate_cloud, expected, cloud);
    paint *painted = paint_cloud(&cloud, ALL_PAINTS, all_pinned);
    cloud.points = array_new(SVX_MEMORY_PINNED, SVX_FORMAT_F32X3, swept->points, swept->count, 4);
    cloud.color = array_new(SVX_MEMORY_PINNED, SVX_FORMAT_RGB8, swept->rgb, swept->count, 0);
    hold_up(map);
    fuse_cloud(map, cloud);
    paint_free(painted);
    array_free(cloud.points);
    array_free(cloud.color);
    assert_int_equal(digest_of(map), digest_of(expected));
}

TEST(calls_without_a_ticket_are_done_with_a_frame_on_return)
{
    g_autoptr(view) seen = view_of_wall(zoomed_camera(64, 48, 200), WALL_DEPTH);
    AUTO_MAP map = NEW_MAP();
    svx_frame frame = frame_of(seen);
    submit(map, frame);
    const uint64_t digest = digest_of(map);
    const uint32_t agreeing = compare_frame(map, frame, 1).agreeing;
    frame.depth = pinned_image(frame.depth, 0);
    svx_tracking found = {.struct_size = sizeof found};
    assert_int_equal(compare_frame(map, frame, 1).agreeing, agreeing);
    assert_ok(tracker_api->track(map, &frame, NULL, &found, &last_error));
    assert_int_equal(found.state, SVX_TRACK_UNDER_CONSTRAINED);
    hold_up(map);
    assert_ok(edit_api->repose_frame(map, &frame, frame.pose, NULL, &last_error));
    image_free(frame.depth);
    assert_int_equal(digest_of(map), digest);
}

/* ---- Arrays and results ---- */

TEST(pinned_outputs_are_complete_on_return)
{
    const vec3 points[] = {{0, 0, 1}, {0.01, 0.02, 0.99}, {5, 5, 5}};
    AUTO_MAP map = NEW_MAP();
    submit_wall(map, tiny_camera(), WALL_DEPTH);
    g_auto(samples) expected = samples_of(map, points, 3, 1, (placement){0});
    g_auto(samples) taken = samples_new(points, 3, all_pinned);
    hold_up(map);
    assert_ok(field_api->sample(map, &taken, &last_error));
    assert_samples_equal(&taken, &expected);
}

TEST(pinned_results_are_the_same_and_pass_as_pinned_input)
{
    AUTO_MAP map = NEW_MAP();
    submit_wall(map, tiny_camera(), WALL_DEPTH);
    AUTO_MESH expected = mesh_of(map);
    AUTO_MESH mesh = mesh_with(map, 1, SVX_MEMORY_PINNED);
    assert_array_is(mesh->positions, SVX_FORMAT_F32X3, SVX_MEMORY_PINNED);
    assert_meshes_equal(mesh, expected);
    AUTO_LIST list = blocks_of(map, NULL, SVX_MEMORY_PINNED);
    assert_array_is(list->keys, SVX_FORMAT_I32X3, SVX_MEMORY_PINNED);
    const uint64_t blocks = info_of(map).blocks;
    assert_int_equal(erase_keys(map, list->keys), blocks);
}

TEST(a_hash_is_done_with_pinned_arrays_on_return)
{
    g_autoptr(model) self = NEW_MODEL(scattered_key, .value_bytes = {12}, .capacity = 10000);
    self->memory = SVX_MEMORY_PINNED;
    for (operation op = INSERT; op <= ERASE; op++) {
        g_autoptr(call) next = call_new(self, op, ids_from(op * 100, 1000, 1));
        hold_up_stream(hash_info_of(self->hash).cuda_stream);
        call_start(next);
        call_check(next);
    }
    model_check(self);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_buffer_takes_output_and_outlives_its_map),
        cmocka_unit_test(a_buffer_is_counted_until_it_is_released_and_may_be_refused),
        cmocka_unit_test(lent_frames_give_the_same_map_and_come_back_with_their_ticket),
        cmocka_unit_test(many_frames_may_be_on_loan_at_once_beside_host_memory),
        cmocka_unit_test(lent_clouds_give_the_same_map),
        cmocka_unit_test(calls_without_a_ticket_are_done_with_a_frame_on_return),
        cmocka_unit_test(pinned_outputs_are_complete_on_return),
        cmocka_unit_test(pinned_results_are_the_same_and_pass_as_pinned_input),
        cmocka_unit_test(a_hash_is_done_with_pinned_arrays_on_return),
    };
    return RIG_RUN(argc, argv, tests);
}
