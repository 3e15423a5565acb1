/* What --trajectory writes, --poses reads back to the same frames; and it destroys no poses. */
#include "tests/scan/scans.h"

#include <stdio.h>

enum { WIDTH = 32, FRAMES = 5 };

#define PINHOLE "26,26,15.5,11.5"
#define COARSE "--voxel=0.2"

/* The frames are too small to agree, so warnings pass. */
static void write_poses(const char *folder, const char *path, const char *frames,
                        const char *pinhole)
{
    g_auto(program_result) result =
        run_fuse(NULL, WORDS(folder, COARSE, "--trajectory", path, frames,
                             pinhole ? "--intrinsics" : NULL, pinhole));
    assert_int_equal(result.status, 0);
}

static void assert_comes_back(const char *folder, const char *path, const char *pinhole)
{
    write_poses(folder, path, "--frames=1::2", pinhole);
    g_autoptr(scan) whole = open_scan(folder, &(scan_overrides){.intrinsics = pinhole});
    g_autoptr(scan) again =
        open_scan(folder, &(scan_overrides){.intrinsics = pinhole, .poses = path});
    assert_int_equal(again->frames->len, 2);
    for (size_t i = 0; i < 2; i++) {
        const scan_frame *frame = scan_frame_at(whole, 1 + 2 * i);
        assert_string_equal(scan_frame_at(again, i)->depth_path, frame->depth_path);
        assert_same_pose(scan_frame_at(again, i)->pose, frame->pose);
    }
}

/* These have numbers that repeat, step or start late, OpenGL axes, times, or a rig. */
static void selected_frames_come_back_in_every_layout(void **state)
{
    static const char *const cases[][3] = {{"7scenes", ".", PINHOLE},
                                           {"tum", ".", PINHOLE},
                                           {"icl", ".", PINHOLE},
                                           {"replica", "office0"},
                                           {"scannet", "."},
                                           {"3dscanner", "."},
                                           {"stray", "."},
                                           {"nerfstudio", "."},
                                           {"kitti", "sequences/00"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *folder = generate(path_in(*state, cases[i][0]), cases[i][0], WIDTH, FRAMES);
        const char *path = path_in(*state, "out.txt");
        assert_comes_back(path_in(folder, cases[i][1]), path, cases[i][2]);
        assert_int_equal(remove(path), 0);
    }
}

/* At 30 Hz, an ordinary trajectory would be interpolated for the frames between. */
static void a_gap_in_time_is_not_filled(void **state)
{
    const char *folder = generate(path_in(*state, "scan"), "redwood", WIDTH, FRAMES);
    const char *path = path_in(*state, "out.txt");
    for (int i = 0; i < FRAMES; i++) {
        g_autofree char *from = g_strdup_printf("depth/%05d.png", i);
        g_autofree char *to = g_strdup_printf("depth/1305031229.%06d.png", 33333 * i);
        move_file(folder, from, to);
    }
    assert_comes_back(folder, path, NULL);
    g_autofree char *text = read_text(path);
    assert_contains(text, "\n1305031229.033333 ");

    const scan_overrides given = {.poses = path};
    replace_in_file(path, "229.099999", "229.1005");
    assert_scan_refused(folder, &given, WORDS("out.txt:4", "1305031229.1005", "'timestamp'"));
    replace_in_file(path, "frame_time", "timestamp");
    g_autoptr(scan) interpolated = open_scan(folder, &given);
    assert_int_equal(interpolated->frames->len, 3);
}

static void an_index_names_one_frame_of_the_folder(void **state)
{
    const char *folder = generate(path_in(*state, "scan"), "3dmatch", WIDTH, 2);
    const char *path = path_in(*state, "poses.txt");
    write_text(path, "frame_index tx ty tz qx qy qz qw\n0 0 0 0 0 0 0 1\n2 0 0 0 0 0 0 1\n");
    assert_scan_refused(folder, &(scan_overrides){.poses = path}, WORDS("poses.txt:3", "index 2"));
    replace_in_file(path, "\n2", "\n0");
    assert_scan_refused(folder, &(scan_overrides){.poses = path}, WORDS("a second pose"));
}

static void no_poses_are_ever_lost(void **state)
{
    const char *folder = generate(path_in(*state, "scan"), "3dmatch", WIDTH, FRAMES);
    const char *foreign = path_in(folder, "frame-000001.pose.txt");
    g_autofree char *pose = read_text(foreign);
    assert_fuse_fails(WORDS(folder, "--trajectory", foreign), FAILED,
                      WORDS("will not replace", "--poses"));
    assert_file_holds(foreign, pose);

    const char *path = path_in(*state, "out.txt");
    write_poses(folder, path, "--frames=:2", NULL);
    g_autofree char *first = read_text(path);
    assert_fuse_fails(WORDS(folder, "--poses", path, "--trajectory", path), FAILED,
                      WORDS("the poses are read from it"));
    write_poses(folder, path, "--frames=:2", NULL);
    assert_int_equal(count_entries(*state), 2);
    write_poses(folder, path, "--frames=2:", NULL);
    assert_file_holds(path_in(*state, "out.earlier.txt"), first);

    cut_in_half(path_in(folder, "frame-000003.depth.png"));
    g_autofree char *second = read_text(path);
    assert_fuse_fails(WORDS(folder, COARSE, "--trajectory", path), FAILED, WORDS("frame-000003"));
    assert_file_holds(path, second);
    assert_int_equal(count_entries(*state), 3);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(selected_frames_come_back_in_every_layout),
        SCRATCH_TEST(a_gap_in_time_is_not_filled),
        SCRATCH_TEST(an_index_names_one_frame_of_the_folder),
        SCRATCH_TEST(no_poses_are_ever_lost),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
