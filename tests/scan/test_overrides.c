/* What completes or overrides a layout, and what a layout does without some of its files. */
#include "tests/scan/scans.h"

#include <png.h>

static svx_frame describe(const scan *source, size_t index, frame_images *images)
{
    assert_true(scan_read_images(source, index, images, NULL));
    return scan_describe_frame(source, index, images).frame;
}

static void intrinsics_come_in_every_form(void **state)
{
    static const char *const files[][2] = {
        {"k.txt", "30 0 15.25\n0 31 11.75\n0 0 1"},
        {"k.csv", "30,31,15.25,11.75"},
        {"k.JSON", "{\"intrinsic_matrix\": [30, 0, 0, 0, 31, 0, 15.25, 11.75, 1]}"},
        {"k.json", "{\"intrinsic_matrix\": [[30, 0, 15.25], [0, 31, 11.75], [0, 0, 1]]}"},
        {"k.json", "{\"intrinsics\": [30, 0, 15.25, 0, 31, 11.75, 0, 0, 1]}"},
        {"k.json",
         "{\"camera\": {\"w\": 64, \"h\": 48, \"fx\": 60, \"fy\": 62, \"cx\": 31, \"cy\": 24}}"},
        {"k.json",
         "{\"w\": 64, \"h\": 48, \"fl_x\": 60, \"fl_y\": 62, \"cx\": 31.5, \"cy\": 24.5}"},
    };
    const char *folder = generate(path_in(*state, "scan"), "3dmatch", 32, 2);
    const char *own = scan_checksum(folder, NULL);
    write_text(path_in(folder, "camera-intrinsics.txt"), "never read");
    const char *typed =
        scan_checksum(folder, &(scan_overrides){.intrinsics = "30, 31,15.25,11.75"});
    assert_string_not_equal(typed, own);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        const char *path = write_text(path_in(*state, files[i][0]), files[i][1]);
        assert_string_equal(scan_checksum(folder, &(scan_overrides){.intrinsics = path}), typed);
    }
}

static void a_phones_intrinsics_may_be_for_either_image(void **state)
{
    const char *folder = generate(*state, "3dscanner", 32, 1);
    g_auto(frame_images) images = {0};
    for (const char *const *text = WORDS("1500,1500,959.5,719.5", "25,25,15.5,11.5"); *text;
         text++) {
        g_autoptr(scan) source = open_scan(folder, &(scan_overrides){.intrinsics = *text});
        const svx_frame frame = describe(source, 0, &images);
        assert_near(frame.fx, 25, 1e-9);
        assert_near(frame.cy, 11.5, 1e-9);
        assert_near(frame.color_camera.fx, 25 * 7.5, 1e-9);
    }
}

static void conventions_apply_with_or_without_reopening(void **state)
{
    static const double expected[4][16] = {{0, -1, 0, 1, 1, 0, 0, 2, 0, 0, 1, 3, 0, 0, 0, 1},
                                           {0, 1, 0, -2, -1, 0, 0, 1, 0, 0, 1, -3, 0, 0, 0, 1},
                                           {0, 1, 0, 1, 1, 0, 0, 2, 0, 0, -1, 3, 0, 0, 0, 1},
                                           {0, -1, 0, -2, -1, 0, 0, 1, 0, 0, -1, -3, 0, 0, 0, 1}};
    const char *folder = generate(*state, "3dmatch", 32, 1);
    write_text(path_in(folder, "frame-000000.pose.txt"), "0 -1 0 1\n1 0 0 2\n0 0 1 3\n");
    g_autoptr(scan) plain = open_scan(folder, NULL);
    for (unsigned i = 0; i < 4; i++) {
        const pose_convention convention = {.inverted = i % 2, .opengl_axes = i / 2};
        g_autoptr(scan) reopened = open_scan(folder, &(scan_overrides){.convention = convention});
        assert_same_pose(scan_frame_at(reopened, 0)->pose, expected[i]);
        double pose[16];
        scan_pose_under(plain, scan_frame_at(plain, 0), convention, pose);
        assert_same_pose(pose, expected[i]);
    }
}

static void axes_belong_to_the_pose_file(void **state)
{
    const char *phone = generate(path_in(*state, "phone"), "3dscanner", 32, 2);
    const char *plain = generate(path_in(*state, "plain"), "3dmatch", 32, 2);
    const char *json =
        path_in(generate(path_in(*state, "nerf"), "nerfstudio", 32, 2), "transforms.json");
    g_autoptr(scan) truth = open_scan(plain, NULL);
    const scan_overrides cases[] = {
        {.convention.opengl_axes = true}, {.poses = plain}, {.poses = json}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(scan) source = open_scan(phone, &cases[i]);
        assert_int_equal(source->frames->len, 2);
        assert_same_pose(scan_frame_at(source, 1)->pose, scan_frame_at(truth, 1)->pose);
        assert_near(source->up[1], !cases[i].poses, 0);
    }
}

