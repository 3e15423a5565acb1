/* `slabvox-bench sensors` does the work that it reports. */
#include "tests/host/command.h"

#include <math.h>

static program_result run_bench(const char *only)
{
    return run_json("bin/slabvox-bench", "sensors",
                    WORDS("--frames=1", "--repeats=1", "--only", only));
}

static double figure_of(JsonObject *report, const char *name, const char *ending)
{
    g_autofree char *key = g_strconcat(name, ending, NULL);
    return json_object_get_double_member_with_default(report, key, NAN);
}

static void frames_have_their_size_lens_and_mask(void **state G_GNUC_UNUSED)
{
    g_auto(program_result) result =
        run_bench("256x192,plain,lens_fisheye_ms,mask,aside,weight_image,compare_frame");
    g_autoptr(JsonObject) report = parse_report(&result);
    const double used = figure_of(report, "plain", "_used");
    assert_between(used, 0.97 * 640 * 480, 640 * 480);
    assert_between(figure_of(report, "256x192", "_used"), 0.97 * 256 * 192, 256 * 192);
    assert_near(figure_of(report, "mask", "_used") / used, 8.0 / 9, 0.01);
    assert_near(figure_of(report, "weight_image", "_used"), used, 0);
    const double blocks = figure_of(report, "plain", "_blocks");
    assert_near(figure_of(report, "color_camera_aside", "_blocks"), blocks, 0);
    assert_between(figure_of(report, "lens_fisheye", "_blocks"), blocks + 1, 2 * blocks);
    assert_true(figure_of(report, "compare_frame", "_ms") > 0);
    assert_true(figure_of(report, "plain", "_queued_ms") > 0);
    assert_int_equal(figure_of(report, "plain", "_from_host_queued_ms") > 0, suite_uses_cuda());
    assert_false(json_object_has_member(report, "lens_fisheye_queued_ms"));
}

static void scans_fill_the_same_blocks_in_any_order(void **state G_GNUC_UNUSED)
{
    g_auto(program_result) result = run_bench("lidar_20cm_ms,20cm_color_shuffled,compare_cloud");
    g_autoptr(JsonObject) report = parse_report(&result);
    const double blocks = figure_of(report, "lidar_20cm", "_blocks");
    assert_between(figure_of(report, "lidar_20cm", "_used"), 115000, 120000);
    assert_near(figure_of(report, "lidar_20cm_color_shuffled", "_blocks"), blocks, 0);
    assert_between(figure_of(report, "compare_cloud", "_blocks"), 1.5 * blocks, 4 * blocks);
}

static void an_unknown_case_is_refused(void **state G_GNUC_UNUSED)
{
    g_auto(program_result) result = run_bench("teapot");
    assert_failed(&result, MISUSED, WORDS("--only", "teapot"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_have_their_size_lens_and_mask),
        cmocka_unit_test(scans_fill_the_same_blocks_in_any_order),
        cmocka_unit_test(an_unknown_case_is_refused),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
