/* Channels are observed where colour is, and as exactly. */
#include "tests/channels/paint.h"

enum { VIEWS = 6 };

#define ROUNDING 0.51 /* levels: colour is read in whole ones */

static GPtrArray *views;

static uint64_t plainest_digest(void)
{
    static uint64_t digest;
    if (!digest) {
        AUTO_MAP map = PAINTED_MAP(PLAINEST, .batch_frames = 1, .initial_blocks = 1000);
        paint_views(map, views, 0, 1);
        digest = digest_of(map);
    }
    return digest;
}

TEST(frames_give_channels_where_they_give_colour)
{
    AUTO_MAP map = PAINTED_MAP();
    uint8_t mask[80 * 60];
    for (size_t i = 0; i < sizeof mask; i++) {
        mask[i] = i % 80 > 20 ? (uint8_t)(1 + i % 5) : 0;
    }
    for (uint32_t i = 0; i < VIEWS; i++) {
        svx_frame frame = frame_of(views->pdata[i]);
        frame.lens = (svx_lens){i % 3, .coefficients = {i % 3 ? 0.1 : 0}};
        *(i % 2 ? &frame.mask : &frame.weight) = bytes_over(views->pdata[i], mask);
        assert_string_equal(report_of(map, send_frame(api->integrate, map, frame)).warning, "");
    }
    assert_voxels_match(map, ROUNDING);
    assert_int_equal(exact_channels(map), ALL_PAINTS);
}

TEST(one_frame_gives_each_voxel_the_label_of_its_pixel)
{
    AUTO_MAP map = PAINTED_MAP();
    paint_views(map, views, 0, VIEWS);
    g_autoptr(snapshot) copy = snapshot_of(map);
    g_autoptr(readout) read = readout_of_voxels(map, copy->keys);
    for (size_t i = 0; i < copy->count; i++) {
        const uint8_t red = snapshot_voxel(copy, i).rgb[0];
        assert_int_equal(((uint16_t *)read->arrays[CLASS].data)[i],
                         red ? class_of(red) : SVX_NO_LABEL);
    }
}

TEST(clouds_give_channels_where_they_give_colour_in_any_order)
{
    AUTO_MAP map = PAINTED_MAP();
    AUTO_MAP plainest = PAINTED_MAP(PLAINEST);
    for (uint32_t i = 0; i < 2; i++) {
        g_autoptr(sweep) swept = speckled_sweep(i);
        send_cloud(sensor_api->integrate_cloud, plainest, cloud_of(swept));
        sweep_shuffle(swept, i);
        svx_cloud cloud = cloud_of(swept);
        g_autoptr(paint) made =
            paint_cloud(&cloud, ALL_PAINTS, placement_number(placement_count() - 1 - i));
        submit_cloud(map, cloud);
    }
    assert_voxels_match(map, 2 * ROUNDING); /* a cloud's colour is rounded too */
    assert_int_equal(digest_of(map), digest_of(plainest));
}

TEST(the_map_depends_on_no_order_batch_device_or_layout)
{
    for (uint32_t trial = 0; trial < MAX(placement_count(), 3); trial++) {
        AUTO_MAP map = PAINTED_MAP(.threads = 1 + trial % 3, .max_simd = 1 + trial % 3,
                                   .batch_frames = 4 * trial, .initial_blocks = 1);
        for (uint32_t i = 0; i < VIEWS; i++) {
            svx_frame frame = frame_of(views->pdata[(5 * i + trial) % VIEWS]);
            g_autoptr(paint) made =
                paint_frame(&frame, ALL_PAINTS, placement_number((trial + i) % placement_count()));
            submit(map, frame);
        }
        assert_int_equal(digest_of(map), plainest_digest());
    }
}

TEST(channels_leave_the_rest_of_the_map_as_it_would_be)
{
    AUTO_MAP plain = NEW_MAP(.voxel_size = 2 * ROOM_VOXEL);
    AUTO_MAP unpainted = PAINTED_MAP();
    AUTO_MAP painted = PAINTED_MAP();
    submit_all(plain, views);
    submit_all(unpainted, views);
    paint_views(painted, views, 0, 1);
    assert_int_equal(digest_of(unpainted), digest_of(plain));
    assert_int_not_equal(digest_of(painted), digest_of(plain));
    g_autoptr(snapshot) expected = snapshot_of(plain);
    g_autoptr(snapshot) found = snapshot_of(painted);
    assert_voxel_arrays_equal(found->voxels, expected->voxels);
}

