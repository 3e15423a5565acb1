/* `slabvox-bench track` does the work that it reports. */
#include "tests/host/command.h"
#include "tests/host/scans.h"

static void it_tracks_as_the_command_does(void **state)
{
    const char *scan = write_walk(*state, STOPS(0, 1, 2, 3), 4, NULL);
    g_auto(program_result) result =
        run_json("bin/slabvox-bench", "track",
                 WORDS(scan, "--voxel=0.03", "--min-weight=1", "--max-depth=3", "--repeats=1"));
    g_autoptr(JsonObject) report = parse_report(&result);
    assert_string_equal(json_object_get_string_member(report, "tracked_digest"),
                        fuse_digest(WORDS(scan, "--voxel=0.03", "--track", "--max-depth=3")));
    assert_int_equal(count_of(report, "good_frames"), 3);
    assert_between(number_of(report, "rms_error_mm"), 0.001, 5);
    assert_between(number_of(report, "locate_error_mm"), 0.001, 5);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {SCRATCH_TEST(it_tracks_as_the_command_does)};
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
