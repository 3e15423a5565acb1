/* Clouds as frames of a map: their layout, its growth and limit, and those who follow it. */
#include "tests/plugin/buffers.h"
#include "tests/plugin/replica.h"
#include "tests/plugin/sweeps.h"
#include "tests/plugin/views.h"

#define VOXEL 0.05 /* metres */

static uint64_t digest_as(const sweep *swept, uint32_t placing, svx_format color_format)
{
    AUTO_MAP map = NEW_MAP(.voxel_size = VOXEL);
    svx_cloud cloud = cloud_of(swept);
    cloud.weighting = SVX_WEIGHTING_DISTANCE;
    cloud.full_weight_range = 1;
    submit_cloud_copy(map, cloud, placing, color_format);
    return digest_of(map);
}

TEST(the_order_of_the_points_does_not_show)
{
    g_autoptr(sweep) swept = sweep_of_room(500, 0);
    const uint64_t expected = digest_as(swept, 0, SVX_FORMAT_RGB8);
    for (uint32_t seed = 0; seed < 3; seed++) {
        sweep_shuffle(swept, seed);
        assert_int_equal(digest_as(swept, seed, SVX_FORMAT_RGB8), expected);
    }
}

static void check_format(const sweep *swept, svx_format format)
{
    const uint64_t expected = digest_as(swept, 0, SVX_FORMAT_RGB8);
    for (uint32_t moved = 0; moved < (suite_uses_cuda() ? 4 : 1); moved++) {
        assert_int_equal(digest_as(swept, moved, format), expected);
        assert_int_equal(digest_as(swept, moved | PADDED, format), expected);
    }
}

TEST(any_stride_and_color_format_overwritten_on_return)
{
    g_autoptr(sweep) swept = sweep_of_room(31, 0);
    swept->count -= 3; /* no multiple of any vector */
    for (svx_format format = SVX_FORMAT_RGB8; format <= SVX_FORMAT_BGRA8; format++) {
        check_format(swept, format);
    }
    const uint64_t in_color = digest_as(swept, 0, SVX_FORMAT_RGB8);
    for (size_t i = 0; i < 3 * swept->count; i++) {
        swept->rgb[i] = swept->rgb[i / 3 * 3];
    }
    assert_int_not_equal(digest_as(swept, 0, SVX_FORMAT_RGB8), in_color);
    check_format(swept, SVX_FORMAT_U8);
}

TEST(a_tiny_map_grows_to_equal_a_presized_one)
{
    const uint32_t columns[] = {1, 300, 2, 40, 700};
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.02, .initial_blocks = 1);
    AUTO_MAP presized = NEW_MAP(.voxel_size = 0.02, .initial_blocks = 8000);
    const uint64_t first_capacity = info_of(map).block_capacity;
    for (uint32_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        g_autoptr(sweep) swept = sweep_of_room(columns[i], i);
        submit_cloud_copy(map, cloud_of(swept), i, SVX_FORMAT_RGB8);
        submit_cloud(presized, cloud_of(swept));
    }
    assert_int_equal(digest_of(map), digest_of(presized));
    uint64_t blocks = 0;
    for (svx_ticket ticket = 1; ticket <= G_N_ELEMENTS(columns); ticket++) {
        svx_frame_report report = report_of(map, ticket);
        assert_reports_equal(report, report_of(presized, ticket));
        assert_in_range(report.blocks_new, 1, report.blocks_touched);
        blocks += report.blocks_new;
    }
    assert_int_equal(info_of(map).blocks, blocks);
    assert_true(blocks > first_capacity);
}

