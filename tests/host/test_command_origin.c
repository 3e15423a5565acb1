/* Survey coordinates lose nothing in any output of `slabvox fuse`. */
#include "tests/host/mesh_ply.h"
#include "tests/host/scans.h"

#define TOLERANCE 0.0001 /* metres */

static void assert_moved(vec3 far, vec3 near)
{
    assert_near(vec3_length(vec3_sub(vec3_sub(far, survey_point), near)), 0, TOLERANCE);
}

static const char *survey_sphere(const char *scratch)
{
    return copy_reposed(suite_data_path("sphere"), path_in(scratch, "scan"), move_to_survey_point);
}

static double distance_to_vertices(const ply *mesh, vec3 point)
{
    double least = INFINITY;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        least = fmin(least, vec3_length(vec3_sub(vertex_part(mesh, i, POSITION), point)));
    }
    return least;
}

static void the_mesh_and_its_bounds_move_with_the_poses(void **state)
{
    const char *path = path_in(*state, "sphere.ply");
    g_autoptr(JsonObject) near_report =
        fuse_report(WORDS(suite_data_path("sphere"), "--voxel=0.025", "--mesh", path));
    ply near = read_ply(path, near_report, true);
    g_autoptr(JsonObject) far_report =
        fuse_report(WORDS(survey_sphere(*state), "--voxel=0.025", "--mesh", path));
    ply far = read_ply(path, far_report, true);

    assert_near(vec3_length(triple_of(near_report, "origin")), 0, 0);
    assert_near((double)far.vertex_count / (double)near.vertex_count, 1, 0.002);
    for (size_t i = 0; i < far.vertex_count; i++) {
        vec3 moved_back = vec3_sub(vertex_part(&far, i, POSITION), survey_point);
        assert_near(distance_to_vertices(&near, moved_back), 0, TOLERANCE);
    }
    for (const char *const *end = WORDS("min", "max"); *end; end++) {
        assert_moved(triple_of(json_object_get_object_member(far_report, "bounds"), *end),
                     triple_of(json_object_get_object_member(near_report, "bounds"), *end));
    }
    g_free(near.contents);
    g_free(far.contents);
}

static void block_keys_count_from_the_zero_of_the_world(void **state)
{
    const char *path = path_in(*state, "blocks.csv");
    json_object_unref(fuse_report(WORDS(survey_sphere(*state), "--frames=::9", "--voxel=0.00125",
                                        "--max-depth=0.8", "--blocks", path)));
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    char *rest = strchr(text, '\n');
    assert_true(rest[1] != '\0');
    while (rest[1]) {
        double corner[3];
        for (size_t axis = 0; axis < 3; axis++) {
            corner[axis] = 0.01 * (double)g_ascii_strtoll(rest + 1, &rest, 10);
        }
        vec3 from_centre = vec3_sub((vec3){corner[0], corner[1], corner[2]}, survey_point);
        assert_near(vec3_length(from_centre), 0.25, 0.03);
    }
}

/* The last frame is nearer to another multiple of the origin's step than the first. */
static void spread_out(double pose[16], size_t position)
{
    move_to_survey_point(pose, position);
    pose[3] += 10 * (double)position;
}

static void any_selection_of_frames_has_the_same_origin(void **state)
{
    const char *scan = copy_reposed(suite_data_path("sphere"), *state, spread_out);
    for (const char *const *frames = WORDS("--frames=:1", "--frames=-1:"); *frames; frames++) {
        g_autoptr(JsonObject) report = fuse_report(WORDS(scan, *frames));
        assert_moved(triple_of(report, "origin"), (vec3){0, 0, 0});
    }
    g_auto(program_result) result = run_fuse(NULL, WORDS(scan, "--frames=:1"));
    assert_contains(result.out, "origin is (500000, 5000000, 100)");
}

static void move_frame_1_away(double pose[16], size_t position)
{
    pose[3] += position == 1 ? 20000 : 0;
}

static void to_inverted_survey_poses(double pose[16], size_t position)
{
    move_to_survey_point(pose, position);
    invert(pose, position);
}

static void poses_too_far_apart_are_refused_with_their_cause(void **state)
{
    const char *scan = copy_reposed(suite_data_path("sphere"), *state, move_frame_1_away);
    assert_fuse_fails(WORDS(scan), FAILED, WORDS("frame-1.pose.txt", "too far apart", "--voxel"));
    json_object_unref(fuse_report(WORDS(scan, "--voxel=0.02")));

    copy_reposed(suite_data_path("sphere"), scan, to_inverted_survey_poses);
    assert_fuse_fails(WORDS(scan), FAILED, WORDS("too far apart", "with --invert-poses"));
    json_object_unref(fuse_report(WORDS(scan, "--invert-poses")));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_mesh_and_its_bounds_move_with_the_poses),
        SCRATCH_TEST(block_keys_count_from_the_zero_of_the_world),
        SCRATCH_TEST(any_selection_of_frames_has_the_same_origin),
        SCRATCH_TEST(poses_too_far_apart_are_refused_with_their_cause),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
