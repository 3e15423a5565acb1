/* `slabvox-bench channels` does the work that it reports. */
#include "tests/host/command.h"

static double work_of(JsonObject *report, const char *stem, const char *kind)
{
    g_autofree char *key = g_strconcat(stem, "_", kind, "_valued_share", NULL);
    return number_of(report, key);
}

static void every_case_carries_its_channel(void **state G_GNUC_UNUSED)
{
    g_auto(program_result) result =
        run_json("bin/slabvox-bench", "channels",
                 WORDS(suite_data_path("sphere"), "--voxel=0.05", "--min-weight=1", "--frames=::20",
                       "--repeats=1"));
    g_autoptr(JsonObject) report = parse_report(&result);
    for (const char *const *kind = WORDS("labels", "intensity", "features"); *kind; kind++) {
        for (const char *const *stem = WORDS("frame", "queued", "cloud", "mesh"); *stem; stem++) {
            assert_between(work_of(report, *stem, *kind), 0.9, 1);
        }
        /* The sphere fills 0.188 of a view, and two coarse views leave its rim out. */
        assert_between(work_of(report, "raycast", *kind), 0.1, 0.19);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_case_carries_its_channel)};
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
