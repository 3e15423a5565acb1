/* How close tracked poses come to the true ones, for each kind of frame. */
#include "tests/plugin/lenses.h"
#include "tests/tracking/tracks.h"

#include <string.h>

/* Goes a third of the way round the room, each frame guessed at the pose found for the last. */
static double error_on_film(bool noisy)
{
    enum { FRAMES = FILM_FRAMES / 3 };
    AUTO_MAP map = NEW_MAP(.flags = SVX_MAP_NO_COLOR);
    svx_tracking found;
    double squared = 0;
    for (uint32_t i = 0; i < FRAMES; i++) {
        g_autoptr(view) seen = view_of_film(scene_camera_of_size(320, 240), i);
        if (noisy) {
            scene_add_noise(seen->depth, seen->pixels, i);
        }
        const svx_frame frame = without_color(frame_of(seen));
        found = track_and_fuse(map, i == 0 ? frame : guessed_at(frame, found.pose), NULL);
        assert_int_equal(found.state, i == 0 ? SVX_TRACK_STARTED : SVX_TRACK_GOOD);
        assert_between(degrees_between(found.pose, frame.pose), 0, 0.15);
        squared += pow(metres_between(found.pose, frame.pose), 2);
    }
    return sqrt(squared / FRAMES);
}

TEST(a_film_is_tracked_to_three_millimetres_from_its_first_pose)
{
    assert_between(error_on_film(false), 0, 0.003);
    assert_between(error_on_film(true), 0, 0.003);
}

TEST(a_guess_may_be_a_fifth_of_a_metre_and_ten_degrees_off)
{
    g_autoptr(view) seen = view_of_film(small_camera(), 10);
    AUTO_MAP map = NEW_MAP();
    fuse(map, frame_of(seen));
    for (int corner = 0; corner < 8; corner++) {
        const vec3 way =
            vec3_unit((vec3){corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1});
        const svx_tracking found =
            track(map, nudged(frame_of(seen), vec3_scale(way, 0.2), vec3_scale(way, 10)), NULL);
        assert_int_equal(found.state, SVX_TRACK_GOOD);
        assert_pose_near(found.pose, seen->camera.pose, 0.003, 0.1);
    }
}

/* Fuses one view of the room, and finds the next but one from there. */
static svx_tracking assert_follows(scene_camera camera, double metres, double degrees)
{
    g_autoptr(view) first = view_of_film(camera, 10);
    g_autoptr(view) later = view_of_film(camera, 12);
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.02);
    fuse(map, frame_of(first));
    const svx_tracking found = track(map, guessed_at(frame_of(later), first->camera.pose), NULL);
    assert_int_equal(found.state, SVX_TRACK_GOOD);
    assert_pose_near(found.pose, later->camera.pose, metres, degrees);
    return found;
}

TEST(every_lens_is_undone)
{
    for (int i = 0; i < LENS_COUNT; i++) {
        assert_between(assert_follows(camera_with(&sample_lenses[i], 200), 0.004, 0.1).inlier_share,
                       0.7, 1);
    }
}

TEST(images_may_have_any_size_and_centre)
{
    assert_follows(scene_camera_of_size(83, 61), 0.006, 0.2);
    assert_follows(scene_camera_of_size(803, 511), 0.003, 0.1);
    scene_camera aside = zoomed_camera(131, 177, 100);
    aside.cx = -10;
    assert_follows(aside, 0.006, 0.2);
}

TEST(rows_may_run_upwards)
{
    g_autoptr(view) seen = view_of_film(small_camera(), 10);
    g_autoptr(view) flipped = view_upside_down(seen);
    AUTO_MAP map = NEW_MAP();
    fuse(map, frame_of(seen));
    const svx_tracking found =
        track(map, nudged(frame_of(flipped), (vec3){0.02, 0.04, 0}, (vec3){2, 0, 1}), NULL);
    assert_pose_near(found.pose, seen->camera.pose, 0.003, 0.1);
}

TEST(a_generous_depth_range_costs_no_accuracy)
{
    g_autoptr(view) seen = view_of_film(small_camera(), 10);
    AUTO_MAP map = NEW_MAP();
    fuse(map, frame_of(seen));
    svx_frame frame = nudged(frame_of(seen), (vec3){0.03, 0, 0.03}, (vec3){0, 2, 0});
    const svx_tracking usual = track(map, frame, NULL);
    frame.max_depth = 300;
    const svx_tracking found = track(map, frame, NULL);
    assert_int_equal(found.state, SVX_TRACK_GOOD);
    assert_pose_near(found.pose, usual.pose, 0.0001, 0.005);
}

