/* `slabvox fuse --track`, on a walk round the generator's room and on the kitchen. */
#include "host/scan/scan.h"
#include "tests/host/command.h"
#include "tests/host/scans.h"

#include <png.h>
#include <signal.h>

#define TRACK "--track", "--voxel=0.02"
#define TOLERANCE 0.004 /* metres */

typedef struct tum_line {
    double stamp;
    vec3 position;
} tum_line;

/* Apart from the product's reader. */
static GArray *read_lines(const char *path)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) rows = g_strsplit(g_strchomp(text), "\n", 0);
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(tum_line));
    for (char **row = rows; *row; row++) {
        char *at = *row;
        double numbers[8];
        for (size_t i = 0; **row != '#' && i < G_N_ELEMENTS(numbers); i++) {
            numbers[i] = g_ascii_strtod(at, &at);
        }
        if (**row != '#') {
            assert_string_equal(at, "");
            const tum_line line = {numbers[0], {numbers[1], numbers[2], numbers[3]}};
            g_array_append_val(lines, line);
        }
    }
    return lines;
}

static double distance_from(const tum_line *line, const double pose[16])
{
    return vec3_length(vec3_sub(line->position, (vec3){pose[3], pose[7], pose[11]}));
}

/* The file has lines for just the frames in `frames`, each where its stop lies in that world. */
static void assert_follows(const char *path, const int *stops, const int *frames,
                           pose_change *change)
{
    g_autoptr(GArray) lines = read_lines(path);
    guint i = 0;
    for (; frames[i] >= 0; i++) {
        assert_true(i < lines->len);
        const tum_line *line = &g_array_index(lines, tum_line, i);
        assert_near(line->stamp, frames[i], 0);
        scene_camera truth = walk_camera(stops[frames[i]]);
        if (change) {
            change(truth.pose, 0);
        }
        assert_between(distance_from(line, truth.pose), 0, TOLERANCE);
    }
    assert_int_equal(lines->len, i);
}

static JsonObject *assert_tracked(JsonObject *report, size_t tracked, size_t lost)
{
    JsonObject *tracking = json_object_get_object_member(report, "tracking");
    assert_int_equal(count_of(report, "frames"), tracked);
    assert_int_equal(count_of(tracking, "tracked"), tracked);
    assert_int_equal(count_of(tracking, "lost"), lost);
    assert_int_equal(json_object_get_null_member(tracking, "first_lost"), lost == 0);
    return tracking;
}

static void spoil_all_but_the_first(double pose[16], size_t position)
{
    if (position > 0) {
        pose_invert(pose, pose);
        pose[3] += 1e6 * (double)(position % 2);
    }
}

/* No warning either: parse_report takes none. */
static void only_the_first_pose_counts(void **state)
{
    const int *stops = STOPS(0, 1, 2, 3, 4, 5);
    const char *path = path_in(*state, "path.txt");
    const char *bare = write_walk(path_in(*state, "bare"), stops, 1, NULL);
    g_autoptr(JsonObject) report = fuse_report(WORDS(bare, TRACK, "--trajectory", path));
    assert_between(number_of(assert_tracked(report, 6, 0), "inlier_share"), 0.7, 1);
    assert_follows(path, stops, stops, NULL);

    const char *spoilt = write_walk(path_in(*state, "spoilt"), stops, 6, spoil_all_but_the_first);
    write_text(path_in(spoilt, "frame-4.pose.txt"), "damaged");
    assert_string_equal(fuse_digest(WORDS(spoilt, TRACK)),
                        json_object_get_string_member(report, "digest"));
    assert_fuse_fails(WORDS(spoilt, TRACK, "--frames=4:"), FAILED, WORDS("frame-4.pose.txt"));
}

static void from_the_first_camera(double pose[16], size_t position G_GNUC_UNUSED)
{
    double to_first[16];
    pose_invert(walk_camera(0).pose, to_first);
    pose_multiply(to_first, pose, pose);
}

/* The camera looks 30 degrees down, and hardly turns. */
static void without_poses_the_first_camera_is_the_world(void **state)
{
    const int *stops = STOPS(0, 1, 2);
    const char *path = path_in(*state, "path.txt");
    const char *walk = write_walk(path_in(*state, "scan"), stops, 0, NULL);
    assert_fuse_fails(WORDS(walk), FAILED, WORDS("no pose files", "--track"));
    g_autoptr(JsonObject) report = fuse_report(WORDS(walk, TRACK, "--trajectory", path));
    assert_follows(path, stops, stops, from_the_first_camera);
    const scene_camera first = walk_camera(0);
    assert_between(vec3_turn(first.pose, triple_of(report, "up")).y, cos(G_PI / 180), 1.001);
}

