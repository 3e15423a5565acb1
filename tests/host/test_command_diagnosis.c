/* `slabvox fuse` names the option that mends a scan, and says nothing of a good one. */
#include "host/scan/pose.h"
#include "tests/host/command.h"
#include "tests/host/scans.h"

#include <png.h>

#define COARSE "--voxel=0.05" /* for speed; the checks have voxels of their own */

/* Expects success, and the same single warning on standard error and in the report. */
static void assert_warns(const char *const *arguments, const char *const *parts)
{
    g_auto(program_result) result = run_json("bin/slabvox", "fuse", arguments);
    for (; *parts; parts++) {
        assert_contains(result.err, *parts);
    }
    assert_int_equal(result.status, 0);
    g_autoptr(JsonNode) root = json_from_string(result.out, NULL);
    JsonArray *warnings = json_object_get_array_member(json_node_get_object(root), "warnings");
    assert_int_equal(json_array_get_length(warnings), 1);
    g_autofree char *printed =
        g_strdup_printf("slabvox: warning: %s\n", json_array_get_string_element(warnings, 0));
    assert_string_equal(result.err, printed);
}

static void assert_quiet(const char *const *arguments)
{
    g_autoptr(JsonObject) report = fuse_report(arguments);
    assert_int_equal(json_array_get_length(json_object_get_array_member(report, "warnings")), 0);
}

static void to_opengl_axes(double pose[16], size_t position G_GNUC_UNUSED)
{
    pose_convert(pose, (pose_convention){.opengl_axes = true}, pose);
}

static void to_inverted_opengl_axes(double pose[16], size_t position)
{
    to_opengl_axes(pose, position);
    invert(pose, position);
}

static void to_millimetres(double pose[16], size_t position G_GNUC_UNUSED)
{
    for (size_t axis = 0; axis < 3; axis++) {
        pose[4 * axis + 3] *= 1000;
    }
}

static void a_missing_flag_is_named_and_mends_the_scan(void **state)
{
    for (const char *const *name = WORDS("sphere", "room-noisy"); *name; name++) {
        const char *good = suite_data_path(*name);
        const char *scan = copy_reposed(good, path_in(*state, *name), invert);
        assert_warns(WORDS(scan, COARSE),
                     WORDS("disagree", "world-to-camera: add --invert-poses."));
        assert_quiet(WORDS(scan, COARSE, "--invert-poses"));

        copy_reposed(good, scan, to_opengl_axes);
        assert_warns(WORDS(scan, COARSE), WORDS("disagree", ": add --opengl-axes."));
        assert_string_equal(fuse_digest(WORDS(scan, COARSE, "--opengl-axes")),
                            fuse_digest(WORDS(good, COARSE)));

        copy_reposed(good, scan, to_inverted_opengl_axes);
        assert_warns(WORDS(scan, COARSE), WORDS("add --invert-poses and add --opengl-axes"));
        assert_quiet(WORDS(scan, COARSE, "--invert-poses", "--opengl-axes"));
    }
}

static void a_needless_flag_is_named(void **state)
{
    const char *room = suite_data_path("room-noisy");
    assert_warns(WORDS(room, COARSE, "--invert-poses"), WORDS(": drop --invert-poses."));
    assert_warns(WORDS(room, COARSE, "--opengl-axes"), WORDS(": drop --opengl-axes."));
    assert_warns(WORDS(copy_reposed(room, *state, invert), COARSE, "--opengl-axes"),
                 WORDS("add --invert-poses and drop --opengl-axes"));
}

static void a_wrong_unit_is_named(void **state)
{
    const char *room = suite_data_path("room-noisy");
    assert_warns(WORDS(room, COARSE, "--depth-scale=5000"), WORDS("use --depth-scale 1000"));
    assert_warns(WORDS(suite_data_path("sphere"), "--depth-scale=200"),
                 WORDS("use --depth-scale 1000"));
    assert_warns(WORDS(copy_reposed(room, *state, to_millimetres), COARSE), WORDS("millimetres"));
}

static void depth_out_of_range_is_counted_and_its_scale_named(void **state G_GNUC_UNUSED)
{
    const char *room = suite_data_path("room-noisy");
    assert_fuse_fails(WORDS(room, "--frames=:1", "--depth-scale=1"), FAILED,
                      WORDS(" 0 are too near", "76800 too far", "--depth-scale 1000 would"));
    assert_fuse_fails(WORDS(room, "--frames=:1", "--depth-scale=1e6"), FAILED,
                      WORDS("76800 are too near", " 0 too far", "--depth-scale 1000 would"));
}

static void a_limit_that_removes_nearly_all_is_named(void **state G_GNUC_UNUSED)
{
    const char *room = suite_data_path("room-noisy");
    assert_warns(WORDS(room, COARSE, "--max-depth=1.2"), WORDS("raise --max-depth"));
    assert_warns(WORDS(room, COARSE, "--min-depth=3.2"), WORDS("lower --min-depth"));
    assert_warns(WORDS(room, COARSE, "--min-weight=5"), WORDS("only", "Lower --min-weight"));
    assert_quiet(WORDS(room, COARSE, "--max-depth=1.8"));
    assert_quiet(WORDS(room, COARSE, "--min-weight=2"));
}

static void shake(double pose[16], size_t position)
{
    for (size_t axis = 0; axis < 3; axis++) {
        pose[4 * axis + 3] += 0.4 * sin((double)(position * position * (axis + 1)));
    }
}

