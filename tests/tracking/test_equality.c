/* Equal maps and frames give equal bits, on any device and in any form. */
#include "tests/plugin/buffers.h"
#include "tests/plugin/lenses.h"
#include "tests/tracking/tracks.h"

#include <string.h>

enum { FRAMES = 4 };

static void assert_equal_everywhere(GPtrArray *views)
{
    add_noise(views);
    svx_map *maps[] = {NEW_MAP(PLAINEST, .voxel_size = 0.02),
                       NEW_MAP(.voxel_size = 0.02, .threads = 3),
                       NEW_MAP(.voxel_size = 0.02, .threads = 1, .initial_blocks = 5000),
                       NEW_MAP(.voxel_size = 0.02, .device = SVX_DEVICE_CPU, .threads = 2,
                               .max_simd = SVX_SIMD_AVX2)};
    svx_frame frame = frame_of(views->pdata[0]);
    for (uint32_t i = 0; i < views->len; i++) {
        frame = guessed_at(frame_of(views->pdata[i]), frame.pose);
        const svx_tracking expected = track_and_fuse(maps[0], frame, NULL);
        assert_int_not_equal(expected.state, SVX_TRACK_LOST);
        for (size_t k = 1; k < G_N_ELEMENTS(maps); k++) {
            assert_trackings_equal(track_and_fuse(maps[k], frame, NULL), expected);
        }
        frame = guessed_at(frame, expected.pose);
    }
    const uint64_t digest = digest_of(maps[0]);
    for (size_t k = 0; k < G_N_ELEMENTS(maps); k++) {
        assert_int_equal(digest_of(maps[k]), digest);
        api->destroy_map(maps[k]);
    }
}

TEST(all_devices_follow_a_film_alike)
{
    const scene_camera cameras[] = {scene_camera_of_size(403, 301),
                                    camera_with(&sample_lenses[1], 120),
                                    camera_with(&sample_lenses[4], 120)};
    for (size_t i = 0; i < G_N_ELEMENTS(cameras); i++) {
        g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func((GDestroyNotify)view_free);
        for (uint32_t frame = 0; frame < FRAMES; frame++) { /* in ever larger steps */
            g_ptr_array_add(views, view_of_film(cameras[i], frame * frame));
        }
        assert_equal_everywhere(views);
    }
}

TEST(all_devices_hold_free_directions_alike)
{
    g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func((GDestroyNotify)view_free);
    for (int frame = 0; frame < FRAMES; frame++) {
        g_ptr_array_add(views, view_of_wall(small_camera(), WALL_DEPTH + 0.02 * frame));
    }
    assert_equal_everywhere(views);
}

/* Fuses a view of the room, and gives a later one with the first's pose as its guess. */
static view *start_film(svx_map *map)
{
    g_autoptr(view) first = view_of_film(small_camera(), 10);
    submit(map, frame_of(first));
    view *later = view_of_film(small_camera(), 11);
    memcpy(later->camera.pose, first->camera.pose, sizeof first->camera.pose);
    return later;
}

TEST(tracking_changes_nothing_and_fusing_after_it_equals_the_one_call)
{
    AUTO_MAP map = NEW_MAP();
    AUTO_MAP twin = NEW_MAP();
    g_autoptr(view) seen = start_film(map);
    view_free(start_film(twin));
    svx_frame frame = frame_of(seen);
    frame.weighting = SVX_WEIGHTING_DISTANCE;
    const svx_tracking found = track(map, frame, NULL);
    assert_int_equal(found.state, SVX_TRACK_GOOD);
    assert_int_equal(digest_of(map), digest_of(twin));
    assert_trackings_equal(track_and_fuse(twin, frame, TRACK_DESC()), found);
    fuse(map, guessed_at(frame, found.pose));
    assert_int_equal(digest_of(map), digest_of(twin));
}

TEST(whole_numbers_equal_floats)
{
    AUTO_MAP map = NEW_MAP();
    g_autoptr(view) seen = start_film(map);
    g_autofree uint16_t *units = g_new(uint16_t, seen->pixels);
    for (size_t i = 0; i < seen->pixels; i++) {
        units[i] = i % 7 ? (uint16_t)(seen->depth[i] * U16_DEPTH_SCALE) : UINT16_MAX;
        seen->depth[i] = i % 7 ? (float)units[i] / U16_DEPTH_SCALE : INFINITY;
    }
    svx_frame whole = frame_of(seen);
    whole.depth.data = units;
    whole.depth.format = SVX_FORMAT_U16;
    whole.depth_scale = U16_DEPTH_SCALE;
    const svx_tracking found = track(map, whole, NULL);
    assert_int_equal(found.state, SVX_TRACK_GOOD);
    assert_trackings_equal(found, track(map, frame_of(seen), NULL));
}

TEST(masks_weights_and_the_range_leave_pixels_out_wherever_they_lie)
{
    AUTO_MAP map = NEW_MAP();
    g_autoptr(view) seen = start_film(map);
    g_autofree uint8_t *mask = g_malloc(seen->pixels);
    g_autofree uint8_t *weights = g_malloc(seen->pixels);
    g_autofree float *blanked = g_new(float, seen->pixels);
    svx_frame frame = frame_of(seen);
    frame.min_depth = 1.4;
    frame.max_depth = 3;
    for (size_t i = 0; i < seen->pixels; i++) {
        mask[i] = i % 160 < 20 ? 0 : 200;
        weights[i] = i % 160 >= 150 ? 0 : 1;
        blanked[i] = mask[i] && weights[i] && seen->depth[i] >= 1.4F && seen->depth[i] <= 3
                         ? seen->depth[i]
                         : 0;
    }
    svx_frame plain = frame;
    plain.depth.data = blanked;
    const svx_tracking expected = track(map, plain, NULL);
    assert_int_equal(expected.state, SVX_TRACK_GOOD);
    assert_true(expected.inlier_share != track(map, frame, NULL).inlier_share);

    frame.mask = bytes_over(seen, mask);
    frame.weight = bytes_over(seen, weights);
    const uint32_t placings[] = {0, PADDED, 1, 4 | PADDED, ALL_MOVED, ALL_MOVED | PADDED};
    for (size_t i = 0; i < G_N_ELEMENTS(placings); i++) {
        const svx_frame copy = frame_copy(frame, placings[i]);
        assert_trackings_equal(track(map, copy, NULL), expected);
        frame_free(copy);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_devices_follow_a_film_alike),
        cmocka_unit_test(all_devices_hold_free_directions_alike),
        cmocka_unit_test(tracking_changes_nothing_and_fusing_after_it_equals_the_one_call),
        cmocka_unit_test(whole_numbers_equal_floats),
        cmocka_unit_test(masks_weights_and_the_range_leave_pixels_out_wherever_they_lie),
    };
    return RIG_RUN(argc, argv, tests);
}