TEST(a_batch_may_mix_frames_with_any_channels_or_none)
{
    uint64_t digests[2];
    for (uint32_t batched = 0; batched < 2; batched++) {
        AUTO_MAP map = PAINTED_MAP(.flags = SVX_MAP_NO_COLOR, .batch_frames = batched ? 4 : 1);
        for (uint32_t i = 0; i < 2 * VIEWS; i++) { /* later ones need a larger ring */
            svx_frame frame = frame_of(views->pdata[i % VIEWS]);
            g_autoptr(paint) made = paint_frame(&frame, i % 3 ? i + 4 : 0, (placement){0});
            submit(map, without_color(frame));
        }
        digests[batched] = digest_of(map);
    }
    assert_int_equal(digests[0], digests[1]);
}

/* Of an image whose pixels each repeat one of the view's over a square. */
static uint8_t *resized(const uint8_t *rgb, uint32_t from_width, uint32_t width)
{
    uint8_t *made = g_malloc((size_t)width * width * 3 / 4 * 3);
    for (size_t i = 0; i < (size_t)width * width * 3 / 4; i++) {
        const size_t x = i % width * from_width / width;
        const size_t y = i / width * from_width / width;
        memcpy(made + 3 * i, rgb + 3 * (y * from_width + x), 3);
    }
    return made;
}

TEST(an_image_of_any_size_covers_the_view)
{
    const view *seen = views->pdata[0];
    g_autofree uint8_t *small = resized(seen->rgb, 80, 16);
    const uint32_t widths[] = {16, 80, 240};
    uint64_t digests[G_N_ELEMENTS(widths)];
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        g_autofree uint8_t *rgb = resized(small, 16, widths[i]);
        svx_frame frame = frame_of(seen);
        frame.color = (svx_image){rgb, .width = widths[i], .height = widths[i] * 3 / 4};
        g_autoptr(paint) made = paint_frame(&frame, ALL_PAINTS, (placement){0});
        AUTO_MAP map = PAINTED_MAP();
        submit(map, without_color(frame));
        digests[i] = digest_of(map);
        assert_int_equal(digests[i], digests[0]);
    }
}

TEST(nan_is_no_observation_and_a_value_out_of_range_is_cut_off)
{
    AUTO_MAP map = MAP_OF_CHANNEL(0, "pair", .size = 2, .min = -1, .max = 3);
    const float inputs[][2] = {{0, NAN}, {-1, 3}, {NAN, 7}, {INFINITY, -1.5F}};
    const char *warning = "values beyond min or max were cut off in channels: pair";
    float found[2];
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        const svx_ticket ticket = send_patch(api->integrate, map, SVX_FORMAT_F32, inputs[i]);
        assert_string_equal(report_of(map, ticket).warning, i == 3 ? warning : "");
        read_patch(map, SVX_FORMAT_F32, found);
        assert_int_equal(isnan(found[0]) && isnan(found[1]), i == 0);
    }
    assert_near(found[0], 1, 1e-5);
    assert_near(found[1], 1, 1e-5);

    g_autoptr(sweep) swept = sweep_of_points((vec3){0}, &(vec3){0, 0, 1}, 1);
    svx_cloud cloud = cloud_of(swept);
    const svx_array values = host_array((float[]){0, 4}, SVX_FORMAT_F32, 1);
    cloud.channels = &values;
    assert_string_equal(fuse_cloud(map, cloud).warning, warning);
}

