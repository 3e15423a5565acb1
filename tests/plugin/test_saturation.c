/* More observations than a voxel's sums can count. */
#include "tests/plugin/edits.h"
#include "tests/plugin/meshes.h"

#include <string.h>

enum { MAX_COLOR_COUNT = 1023, MAX_WEIGHT = 65535 };

static void check_after(svx_map *map, const view *seen, uint64_t frames, const svx_mesh *first)
{
    for (uint64_t ticket = info_of(map).frames_fused; ticket < frames;) {
        ticket = submit(map, frame_of(seen));
    }
    svx_map_info info = info_of(map);
    assert_int_equal(info.color_exact, frames <= MAX_COLOR_COUNT);
    assert_int_equal(info.geometry_exact, frames <= MAX_WEIGHT);

    g_autoptr(snapshot) copy = snapshot_of(map);
    uint64_t halved_away = frames > MAX_WEIGHT ? MAX_WEIGHT / 2 : 0;
    assert_in_range(snapshot_find(copy, (coord){3, 3, 100}).weight,
                    frames - halved_away - (frames > MAX_WEIGHT), frames - halved_away);
    AUTO_MESH mesh = mesh_of(map);
    assert_one_color(mesh, wall_color);
    assert_int_equal(mesh->positions.count, first->positions.count);
    for (size_t i = 0; i < mesh->positions.count; i++) {
        assert_near(vec3_length(vec3_sub(mesh_position(mesh, i), mesh_position(first, i))), 0,
                    1e-6);
    }
}

TEST(identical_frames_neither_wrap_nor_darken)
{
    const uint64_t stops[] = {MAX_COLOR_COUNT, MAX_COLOR_COUNT + 1, MAX_WEIGHT, MAX_WEIGHT + 1,
                              70000};
    g_autoptr(view) seen = view_of_patch(WALL_DEPTH);
    AUTO_MAP map = NEW_MAP(.threads = 1);
    submit(map, frame_of(seen));
    AUTO_MESH first = mesh_of(map);
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++) {
        check_after(map, seen, stops[i], first);
    }
}

/* The frames differ, so that halving a frame too early or too late would change the sums. */
static uint64_t digest_of_changing_frames(svx_device device, uint32_t batch_frames)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    g_autoptr(view) seen = view_of_patch(WALL_DEPTH);
    AUTO_MAP map = NEW_MAP(.device = device, .batch_frames = batch_frames, .threads = 1);
    for (int frame = 0; frame < MAX_WEIGHT + 500; frame++) {
        float depth = (float)g_rand_double_range(random, 1.001, 1.009);
        uint8_t red = (uint8_t)g_rand_int(random);
        for (size_t i = 0; i < seen->pixels; i++) {
            seen->depth[i] = depth;
            seen->rgb[3 * i] = red;
        }
        submit(map, frame_of(seen));
    }
    assert_false(info_of(map).geometry_exact);
    return digest_of(map);
}

TEST(batch_size_does_not_show_past_saturation)
{
    uint64_t one_by_one = digest_of_changing_frames(SVX_DEVICE_CPU, 1);
    assert_int_equal(digest_of_changing_frames(tested_device(), 13), one_by_one);
    assert_int_equal(digest_of_changing_frames(tested_device(), SVX_MAX_BATCH_FRAMES), one_by_one);
}

/* As a frame or as a cloud, each of which weighs 16. */
static void submit_heavily(svx_map *map, const view *seen, bool as_cloud)
{
    svx_frame frame = frame_of(seen);
    frame.weighting = SVX_WEIGHTING_DISTANCE;
    frame.full_weight_depth = 2;
    if (as_cloud) {
        g_autoptr(sweep) point =
            sweep_of_points((vec3){0.033, 0.034, 0}, &(vec3){0, 0, seen->depth[0]}, 1);
        memcpy(point->rgb, seen->rgb, 3);
        svx_cloud cloud = cloud_of(point);
        cloud.weighting = SVX_WEIGHTING_DISTANCE;
        submit_cloud(map, cloud);
    } else {
        submit(map, frame);
    }
}

TEST(heavy_frames_and_clouds_do_not_wrap)
{
    enum { LAST_EXACT = MAX_WEIGHT / SVX_MAX_OBSERVATION_WEIGHT };
    g_autoptr(view) seen = view_of_patch(WALL_DEPTH);
    for (int as_cloud = 0; as_cloud < 2; as_cloud++) {
        AUTO_MAP map = NEW_MAP(.threads = 1);
        for (int count = 1; count <= LAST_EXACT + 1; count++) {
            submit_heavily(map, seen, as_cloud);
            if (count == MAX_COLOR_COUNT || count >= LAST_EXACT) {
                assert_int_equal(info_of(map).color_exact, count == MAX_COLOR_COUNT);
                assert_int_equal(info_of(map).geometry_exact, count <= LAST_EXACT);
            }
        }
        g_autoptr(snapshot) copy = snapshot_of(map);
        for (int z = 98; z <= 103; z++) { /* near the ends of the band, the sums are largest */
            voxel found = snapshot_find(copy, (coord){3, 3, z});
            assert_int_equal(found.weight, (LAST_EXACT + 2) * SVX_MAX_OBSERVATION_WEIGHT / 2);
            assert_near(found.distance, WALL_DEPTH - found.position.z, 1e-4);
            assert_memory_equal(found.rgb, wall_color, 3);
        }
    }
}

static uint64_t digest_of_changing_weights(svx_device device, uint32_t batch_frames)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(12);
    g_autoptr(view) seen = view_of_patch(WALL_DEPTH);
    g_autofree uint8_t *weights = g_malloc(seen->pixels);
    AUTO_MAP map = NEW_MAP(.device = device, .batch_frames = batch_frames, .threads = 1);
    for (int count = 0; count < 6000; count++) {
        float depth = (float)g_rand_double_range(random, 1.001, 1.009);
        for (size_t i = 0; i < seen->pixels; i++) {
            uint32_t bits = g_rand_int(random);
            seen->depth[i] = depth;
            seen->rgb[3 * i] = (uint8_t)bits;
            weights[i] = (uint8_t)(9 + (bits >> 29));
        }
        svx_frame frame = frame_of(seen);
        frame.weight = bytes_over(seen, weights);
        submit(map, frame);
        if (count % 37 == 0) {
            submit_heavily(map, seen, true);
        }
    }
    assert_false(info_of(map).geometry_exact);
    return digest_of(map);
}

TEST(batch_size_does_not_show_past_saturation_by_weights_and_clouds)
{
    uint64_t one_by_one = digest_of_changing_weights(SVX_DEVICE_CPU, 1);
    assert_int_equal(digest_of_changing_weights(tested_device(), 13), one_by_one);
    assert_int_equal(digest_of_changing_weights(tested_device(), SVX_MAX_BATCH_FRAMES), one_by_one);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identical_frames_neither_wrap_nor_darken),
        cmocka_unit_test(batch_size_does_not_show_past_saturation),
        cmocka_unit_test(heavy_frames_and_clouds_do_not_wrap),
        cmocka_unit_test(batch_size_does_not_show_past_saturation_by_weights_and_clouds),
    };
    return RIG_RUN(argc, argv, tests);
}
