/* When a frame starts a map, is lost, or leaves directions free. */
#include "tests/tracking/tracks.h"

#include <string.h>

static void assert_lost(svx_map *map, svx_frame frame, const svx_track_desc *desc)
{
    const svx_revision before = revision_of(map);
    const svx_tracking found = track_and_fuse(map, frame, desc);
    assert_int_equal(found.state, SVX_TRACK_LOST);
    assert_memory_equal(found.pose, frame.pose, sizeof frame.pose);
    assert_int_equal(revision_of(map), before);
}

TEST(the_first_frame_with_depth_starts_the_map_at_its_guess)
{
    g_autoptr(view) blank = view_of_wall(small_camera(), 0);
    g_autoptr(view) seen = view_of_film(small_camera(), 10);
    AUTO_MAP map = NEW_MAP();
    AUTO_MAP plain = NEW_MAP();
    assert_lost(map, frame_of(blank), NULL);
    svx_frame rough = frame_of(seen);
    rough.pose[0] += 0.001;
    assert_int_equal(track(map, rough, NULL).state, SVX_TRACK_STARTED);
    assert_int_equal(info_of(map).blocks, 0);

    const svx_tracking found = track_and_fuse(map, rough, NULL);
    assert_int_equal(found.state, SVX_TRACK_STARTED);
    assert_memory_equal(found.pose, rough.pose, sizeof rough.pose);
    fuse(plain, rough);
    assert_int_equal(digest_of(map), digest_of(plain));
    assert_lost(map, guessed_at(frame_of(blank), rough.pose), NULL);
}

TEST(min_weight_hides_surface_unless_it_would_hide_all)
{
    g_autoptr(view) seen = view_of_film(small_camera(), 10);
    g_autoptr(view) opposite = view_of_film(small_camera(), 70);
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.02);
    fuse(map, frame_of(seen));
    assert_int_equal(track(map, frame_of(seen), TRACK_DESC(.min_weight = 2)).state, SVX_TRACK_GOOD);
    fuse(map, frame_of(opposite));
    fuse(map, frame_of(opposite));
    assert_between(track(map, frame_of(seen), TRACK_DESC(.min_weight = 1)).inlier_share, 0.8, 1);
    assert_between(track(map, frame_of(seen), TRACK_DESC(.min_weight = 2)).inlier_share, 0, 0.3);
}

TEST(a_frame_from_elsewhere_is_lost_or_else_found)
{
    g_autoptr(view) mapped = view_of_film(small_camera(), 0);
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.02);
    fuse(map, frame_of(mapped));
    int lost = 0;
    for (uint32_t i = 4; i < FILM_FRAMES; i += 4) {
        g_autoptr(view) seen = view_of_film(small_camera(), i);
        const svx_frame frame = guessed_at(frame_of(seen), mapped->camera.pose);
        const svx_tracking found = track(map, frame, NULL);
        if (found.state == SVX_TRACK_LOST) {
            assert_lost(map, frame, NULL);
            lost++;
        } else {
            assert_pose_near(found.pose, seen->camera.pose, 0.01, 0.3);
        }
    }
    assert_in_range(lost, 15, 27);
}

/* The room's corners are alike in part. */
TEST(after_a_gap_a_frame_is_not_fitted_into_another_corner)
{
    enum { LAST = 73 };
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.02);
    for (uint32_t i = 1; i <= LAST; i += 2) {
        g_autoptr(view) seen = view_of_film(small_camera(), i);
        submit(map, frame_of(seen));
    }
    g_autoptr(view) last = view_of_film(small_camera(), LAST);
    int found_count = 0;
    for (uint32_t i = LAST + 1; i < FILM_FRAMES; i++) {
        g_autoptr(view) seen = view_of_film(small_camera(), i);
        const svx_tracking found = track(map, guessed_at(frame_of(seen), last->camera.pose), NULL);
        if (found.state != SVX_TRACK_LOST) {
            assert_pose_near(found.pose, seen->camera.pose, 0.02, 0.5);
            found_count++;
        }
    }
    assert_true(found_count >= 5);
}

