/* Scenes that change: carving, a cap on the weight, and decay. */
#include "tests/plugin/edits.h"
#include "tests/plugin/lenses.h"
#include "tests/plugin/meshes.h"
#include "tests/plugin/replica.h"

#include <string.h>

static const scene_shape wall_and_box[] = {
    {SHAPE_PLANE, {40, 60, 200}, {0, 0, 3.003}, .normal = {0, 0, -1}},
    {SHAPE_BOX, {200, 40, 40}, {0.02, 0.01, 1.103}, .half_size = {0.15, 0.12, 0.1}}};

static view *view_of_box(scene_camera camera, bool with_box)
{
    return view_of(&(scene){wall_and_box, with_box ? 2 : 1}, camera);
}

static void submit_times(svx_map *map, const view *seen, int times)
{
    for (int i = 0; i < times; i++) {
        submit(map, frame_of(seen));
    }
}

static uint64_t blocks_before_wall(svx_map *map)
{
    uint64_t count = 0;
    assert_ok(api->count_blocks(map, &(svx_box){{-9, -9, -9}, {9, 9, 2}}, &count, &last_error));
    return count;
}

TEST(a_box_that_has_gone_is_carved_away_only_on_request)
{
    const scene_camera cameras[] = {scene_camera_of_size(80, 60),
                                    camera_with(&sample_lenses[0], 80),
                                    camera_with(&sample_lenses[FIRST_CUT_LENS - 1], 80)};
    for (size_t i = 0; i < G_N_ELEMENTS(cameras); i++) {
        g_autoptr(view) with = view_of_box(cameras[i], true);
        g_autoptr(view) without = view_of_box(cameras[i], false);
        g_autoptr(replica) viewer = replica_new(1, SVX_MEMORY_HOST);
        AUTO_MAP map = NEW_MAP(.flags = SVX_MAP_CARVE, .voxel_size = 0.02);
        AUTO_MAP keeping = NEW_MAP(.voxel_size = 0.02);
        submit_times(map, with, 10);
        submit_times(keeping, with, 10);
        assert_maps_equal(map, keeping);
        assert_exactness(map, true, true);
        replica_catch_up(viewer, map);
        submit_times(map, without, 30);
        submit_times(keeping, without, 30);
        assert_true(blocks_before_wall(keeping) > 0);
        assert_int_equal(blocks_before_wall(map), 0);
        assert_exactness(map, false, false);
        replica_catch_up(viewer, map);
        assert_replica_matches(viewer, map);

        assert_ok(edit_api->erase_box(keeping, &(svx_box){{-9, -9, -9}, {9, 9, 2}}, SVX_SIDE_INSIDE,
                                      NULL, &last_error));
        assert_maps_equal(map, keeping); /* the wall is untouched */
    }
}

TEST(missing_depth_carves_nothing)
{
    g_autoptr(view) with = view_of_box(scene_camera_of_size(80, 60), true);
    g_autoptr(view) without = view_of_box(with->camera, false);
    AUTO_MAP map = NEW_MAP(.flags = SVX_MAP_CARVE, .voxel_size = 0.02);
    submit(map, frame_of(with));
    const uint64_t digest = digest_of(map);
    const float missing[] = {0, NAN, INFINITY, -3, 6 /* too far */};
    for (size_t kind = 0; kind < G_N_ELEMENTS(missing); kind++) {
        for (size_t i = 0; i < without->pixels; i++) {
            without->depth[i] = missing[kind];
        }
        submit_times(map, without, 3);
    }
    assert_int_equal(digest_of(map), digest);
}

TEST(carving_keeps_a_still_room)
{
    for (int grazing = 0; grazing < 2; grazing++) {
        g_autoptr(GPtrArray) views = views_of_tour(grazing ? "room-grazing" : "room", 160, 120, 16);
        AUTO_MAP carving = NEW_MAP(.flags = SVX_MAP_CARVE, .voxel_size = 0.025);
        AUTO_MAP keeping = NEW_MAP(.voxel_size = 0.025);
        submit_all(carving, views);
        submit_all(keeping, views);
        AUTO_MESH carved = mesh_of(carving);
        AUTO_MESH kept = mesh_of(keeping);
        assert_between(measure_coverage(carved, views, 0.025),
                       measure_coverage(kept, views, 0.025) - 0.002, 1);
    }
}

/* Takes the map over. Patches cut through each other, so that every kind of forgetting has work. */
static uint64_t digest_of_restless_scene(svx_map *fresh, bool reads_between)
{
    AUTO_MAP map = fresh;
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    g_autoptr(sweep) swept = sweep_of_points((vec3){0, 0, -1}, (vec3[]){{0, 0, 1}, {0.1, 0, 1}}, 2);
    for (int i = 0; i < 90; i++) {
        g_autoptr(view) seen = random_patch(random);
        svx_frame frame = frame_of(seen);
        frame.weighting = (svx_weighting)(i % 3);
        submit(map, frame);
        if (i % 9 == 8) {
            submit_cloud(map, cloud_of(swept));
        }
        if (i == 60) {
            assert_ok(edit_api->decay(map, 0.8, &last_error));
        }
        if (reads_between) {
            digest_of(map);
        }
    }
    return digest_of(map);
}