TEST(a_count_stops_at_its_limit_and_nothing_wraps)
{
    const svx_channel channels[] = {{"top", .min = -1, .max = 1}, paints[CLASS]};
    AUTO_MAP map = CHANNEL_MAP(channels, 2);
    AUTO_MAP twin = CHANNEL_MAP(channels, 2);
    g_autoptr(view) patch = view_of_patch(WALL_DEPTH);
    svx_frame frame = frame_of(patch);
    frame.channels = (svx_image[]){{&(float){1}, .format = SVX_FORMAT_F32, 1, 1},
                                   {&(uint8_t){5}, .format = SVX_FORMAT_U8, 1, 1}};
    for (int bit = 0; bit < 16; bit++) { /* doubles the count and adds one, up to 65,535 */
        assert_ok(edit_api->clear(twin, &last_error));
        merge(twin, map, NULL);
        merge(map, twin, NULL);
        submit(map, frame);
    }
    assert_int_equal(exact_channels(map), 3);
    for (int step = 0; step < 2; step++) {
        step ? merge(map, twin, NULL) : (void)submit(map, frame);
        assert_int_equal(exact_channels(map), 0);
        g_autoptr(readout) read =
            readout_of_voxels(map, host_array((int32_t[]){0, 0, 12}, SVX_FORMAT_I32X3, 1));
        const int index = 3 + 3 * 8 + 4 * 64;
        assert_near(((float *)read->arrays[0].data)[index], 1, 1e-6);
        assert_int_equal(((uint16_t *)read->arrays[1].data)[index], 5);
    }
}

TEST(a_paged_map_equals_one_without_a_budget)
{
    AUTO_MAP map = PAINTED_MAP(.budget_bytes = 120 * PAINTED_BLOCK_BYTES, .initial_blocks = 1);
    paint_views(map, views, 0, 1);
    send_frame(edit_api->remove_frame, map, frame_of(views->pdata[0]));
    paint_views(map, views, 0, VIEWS);
    assert_ok(api->flush(map, &last_error));
    assert_int_equal(info_of(map).budget_bytes, 120 * PAINTED_BLOCK_BYTES);
    assert_true(info_of(map).blocks > 150);
    assert_int_equal(digest_of(map), plainest_digest());
}

TEST(a_refused_frame_leaves_nothing_in_the_channels)
{
    AUTO_MAP map = PAINTED_MAP(.max_blocks = 150);
    AUTO_MAP expected = PAINTED_MAP();
    paint_views(map, views, 0, 1);
    assert_fails(api->flush(map, &last_error), SVX_ERROR_MEMORY, "max_blocks");
    for (uint32_t i = 0; i < VIEWS; i++) {
        if (api->wait(map, i + 1, NULL, NULL) == SVX_OK) {
            paint_views(expected, views, i, VIEWS);
        }
    }
    assert_true(info_of(map).frames_fused > 0);
    assert_int_equal(digest_of(map), digest_of(expected));
}

TEST(a_map_of_large_blocks_starts_small_and_does_not_grow_for_a_hopeless_frame)
{
    const svx_channel wide = {"wide", .size = SVX_MAX_CHANNEL_SIZE, .max = 1};
    AUTO_MAP map = CHANNEL_MAP(&wide, 1, .voxel_size = 0.002, .budget_bytes = 1 << 30);
    assert_true(info_of(map).block_capacity <= 16);
    g_autoptr(view) wall = view_of_wall(zoomed_camera(80, 60, 60), WALL_DEPTH);
    assert_fails(api->wait(map, submit(map, frame_of(wall)), NULL, &last_error), SVX_ERROR_MEMORY,
                 "touches more than 10.. blocks");
    assert_true(info_of(map).block_capacity <= 160);
}

static int set_up(void **state)
{
    views = speckled_views(VIEWS);
    return rig_load(state);
}

static int tear_down(void **state)
{
    g_ptr_array_unref(views);
    return rig_unload(state);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_give_channels_where_they_give_colour),
        cmocka_unit_test(one_frame_gives_each_voxel_the_label_of_its_pixel),
        cmocka_unit_test(clouds_give_channels_where_they_give_colour_in_any_order),
        cmocka_unit_test(the_map_depends_on_no_order_batch_device_or_layout),
        cmocka_unit_test(channels_leave_the_rest_of_the_map_as_it_would_be),
        cmocka_unit_test(a_batch_may_mix_frames_with_any_channels_or_none),
        cmocka_unit_test(an_image_of_any_size_covers_the_view),
        cmocka_unit_test(nan_is_no_observation_and_a_value_out_of_range_is_cut_off),
        cmocka_unit_test(a_count_stops_at_its_limit_and_nothing_wraps),
        cmocka_unit_test(a_paged_map_equals_one_without_a_budget),
        cmocka_unit_test(a_refused_frame_leaves_nothing_in_the_channels),
        cmocka_unit_test(a_map_of_large_blocks_starts_small_and_does_not_grow_for_a_hopeless_frame),
    };
    return SUITE_RUN(argc, argv, tests, set_up, tear_down);
}