TEST(a_guess_beyond_max_distance_or_facing_away_is_lost)
{
    g_autoptr(view) seen = view_of_wall(small_camera(), WALL_DEPTH);
    AUTO_MAP map = NEW_MAP();
    fuse(map, frame_of(seen));
    const svx_frame frame = nudged(frame_of(seen), (vec3){0, 0, -0.6}, (vec3){0});
    assert_lost(map, frame, NULL);
    assert_pose_near(track(map, frame, TRACK_DESC(.max_distance = 1)).pose, seen->camera.pose,
                     0.001, 0.05);
    assert_lost(map, nudged(frame_of(seen), (vec3){0}, (vec3){0, 180, 0}), NULL);
}

TEST(new_territory_is_tracked_as_long_as_the_inlier_share_allows)
{
    g_autoptr(view) seen = view_of_film(small_camera(), 10);
    g_autofree uint8_t *mask = g_malloc(seen->pixels);
    for (size_t i = 0; i < seen->pixels; i++) {
        mask[i] = i % 160 >= 60 && i % 160 < 100;
    }
    svx_frame strip = frame_of(seen);
    strip.mask = bytes_over(seen, mask);
    AUTO_MAP map = NEW_MAP();
    fuse(map, strip);
    const svx_frame frame = nudged(frame_of(seen), (vec3){0.02, 0.01, 0}, (vec3){1, 1, 0});
    const svx_tracking found = track(map, frame, NULL);
    assert_int_equal(found.state, SVX_TRACK_GOOD);
    assert_between(found.inlier_share, 0.18, 0.25);
    assert_pose_near(found.pose, seen->camera.pose, 0.005, 0.2);
    assert_lost(map, frame, TRACK_DESC(.min_inlier_share = 0.3));
}

TEST(something_that_walks_into_a_third_of_the_view_is_ignored)
{
    g_autoptr(view) seen = view_of_film(small_camera(), 10);
    AUTO_MAP map = NEW_MAP();
    fuse(map, frame_of(seen));
    for (size_t i = 0; i < seen->pixels; i++) {
        seen->depth[i] = i % 160 < 53 ? 0.6F : seen->depth[i];
    }
    const svx_tracking found =
        track(map, nudged(frame_of(seen), (vec3){0.03, 0, 0.02}, (vec3){0, 2, 0}), NULL);
    assert_int_equal(found.state, SVX_TRACK_GOOD);
    assert_between(found.inlier_share, 0.55, 0.67);
    assert_pose_near(found.pose, seen->camera.pose, 0.003, 0.1);
}

/* ---- Free directions ---- */

/* Tracks a second, equal view from a guess that is off by `shift` and `turn`. */
static svx_tracking track_in(scene world, scene_camera camera, bool noisy, vec3 shift, vec3 turn)
{
    g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func((GDestroyNotify)view_free);
    g_ptr_array_add(views, view_of(&world, camera));
    g_ptr_array_add(views, view_of(&world, camera));
    if (noisy) {
        add_noise(views);
    }
    AUTO_MAP map = NEW_MAP();
    fuse(map, frame_of(views->pdata[0]));
    const svx_tracking found =
        track_and_fuse(map, nudged(frame_of(views->pdata[1]), shift, turn), NULL);
    assert_int_equal(found.state,
                     found.free_directions ? SVX_TRACK_UNDER_CONSTRAINED : SVX_TRACK_GOOD);
    return found;
}

static void assert_camera_is(const svx_tracking *found, vec3 shift, vec3 turn)
{
    const svx_frame unmoved = {.pose = {[0] = 1, [5] = 1, [10] = 1, [15] = 1}};
    const svx_frame expected = nudged(unmoved, shift, turn);
    assert_pose_near(found->pose, expected.pose, 0.003, 0.1);
}

static const scene_shape wall_and_ball[] = {
    {SHAPE_PLANE, .center = {0, 0, 2.003}, .normal = {0, 0, -1}},
    {SHAPE_SPHERE, .center = {0.6, 0.2, 1.9}, .radius = 0.15},
    {SHAPE_SPHERE, .center = {-0.6, 0, 1.9}, .radius = 0.15}};