static void disagreement_without_a_known_cause_blames_no_flag(void **state)
{
    assert_warns(WORDS(copy_reposed(suite_data_path("room"), *state, shake), COARSE),
                 WORDS("disagree", "Neither --invert-poses nor --opengl-axes"));
}

static void stand_still(double pose[16], size_t position G_GNUC_UNUSED)
{
    pose_copy(pose_identity, pose);
}

static void poses_that_are_all_the_same_disagree(void **state)
{
    assert_warns(
        WORDS(copy_reposed(suite_data_path("room"), *state, stand_still), COARSE, "--frames=:16:2"),
        WORDS("disagree"));
}

static void misplace_frame_26(double pose[16], size_t position)
{
    pose[7] -= position == 26 ? 0.5 : 0;
}

static void a_stray_frame_is_named(void **state)
{
    const char *scan = copy_reposed(suite_data_path("room"), *state, misplace_frame_26);
    assert_warns(WORDS(scan, COARSE), WORDS("frame-26.depth.png, at position 26\n"));
}

static void slices_of_good_scans_are_quiet(void **state G_GNUC_UNUSED)
{
    for (const char *const *name = WORDS("sphere", "room-noisy"); *name; name++) {
        for (const char *const *frames = WORDS(":", "3:4", ":2", "::4", "1::5", "::-3", "2::3");
             *frames; frames++) {
            assert_quiet(WORDS(suite_data_path(*name), COARSE, "--frames", *frames));
        }
    }
}

/* They would match perfectly if their poses were in millimetres, or the depth five times as far. */
static void views_of_a_wall_that_do_not_overlap_are_quiet(void **state)
{
    static uint16_t wall[SPHERE_WIDTH * SPHERE_HEIGHT];
    for (size_t i = 0; i < G_N_ELEMENTS(wall); i++) {
        wall[i] = 5000;
    }
    copy_sphere(*state, 2);
    write_png(path_in(*state, "frame-0.depth.png"), SPHERE_WIDTH, SPHERE_HEIGHT,
              PNG_FORMAT_LINEAR_Y, wall);
    copy_file(path_in(*state, "frame-0.depth.png"), path_in(*state, "frame-1.depth.png"));
    write_text(path_in(*state, "frame-0.pose.txt"), "1 0 0 0\n0 1 0 0\n0 0 1 0\n");
    write_text(path_in(*state, "frame-1.pose.txt"), "1 0 0 2\n0 1 0 0\n0 0 1 0\n");
    assert_quiet(WORDS(*state, COARSE, "--depth-scale=5000"));
}

static void inverted_poses_of_clouds_are_named(void **state)
{
    assert_warns(WORDS(write_room_sweeps(*state, invert), COARSE), WORDS(": add --invert-poses."));
    assert_quiet(WORDS(*state, COARSE, "--invert-poses"));
}

static void so_are_those_of_a_lidar_with_few_beams(void **state)
{
    const char *scan = path_in(*state, "sweeps");
    g_auto(program_result) made = program_run(WORDS(suite_build_path("bin/slabvox-generate"), scan,
                                                    "--layout=ply", "--frames=16", "--height=32"));
    assert_int_equal(made.status, 0);
    assert_quiet(WORDS(scan));
    assert_warns(WORDS(scan, "--invert-poses"), WORDS(": drop --invert-poses."));
}

static void real_scans_are_quiet_until_a_flag_is_wrong(void **state G_GNUC_UNUSED)
{
    const char *lidar_poses = suite_scan_path("lidar_ply_pair/T_target_source.txt");
    const char *const *const scans[] = {
        WORDS("kitchen", "--frames", "::12"),
        WORDS("redwood_livingroom", "--frames", ":"),
        WORDS("tum_freiburg1_rpy", "--frames", ":"),
        WORDS("sun3d_3dmatch", "--frames", ":"),
        WORDS("iphone_3dscannerapp_chair", "--frames", ":"),
        WORDS("lidar_ply_pair", "--poses", lidar_poses),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scans); i++) {
        const char *scan = suite_scan_path(scans[i][0]);
        assert_quiet(WORDS(scan, scans[i][1], scans[i][2]));
        assert_warns(WORDS(scan, scans[i][1], scans[i][2], "--voxel=0.1", "--invert-poses"),
                     WORDS(": drop --invert-poses."));
    }
    /* These frames turn on the spot, so only the range can tell. */
    assert_warns(WORDS(suite_scan_path("tum_freiburg1_rpy"), COARSE, "--depth-scale=1000"),
                 WORDS("--depth-scale 5000 would"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_missing_flag_is_named_and_mends_the_scan),
        SCRATCH_TEST(a_needless_flag_is_named),
        SCRATCH_TEST(a_wrong_unit_is_named),
        cmocka_unit_test(depth_out_of_range_is_counted_and_its_scale_named),
        cmocka_unit_test(a_limit_that_removes_nearly_all_is_named),
        SCRATCH_TEST(disagreement_without_a_known_cause_blames_no_flag),
        SCRATCH_TEST(poses_that_are_all_the_same_disagree),
        SCRATCH_TEST(a_stray_frame_is_named),
        cmocka_unit_test(slices_of_good_scans_are_quiet),
        SCRATCH_TEST(views_of_a_wall_that_do_not_overlap_are_quiet),
        SCRATCH_TEST(inverted_poses_of_clouds_are_named),
        SCRATCH_TEST(so_are_those_of_a_lidar_with_few_beams),
        cmocka_unit_test(real_scans_are_quiet_until_a_flag_is_wrong),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
