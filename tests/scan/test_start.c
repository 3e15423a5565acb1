/* Scans that are opened for tracking, with all, some or none of their poses. */
#include "tests/scan/scans.h"

#include <stdio.h>

enum { WIDTH = 32, FRAMES = 3 };

#define PINHOLE "26,26,15.5,11.5" /* for layouts whose default is for larger images */

static const scan_overrides tracking = {.track = true};

static void assert_starts_anywhere(const char *folder, const char *layout, size_t frames,
                                   const char *pinhole)
{
    assert_scan_refused(folder, &(scan_overrides){.intrinsics = pinhole}, WORDS("--track"));
    g_autoptr(scan) source =
        open_scan(folder, &(scan_overrides){.intrinsics = pinhole, .track = true});
    assert_string_equal(source->layout, layout);
    assert_int_equal(source->frames->len, frames);
    assert_assumes(source, "There is no pose");
    assert_near(fabs(source->up[1]) + fabs(source->up[2]), 0, 0);
    for (size_t i = 0; i < frames; i++) {
        assert_same_pose(scan_frame_at(source, i)->pose, pose_identity);
    }
}

static void every_depth_layout_opens_without_poses(void **state)
{
    static const struct {
        const char *layout, *name, *within;
        size_t frames;
        const char *pinhole;
        const char *pose_files[FRAMES + 2];
    } cases[] = {
        {"3dmatch",
         "7-Scenes/3DMatch",
         ".",
         FRAMES,
         NULL,
         {"frame-000000.pose.txt", "frame-000001.pose.txt", "frame-000002.pose.txt"}},
        {"redwood", "Redwood/Open3D", ".", FRAMES, NULL, {"trajectory.log", "odometry.log"}},
        {"tum", "TUM RGB-D", ".", FRAMES + 1, PINHOLE, {"groundtruth.txt"}},
        {"icl", "ICL-NUIM", ".", FRAMES + 1, PINHOLE, {"livingRoom0.gt.freiburg"}},
        {"replica", "Replica", "office0", FRAMES, NULL, {"traj.txt"}},
        {"scannet", "ScanNet", ".", FRAMES + 1, NULL, {"pose/0.txt", "pose/5.txt", "pose/10.txt"}},
        {"stray", "Stray Scanner", ".", FRAMES, NULL, {"odometry.csv"}},
        {"images", "depth images", ".", FRAMES, PINHOLE, {NULL}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *folder =
            path_in(generate(path_in(*state, cases[i].layout), cases[i].layout, WIDTH, FRAMES),
                    cases[i].within);
        for (const char *const *name = cases[i].pose_files; *name; name++) {
            remove_file(folder, *name);
        }
        assert_starts_anywhere(folder, cases[i].name, cases[i].frames, cases[i].pinhole);
    }
    const char *folder = generate(path_in(*state, "nerfstudio"), "nerfstudio", WIDTH, FRAMES);
    replace_in_file(path_in(folder, "transforms.json"), "transform_matrix", "other");
    assert_starts_anywhere(folder, "nerfstudio", FRAMES, NULL);
}

static void a_phone_frame_needs_neither_pose_nor_json(void **state)
{
    const char *folder = generate(*state, "3dscanner", WIDTH, FRAMES);
    g_autoptr(scan) whole = open_scan(folder, NULL);
    replace_in_file(scan_frame_at(whole, 1)->pose_path, "cameraPoseARFrame", "other");
    assert_int_equal(remove(scan_frame_at(whole, 2)->pose_path), 0);
    g_autoptr(scan) source = open_scan(folder, &tracking);
    assert_int_equal(source->frames->len, FRAMES);
    assert_near(scan_frame_at(source, 2)->camera.fx, scan_frame_at(whole, 1)->camera.fx, 0);
    assert_near(source->up[1], 1, 0);
}

/* ScanNet's frame 2, between 0 and 5, is marked as lost. */
static void a_first_frame_without_a_pose_borrows_the_nearest(void **state)
{
    const char *folder = generate(*state, "scannet", WIDTH, FRAMES);
    g_autoptr(scan) posed = open_scan(folder, NULL);
    g_autoptr(scan) source = scan_open(folder, (slice){1, INT64_MAX, 1}, &tracking, NULL);
    assert_skipped(source, 0, 0, 0);
    assert_assumes(source, "2.png has no pose, so tracking starts from that of 0.png");
    assert_same_pose(scan_frame_at(source, 0)->pose, scan_frame_at(posed, 0)->pose);
    assert_near(source->up[2], 0, 0);
}

static void a_single_pose_is_that_of_the_first_selected_frame(void **state)
{
    const char *folder = generate(path_in(*state, "scan"), "images", WIDTH, FRAMES);
    const scan_overrides given = {.intrinsics = PINHOLE,
                                  .poses =
                                      write_text(path_in(*state, "start.txt"), "1 2 3 0 0 0 1\n"),
                                  .track = true};
    g_autoptr(scan) source = scan_open(folder, (slice){1, INT64_MAX, 1}, &given, NULL);
    assert_non_null(source);
    assert_near(scan_frame_at(source, 0)->pose[7], 2, 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_depth_layout_opens_without_poses),
        SCRATCH_TEST(a_phone_frame_needs_neither_pose_nor_json),
        SCRATCH_TEST(a_first_frame_without_a_pose_borrows_the_nearest),
        SCRATCH_TEST(a_single_pose_is_that_of_the_first_selected_frame),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
