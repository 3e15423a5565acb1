/* A failing `slabvox fuse` names the file and the cause, and leaves its outputs as they were. */
#include "tests/host/command.h"

#include <png.h>
#include <unistd.h>

static const uint16_t zeros[SPHERE_WIDTH * SPHERE_HEIGHT];

/* Fuses SCRATCH/scan, with one output that exists already and one that does not. */
static void assert_fails_cleanly(const char *scratch, const char *option, const char *const *parts)
{
    const char *outputs = path_in(scratch, "out");
    const char *mesh = write_text(path_in(outputs, "mesh.ply"), "earlier mesh");
    assert_fuse_fails(WORDS(path_in(scratch, "scan"), "--mesh", mesh, "--blocks",
                            path_in(outputs, "blocks.csv"), option),
                      FAILED, parts);
    assert_file_holds(mesh, "earlier mesh");
    assert_int_equal(count_entries(outputs), 1);
}

static void bad_option_values_are_refused(void **state G_GNUC_UNUSED)
{
    const char *scan = suite_data_path("sphere");
    for (const char *const *option =
             WORDS("--voxel", "--truncation", "--min-depth", "--max-depth", "--weighting",
                   "--depth-scale", "--min-weight", "--threads", "--device", "--frames",
                   "--max-weight", "--budget");
         *option; option++) {
        for (const char *const *value = WORDS("0", "-1", "nan", "inf", "1e99", "", "2cm", "1,5");
             *value; value++) {
            assert_fuse_fails(WORDS(scan, *option, *value), MISUSED, WORDS(*option, *value));
        }
    }
    for (const char *const *word =
             WORDS("--min-weight=1.5", "--min-weight=65536", "--max-depth=0.1", "--min-depth=5",
                   "--device=cuda:", "--device=cuda:-1", "--frames=::0", "--mesh=sphere.OBJ",
                   "--mesh=sphere.gltf", "--points=sphere.glb", "--blocks=keys.ply",
                   "--preview=sphere.jpg", "--preview-size=640", "--preview-size=0x9",
                   "--preview-size=9x8193", "--preview-size=1x2x3", "--preview-size=210x10",
                   "--budget=G", "--budget=4X", "--budget=4Gi", "--budget=1.2.3M", "--budget=0.1",
                   "--budget=9999999999T", "--max-weight=65536", "--save=map.ply", "--remove",
                   "--colour", "second-scan");
         *word; word++) {
        g_autofree char *name = g_strndup(*word, strcspn(*word, "="));
        assert_fuse_fails(WORDS(scan, *word), MISUSED, WORDS(name, "--help"));
    }
    assert_fuse_fails(WORDS("--voxel=0.02"), MISUSED, WORDS("folder of a scan"));
}

static void an_unknown_command_is_refused(void **state G_GNUC_UNUSED)
{
    g_auto(program_result) unknown = program_run(WORDS(suite_build_path("bin/slabvox"), "melt"));
    g_auto(program_result) bare = program_run(WORDS(suite_build_path("bin/slabvox")));
    assert_int_equal(unknown.status, MISUSED);
    assert_contains(unknown.err, "'melt'");
    assert_int_equal(bare.status, MISUSED);
    assert_contains(bare.err, "Usage:");
}

static void missing_parts_of_a_scan_are_named(void **state)
{
    const char *scan = path_in(*state, "scan");
    assert_fails_cleanly(*state, NULL, WORDS(scan, "No such file"));
    write_text(path_in(scan, "notes.txt"), "not a scan");
    assert_fails_cleanly(*state, NULL, WORDS(scan, "no frames found", "depth.png"));
    assert_int_equal(unlink(path_in(copy_sphere(scan, 2), "camera-intrinsics.txt")), 0);
    assert_fails_cleanly(*state, NULL, WORDS(scan, "camera-intrinsics.txt", "--intrinsics"));
    copy_sphere(scan, 2);
    assert_fails_cleanly(*state, "--frames=2:", WORDS("none of its 2 frames"));
}

static void two_files_for_one_frame_are_ambiguous(void **state)
{
    copy_sphere_frame(5, copy_sphere(path_in(*state, "scan"), 2), "frame-001");
    assert_fails_cleanly(*state, NULL, WORDS("frame-001.", "frame-1."));
}

static void the_first_damaged_image_is_named(void **state)
{
    const char *scan = copy_sphere(path_in(*state, "scan"), SPHERE_FRAMES);
    cut_in_half(path_in(scan, "frame-9.color.png"));
    cut_in_half(path_in(scan, "frame-10.depth.png"));
    assert_fails_cleanly(*state, "--threads=1", WORDS("frame-9.color.png", "cut short"));
    assert_fails_cleanly(*state, "--threads=8", WORDS("frame-9.color.png", "cut short"));
}

static void a_frame_of_another_size_is_named(void **state)
{
    const char *scan = copy_sphere(path_in(*state, "scan"), 2);
    write_png(path_in(scan, "frame-1.depth.png"), 80, 60, PNG_FORMAT_LINEAR_Y, zeros);
    assert_fails_cleanly(*state, NULL, WORDS("frame-1.color.png", "160x120", "80x60"));
    assert_int_equal(unlink(path_in(scan, "frame-1.color.png")), 0);
    assert_fails_cleanly(*state, NULL, WORDS("frame-1.depth.png", "160x120", "80x60"));
}