TEST(scattered_pixels_are_enough)
{
    g_autoptr(view) seen = view_of_film(scene_camera_of_size(320, 240), 10);
    g_autoptr(GRand) dice = g_rand_new_with_seed(7);
    AUTO_MAP map = NEW_MAP();
    fuse(map, frame_of(seen));
    for (size_t i = 0; i < seen->pixels; i++) {
        seen->depth[i] = g_rand_int_range(dice, 0, 10) == 0 ? seen->depth[i] : NAN;
    }
    const svx_tracking found =
        track(map, nudged(frame_of(seen), (vec3){0.03, 0, 0.03}, (vec3){0, 2, 0}), NULL);
    assert_int_equal(found.state, SVX_TRACK_GOOD);
    assert_pose_near(found.pose, seen->camera.pose, 0.003, 0.1);
}

TEST(the_residual_shows_the_noise)
{
    g_autoptr(view) seen = view_of_wall(small_camera(), WALL_DEPTH);
    AUTO_MAP map = NEW_MAP();
    fuse(map, frame_of(seen));
    assert_between(track(map, frame_of(seen), NULL).residual, 0, 0.0001);
    scene_add_noise(seen->depth, seen->pixels, 1);
    assert_near(track(map, frame_of(seen), NULL).residual, 0.0012 + 0.0019 * 0.6 * 0.6, 0.0001);
}

TEST(survey_coordinates_lose_nothing)
{
    const double origin[3] = {451230.5, 5412870.25, 312};
    g_autoptr(view) first = view_of_film(small_camera(), 10);
    g_autoptr(view) later = view_of_film(small_camera(), 12);
    svx_tracking found[2];
    for (int far = 0; far < 2; far++) {
        AUTO_MAP map = NEW_MAP(.origin = {far * origin[0], far * origin[1], far * origin[2]});
        svx_frame frame = frame_of(first);
        for (int axis = 0; axis < 3; axis++) {
            frame.pose[4 * axis + 3] += far * origin[axis];
        }
        fuse(map, frame);
        found[far] = track(map, guessed_at(frame_of(later), frame.pose), NULL);
        for (int axis = 0; axis < 3; axis++) {
            found[far].pose[4 * axis + 3] -= far * origin[axis];
        }
    }
    assert_pose_near(found[0].pose, later->camera.pose, 0.004, 0.1);
    assert_pose_near(found[1].pose, found[0].pose, 1e-5, 1e-3);
}

static void assert_rigid(const double pose[16])
{
    for (int i = 0; i < 3 * 3; i++) {
        const double *a = &pose[i / 3 * 4];
        const double *b = &pose[i % 3 * 4];
        assert_near(a[0] * b[0] + a[1] * b[1] + a[2] * b[2], a == b ? 1 : 0, 2e-15);
    }
    assert_memory_equal(&pose[12], ((double[4]){0, 0, 0, 1}), 4 * sizeof(double));
}

TEST(poses_are_rigid_from_a_rough_guess_and_stay_so_for_thousands_of_frames)
{
    g_autoptr(view) first = view_of_film(scene_camera_of_size(40, 30), 10);
    g_autoptr(view) second = view_of_film(scene_camera_of_size(40, 30), 11);
    g_autoptr(view) sharp = view_of_film(small_camera(), 10);
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.05, .threads = 1);
    fuse(map, frame_of(sharp));
    svx_tracking found;
    memcpy(found.pose, first->camera.pose, sizeof found.pose);
    found.pose[0] += 0.004;
    found.pose[6] -= 0.004;
    found.pose[15] += 1e-7;
    for (int i = 0; i < 2000; i++) {
        found = track(map, guessed_at(frame_of(i % 2 ? second : first), found.pose), NULL);
        assert_int_equal(found.state, SVX_TRACK_GOOD);
        assert_rigid(found.pose);
    }
    assert_pose_near(found.pose, second->camera.pose, 0.02, 0.5);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_film_is_tracked_to_three_millimetres_from_its_first_pose),
        cmocka_unit_test(a_guess_may_be_a_fifth_of_a_metre_and_ten_degrees_off),
        cmocka_unit_test(every_lens_is_undone),
        cmocka_unit_test(images_may_have_any_size_and_centre),
        cmocka_unit_test(rows_may_run_upwards),
        cmocka_unit_test(a_generous_depth_range_costs_no_accuracy),
        cmocka_unit_test(scattered_pixels_are_enough),
        cmocka_unit_test(the_residual_shows_the_noise),
        cmocka_unit_test(survey_coordinates_lose_nothing),
        cmocka_unit_test(poses_are_rigid_from_a_rough_guess_and_stay_so_for_thousands_of_frames),
    };
    return RIG_RUN(argc, argv, tests);
}
