/* `slabvox-bench channels` runs every case. */
#include "tests/host/command.h"

static void every_case_is_timed(void **state G_GNUC_UNUSED)
{
    g_auto(program_result) result =
        run_json("bin/slabvox-bench", "channels",
                 WORDS(suite_data_path("sphere"), "--voxel=0.05", "--min-weight=1", "--frames=::20",
                       "--repeats=1"));
    g_autoptr(JsonObject) report = parse_report(&result);
    for (const char *const *stem = WORDS("frame", "queued", "cloud", "mesh", "raycast"); *stem;
         stem++) {
        g_autofree char *key = g_strconcat(*stem, "_features_ms_ratio", NULL);
        assert_true(json_object_has_member(report, key));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_case_is_timed)};
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