TEST(a_bare_wall_leaves_three_directions_as_guessed)
{
    for (int noisy = 0; noisy < 2; noisy++) {
        svx_tracking found = track_in((scene){wall_and_ball, 1}, scene_camera_of_size(320, 240),
                                      noisy, (vec3){0.05, -0.03, 0.04}, (vec3){0, 0, 3});
        assert_int_equal(found.free_directions, 3);
        assert_camera_is(&found, (vec3){0.05, -0.03, 0}, (vec3){0, 0, 3});

        /* The points stay where the guess put them on the wall, and the camera swings round them.
         */
        found =
            track_in((scene){wall_and_ball, 1}, small_camera(), noisy, (vec3){0}, (vec3){0, 2, 0});
        assert_int_equal(found.free_directions, 3);
        assert_camera_is(&found, (vec3){2 * sin(2 * G_PI / 180), 0, 0}, (vec3){0});
    }
}

TEST(one_ball_on_a_wall_leaves_a_turn_and_two_leave_nothing)
{
    const scene_camera camera = scene_camera_of_size(320, 240);
    const vec3 shift = {0.03, 0.02, 0.02};
    assert_int_equal(
        track_in((scene){wall_and_ball, 2}, camera, true, shift, (vec3){0}).free_directions, 1);
    const svx_tracking found =
        track_in((scene){wall_and_ball, 3}, camera, true, shift, (vec3){0, 0, 2});
    assert_int_equal(found.free_directions, 0);
    assert_camera_is(&found, (vec3){0}, (vec3){0});
}

TEST(a_sphere_leaves_the_turns_about_its_centre)
{
    const scene_shape ball = {SHAPE_SPHERE, .center = {0, 0, 1}, .radius = 0.3};
    for (int noisy = 0; noisy < 2; noisy++) {
        const svx_tracking found = track_in((scene){&ball, 1}, scene_camera_of_size(320, 240),
                                            noisy, (vec3){0, 0, 0.03}, (vec3){0, 0, 5});
        assert_int_equal(found.free_directions, 3);
        assert_camera_is(&found, (vec3){0}, (vec3){0, 0, 5});
    }
}

TEST(a_corridor_leaves_the_way_along_it)
{
    const scene_shape sides[] = {{SHAPE_PLANE, .center = {-0.603, 0, 0}, .normal = {1, 0, 0}},
                                 {SHAPE_PLANE, .center = {0.704, 0, 0}, .normal = {-1, 0, 0}},
                                 {SHAPE_PLANE, .center = {0, 0.602, 0}, .normal = {0, -1, 0}}};
    for (int noisy = 0; noisy < 2; noisy++) {
        const svx_tracking found = track_in((scene){sides, 3}, scene_camera_of_size(320, 240),
                                            noisy, (vec3){0.03, -0.02, 0.08}, (vec3){0, 0, 2});
        assert_int_equal(found.free_directions, 1);
        assert_camera_is(&found, (vec3){0, 0, 0.08}, (vec3){0});
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_frame_with_depth_starts_the_map_at_its_guess),
        cmocka_unit_test(min_weight_hides_surface_unless_it_would_hide_all),
        cmocka_unit_test(a_frame_from_elsewhere_is_lost_or_else_found),
        cmocka_unit_test(after_a_gap_a_frame_is_not_fitted_into_another_corner),
        cmocka_unit_test(a_guess_beyond_max_distance_or_facing_away_is_lost),
        cmocka_unit_test(new_territory_is_tracked_as_long_as_the_inlier_share_allows),
        cmocka_unit_test(something_that_walks_into_a_third_of_the_view_is_ignored),
        cmocka_unit_test(a_bare_wall_leaves_three_directions_as_guessed),
        cmocka_unit_test(one_ball_on_a_wall_leaves_a_turn_and_two_leave_nothing),
        cmocka_unit_test(a_sphere_leaves_the_turns_about_its_centre),
        cmocka_unit_test(a_corridor_leaves_the_way_along_it),
    };
    return RIG_RUN(argc, argv, tests);
}
