/* The floor plan of --slice, read back through what the report says of its place in the world. */
#include "host/scan/scan.h"
#include "tests/host/command.h"
#include "tests/host/scans.h"

#define ROOM_OPTIONS "--voxel=0.04", "--frames=::3"

typedef struct plan {
    JsonObject *report, *slice;
    image picture;
} plan;

static void plan_clear(plan *self)
{
    json_object_unref(self->report);
    image_clear(&self->picture);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(plan, plan_clear)

/* `path` is among the arguments. */
static plan draw(const char *subcommand, const char *path, const char *const *arguments)
{
    plan self = {.report = command_report(subcommand, arguments)};
    self.slice = json_object_get_object_member(self.report, "slice");
    assert_true(image_read_color(path, NULL, &self.picture, NULL));
    assert_true(self.picture.height > count_of(self.slice, "height"));
    return self;
}

static const uint8_t *color_at(const plan *self, vec3 point)
{
    const vec3 offset = vec3_sub(point, triple_of(self->slice, "top_left"));
    const double pixel = number_of(self->slice, "pixel");
    const double x = floor(vec3_dot(offset, triple_of(self->slice, "right")) / pixel);
    const double y = floor(vec3_dot(offset, triple_of(self->slice, "down")) / pixel);
    assert_between(x, 0, number_of(self->slice, "width") - 1);
    assert_between(y, 0, number_of(self->slice, "height") - 1);
    return self->picture.pixels + 3 * ((size_t)y * self->picture.width + (size_t)x);
}

static int state_at(const plan *self, vec3 point)
{
    const uint8_t *rgb = color_at(self, point);
    const int most = MAX(rgb[0], MAX(rgb[1], rgb[2]));
    const int least = MIN(rgb[0], MIN(rgb[1], rgb[2]));
    if (most == 0) {
        return SVX_STATE_OCCUPIED;
    }
    return most - least > 45 ? SVX_STATE_FREE : SVX_STATE_UNKNOWN;
}

/* Places in the room, whose y is up. */
static const vec3 on_table = {-0.2, 0, 0.2};
static const vec3 on_big_ball = {1.2, 0, -0.85};
static const vec3 in_the_open = {0.9, 0, 0};
static const vec3 near_table = {0.38, 0, 0};
static const vec3 behind_wall = {2.3, 0, 0};

static vec3 moved(vec3 point, pose_change *change)
{
    double pose[16] = {1, 0, 0, point.x, 0, 1, 0, point.y, 0, 0, 1, point.z, 0, 0, 0, 1};
    change(pose, 0);
    return (vec3){pose[3], pose[7], pose[11]};
}

static void stay(double pose[16] G_GNUC_UNUSED, size_t position G_GNUC_UNUSED)
{
}

static void assert_shows_room(const plan *shown, pose_change *change)
{
    const vec3 zero = moved((vec3){0}, change);
    const vec3 up = vec3_sub(moved((vec3){0, 1, 0}, change), zero);
    JsonObject *where = shown->slice;
    /* From above, down turns anticlockwise into right. */
    assert_between(vec3_dot(vec3_cross(triple_of(where, "down"), triple_of(where, "right")), up),
                   0.9999, 1.0001);
    assert_near(vec3_dot(vec3_sub(triple_of(where, "top_left"), zero), up), 0, 0.03);
    assert_int_equal(state_at(shown, moved(on_table, change)), SVX_STATE_OCCUPIED);
    assert_int_equal(state_at(shown, moved(on_big_ball, change)), SVX_STATE_OCCUPIED);
    assert_int_equal(state_at(shown, moved(in_the_open, change)), SVX_STATE_FREE);
    assert_int_equal(state_at(shown, moved(behind_wall, change)), SVX_STATE_UNKNOWN);
    assert_true(color_at(shown, moved(near_table, change))[2] + 40 <
                color_at(shown, moved(in_the_open, change))[2]);
}

static void the_room_is_drawn_where_it_lies(void **state)
{
    const char *path = path_in(*state, "plan.png");
    const char *map = path_in(*state, "room.svx");
    g_auto(plan) fused = draw("fuse", path,
                              WORDS(suite_data_path("room"), ROOM_OPTIONS, "--free-space", "--save",
                                    map, "--slice", path));
    assert_shows_room(&fused, stay);
    assert_near(triple_of(fused.slice, "right").x, 1, 0);

    const char *again = path_in(*state, "again.png");
    g_auto(plan) exported = draw("export", again, WORDS(map, "--slice", again));
    assert_same_files(again, path);

    g_auto(plan) high = draw(
        "export", path,
        WORDS(map, "--slice", path, "--slice-band=0.55:0.8", "--slice-range=2", "--slice-up=+Y"));
    assert_int_not_equal(state_at(&high, on_table), SVX_STATE_OCCUPIED);
    assert_int_equal(state_at(&high, on_big_ball), SVX_STATE_OCCUPIED);
    assert_near(number_of(high.slice, "range"), 2, 0);

    g_auto(plan) sideways = draw("export", path, WORDS(map, "--slice", path, "--slice-up=-2,0,0"));
    assert_near(triple_of(sideways.slice, "top_left").x, 1.907, 0.01);
    assert_command_fails("export", WORDS(map, "--slice", path, "--slice-range=30"), FAILED,
                         WORDS("--slice-range", "0.08 to 20.48"));
}

/* Less than the 5 degrees within which a preview takes an axis for up. */
static void tilt_and_move_far(double pose[16], size_t position)
{
    double turn[16];
    pose_from_quaternion((double[3]){0}, (double[]){0.02, 0.3, 0.02, 1}, turn);
    pose_multiply(turn, pose, pose);
    move_to_survey_point(pose, position);
}

static void a_tilted_world_is_levelled(void **state)
{
    const char *folder =
        copy_reposed(suite_data_path("room"), path_in(*state, "scan"), tilt_and_move_far);
    const char *path = path_in(*state, "plan.png");
    const char *map = path_in(*state, "room.svx");
    fuse_digest(WORDS(folder, ROOM_OPTIONS, "--free-space", "--save", map));
    g_auto(plan) shown = draw("export", path, WORDS(map, "--slice", path));
    assert_shows_room(&shown, tilt_and_move_far);
}

static void without_free_space_open_air_is_unknown(void **state)
{
    const char *path = path_in(*state, "plan.png");
    g_auto(plan) shown =
        draw("fuse", path, WORDS(suite_data_path("room"), ROOM_OPTIONS, "--slice", path));
    assert_int_equal(state_at(&shown, on_table), SVX_STATE_OCCUPIED);
    assert_int_equal(state_at(&shown, in_the_open), SVX_STATE_UNKNOWN);
    assert_memory_not_equal(color_at(&shown, in_the_open), color_at(&shown, near_table), 3);
}

/* The sphere is 0.5 m high, and its top is no floor. */
static void the_band_keeps_within_a_low_map(void **state G_GNUC_UNUSED)
{
    g_auto(program_result) result =
        run_fuse(NULL, WORDS(suite_data_path("sphere"), "--slice=/dev/null"));
    assert_contains(result.out, "Slice   0.1 to 0.");
    assert_contains(result.out, "above the lowest surface");
    assert_contains(result.out, "fuse with --free-space");
    g_autoptr(JsonObject) report =
        fuse_report(WORDS(suite_data_path("sphere"), "--slice=/dev/null"));
    assert_near(number_of(json_object_get_object_member(report, "slice"), "high"), 0.4, 0.01);
}

static void wrong_options_are_named(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"--slice-band=1:0.1", "LOW:HIGH"},   {"--slice-band=0.5", "LOW:HIGH"},
        {"--slice-up=0,0,0", "X,Y,Z"},        {"--slice-up=xy", "X,Y,Z"},
        {"--slice-range=0", "--slice-range"}, {"--slice=plan.jpg", "PNG"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_command_fails("export", WORDS("map.svx", "--slice=/dev/null", cases[i][0]), MISUSED,
                             WORDS(cases[i][1]));
    }
    assert_command_fails("export", WORDS("map.svx", "--slice-up=z"), MISUSED,
                         WORDS("with --slice"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_room_is_drawn_where_it_lies),
        SCRATCH_TEST(a_tilted_world_is_levelled),
        SCRATCH_TEST(without_free_space_open_air_is_unknown),
        cmocka_unit_test(the_band_keeps_within_a_low_map),
        cmocka_unit_test(wrong_options_are_named),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
