/* What `slabvox fuse --save` keeps when a run goes wrong, and what it leaves alone. */
#include "tests/host/command.h"
#include "tests/host/scans.h"

#include <signal.h>

#define COARSE "--voxel=0.02"

static program_result run_troubled(const char *trouble, const char *frames, const char *map)
{
    g_setenv("SLABVOX_REAL_PLUGIN", suite_plugin_path(), TRUE);
    /* A shell has its background jobs ignore some signals. */
    return run_fuse(WORDS("env", "--default-signal", trouble),
                    WORDS(suite_data_path("sphere"), COARSE, frames, "--save", map, "--plugin",
                          suite_build_path("lib/libslabvox_troubled.so")));
}

static void assert_holds_frames(const char *map, const char *frames)
{
    assert_string_equal(command_digest("info", WORDS(map)),
                        fuse_digest(WORDS(suite_data_path("sphere"), COARSE, frames)));
}

static void a_signal_saves_whole_frames_and_names_the_rest(void **state)
{
    static const struct {
        const char *signal, *frames, *rest;
    } cases[] = {
        {"SLABVOX_SIGNAL=" G_STRINGIFY(SIGINT), "--frames=:", "--frames=3:"},
        {"SLABVOX_SIGNAL=" G_STRINGIFY(SIGTERM), "--frames=-20:-2:3", "--frames=15:-2:3"},
        {"SLABVOX_SIGNAL=" G_STRINGIFY(SIGHUP), "--frames=::-2", "--frames=19::-2"},
    };
    const char *scan = suite_data_path("sphere");
    const char *map = write_text(path_in(*state, "map.svx"), "earlier");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(program_result) result = run_troubled(cases[i].signal, cases[i].frames, map);
        assert_failed(&result, -1, WORDS("interrupted", "with 3 of", cases[i].rest));
        assert_int_equal(count_entries(*state), 2 + i);
        assert_file_holds(path_in(*state, "map.earlier.svx"), "earlier");
        assert_string_equal(fuse_digest(WORDS(scan, "--load", map, cases[i].rest)),
                            fuse_digest(WORDS(scan, COARSE, cases[i].frames)));
    }
}

static void a_signal_waits_for_the_save(void **state)
{
    const char *map = path_in(*state, "map.svx");
    const char *trouble = "SLABVOX_SIGNAL=" G_STRINGIFY(SIGTERM);
    g_auto(program_result) fused = run_troubled(trouble, "--frames=:2", map);
    assert_failed(&fused, -1, WORDS("interrupted", "2 of 2 frames"));
    assert_holds_frames(map, "--frames=:2");

    const char *copy = path_in(*state, "copy.svx");
    g_auto(program_result) merged =
        program_run(WORDS("env", trouble, suite_build_path("bin/slabvox"), "merge", map, "-o", copy,
                          "--plugin", suite_build_path("lib/libslabvox_troubled.so")));
    assert_int_equal(merged.status, -1);
    assert_same_files(copy, map);
    assert_int_equal(count_entries(*state), 2);
}

static void frames_before_a_damaged_one_are_rescued(void **state)
{
    const char *scan = copy_sphere(path_in(*state, "scan"), 5);
    const char *map = write_text(path_in(*state, "map.svx"), "earlier");
    const char *taken = write_text(path_in(*state, "map.rescued.svx"), "earlier rescue");
    const char *rescued = path_in(*state, "map.rescued-2.svx");
    cut_in_half(path_in(scan, "frame-3.depth.png"));
    assert_fuse_fails(WORDS(scan, COARSE, "--save", map), FAILED,
                      WORDS("frame-3.depth.png", rescued, "3 of 5 frames", "--frames=3:"));
    assert_file_holds(map, "earlier");
    assert_file_holds(taken, "earlier rescue");
    assert_holds_frames(rescued, "--frames=:3");
}

static void a_frame_that_found_no_memory_is_named_as_lacking(void **state)
{
    const char *map = path_in(*state, "map.svx");
    g_auto(program_result) result = run_troubled("SLABVOX_REFUSE=1", "--frames=10:15", map);
    assert_failed(&result, FAILED, WORDS("no memory", "4 of 5 frames", "positions 12\n"));
    assert_false(g_file_test(map, G_FILE_TEST_EXISTS));
    assert_true(g_file_test(path_in(*state, "map.rescued.svx"), G_FILE_TEST_EXISTS));
}