static void survey_coordinates_lose_nothing(void **state)
{
    const int *stops = STOPS(0, 1, 2);
    const char *path = path_in(*state, "path.txt");
    const char *map = path_in(*state, "map.svx");
    const char *walk = write_walk(path_in(*state, "scan"), stops, 1, move_to_survey_point);
    fuse_digest(WORDS(walk, TRACK, "--trajectory", path, "--save", map));
    assert_follows(path, stops, stops, move_to_survey_point);
    assert_fuse_fails(
        WORDS(write_walk(path_in(*state, "bare"), stops, 0, NULL), "--track", "--load", map),
        FAILED, WORDS("tracking would start", "--poses"));
}

static void lost_frames_are_left_out_and_tracking_resumes(void **state)
{
    const int *stops = STOPS(0, 1, ASTRAY, ASTRAY, 2, 3);
    const char *path = path_in(*state, "path.txt");
    const char *walk = write_walk(path_in(*state, "scan"), stops, 1, NULL);
    g_auto(program_result) result =
        run_json("bin/slabvox", "fuse", WORDS(walk, TRACK, "--trajectory", path));
    assert_int_equal(result.status, 0);
    assert_contains(result.err, "warning: tracking lost 2 of 6 frames");
    g_autoptr(JsonObject) report = parse_output(&result);
    JsonObject *first = json_object_get_object_member(assert_tracked(report, 4, 2), "first_lost");
    assert_contains(json_object_get_string_member(first, "frame"), "frame-2.depth.png");
    assert_between(number_of(first, "inlier_share"), 0, 0.5);
    assert_follows(path, stops, STOPS(0, 1, 4, 5), NULL);

    const char *digest = json_object_get_string_member(report, "digest");
    const char *unbroken = write_walk(path_in(*state, "unbroken"), STOPS(0, 1, 2, 3), 1, NULL);
    assert_string_equal(fuse_digest(WORDS(unbroken, TRACK)), digest);
    g_autoptr(JsonObject) again = fuse_report(WORDS(walk, "--voxel=0.02", "--poses", path));
    assert_int_equal(count_of(again, "frames"), 4);
    assert_near(number_of(again, "area"), number_of(report, "area"), 1e-3);
}

static void losing_most_fails_but_keeps_the_rest(void **state)
{
    const int *stops = STOPS(0, 1, ASTRAY, ASTRAY, ASTRAY);
    const char *walk = write_walk(path_in(*state, "scan"), stops, 1, NULL);
    const char *path = path_in(*state, "path.txt");
    const char *map = write_text(path_in(*state, "map.svx"), "earlier");
    g_auto(program_result) result =
        run_fuse(NULL, WORDS(walk, TRACK, "--trajectory", path, "--save", map));
    assert_int_equal(result.status, FAILED);
    assert_contains(result.err, "tracking failed: only 2 of 5");
    assert_contains(result.out, "Tracked 2 frames, 0 of them under-constrained; lost 3");
    assert_contains(result.out, "frame-2.depth.png, with");
    assert_follows(path, stops, STOPS(0, 1), NULL);
    assert_string_equal(command_digest("info", WORDS(map)),
                        fuse_digest(WORDS(walk, TRACK, "--frames=:2")));
    assert_file_holds(path_in(*state, "map.earlier.svx"), "earlier");

    assert_fuse_fails(WORDS(walk, "--track", "--load", map, "--frames=2:"), FAILED,
                      WORDS("nothing was fused", "lost 3 of 3", "--poses"));
    assert_fuse_fails(WORDS(walk, TRACK, "--depth-scale=1"), FAILED,
                      WORDS("lost every frame", "--depth-scale 1000"));
}

static void a_bare_wall_is_under_constrained(void **state)
{
    const char *walk = write_walk(*state, STOPS(0), 0, NULL);
    static uint16_t wall[WALK_WIDTH * WALK_HEIGHT];
    for (size_t i = 0; i < G_N_ELEMENTS(wall); i++) {
        wall[i] = 1003;
    }
    for (const char *const *name = WORDS("frame-0.depth.png", "frame-1.depth.png"); *name; name++) {
        write_png(path_in(walk, *name), WALK_WIDTH, WALK_HEIGHT, PNG_FORMAT_LINEAR_Y, wall);
    }
    g_auto(program_result) result = run_json("bin/slabvox", "fuse", WORDS(walk, TRACK));
    assert_int_equal(result.status, 0);
    assert_contains(result.err, "1 of 2 tracked frames are under-constrained");
    g_autoptr(JsonObject) report = parse_output(&result);
    assert_int_equal(count_of(assert_tracked(report, 2, 0), "under_constrained"), 1);
}

