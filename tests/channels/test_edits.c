/* Channels follow every edit. */
#include "tests/channels/paint.h"

enum { VIEWS = 4 };

#define THINNED 2.0 /* levels: colour is rounded whenever it is thinned */

static const double turn[16] = {0.8, -0.6, 0, 0.013, 0.6, 0.8, 0, 0, 0, 0, 1, 0.02, 0, 0, 0, 1};

/* ---- Removing ---- */

TEST(removing_and_reposing_are_exact)
{
    g_autoptr(GPtrArray) views = speckled_views(VIEWS);
    g_autoptr(sweep) swept = speckled_sweep(0);
    AUTO_MAP expected = PAINTED_MAP();
    paint_views(expected, views, 0, 2);
    send_cloud(sensor_api->integrate_cloud, expected, cloud_of(swept));

    AUTO_MAP map = PAINTED_MAP();
    svx_frame frame = frame_of(views->pdata[0]);
    svx_cloud cloud = cloud_of(swept);
    g_autoptr(paint) images = paint_frame(&frame, ALL_PAINTS, (placement){0});
    g_autoptr(paint) arrays = paint_cloud(&cloud, ALL_PAINTS, (placement){0});
    frame.pose[3] += 0.05;
    cloud.pose[3] += 0.05;
    submit(map, frame);
    submit_cloud(map, cloud);
    paint_views(map, views, 1, 1);
    send_frame(edit_api->remove_frame, map, frame_of(views->pdata[1]));
    send_frame(edit_api->remove_frame, map, frame_of(views->pdata[3]));
    assert_ok(
        edit_api->repose_frame(map, &frame, frame_of(views->pdata[0]).pose, NULL, &last_error));
    assert_ok(edit_api->repose_cloud(map, &cloud, swept->pose, NULL, &last_error));
    assert_int_equal(digest_of(map), digest_of(expected));
    assert_int_equal(exact_channels(map), ALL_PAINTS);
}

TEST(a_removal_with_other_values_is_refused_and_changes_nothing)
{
    g_autoptr(GPtrArray) views = speckled_views(1);
    g_autoptr(sweep) swept = speckled_sweep(0);
    AUTO_MAP map = PAINTED_MAP();
    paint_views(map, views, 0, 1);
    send_cloud(sensor_api->integrate_cloud, map, cloud_of(swept));
    const uint64_t digest = digest_of(map);
    for (int trial = 0; trial < 2 * PAINTS; trial++) { /* one left out, or one value changed */
        const int channel = trial % PAINTS;
        const uint32_t which = trial < PAINTS ? ALL_PAINTS ^ 1U << channel : ALL_PAINTS;
        svx_frame frame = frame_of(views->pdata[0]);
        svx_cloud cloud = cloud_of(swept);
        g_autoptr(paint) images = paint_frame(&frame, which, (placement){0});
        g_autoptr(paint) arrays = paint_cloud(&cloud, which, (placement){0});
        if (which == ALL_PAINTS) {
            memset(images->arrays[channel].data, 0, 60 * images->placed[channel].element_bytes);
            memset(arrays->arrays[channel].data, 0, 600 * arrays->placed[channel].element_bytes);
        }
        assert_fails(api->wait(map, remove_frame(map, frame), NULL, &last_error), SVX_ERROR_INEXACT,
                     "never fused");
        assert_fails(api->wait(map, remove_cloud(map, cloud), NULL, &last_error), SVX_ERROR_INEXACT,
                     "never fused");
        assert_int_equal(digest_of(map), digest);
    }
    assert_fails(api->wait(map, remove_frame(map, frame_of(views->pdata[0])), NULL, &last_error),
                 SVX_ERROR_INEXACT, "never fused");
}

TEST(a_reposing_without_room_puts_the_channels_back)
{
    g_autoptr(GPtrArray) views = speckled_views(1);
    AUTO_MAP sized = PAINTED_MAP();
    svx_frame frame = frame_of(views->pdata[0]);
    g_autoptr(paint) images = paint_frame(&frame, ALL_PAINTS, (placement){0});
    AUTO_MAP map = PAINTED_MAP(.max_blocks = fuse(sized, frame).blocks_touched);
    submit(map, frame);
    assert_fails(edit_api->repose_frame(map, &frame, turn, NULL, &last_error), SVX_ERROR_MEMORY,
                 "room");
    assert_int_equal(digest_of(map), digest_of(sized));
}