static void up_is_dropped_if_the_cameras_disagree(void **state)
{
    const char *folder = path_in(generate(*state, "replica", 32, 1), "office0");
    write_text(path_in(folder, "traj.txt"), "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1");
    g_autoptr(scan) source = open_scan(folder, NULL);
    assert_near(source->up[2], 0, 0);
}

static double depth_scale_of(const char *folder, double given)
{
    g_autoptr(scan) source = open_scan(folder, &(scan_overrides){.depth_scale = given});
    return source->depth_scale;
}

static void the_depth_scale_is_the_users_then_the_files(void **state)
{
    const char *replica = path_in(generate(*state, "replica", 32, 1), "office0");
    replace_in_file(path_in(*state, "cam_params.json"), "6553.5", "2000");
    assert_near(depth_scale_of(replica, 0), 2000, 0);
    assert_near(depth_scale_of(replica, 10), 10, 0);
    const char *ngp = generate(path_in(*state, "ngp"), "nerfstudio", 32, 1);
    replace_in_file(path_in(ngp, "transforms.json"), "\"w\"",
                    "\"integer_depth_scale\": 0.00025, \"w\"");
    replace_in_file(path_in(ngp, "transforms.json"), "\\.jpg\", \"depth_file_path",
                    "\", \"depth_path");
    assert_near(depth_scale_of(ngp, 0), 4000, 1e-9);
    g_autoptr(scan) source = open_scan(ngp, NULL);
    assert_true(source->has_color);
}

static void frames_slices_the_usable_frames(void **state)
{
    const char *folder = generate(*state, "3dmatch", 32, 6);
    g_autoptr(scan) whole = open_scan(folder, NULL);
    remove_file(folder, "frame-000000.depth.png");
    write_text(path_in(folder, "frame-000002.pose.txt"),
               "nan nan nan nan\nnan nan nan nan\nnan nan nan nan");
    remove_file(folder, "frame-000003.pose.txt");
    g_autoptr(scan) source = scan_open(folder, (slice){1, 2, 1}, NULL, NULL);
    assert_int_equal(source->frames->len, 1);
    assert_string_equal(scan_frame_at(source, 0)->depth_path, scan_frame_at(whole, 4)->depth_path);
    assert_skipped(source, 1, 1, 1);
    assert_near(source->first_position[0], scan_frame_at(whole, 1)->pose[3], 0);
}

static void a_mask_of_another_size_is_resampled(void **state)
{
    const char *folder = generate(*state, "nerfstudio", 32, 1);
    replace_in_file(path_in(folder, "transforms.json"), "\"file_path",
                    "\"mask_path\": \"m.png\", \"file_path");
    assert_scan_refused(folder, NULL, WORDS("the mask m.png is absent"));
    write_png(path_in(folder, "m.png"), 2, 2, PNG_FORMAT_GRAY, (uint8_t[]){0, 255, 1, 0});
    g_autoptr(scan) source = open_scan(folder, NULL);
    g_auto(frame_images) images = {0};
    const uint8_t *mask = describe(source, 0, &images).mask.data;
    for (size_t i = 0; i < 32 * 24; i++) {
        assert_int_equal(mask[i], (i % 32 < 16) != (i / 32 < 12));
    }
}

static void depth_that_transforms_json_omits_needs_flags(void **state)
{
    const char *json = path_in(generate(*state, "nerfstudio", 32, 1), "transforms.json");
    const char *listed = scan_checksum(*state, NULL);
    replace_in_file(json, "depth_file_path", "other");
    assert_string_equal(scan_checksum(*state, &(scan_overrides){.intrinsics = json, .poses = json}),
                        listed);
}

static void a_calibration_beside_tum_lists_counts(void **state)
{
    write_text(path_in(generate(*state, "tum", 32, 1), "intrinsics.txt"), "26 27 16 12");
    assert_string_equal(scan_checksum(*state, NULL),
                        scan_checksum(*state, &(scan_overrides){.intrinsics = "26,27,16,12"}));
}

