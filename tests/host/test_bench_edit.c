/* `slabvox-bench edit` does the work that it reports. It checks digests itself. */
#include "tests/host/command.h"

static program_result run_bench(const char *only)
{
    return run_json("bin/slabvox-bench", "edit",
                    WORDS(suite_data_path("room-noisy"), "--voxel=0.05", "--min-weight=1",
                          "--frames=::2", "--repeats=1", "--only", only));
}

static void every_case_does_its_work(void **state G_GNUC_UNUSED)
{
    g_auto(program_result) result = run_bench("ms");
    g_autoptr(JsonObject) report = parse_report(&result);
    const double blocks = number_of(report, "blocks");
    const double bytes = blocks * 512 * 14;
    assert_between(number_of(report, "file_bytes"), bytes / 50, bytes / 2);
    assert_between(number_of(report, "paged_bytes"), bytes / 2, 2 * bytes);
    assert_between(number_of(report, "peak_bytes"), bytes,
                   2 * number_of(report, "peak_target_bytes"));
    assert_near(number_of(report, "peak_target_bytes"), 1.25 * bytes + (64 << 20), 1);
    assert_between(number_of(report, "repose_blocks"), blocks / 8, blocks);
    assert_between(number_of(report, "merge_turned_blocks"), blocks * 0.7, blocks * 1.5);
    for (const char *const *key = WORDS("prune_blocks", "decay_blocks", "erase_ball_blocks"); *key;
         key++) {
        assert_between(number_of(report, *key), 1, blocks - 1);
    }
    assert_near(number_of(report, "clear_blocks"), 0, 0);
    assert_near(number_of(report, "remove_ms_per_frame_ratio"),
                number_of(report, "remove_ms_per_frame") / number_of(report, "ms_per_frame"), 1e-6);
}

static void a_ratio_needs_both_cases(void **state G_GNUC_UNUSED)
{
    g_auto(program_result) result = run_bench("remove_ms_per_frame_queued");
    g_autoptr(JsonObject) report = parse_report(&result);
    assert_true(json_object_has_member(report, "remove_ms_per_frame_queued"));
    assert_false(json_object_has_member(report, "remove_ms_per_frame_queued_ratio"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_case_does_its_work),
        cmocka_unit_test(a_ratio_needs_both_cases),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