TEST(a_cloud_beyond_the_limit_is_left_out_whole)
{
    g_autoptr(sweep) large = sweep_of_room(200, 0);
    g_autoptr(view) seen = view_of_wall(tiny_camera(), WALL_DEPTH);
    svx_cloud small = cloud_of(large); /* its voxels are among the large one's */
    small.points.count = small.color.count = 3;
    AUTO_MAP map = NEW_MAP(.voxel_size = VOXEL, .max_blocks = 40);
    AUTO_MAP expected = NEW_MAP(.voxel_size = VOXEL);
    for (int round = 0; round < 3; round++) {
        submit_cloud(map, small);
        svx_ticket ticket = submit_cloud(map, cloud_of(large));
        submit(map, frame_of(seen));
        submit_cloud(map, small);
        assert_fails(api->wait(map, ticket, NULL, &last_error), SVX_ERROR_MEMORY,
                     "max_blocks|room");
        assert_fails(api->flush(map, &last_error), SVX_ERROR_MEMORY, "max_blocks|room");
        submit_cloud(expected, small);
        submit(expected, frame_of(seen));
        submit_cloud(expected, small);
        assert_maps_equal(map, expected);
    }
    assert_int_equal(info_of(map).frames_refused, 3);
    assert_int_equal(info_of(map).frames_fused, 9);
    assert_pixels(info_of(map).pixels, info_of(expected).pixels);
}

TEST(changes_and_pieces_follow_clouds)
{
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.08, .initial_blocks = 1);
    g_autoptr(replica) shown = replica_new(1, last_memory());
    for (uint32_t i = 0; i < 5; i++) {
        g_autoptr(sweep) swept = sweep_of_room(180, i);
        swept->count /= 3;
        AUTO_MAP alone = NEW_MAP(.voxel_size = 0.08);
        submit_cloud(alone, cloud_of(swept));
        const svx_revision since = revision_of(map);
        const svx_ticket ticket = submit_cloud(map, cloud_of(swept));
        AUTO_CHANGES changes = changes_since(map, since, SVX_MEMORY_HOST);
        assert_int_equal(changes->added.count, report_of(map, ticket).blocks_new);
        assert_int_equal(changes->added.count + changes->changed.count, info_of(alone).blocks);
        replica_catch_up(shown, map);
        assert_true(assert_replica_matches(shown, map) > 1000);
        if (i == 2) {
            assert_true(erase_within(map, &(svx_box){{-9, -9, -9}, {0, 9, 9}}) > 0);
        }
    }
}

typedef struct writer {
    svx_map *map;
    svx_cloud cloud;
    svx_status status;
    gint started;
} writer;

static void *write_cloud(void *context)
{
    writer *self = context;
    g_atomic_int_set(&self->started, 1);
    self->status = sensor_api->integrate_cloud(self->map, &self->cloud, NULL, NULL);
    return NULL;
}

TEST(a_raw_view_holds_clouds_off)
{
    g_autoptr(sweep) swept = sweep_of_room(20, 0);
    AUTO_MAP map = NEW_MAP(.voxel_size = VOXEL);
    writer other = {map, cloud_of(swept), -1, 0};
    submit_cloud(map, other.cloud);
    const svx_raw_view *raw = raw_view_of(map);
    assert_refused(sensor_api->integrate_cloud(map, &other.cloud, NULL, &last_error), "raw|view");
    GThread *thread = g_thread_new("writer", write_cloud, &other);
    while (!g_atomic_int_get(&other.started)) {
        g_thread_yield();
    }
    g_usleep(20000); /* a chance to go wrong; a right plugin passes after any time */
    const uint64_t fused_meanwhile = info_of(map).frames_fused;
    api->release(raw);
    g_thread_join(thread);
    assert_int_equal(fused_meanwhile, 1);
    assert_int_equal(other.status, SVX_OK);
    assert_int_equal(info_of(map).frames_fused, 2);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_of_the_points_does_not_show),
        cmocka_unit_test(any_stride_and_color_format_overwritten_on_return),
        cmocka_unit_test(a_tiny_map_grows_to_equal_a_presized_one),
        cmocka_unit_test(a_cloud_beyond_the_limit_is_left_out_whole),
        cmocka_unit_test(changes_and_pieces_follow_clouds),
        cmocka_unit_test(a_raw_view_holds_clouds_off),
    };
    return RIG_RUN(argc, argv, tests);
}