static void replica_does_without_its_camera_file(void **state)
{
    const char *folder = path_in(generate(*state, "replica", 0, 1), "office0");
    const char *complete = scan_checksum(folder, NULL);
    remove_file(*state, "cam_params.json");
    assert_string_equal(scan_checksum(folder, NULL), complete);
}

static void early_stray_scans_have_one_camera(void **state)
{
    const char *folder = generate(*state, "stray", 32, 2);
    g_autoptr(scan) newer = open_scan(folder, NULL);
    replace_in_file(path_in(folder, "odometry.csv"), "(,[^,\n]*){6}$", "");
    g_autoptr(scan) older = open_scan(folder, NULL);
    assert_true(
        intrinsics_equal(&scan_frame_at(older, 0)->camera, &scan_frame_at(newer, 1)->camera));
    assert_false(
        intrinsics_equal(&scan_frame_at(older, 0)->camera, &scan_frame_at(newer, 0)->camera));
}

static void kitti_prefers_the_poses_beside_its_scans(void **state)
{
    const char *folder = path_in(generate(*state, "kitti", 32, 2), "sequences/00/");
    const char *poses = write_text(path_in(folder, "poses.txt"), "1 0 0 0 0 1 0 0 0 0 1 7\n");
    g_autoptr(scan) semantic = open_scan(folder, NULL);
    assert_assumes(semantic, "poses.txt is used, not ../../poses/00.txt");
    assert_near(semantic->first_position[2], 7 - 0.27, 1e-9);
    assert_skipped(semantic, 0, 0, 1);

    g_autoptr(scan) timed = open_scan(
        folder,
        &(scan_overrides){.poses = write_text(
                              path_in(*state, "tum.txt"),
                              "0.0036 0 0 0 0 0 0 1\n0.1536 3 0 0 0 0 0 1\n0.3 9 0 0 0 0 0 1\n")});
    assert_near(scan_frame_at(timed, 1)->pose[3], 2, 1e-9);

    replace_in_file(path_in(folder, "calib.txt"), "^Tr.*", "");
    assert_scan_refused(folder, NULL, WORDS("'Tr:'", "--poses"));
    g_autoptr(scan) own = open_scan(folder, &(scan_overrides){.poses = poses});
    assert_near(own->first_position[2], 7, 0);
}

static void loose_images_are_paired_and_their_files_found(void **state)
{
    const char *folder = generate(path_in(*state, "scan"), "images", 32, 2);
    const char *expected =
        scan_checksum(folder, &(scan_overrides){.intrinsics = path_in(folder, "camera.txt"),
                                                .poses = path_in(folder, "path.txt")});
    move_file(folder, "camera.txt", "intrinsics.txt");
    move_file(folder, "path.txt", "poses.txt");
    move_file(folder, "rgb/shot 8.png", "rgb/a.png");
    move_file(folder, "rgb/shot 9.png", "rgb/b.png");
    assert_string_equal(scan_checksum(folder, NULL), expected);

    move_file(folder, "depth/shot 8.png", "depth_0.png");
    move_file(folder, "depth/shot 9.png", "depth_1.png");
    move_file(folder, "rgb/a.png", "rgb_0.png");
    move_file(folder, "rgb/b.png", "rgb_1.png");
    assert_string_equal(scan_checksum(folder, NULL), expected);

    move_file(folder, "depth_0.png", "0.png");
    move_file(folder, "depth_1.png", "1.png");
    remove_file(folder, "rgb_0.png");
    remove_file(folder, "rgb_1.png");
    g_autoptr(scan) bare = open_scan(folder, NULL);
    assert_int_equal(bare->frames->len, 2);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(intrinsics_come_in_every_form),
        SCRATCH_TEST(a_phones_intrinsics_may_be_for_either_image),
        SCRATCH_TEST(conventions_apply_with_or_without_reopening),
        SCRATCH_TEST(axes_belong_to_the_pose_file),
        SCRATCH_TEST(up_is_dropped_if_the_cameras_disagree),
        SCRATCH_TEST(the_depth_scale_is_the_users_then_the_files),
        SCRATCH_TEST(frames_slices_the_usable_frames),
        SCRATCH_TEST(a_mask_of_another_size_is_resampled),
        SCRATCH_TEST(depth_that_transforms_json_omits_needs_flags),
        SCRATCH_TEST(a_calibration_beside_tum_lists_counts),
        SCRATCH_TEST(replica_does_without_its_camera_file),
        SCRATCH_TEST(early_stray_scans_have_one_camera),
        SCRATCH_TEST(kitti_prefers_the_poses_beside_its_scans),
        SCRATCH_TEST(loose_images_are_paired_and_their_files_found),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
