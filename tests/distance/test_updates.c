/* A field that has followed a map equals one built afresh, and holds only the memory it needs. */
#include "tests/distance/clearances.h"
#include "tests/plugin/voxels.h"

#define COARSE 0.06 /* metres */

static const svx_voxel_box room_box = {{-48, -16, -40}, {96, 56, 80}};

static void update(svx_map *map, const svx_distance_desc *desc, const svx_box *box)
{
    assert_ok(distance_api->update(map, desc, box, &last_error));
}

static uint64_t bytes_held(svx_map *map)
{
    return bytes_in(map, last_memory());
}

/* Returns the sum of the distances, to show that they change. */
static double assert_equals_fresh(svx_map *map, const svx_distance_desc *desc)
{
    AUTO_MAP copy = NEW_MAP(.voxel_size = COARSE, .flags = SVX_MAP_FREE_SPACE);
    merge(copy, map, NULL);
    g_autoptr(clearances) followed = in_box(map, desc, room_box);
    g_autoptr(clearances) fresh = in_box(copy, desc, room_box);
    assert_clearances_equal(followed, fresh);
    double sum = 0;
    for (size_t i = 0; i < fresh->count; i++) {
        sum += fresh->distance[i];
    }
    return sum;
}

typedef enum change {
    FUSE,
    REMOVE,
    SWEEP,
    MERGE,
    WRITE,
    ERASE,
    CARVE,
    DECAY,
    CLEAR,
    CHANGES
} change;

static void write_speck(svx_map *map)
{
    float distances[SVX_BLOCK_VOXELS];
    uint16_t weights[SVX_BLOCK_VOXELS];
    for (int i = 0; i < SVX_BLOCK_VOXELS; i++) {
        distances[i] = (float)(i % SVX_BLOCK_EDGE - 3.5) * (float)COARSE;
        weights[i] = 9;
    }
    const svx_array keys = host_array(&(coord){0, 2, 0}, SVX_FORMAT_I32X3, 1);
    const svx_voxel_arrays voxels = {
        .struct_size = sizeof voxels,
        .distance = host_array(distances, SVX_FORMAT_F32, SVX_BLOCK_VOXELS),
        .weight = host_array(weights, SVX_FORMAT_U16, SVX_BLOCK_VOXELS)};
    assert_ok(edit_api->write_blocks(map, &keys, &voxels, &last_error));
}

static void apply(svx_map *map, change which, const GPtrArray *views)
{
    g_autoptr(sweep) swept = sweep_of_room(200, 0);
    AUTO_MAP other = NEW_MAP(.voxel_size = COARSE);
    switch (which) {
    case FUSE:
        submit(map, frame_of(views->pdata[1]));
        break;
    case REMOVE:
        remove_frame(map, frame_of(views->pdata[0]));
        break;
    case SWEEP:
        submit_cloud(map, cloud_of(swept));
        break;
    case MERGE:
        submit(other, frame_of(views->pdata[2]));
        merge(map, other, NULL);
        break;
    case WRITE:
        write_speck(map);
        break;
    case ERASE:
        erase_within(map, &(svx_box){{1, -9, -9}, {9, 9, 9}});
        break;
    case CARVE:
        assert_ok(edit_api->set_forgetting(map, 0, 1, &last_error));
        submit_all(map, views);
        break;
    case DECAY:
        assert_ok(edit_api->decay(map, 0.5, &last_error));
        break;
    default:
        assert_ok(edit_api->clear(map, &last_error));
    }
}

TEST(it_follows_every_kind_of_change)
{
    g_autoptr(GPtrArray) views = room_views(6);
    AUTO_MAP map = NEW_MAP(.voxel_size = COARSE, .flags = SVX_MAP_FREE_SPACE);
    const svx_distance_desc *desc = FIELD(.range = 0.7);
    submit(map, frame_of(views->pdata[0]));
    double before = assert_equals_fresh(map, desc);
    for (change which = FUSE; which < CHANGES; which++) {
        apply(map, which, views);
        if (which % 2) {
            update(map, desc, &(svx_box){{0, 0, 0}, {1, 1, 1}});
        }
        const double after = assert_equals_fresh(map, desc);
        assert_true(after != before);
        before = after;
    }
}

