/* The lenses and the LiDAR that other suites take for the truth. */
#include "data/lidar.h"
#include "tests/support/suite.h"

/* The pixels are from projectPoints and fisheye.projectPoints of OpenCV 5.1. */
static void lenses_project_as_opencv_does(void **state G_GNUC_UNUSED)
{
    const vec3 points[2] = {{0.3, -0.2, 1}, {-0.9, 0.55, 1.2}};
    const struct {
        svx_lens lens;
        lens_point pixels[2];
    } cases[] = {
        {{SVX_LENS_RADTAN, 0, {-0.28, 0.07, 0.002, -0.003, 0.01}},
         {{434.8085964, 160.7057925}, {67.6512599, 397.3080447}}},
        {{SVX_LENS_RADTAN, 0, {0.5, -0.2, 0.001, 0.002, 0.03, 0.8, -0.1, 0.05}},
         {{435.2660515, 160.5175648}, {77.7826625, 391.6129511}}},
        {{SVX_LENS_FISHEYE, 0, {-0.02, 0.04, -0.03, 0.005}},
         {{434.4557946, 160.9468737}, {74.2360933, 393.130586}}},
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        const svx_lens *lens = &cases[i / 2].lens;
        lens_point seen = lens_project(lens, points[i % 2]);
        assert_near(400 * seen.x + 319.5, cases[i / 2].pixels[i % 2].x, 1e-6);
        assert_near(410 * seen.y + 239.5, cases[i / 2].pixels[i % 2].y, 1e-6);
        vec3 ray;
        assert_true(lens_find_ray(lens, seen, &ray));
        assert_near(vec3_length(vec3_sub(vec3_unit(ray), vec3_unit(points[i % 2]))), 0, 1e-9);
    }
}

static void rays_end_at_a_fold_and_go_backwards_in_a_fisheye(void **state G_GNUC_UNUSED)
{
    const svx_lens folding = {SVX_LENS_RADTAN, 0, {-1.0 / 3}}; /* takes 1 to its most, 2/3 */
    vec3 ray;
    assert_true(lens_find_ray(&folding, (lens_point){0.66, 0}, &ray));
    assert_between(ray.x, 0.9, 1);
    assert_false(lens_find_ray(&folding, (lens_point){0.67, 0}, &ray));
    assert_true(lens_find_ray(&(svx_lens){.model = SVX_LENS_FISHEYE}, (lens_point){0, 2}, &ray));
    assert_near(ray.z, cos(2), 1e-9);
}

static void lidar_points_lie_on_the_street_or_are_zero(void **state G_GNUC_UNUSED)
{
    enum { COLUMNS = 90, POINTS = 64 * COLUMNS };
    scene_lidar lidar = scene_street_lidar(3);
    lidar.columns = COLUMNS;
    lidar.max_range = 30;
    static float points[POINTS][3];
    static uint8_t rgb[POINTS][3];
    scene_lidar_scan(scene_street(), &lidar, points[0], rgb[0]);
    int missing = 0;
    for (int i = 0; i < POINTS; i++) {
        vec3 point = {points[i][0], points[i][1], points[i][2]};
        assert_between(vec3_length(point), 0, 30);
        assert_int_equal(vec3_length(point) == 0, rgb[i][0] == 0);
        missing += rgb[i][0] == 0;
        if (rgb[i][0] != 0) {
            assert_near(scene_distance(scene_street(), vec3_move(lidar.pose, point)), 0, 1e-5);
        }
    }
    assert_in_range(missing, 100, POINTS / 4);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lenses_project_as_opencv_does),
        cmocka_unit_test(rays_end_at_a_fold_and_go_backwards_in_a_fisheye),
        cmocka_unit_test(lidar_points_lie_on_the_street_or_are_zero),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