TEST(forgetting_is_the_same_on_every_device_and_for_any_batches)
{
    uint64_t previous = 0;
    for (uint32_t kind = 0; kind < 4; kind++) {
        const uint32_t flags = kind & 1 ? SVX_MAP_CARVE : 0;
        const uint32_t cap = kind & 2 ? 20 : 0;
        const uint64_t expected = digest_of_restless_scene(
            NEW_HISTORY_MAP(PLAINEST, .flags = flags, .max_weight = cap), true);
        assert_int_not_equal(expected, previous);
        previous = expected;
        for (uint32_t batch = 1; batch <= SVX_MAX_BATCH_FRAMES; batch *= 5) {
            svx_map *map = NEW_HISTORY_MAP(.flags = flags, .max_weight = cap, .batch_frames = batch,
                                           .budget_bytes = batch == 5 ? 100 * BLOCK_BYTES : 0);
            assert_int_equal(digest_of_restless_scene(map, false), expected);
        }
    }
}

static voxel middle_of_patch(svx_map *map)
{
    g_autoptr(snapshot) copy = snapshot_of(map);
    return snapshot_find(copy, (coord){3, 3, 100});
}

TEST(a_capped_voxel_follows_a_change)
{
    enum { CAP = 4, LATER = 10 };
    g_autoptr(view) before = view_of_patch(1.00);
    g_autoptr(view) after = view_of_patch(1.02);
    memset(after->rgb, 0, 3 * after->pixels);
    AUTO_MAP map = NEW_MAP(.max_weight = CAP);
    submit_times(map, before, CAP);
    assert_exactness(map, true, true);
    submit_times(map, before, 100);
    submit_times(map, after, LATER);
    const double left = pow(CAP / (CAP + 1.0), LATER);
    const voxel middle = middle_of_patch(map);
    assert_int_equal(middle.weight, CAP);
    assert_near(middle.distance, 0.02 * (1 - left), 1e-4);
    assert_near(middle.rgb[0], wall_color[0] * left, 1);
    assert_exactness(map, false, false);
}

TEST(a_cap_holds_for_clouds_and_merges_and_can_be_changed)
{
    g_autoptr(view) seen = view_of_patch(1.01);
    g_autoptr(sweep) swept = sweep_of_points((vec3){0.03, 0.03, 0}, &(vec3){0, 0, 1.01}, 1);
    AUTO_MAP source = NEW_MAP();
    submit_times(source, seen, 9);
    AUTO_MAP map = NEW_MAP(.max_weight = 7);
    merge(map, source, NULL);
    assert_int_equal(middle_of_patch(map).weight, 7);
    submit_cloud(map, cloud_of(swept));
    assert_int_equal(middle_of_patch(map).weight, 7);

    assert_ok(edit_api->set_forgetting(map, 3, 1, &last_error));
    assert_int_equal(middle_of_patch(map).weight, 3);
    assert_true(info_of(map).max_weight == 3 && info_of(map).flags == SVX_MAP_CARVE);
    assert_ok(edit_api->set_forgetting(map, 0, 0, &last_error));
    submit_cloud(map, cloud_of(swept));
    const voxel middle = middle_of_patch(map);
    assert_int_equal(middle.weight, 4);
    assert_near(middle.distance, 0.01, 1e-4);
    assert_memory_equal(middle.rgb, wall_color, 3);
}

TEST(decay_keeps_the_means_and_forgets_what_was_seen_least)
{
    g_autoptr(view) often = view_of_patch(1.01);
    g_autoptr(view) once = view_of_patch(2);
    AUTO_MAP map = NEW_MAP();
    submit_times(map, often, 10);
    const uint64_t blocks = info_of(map).blocks;
    submit(map, frame_of(once));
    assert_ok(edit_api->decay(map, 1, &last_error));
    assert_exactness(map, true, true);

    const svx_revision before = revision_of(map);
    assert_ok(edit_api->decay(map, 0.7, &last_error));
    const voxel middle = middle_of_patch(map);
    assert_int_equal(middle.weight, 7);
    assert_near(middle.distance, 0.01, 1e-4);
    assert_memory_equal(middle.rgb, wall_color, 3);
    AUTO_CHANGES changes = changes_since(map, before, SVX_MEMORY_HOST);
    assert_true(changes->changed.count == blocks && changes->removed.count > 0);
    assert_int_equal(info_of(map).blocks, blocks);
    assert_exactness(map, false, false);
    assert_ok(edit_api->decay(map, 0, &last_error));
    assert_int_equal(info_of(map).blocks, 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_that_has_gone_is_carved_away_only_on_request),
        cmocka_unit_test(missing_depth_carves_nothing),
        cmocka_unit_test(carving_keeps_a_still_room),
        cmocka_unit_test(forgetting_is_the_same_on_every_device_and_for_any_batches),
        cmocka_unit_test(a_capped_voxel_follows_a_change),
        cmocka_unit_test(a_cap_holds_for_clouds_and_merges_and_can_be_changed),
        cmocka_unit_test(decay_keeps_the_means_and_forgets_what_was_seen_least),
    };
    return RIG_RUN(argc, argv, tests);
}
