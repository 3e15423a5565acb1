/* `slabvox-bench view` does the work that it reports. */
#include "tests/host/command.h"

#include <math.h>

static program_result run_bench(const char *only)
{
    return run_json("bin/slabvox-bench", "view",
                    WORDS(suite_data_path("sphere"), "--voxel=0.02", "--frames=::7",
                          "--min-weight=1", "--repeats=1", "--only", only));
}

/* On a GPU, the twin case in host memory must have done the same. */
static double amount_of(JsonObject *report, const char *name, const char *unit)
{
    g_autofree char *key = g_strjoin("_", name, unit, NULL);
    g_autofree char *twin_key = g_strjoin("_", name, "to_host", unit, NULL);
    double amount = json_object_get_double_member_with_default(report, key, NAN);
    assert_near(json_object_get_double_member_with_default(report, twin_key, -1),
                suite_uses_cuda() ? amount : -1, 0);
    return amount;
}

static void updates_cover_the_mesh_or_what_changed(void **state G_GNUC_UNUSED)
{
    g_auto(program_result) result = run_bench("frame_,all_,stream,points,frustum,raw_view,_1k");
    g_autoptr(JsonObject) report = parse_report(&result);
    double blocks = (double)count_of(report, "blocks");
    double pieces = amount_of(report, "all_pieces", "count");
    assert_between(pieces, blocks / 4, blocks);
    assert_between(amount_of(report, "frame_pieces", "count"), pieces / 4, pieces - 1);
    assert_between(amount_of(report, "frame_changes", "blocks"), blocks / 4, blocks * 0.8);
    assert_between(amount_of(report, "frustum", "blocks"), blocks * 0.9, blocks);
    assert_int_equal(amount_of(report, "stream", "triangles"), count_of(report, "triangles"));
    assert_int_equal(amount_of(report, "points", "count"), count_of(report, "vertices"));
    assert_true(count_of(report, "raw_view_rows") >= count_of(report, "blocks"));
    assert_between(amount_of(report, "corner_changes_1k", "blocks"), 4 * 4, 6 * 6);
    assert_between(amount_of(report, "corner_pieces_1k", "count"), 4 * 4, 7 * 7);
    assert_false(json_object_has_member(report, "raycast_ms"));
}

static void queries_find_the_sphere(void **state G_GNUC_UNUSED)
{
    g_auto(program_result) result = run_bench("ray,pick,sample,box");
    g_autoptr(JsonObject) report = parse_report(&result);
    const double disc = 0.188; /* of a 4:3 image: a radius of 0.25 m from 1 m, at fx 525 in 640 */
    for (const char *const *name =
             WORDS("raycast", "raycast_depth", "raycast_live", "raycast_80x60");
         *name; name++) {
        assert_near(amount_of(report, *name, "hit_share"), disc, 0.03);
    }
    assert_near(number_of(report, "raycast_to_pinned_hit_share"),
                number_of(report, "raycast_hit_share"), 0);
    assert_near(amount_of(report, "raycast_1920x1080", "hit_share"), disc * 4 / 3, 0.04);
    assert_between(amount_of(report, "raycast_overview", "hit_share"), 0.3, 0.55);
    assert_near(amount_of(report, "pick", "hit_share"), 1, 0);
    assert_between(amount_of(report, "rays", "hit_share"), 0.05, 0.3);
    assert_between(amount_of(report, "sample", "known_share"), 0.7, 1);
    assert_between(amount_of(report, "box", "observed_share"), 0.002, 0.02);
}

static void an_unknown_case_is_refused(void **state G_GNUC_UNUSED)
{
    g_auto(program_result) result = run_bench("teapot");
    assert_failed(&result, MISUSED, WORDS("--only", "teapot"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(updates_cover_the_mesh_or_what_changed),
        cmocka_unit_test(queries_find_the_sphere),
        cmocka_unit_test(an_unknown_case_is_refused),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
