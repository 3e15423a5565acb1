/* `slabvox-bench distance` does the work that it reports. */
#include "tests/host/command.h"

static double run_case(const char *only, const char *key)
{
    g_auto(program_result) result =
        run_json("bin/slabvox-bench", "distance",
                 WORDS(suite_data_path("room-noisy"), "--voxel=0.08", "--min-weight=1",
                       "--frames=::4", "--repeats=1", "--only", only));
    g_autoptr(JsonObject) report = parse_report(&result);
    assert_true(json_object_has_member(report, key));
    return number_of(report, key);
}

/* The box is 10 m wide, so most of it is out of the room's range. */
static void readings_come_from_the_room(void **state G_GNUC_UNUSED)
{
    assert_between(run_case("points_ms", "points_near_share"), 0.9, 1.001);
    assert_between(run_case("slice", "slice_near_share"), 0.9, 1.001);
    assert_between(run_case("box_ms", "box_near_share"), 0.1, 0.4);
}

static void the_field_is_made_and_kept(void **state G_GNUC_UNUSED)
{
    assert_between(run_case("first_field", "field_bytes"), 1e4, 1e8);
    run_case("whole_field", "whole_field_ms");
    run_case("after_frame", "after_frame_ms");
    run_case("after_corner_1k", "after_corner_1k_ms");
    run_case("ms_per_frame", "ms_per_frame_free_space_ratio");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readings_come_from_the_room),
        cmocka_unit_test(the_field_is_made_and_kept),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
