/* What `slabvox fuse` makes of point clouds, of the options that describe a sensor, and of frames
 * and poses that are less than perfect. */
#include "tests/host/mesh_ply.h"
#include "tests/host/scans.h"

#include <png.h>

enum { PIXELS = SPHERE_WIDTH * SPHERE_HEIGHT };

static void assert_on_room(const char *scratch, pose_change *change, vec3 shift)
{
    const char *path = path_in(scratch, "room.ply");
    const char *scan = write_room_sweeps(path_in(scratch, "scan"), change);
    g_autoptr(JsonObject) report = fuse_report(WORDS(scan, "--voxel=0.05", "--mesh", path));
    assert_near(triple_of(report, "up").y, 1, 1e-4);
    ply mesh = read_ply(path, report, false);
    size_t on_each_wall[4] = {0};
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        vec3 at = vec3_sub(vertex_part(&mesh, i, POSITION), shift);
        if (at.y > 1.2) { /* above the furniture */
            assert_near(scene_distance(&scene_find_tour("room")->world, at), 0, 0.025);
            on_each_wall[fabs(at.x) > 1.87 ? at.x > 0 : 2 + (at.z > 0)]++;
        }
    }
    for (size_t wall = 0; wall < 4; wall++) {
        assert_true(on_each_wall[wall] > 300);
    }
    g_free(mesh.contents);
}

static void sweeps_of_a_room_give_its_walls(void **state)
{
    assert_on_room(*state, NULL, (vec3){0, 0, 0});
    assert_on_room(*state, move_to_survey_point, survey_point);
}

static void clouds_take_a_range_and_weights_but_no_angle(void **state)
{
    const char *scan = write_room_sweeps(*state, NULL);
    g_autoptr(JsonObject) report = fuse_report(WORDS(scan, "--min-depth=1.5", "--max-depth=2.5"));
    for (const char *const *kind = WORDS("used", "invalid", "too_near", "too_far"); *kind; kind++) {
        assert_true(count_of(json_object_get_object_member(report, "pixels"), *kind) > 0);
    }
    assert_true(json_object_get_double_member(report, "voxel") > 0.01);
    assert_string_not_equal(fuse_digest(WORDS(scan, "--weighting=distance")),
                            fuse_digest(WORDS(scan)));
    assert_fuse_fails(WORDS(scan, "--weighting=angle", "--plugin=absent.so"), MISUSED,
                      WORDS("--weighting angle", "point clouds"));
    assert_fuse_fails(WORDS(scan, "--max-depth=0.2"), FAILED, WORDS("points", "--max-depth"));
}

static void write_wall(const char *path, uint16_t millimetres)
{
    static uint16_t wall[PIXELS];
    for (size_t i = 0; i < PIXELS; i++) {
        wall[i] = millimetres;
    }
    write_png(path, SPHERE_WIDTH, SPHERE_HEIGHT, PNG_FORMAT_LINEAR_Y, wall);
}

static void assert_wall_at(const char *scan, const char *weighting, double z)
{
    const char *path = path_in(scan, "wall.ply");
    g_autoptr(JsonObject) report = fuse_report(WORDS(scan, weighting, "--mesh", path));
    ply mesh = read_ply(path, report, true);
    double nearest = INFINITY;
    double found = NAN;
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        vec3 at = vertex_part(&mesh, i, POSITION);
        if (hypot(at.x, at.y) < nearest) {
            nearest = hypot(at.x, at.y);
            found = at.z;
        }
    }
    assert_near(found, z, 0.0003);
    g_free(mesh.contents);
}

/* From 1 m and from 2 m, the weights are 16 and 4. */
static void a_nearer_view_weighs_more_by_distance(void **state)
{
    const char *scan = copy_sphere(*state, 2);
    write_wall(path_in(scan, "frame-0.depth.png"), 1000);
    write_wall(path_in(scan, "frame-1.depth.png"), 2000);
    write_text(path_in(scan, "frame-0.pose.txt"), "1 0 0 0\n0 1 0 0\n0 0 1 0\n");
    write_text(path_in(scan, "frame-1.pose.txt"), "1 0 0 0\n0 1 0 0\n0 0 1 -0.98\n");
    assert_wall_at(scan, "--weighting=uniform", 1.01);
    assert_wall_at(scan, "--weighting=distance", 1.004);
}

static void a_frame_without_depth_changes_nothing(void **state)
{
    const char *scan = copy_sphere(*state, 3);
    write_wall(path_in(scan, "frame-1.depth.png"), 0);
    assert_string_equal(fuse_digest(WORDS(scan)), fuse_digest(WORDS(scan, "--frames=::2")));
}