/* A frame is lost before the signal, so frames and tickets are numbered apart. */
static void an_interrupted_run_can_be_continued(void **state)
{
    const int *stops = STOPS(0, 2, ASTRAY, 4, 6, 8, 10);
    const char *walk = write_walk(path_in(*state, "scan"), stops, 0, NULL);
    const char *map = path_in(*state, "map.svx");
    const char *poses = path_in(*state, "map.svx.poses.txt");
    g_setenv("SLABVOX_REAL_PLUGIN", suite_plugin_path(), TRUE);
    g_auto(program_result) result =
        run_fuse(WORDS("env", "--default-signal", "SLABVOX_SIGNAL=" G_STRINGIFY(SIGINT)),
                 WORDS(walk, TRACK, "--save", map, "--plugin",
                       suite_build_path("lib/libslabvox_troubled.so")));
    assert_failed(&result, -1, WORDS("with 2 of 7 frames fused", "--frames=3: --poses=", poses));
    assert_follows(poses, stops, STOPS(0, 1), from_the_first_camera);

    const char *rest = path_in(*state, "rest.txt");
    fuse_digest(
        WORDS(walk, TRACK, "--load", map, "--frames=3:", "--poses", poses, "--trajectory", rest));
    assert_follows(rest, stops, STOPS(3, 4, 5, 6), from_the_first_camera);
}

static void no_failure_or_other_output_loses_poses(void **state)
{
    const int *stops = STOPS(0, 1, ASTRAY, 2);
    const char *walk = write_walk(path_in(*state, "scan"), stops, 1, NULL);
    const char *map = write_text(path_in(*state, "map.svx"), "earlier");
    const char *poses = path_in(*state, "map.svx.poses.txt");
    assert_fuse_fails(WORDS(walk, TRACK, "--save", map, "--mesh=/dev/full"), FAILED, WORDS(poses));
    assert_file_holds(path_in(*state, "map.earlier.svx"), "earlier");
    assert_fuse_fails(WORDS(walk, "--poses", poses, "--blocks", poses), FAILED,
                      WORDS("the poses are read from it"));
    assert_follows(poses, stops, STOPS(0, 1, 3), NULL);
}

static void what_cannot_be_tracked_is_refused(void **state)
{
    const char *sweeps = write_room_sweeps(*state, NULL);
    assert_fuse_fails(WORDS(sweeps, "--track"), MISUSED, WORDS("--track needs depth images"));
    assert_fuse_fails(WORDS(suite_data_path("sphere"), "--track", "--load=map.svx", "--remove"),
                      MISUSED, WORDS("--remove", "--track"));
}

static void the_kitchen_stays_within_6_cm(void **state)
{
    const char *kitchen = suite_scan_path("kitchen");
    const char *path = path_in(*state, "path.txt");
    g_autoptr(JsonObject) report = fuse_report(WORDS(kitchen, "--track", "--trajectory", path));
    g_autoptr(scan) truth = scan_open(kitchen, SLICE_ALL, NULL, NULL);
    g_autoptr(GArray) lines = read_lines(path);
    assert_int_equal(lines->len, truth->frames->len);
    double squares = 0;
    for (guint i = 0; i < lines->len; i++) {
        squares += pow(
            distance_from(&g_array_index(lines, tum_line, i), scan_frame_at(truth, i)->pose), 2);
    }
    print_message("%.1f mm RMS\n", 1000 * sqrt(squares / lines->len));
    assert_between(sqrt(squares / lines->len), 0.001, 0.06);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(only_the_first_pose_counts),
        SCRATCH_TEST(without_poses_the_first_camera_is_the_world),
        SCRATCH_TEST(survey_coordinates_lose_nothing),
        SCRATCH_TEST(lost_frames_are_left_out_and_tracking_resumes),
        SCRATCH_TEST(losing_most_fails_but_keeps_the_rest),
        SCRATCH_TEST(a_bare_wall_is_under_constrained),
        SCRATCH_TEST(an_interrupted_run_can_be_continued),
        SCRATCH_TEST(no_failure_or_other_output_loses_poses),
        SCRATCH_TEST(what_cannot_be_tracked_is_refused),
        SCRATCH_TEST(the_kitchen_stays_within_6_cm),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