static void a_useless_map_replaces_no_file(void **state)
{
    const char *scan = suite_data_path("sphere");
    const char *map = write_text(path_in(*state, "out/map.svx"), "earlier");
    assert_fuse_fails(WORDS(scan, "--save", map, "--depth-scale=1"), FAILED,
                      WORDS("nothing was fused"));
    assert_int_equal(count_entries(path_in(*state, "out")), 1);
    assert_fuse_fails(WORDS(scan, "--save", map, "--frames=:1", "--voxel=1"), FAILED,
                      WORDS("no surface", "map.rescued.svx"));
    const char *inverted = copy_reposed(suite_data_path("room"), path_in(*state, "scan"), invert);
    assert_fuse_fails(WORDS(inverted, "--save", map, "--voxel=0.08"), FAILED,
                      WORDS("--invert-poses", "map.rescued-2.svx"));
    assert_file_holds(map, "earlier");
}

static void frames_of_no_use_fail_on_a_loaded_map_too(void **state)
{
    const char *scan = copy_sphere(path_in(*state, "scan"), 2);
    const char *map = path_in(*state, "map.svx");
    const char *out = path_in(*state, "out.svx");
    fuse_digest(WORDS(scan, COARSE, "--save", map));
    assert_fuse_fails(WORDS(scan, "--load", map, "--save", out, "--depth-scale=1"), FAILED,
                      WORDS("nothing was fused"));
    assert_fuse_fails(WORDS(scan, "--load", map, "--save", out, "--depth-scale=1", "--remove"),
                      FAILED, WORDS("nothing was removed"));
    assert_false(g_file_test(out, G_FILE_TEST_EXISTS));
}

static void frames_that_contradict_the_loaded_map_do_not_cost_it(void **state)
{
    const char *scan = suite_data_path("room");
    const char *map = path_in(*state, "map.svx");
    fuse_digest(WORDS(scan, "--voxel=0.04", "--frames=:6", "--save", map));
    const char *digest = fuse_digest(WORDS(scan, "--frames=6:8", "--load", map, "--save", map));
    assert_int_equal(count_entries(*state), 1);
    g_auto(program_result) result =
        run_fuse(WORDS("env"),
                 WORDS(scan, "--frames=:1", "--depth-scale=2000", "--load", map, "--save", map));
    assert_int_equal(result.status, 0);
    assert_contains(result.err, "the first frame disagrees");
    assert_string_equal(command_digest("info", WORDS(path_in(*state, "map.earlier.svx"))), digest);
}

static void no_other_output_replaces_the_map_that_is_read(void **state)
{
    const char *scan = suite_data_path("sphere");
    const char *map = path_in(*state, "map");
    const char *same = path_in(*state, "./map");
    fuse_digest(WORDS(scan, COARSE, "--frames=:1", "--save", map));
    assert_fuse_fails(WORDS(scan, "--load", map, "--blocks", same), FAILED, WORDS("is read"));
    assert_command_fails("export", WORDS(map, "--mesh", same), FAILED, WORDS("is read"));
    assert_holds_frames(map, "--frames=:1");
}

static void failing_outputs_do_not_lose_the_map(void **state)
{
    const char *map = write_text(path_in(*state, "map.svx"), "earlier");
    assert_fuse_fails(
        WORDS(suite_data_path("sphere"), COARSE, "--frames=:2", "--save", map, "--mesh=/dev/full"),
        FAILED, WORDS("No space left", "the map is saved"));
    assert_holds_frames(map, "--frames=:2");
}

static void a_bad_destination_is_found_before_fusing(void **state)
{
    cut_in_half(path_in(copy_sphere(*state, 1), "frame-0.depth.png"));
    const char *both = path_in(*state, "both");
    for (const char *const *map = WORDS(path_in(*state, "absent/map.svx"), "/dev/null", *state);
         *map; map++) {
        assert_fuse_fails(WORDS(*state, "--save", *map), FAILED, WORDS("cannot write", *map));
        assert_command_fails("merge", WORDS("absent.svx", "-o", *map), FAILED,
                             WORDS("cannot write", *map));
    }
    assert_fuse_fails(WORDS(*state, "--save", both, "--mesh", both), FAILED, WORDS("two outputs"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_signal_saves_whole_frames_and_names_the_rest),
        SCRATCH_TEST(a_signal_waits_for_the_save),
        SCRATCH_TEST(frames_before_a_damaged_one_are_rescued),
        SCRATCH_TEST(a_frame_that_found_no_memory_is_named_as_lacking),
        SCRATCH_TEST(a_useless_map_replaces_no_file),
        SCRATCH_TEST(frames_of_no_use_fail_on_a_loaded_map_too),
        SCRATCH_TEST(frames_that_contradict_the_loaded_map_do_not_cost_it),
        SCRATCH_TEST(no_other_output_replaces_the_map_that_is_read),
        SCRATCH_TEST(failing_outputs_do_not_lose_the_map),
        SCRATCH_TEST(a_bad_destination_is_found_before_fusing),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
