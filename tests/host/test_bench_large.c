/* `slabvox-bench large` does the work that it reports. */
#include "tests/host/command.h"

static program_result run_bench(const char *blocks, const char *file)
{
    return run_json(
        "bin/slabvox-bench", "large",
        WORDS("--voxel=0.1", "--size=40x30", "--budget=2MB", "--blocks", blocks, "--save", file));
}

static void the_corridor_outgrows_its_budget_and_is_all_there(void **state)
{
    const char *file = path_in(*state, "corridor.svx");
    g_auto(program_result) result = run_bench("600", file);
    g_autoptr(JsonObject) report = parse_report(&result);
    const size_t bytes = 600 * 512 * 14;
    assert_in_range(count_of(report, "blocks"), 600, 700);
    assert_true(count_of(report, "paged_bytes") >= bytes - 2000000);
    assert_in_range(count_of(report, "first_paged_frame"), count_of(report, "window_frames"),
                    count_of(report, "frames") - 2 * count_of(report, "window_frames"));
    assert_in_range(count_of(report, "mesh_triangles"), 600 * 20, 600 * 200);
    assert_int_equal(count_of(report, "stream_triangles"), count_of(report, "mesh_triangles"));
    assert_between(json_object_get_double_member(report, "raycast_start_hit_share"), 0.3, 0.7);
    assert_between(json_object_get_double_member(report, "raycast_end_hit_share"), 0.3, 0.7);
    assert_in_range(count_of(report, "file_bytes"), bytes / 100, bytes / 2);
    assert_true(g_file_test(file, G_FILE_TEST_EXISTS));
}

static void a_map_within_its_budget_is_refused(void **state)
{
    g_auto(program_result) result = run_bench("10", path_in(*state, "corridor.svx"));
    assert_failed(&result, MISUSED, WORDS("--budget", "--blocks"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_corridor_outgrows_its_budget_and_is_all_there),
        SCRATCH_TEST(a_map_within_its_budget_is_refused),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