/* ---- Erasing, forgetting and writing ---- */

TEST(erased_blocks_leave_nothing_behind)
{
    g_autoptr(GPtrArray) views = speckled_views(VIEWS);
    AUTO_MAP map = PAINTED_MAP();
    AUTO_MAP expected = PAINTED_MAP();
    paint_views(map, views, 0, 2);
    erase_within(map, &(svx_box){{0, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}});
    assert_int_equal(exact_channels(map), 0);
    assert_ok(edit_api->clear(map, &last_error));
    paint_views(map, views, 1, 2);
    paint_views(expected, views, 1, 2);
    assert_int_equal(digest_of(map), digest_of(expected));
    assert_int_equal(exact_channels(map), ALL_PAINTS);
}

static uint64_t forget_and_fuse_on(svx_map *map, const GPtrArray *views)
{
    g_autoptr(sweep) swept = speckled_sweep(1);
    paint_views(map, views, 0, 1);
    paint_views(map, views, 0, 2);
    assert_ok(edit_api->decay(map, 0.7, &last_error));
    assert_int_equal(exact_channels(map), 0);
    paint_views(map, views, 0, 1);
    assert_ok(edit_api->set_forgetting(map, 2, 0, &last_error));
    paint_views(map, views, 0, 1);
    send_cloud(sensor_api->integrate_cloud, map, cloud_of(swept));
    assert_voxels_match(map, THINNED);
    return digest_of(map);
}

TEST(decay_and_a_cap_thin_channels_as_they_do_colour)
{
    g_autoptr(GPtrArray) views = speckled_views(VIEWS);
    AUTO_MAP map = PAINTED_MAP();
    AUTO_MAP plainest = PAINTED_MAP(PLAINEST, .batch_frames = 1);
    assert_int_equal(forget_and_fuse_on(map, views), forget_and_fuse_on(plainest, views));
}

TEST(what_is_carved_away_takes_its_channels_along)
{
    const scene_camera camera = zoomed_camera(40, 30, 40);
    g_autoptr(view) near = view_of_wall(camera, 1.5);
    g_autoptr(view) far = view_of_wall(camera, 3.5);
    AUTO_MAP map = PAINTED_MAP(.flags = SVX_MAP_CARVE);
    for (int i = 0; i < 3; i++) {
        send_frame(api->integrate, map, frame_of(near));
    }
    for (int i = 0; i < 4; i++) {
        send_frame(api->integrate, map, frame_of(far));
    }
    assert_int_equal(exact_channels(map), 0);
    memset(near->rgb, 7, 3 * near->pixels);
    send_frame(api->integrate, map, frame_of(near));
    assert_voxels_match(map, THINNED);
}

TEST(writing_is_the_reverse_of_reading)
{
    g_autoptr(GPtrArray) views = speckled_views(2);
    AUTO_MAP map = PAINTED_MAP();
    paint_views(map, views, 0, 1);
    g_autoptr(snapshot) copy = snapshot_of(map);
    g_autoptr(readout) read = readout_of_voxels(map, copy->keys);
    svx_voxel_arrays voxels = copy->voxels;
    voxels.channels = read->arrays;
    AUTO_MAP written = PAINTED_MAP();
    assert_ok(edit_api->write_blocks(written, &copy->keys, &voxels, &last_error));
    assert_voxels_match(written, 0.52);
    g_autoptr(readout) again = readout_of_voxels(written, copy->keys);
    assert_arrays_equal(again->arrays[CLASS], read->arrays[CLASS]);
    assert_int_equal(exact_channels(written), 0);

    AUTO_MAP plain = NEW_MAP(.voxel_size = 2 * ROOM_VOXEL); /* what is left out is replaced too */
    assert_ok(edit_api->write_blocks(plain, &copy->keys, &copy->voxels, &last_error));
    assert_ok(edit_api->write_blocks(written, &copy->keys, &copy->voxels, &last_error));
    assert_int_equal(digest_of(written), digest_of(plain));
}

/* ---- Merging ---- */