static void a_bad_pose_is_named(void **state)
{
    const char *pose = path_in(copy_sphere(path_in(*state, "scan"), 3), "frame-1.pose.txt");
    write_text(pose, "1 0 0 0\n0 1 0 nan\n0 0 1 0\n0 0 0 1\n");
    assert_fails_cleanly(*state, NULL, WORDS("frame-1.pose.txt:2:", "nan"));
    write_text(pose, "-1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n"); /* the plugin refuses this one */
    assert_fails_cleanly(*state, NULL, WORDS(pose, "mirror"));
}

static void an_empty_result_names_its_likely_cause(void **state)
{
    const char *scan = copy_sphere(path_in(*state, "scan"), 1);
    assert_fails_cleanly(*state, "--depth-scale=1", WORDS("nothing was fused", "--depth-scale"));
    assert_fails_cleanly(*state, "--depth-scale=1e6", WORDS("nothing was fused", "--depth-scale"));
    assert_fails_cleanly(*state, "--max-depth=0.2", WORDS("nothing was fused", "--max-depth"));
    assert_fails_cleanly(*state, "--min-weight=2", WORDS("mesh is empty", "--min-weight"));
    assert_fails_cleanly(*state, "--voxel=10", WORDS("--voxel"));
    write_png(path_in(scan, "frame-0.depth.png"), SPHERE_WIDTH, SPHERE_HEIGHT, PNG_FORMAT_LINEAR_Y,
              zeros);
    assert_fails_cleanly(*state, NULL, WORDS("every depth pixel is invalid"));
}

static void an_absent_plugin_or_gpu_is_an_error(void **state)
{
    copy_sphere(path_in(*state, "scan"), 1);
    assert_fails_cleanly(*state, "--plugin=absent.so", WORDS("cannot load", "absent.so"));
    assert_fails_cleanly(*state, "--device=cuda:99", WORDS("cuda:99"));
}

static void a_bad_destination_is_found_before_fusing(void **state)
{
    cut_in_half(path_in(copy_sphere(*state, 1), "frame-0.depth.png"));
    const char *mesh = path_in(*state, "absent/mesh.ply");
    assert_fuse_fails(WORDS(*state, "--mesh", mesh), FAILED, WORDS("cannot write", mesh));
}

static void no_output_replaces_a_file_of_the_scan(void **state)
{
    const char *folder = copy_sphere(path_in(*state, "scan"), 2);
    const char *camera =
        copy_file(path_in(folder, "camera-intrinsics.txt"), path_in(*state, "camera.txt"));
    g_autofree char *intrinsics = g_strconcat("--intrinsics=", camera, NULL);
    const char *const cases[][3] = {
        {"--preview", path_in(folder, "frame-0.depth.png")},
        {"--slice", path_in(folder, "../scan/frame-1.depth.png"), "--frames=:1"},
        {"--blocks", path_in(folder, "frame-1.pose.txt")},
        {"--blocks", path_in(folder, "camera-intrinsics.txt")},
        {"--blocks", camera, intrinsics}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *original = copy_file(cases[i][1], path_in(*state, "original"));
        assert_fuse_fails(WORDS(folder, cases[i][0], cases[i][1], cases[i][2]), FAILED,
                          WORDS(cases[i][1], "belongs to the scan"));
        assert_same_files(cases[i][1], original);
    }
    /* An earlier output beside them is no part of it. */
    const char *blocks = write_text(path_in(folder, "blocks.txt"), "earlier");
    g_auto(program_result) result = run_fuse(NULL, WORDS(folder, "--blocks", blocks));
    assert_int_equal(result.status, 0);
}

static void a_full_disk_leaves_the_earlier_file(void **state)
{
    const char *mesh = write_text(path_in(*state, "mesh.ply"), "earlier mesh");
    g_auto(program_result) result =
        run_fuse(WORDS("sh", "-c", "ulimit -f 100 && exec \"$@\"", "sh"),
                 WORDS(suite_data_path("sphere"), "--mesh", mesh, "--blocks",
                       path_in(*state, "blocks.csv")));
    assert_int_equal(result.status, FAILED);
    assert_contains(result.err, "mesh.ply: File too large");
    assert_file_holds(mesh, "earlier mesh");
    assert_int_equal(count_entries(*state), 1);
}

static void a_failing_preview_takes_the_other_files_with_it(void **state)
{
    const char *mesh = write_text(path_in(*state, "mesh.glb"), "earlier mesh");
    assert_fuse_fails(WORDS(suite_data_path("sphere"), "--mesh", mesh, "--points",
                            path_in(*state, "points.ply"), "--preview", "/dev/full",
                            "--preview-size=300x200"),
                      FAILED, WORDS("/dev/full", "No space left"));
    assert_file_holds(mesh, "earlier mesh");
    assert_int_equal(count_entries(*state), 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_option_values_are_refused),
        cmocka_unit_test(an_unknown_command_is_refused),
        SCRATCH_TEST(missing_parts_of_a_scan_are_named),
        SCRATCH_TEST(two_files_for_one_frame_are_ambiguous),
        SCRATCH_TEST(the_first_damaged_image_is_named),
        SCRATCH_TEST(a_frame_of_another_size_is_named),
        SCRATCH_TEST(a_bad_pose_is_named),
        SCRATCH_TEST(an_empty_result_names_its_likely_cause),
        SCRATCH_TEST(an_absent_plugin_or_gpu_is_an_error),
        SCRATCH_TEST(a_bad_destination_is_found_before_fusing),
        SCRATCH_TEST(no_output_replaces_a_file_of_the_scan),
        SCRATCH_TEST(a_full_disk_leaves_the_earlier_file),
        SCRATCH_TEST(a_failing_preview_takes_the_other_files_with_it),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