static void roughen(double pose[16], size_t position)
{
    pose[position % 3] += 0.001;
}

static void poses_and_intrinsics_are_refused_with_the_cause(void **state)
{
    const char *scan = copy_reposed(suite_data_path("sphere"), *state, roughen);
    json_object_unref(fuse_report(WORDS(scan)));
    assert_fuse_fails(WORDS(scan, "--intrinsics=0,0,80,60"), FAILED, WORDS("focal length"));
    const char *pose = path_in(scan, "frame-1.pose.txt");
    write_text(pose, "1 0 0 0\n0 1 0 0\n0 0 1 0\n0.2 0.1 1 1\n");
    assert_fuse_fails(WORDS(scan), FAILED, WORDS(pose, "transposed"));
    write_text(pose, "2 0 0 0\n0 2 0 0\n0 0 2 0\n0 0 0 1\n");
    assert_fuse_fails(WORDS(scan), FAILED, WORDS(pose, "scaled"));
}

static void poses_and_intrinsics_replace_those_of_the_scan(void **state)
{
    const char *sphere = suite_data_path("sphere");
    const char *scan = copy_reposed(sphere, *state, roughen);
    write_text(path_in(scan, "camera-intrinsics.txt"), "100 0 70\n0 100 50\n0 0 1\n");
    assert_string_equal(fuse_digest(WORDS(scan, "--intrinsics=131.25,131.25,79.5,59.5", "--poses",
                                          copy_sphere(path_in(*state, "other"), SPHERE_FRAMES))),
                        fuse_digest(WORDS(sphere)));
}

static void the_summary_states_what_was_assumed_and_skipped(void **state G_GNUC_UNUSED)
{
    const char *scan = suite_scan_path("tum_freiburg1_rpy");
    g_autoptr(JsonObject) report = fuse_report(WORDS(scan));
    g_auto(program_result) summary = run_fuse(NULL, WORDS(scan));
    assert_contains(summary.out, json_object_get_string_member(report, "layout"));
    JsonArray *assumptions = json_object_get_array_member(report, "assumptions");
    for (guint i = 0; i < json_array_get_length(assumptions); i++) {
        assert_contains(summary.out, json_array_get_string_element(assumptions, i));
    }
    assert_contains(summary.out, "--intrinsics");
    assert_contains(summary.out, "Skipped 720 frames listed but absent");
    assert_int_equal(count_of(report, "skipped"), 720);
}

static void the_benchmark_keeps_masks_and_refuses_clouds(void **state)
{
    const char *scan = suite_scan_path("iphone_3dscannerapp_chair");
    g_auto(program_result) refused =
        run_json("bin/slabvox-bench", "fuse", WORDS(write_room_sweeps(*state, NULL)));
    assert_failed(&refused, FAILED, WORDS("point clouds"));
    g_auto(program_result) result =
        run_json("bin/slabvox-bench", "fuse",
                 WORDS(scan, "--repeats=1", "--only=queued", "--weighting=angle"));
    g_autoptr(JsonObject) timed = parse_report(&result);
    assert_string_equal(json_object_get_string_member(timed, "digest"),
                        fuse_digest(WORDS(scan, "--max-depth=4", "--weighting=angle")));
}

static void a_default_is_an_assumption_until_it_is_given(void **state)
{
    g_auto(program_result) bare = run_fuse(NULL, WORDS(copy_sphere(*state, 1)));
    g_auto(program_result) told = run_fuse(NULL, WORDS(*state, "--voxel=0.01", "--max-depth=5"));
    assert_contains(told.out, "Layout  7-Scenes");
    for (const char *const *flag = WORDS("(--voxel)", "(--max-depth)"); *flag; flag++) {
        assert_contains(bare.out, *flag);
        assert_null(strstr(told.out, *flag));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(sweeps_of_a_room_give_its_walls),
        SCRATCH_TEST(clouds_take_a_range_and_weights_but_no_angle),
        SCRATCH_TEST(a_nearer_view_weighs_more_by_distance),
        SCRATCH_TEST(a_frame_without_depth_changes_nothing),
        SCRATCH_TEST(poses_and_intrinsics_are_refused_with_the_cause),
        SCRATCH_TEST(poses_and_intrinsics_replace_those_of_the_scan),
        cmocka_unit_test(the_summary_states_what_was_assumed_and_skipped),
        SCRATCH_TEST(the_benchmark_keeps_masks_and_refuses_clouds),
        SCRATCH_TEST(a_default_is_an_assumption_until_it_is_given),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