TEST(merging_adds_channels_by_name_from_any_device)
{
    g_autoptr(GPtrArray) views = speckled_views(VIEWS);
    const svx_channel shuffled[] = {
        paints[FEATURE], {"more", .max = 1}, paints[TINT], paints[CLASS], paints[RED]};
    AUTO_MAP whole = PAINTED_MAP();
    AUTO_MAP odd = PAINTED_MAP(PLAINEST);
    AUTO_MAP even = PAINTED_MAP();
    AUTO_MAP wider = CHANNEL_MAP(shuffled, 5, .voxel_size = 2 * ROOM_VOXEL);
    paint_views(whole, views, 0, 1);
    paint_views(even, views, 0, 2);
    paint_views(odd, views, 1, 2);
    merge(even, odd, NULL);
    assert_int_equal(digest_of(even), digest_of(whole));
    assert_int_equal(exact_channels(even), ALL_PAINTS);

    merge(wider, whole, NULL);
    g_autoptr(snapshot) copy = snapshot_of(wider);
    g_autoptr(readout) read = readout_of_voxels(wider, copy->keys);
    const svx_array *found = read->arrays;
    assert_paints_match((svx_array[]){found[3], found[4], found[2], found[0]},
                        copy->voxels.color.data, copy->count, 0.51);
}

TEST(a_source_passes_on_which_channels_are_inexact)
{
    AUTO_MAP source = CHANNEL_MAP(&paints[CLASS], 1);
    for (uint8_t label = 0; label < 5; label++) {
        send_patch(api->integrate, source, SVX_FORMAT_U8, &label);
    }
    AUTO_MAP map = CHANNEL_MAP(((svx_channel[]){paints[RED], paints[CLASS], paints[TINT]}), 3);
    merge(map, source, NULL);
    assert_int_equal(exact_channels(map), 5);
}

TEST(resampling_mixes_channels_as_it_does_colour)
{
    g_autoptr(view) wall = view_of_wall(zoomed_camera(40, 30, 20), 2);
    for (size_t i = 0; i < wall->pixels; i++) {
        memset(&wall->rgb[3 * i], (int)(50 + i % 40 + i / 40), 3);
    }
    AUTO_MAP source = PAINTED_MAP();
    AUTO_MAP map = PAINTED_MAP(.max_weight = 3);
    AUTO_MAP plainest = PAINTED_MAP(PLAINEST, .max_weight = 3);
    for (int i = 0; i < 3; i++) {
        send_frame(api->integrate, source, frame_of(wall));
        merge(map, source, turn);
        merge(plainest, source, turn);
    }
    assert_int_equal(digest_of(map), digest_of(plainest));
    assert_int_equal(exact_channels(map), 0);
    assert_voxels_match(map, THINNED);
}

TEST(a_source_is_refused_if_a_channel_would_be_lost)
{
    AUTO_MAP source = CHANNEL_MAP(&paints[TINT], 1);
    AUTO_MAP plain = NEW_MAP();
    assert_refused(edit_api->merge(plain, source, NULL, NULL, &last_error), "channel tint.* none");
    const svx_channel others[] = {{"tint", .size = 4, .max = 255},
                                  {"tint", .size = 3, .max = 256},
                                  {"tint", .size = 3, .min = 1, .max = 255},
                                  {"tint", .kind = SVX_CHANNEL_LABEL}};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        AUTO_MAP map = CHANNEL_MAP(&others[i], 1);
        assert_refused(edit_api->merge(map, source, NULL, NULL, &last_error), "tint has another");
    }
    submit_wall(plain, tiny_camera(), WALL_DEPTH);
    merge(source, plain, NULL);
    assert_int_equal(digest_of(source), digest_of(plain));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(removing_and_reposing_are_exact),
        cmocka_unit_test(a_removal_with_other_values_is_refused_and_changes_nothing),
        cmocka_unit_test(a_reposing_without_room_puts_the_channels_back),
        cmocka_unit_test(erased_blocks_leave_nothing_behind),
        cmocka_unit_test(decay_and_a_cap_thin_channels_as_they_do_colour),
        cmocka_unit_test(what_is_carved_away_takes_its_channels_along),
        cmocka_unit_test(writing_is_the_reverse_of_reading),
        cmocka_unit_test(merging_adds_channels_by_name_from_any_device),
        cmocka_unit_test(a_source_passes_on_which_channels_are_inexact),
        cmocka_unit_test(resampling_mixes_channels_as_it_does_colour),
        cmocka_unit_test(a_source_is_refused_if_a_channel_would_be_lost),
    };
    return RIG_RUN(argc, argv, tests);
}