static void submit_patch(svx_map *map, vec3 eye)
{
    submit_wall(map, camera_at(tiny_camera(), eye, vec3_add(eye, (vec3){0, 0, 1})), WALL_DEPTH);
}

/* Sparse changes, at every offset from the tiles' borders, which no wide update can cover up. */
TEST(a_change_reaches_as_far_as_the_range)
{
    AUTO_MAP map = NEW_MAP();
    const svx_distance_desc *desc = FIELD(.range = 0.27);
    for (int step = 0; step < 16; step++) {
        const vec3 eye = {0.23 * step, -0.07 * step, 0.02 * step};
        const svx_voxel_box box = {{23 * step - 40, -7 * step - 40, 2 * step + 60}, {80, 80, 80}};
        submit_patch(map, eye);
        if (step % 3 == 2) {
            erase_within(map, &(svx_box){{eye.x - 0.3, -9, -9}, {eye.x - 0.1, 9, 9}});
        }
        AUTO_MAP copy = NEW_MAP();
        merge(copy, map, NULL);
        update(map, desc, NULL);
        g_autoptr(clearances) followed = in_box(map, desc, box);
        g_autoptr(clearances) fresh = in_box(copy, desc, box);
        assert_clearances_equal(followed, fresh);
    }
}

TEST(a_box_that_is_carved_away_no_longer_counts)
{
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.02, .flags = SVX_MAP_CARVE);
    const vec3 point = {0, 0, 0.7};
    submit_wall(map, zoomed_camera(16, 16, 80), WALL_DEPTH);
    assert_near(distance_at(map, NULL, point), WALL_DEPTH - point.z, 0.02);
    for (int i = 0; i < 5; i++) {
        submit_wall(map, scene_camera_of_size(80, 60), 1.603);
    }
    assert_near(distance_at(map, NULL, point), 1.603 - point.z, 0.02);
}

TEST(memory_goes_to_what_is_read_and_comes_back)
{
    AUTO_MAP map = NEW_MAP();
    for (int i = 0; i < 8; i++) {
        submit_patch(map, (vec3){i * 1000.0, i * -500.0, i % 2 * 3000.0});
    }
    assert_ok(api->flush(map, &last_error));
    const uint64_t without = bytes_held(map);
    const uint64_t megabyte = 1 << 20;
    assert_int_equal(state_at(map, (vec3){0, 0, 1.02}), SVX_STATE_OCCUPIED);
    assert_near(distance_at(map, NULL, (vec3){0, 0, 0.7}), WALL_DEPTH - 0.7, 0.01);
    const uint64_t for_a_point = bytes_held(map);
    update(map, NULL, NULL);
    assert_near(distance_at(map, NULL, (vec3){7000, -3500, 3000.7}), WALL_DEPTH - 0.7, 0.01);
    assert_in_range(bytes_held(map), for_a_point + 8 * megabyte, without + 256 * megabyte);
    assert_ok(distance_api->discard(map, &last_error));
    if (!suite_uses_cuda()) { /* a GPU's pool keeps the scratch */
        assert_int_equal(bytes_held(map), without);
    }
    assert_near(distance_at(map, NULL, (vec3){0, 0, 0.7}), WALL_DEPTH - 0.7, 0.01);
}

TEST(a_map_that_moves_on_leaves_no_field_behind)
{
    AUTO_MAP map = NEW_MAP();
    uint64_t early = 0;
    for (int step = 0; step < 60; step++) {
        const vec3 eye = {3.2 * step, 0, 0};
        submit_patch(map, eye);
        erase_within(map, &(svx_box){{-9, -9, -9}, {eye.x - 1, 9, 9}});
        update(map, FIELD(.range = 0.2), &(svx_box){{eye.x - 1, -1, 0}, {eye.x + 1, 1, 2}});
        early = step == 10 ? bytes_held(map) : early;
    }
    assert_in_range(bytes_held(map), 0, early + (1 << 20));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_follows_every_kind_of_change),
        cmocka_unit_test(a_change_reaches_as_far_as_the_range),
        cmocka_unit_test(a_box_that_is_carved_away_no_longer_counts),
        cmocka_unit_test(memory_goes_to_what_is_read_and_comes_back),
        cmocka_unit_test(a_map_that_moves_on_leaves_no_field_behind),
    };
    return RIG_RUN(argc, argv, tests);
}
