/* What the tracker refuses, and what it costs. */
#include "tests/tracking/tracks.h"

#include <sys/resource.h>

typedef struct call {
    svx_map *map;
    svx_frame frame;
    svx_track_desc desc;
    svx_tracking tracking;
} call;

/* Tries both slots, which must agree. */
static svx_status try_both(call *given)
{
    svx_ticket ticket = 7;
    const svx_status status =
        tracker_api->track(given->map, &given->frame, &given->desc, &given->tracking, NULL);
    assert_int_equal(tracker_api->track_and_integrate(given->map, &given->frame, &given->desc,
                                                      &given->tracking, &ticket, &last_error),
                     status);
    assert_int_equal(ticket == 0, status != SVX_OK || given->tracking.state == SVX_TRACK_LOST);
    return status;
}

static call good_call(svx_map *map, const view *seen)
{
    return (call){map, frame_of(seen), *TRACK_DESC(), {.struct_size = sizeof(svx_tracking)}};
}

#define assert_bad(change, cause) assert_refused_after(good, change, try_both(&changed), cause)

TEST(bad_arguments_are_named_and_change_nothing)
{
    g_autoptr(view) seen = view_of_wall(small_camera(), WALL_DEPTH);
    AUTO_MAP map = NEW_MAP();
    call good = good_call(map, seen);
    assert_bad(frame.fx = 0, "focal length");
    assert_bad(frame.pose[0] = 1.5, "scaled");
    assert_bad(frame.pose[3] = NAN, "not finite");
    assert_bad(frame.pose[3] = 1e12, "out of range");
    assert_bad(frame.min_depth = 6, "min_depth");
    assert_bad(desc.min_weight = 65536, "min_weight");
    assert_bad(desc.max_distance = -1, "max_distance");
    assert_bad(desc.max_distance = NAN, "max_distance");
    assert_bad(desc.min_inlier_share = 1.01, "min_inlier_share");
    assert_bad(desc.min_inlier_share = -0.1, "min_inlier_share");
    assert_int_equal(revision_of(map), 0);
    assert_ok(tracker_api->track_and_integrate(map, &good.frame, NULL, &good.tracking, NULL,
                                               &last_error));
    assert_int_equal(revision_of(map), 1);
}

TEST(a_raw_view_holds_off_only_the_slot_that_fuses)
{
    g_autoptr(view) seen = view_of_wall(small_camera(), WALL_DEPTH);
    AUTO_MAP map = NEW_MAP();
    call good = good_call(map, seen);
    AUTO_RAW held G_GNUC_UNUSED = raw_view_of(map);
    assert_int_equal(track(map, good.frame, NULL).state, SVX_TRACK_STARTED);
    assert_refused(
        tracker_api->track_and_integrate(map, &good.frame, NULL, &good.tracking, NULL, &last_error),
        "raw view");
}

TEST(extreme_frames_and_settings_give_finite_answers)
{
    g_autoptr(view) wall = view_of_wall(small_camera(), WALL_DEPTH);
    g_autoptr(GRand) dice = g_rand_new_with_seed(3);
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.05);
    fuse(map, frame_of(wall));
    const scene_camera cameras[] = {zoomed_camera(1, 1, 100), zoomed_camera(1, 3000, 2000),
                                    zoomed_camera(3000, 1, 2000), zoomed_camera(64, 48, 4),
                                    zoomed_camera(64, 48, 1e8)};
    const double distances[] = {1e-9, 0, 1e6};
    for (size_t i = 0; i < G_N_ELEMENTS(cameras) * 6; i++) {
        g_autoptr(view) seen = view_of_wall(cameras[i / 6], WALL_DEPTH);
        for (size_t pixel = 0; i % 2 && pixel < seen->pixels; pixel++) {
            seen->depth[pixel] = (float)g_rand_double_range(dice, -1, 6);
        }
        const svx_tracking found =
            track(map, frame_of(seen), TRACK_DESC(.max_distance = distances[i % 3]));
        assert_between(found.inlier_share, 0, 1);
        assert_between(found.residual, 0, 0.1);
        assert_in_range(found.free_directions, 0, 6);
        assert_pose_near(found.pose, seen->camera.pose, 0.01, 1);
        assert_true(i % 2 == 0 || found.state == SVX_TRACK_LOST);
    }
}

TEST(tracking_keeps_no_memory_of_its_own)
{
    g_autoptr(view) small = view_of_wall(tiny_camera(), WALL_DEPTH);
    g_autoptr(view) large = view_of_wall(vga_camera(), WALL_DEPTH);
    AUTO_MAP map = NEW_MAP(.device = SVX_DEVICE_CPU);
    fuse(map, frame_of(large));
    compare_frame(map, frame_of(small), 1); /* which makes the outlines that rays need */
    const uint64_t bytes = bytes_in(map, SVX_MEMORY_HOST);
    assert_int_equal(track(map, frame_of(large), NULL).state, SVX_TRACK_UNDER_CONSTRAINED);
    assert_int_equal(bytes_in(map, SVX_MEMORY_HOST), bytes);
}

/* The limit is on all writable memory, and so is met by whichever allocation needs new pages. */
TEST(without_memory_the_call_fails_and_the_map_stays_usable)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip(); /* the sanitizer itself would starve */
#endif
    if (suite_uses_cuda()) {
        skip(); /* and so might the driver's threads */
    }
    g_autoptr(view) seen = view_of_wall(vga_camera(), WALL_DEPTH);
    AUTO_MAP map = NEW_MAP(PLAINEST);
    fuse(map, frame_of(seen));
    const uint64_t digest = digest_of(map);
    call good = good_call(map, seen);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_DATA, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_DATA, &(struct rlimit){1, usual.rlim_max}), 0);
    const svx_status status =
        tracker_api->track_and_integrate(map, &good.frame, NULL, &good.tracking, NULL, &last_error);
    assert_int_equal(setrlimit(RLIMIT_DATA, &usual), 0);
    assert_fails(status, SVX_ERROR_MEMORY, "memory");
    assert_int_equal(digest_of(map), digest);
    assert_int_equal(track_and_fuse(map, good.frame, NULL).state, SVX_TRACK_UNDER_CONSTRAINED);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            without_memory_the_call_fails_and_the_map_stays_usable), /* first, while the heap is
                                                                        small */
        cmocka_unit_test(bad_arguments_are_named_and_change_nothing),
        cmocka_unit_test(a_raw_view_holds_off_only_the_slot_that_fuses),
        cmocka_unit_test(extreme_frames_and_settings_give_finite_answers),
        cmocka_unit_test(tracking_keeps_no_memory_of_its_own),
    };
    return RIG_RUN(argc, argv, tests);
}
