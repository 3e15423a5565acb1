/* How a run of slabvox-view ends: results, early closing and errors. */
#include "tests/viewer/session.h"

#include <signal.h>

static void assert_session_fails(int status, const char *const *parts)
{
    g_auto(program_result) result = session_finish();
    assert_failed(&result, status, parts);
}

static void closing_early_gives_what_fuse_gives_for_those_frames(void **state)
{
    const char *scan = suite_data_path("sphere");
    session_open(scan, WORDS("--rate=0.001", "--voxel=0.02", "--min-weight=2", "--mesh=seen.ply"));
    press("n n");
    press("space");
    assert_title_has("frames, fusing");
    window_ask_to_close(session_window());
    g_auto(program_result) result = session_finish();
    g_autoptr(JsonObject) report = parse_report(&result);
    assert_int_equal(count_of(report, "frames"), 3);

    const char *fused_path = path_in(*state, "fused.ply");
    assert_string_equal(json_object_get_string_member(report, "digest"),
                        fuse_digest(WORDS(scan, "--frames=:3", "--voxel=0.02", "--min-weight=2",
                                          "--mesh", fused_path)));
    assert_same_files(path_in(*state, "seen.ply"), fused_path);
}

static void closing_before_any_surface_writes_nothing(void **state)
{
    const char *mesh = write_text(path_in(*state, "mesh.ply"), "earlier");
    session_open(suite_data_path("sphere"), WORDS("--paused", "--mesh", mesh));
    user_does("key q");
    assert_session_fails(FAILED, WORDS("closed before any surface"));
    assert_file_holds(mesh, "earlier");
}

static void ctrl_c_ends_it_and_writes_nothing(void **state)
{
    const char *mesh = write_text(path_in(*state, "files/mesh.ply"), "earlier");
    session_open(suite_data_path("sphere"),
                 WORDS("--rate=0.001", "--mesh", mesh, "--screenshot=files/a.png"));
    session_signal(SIGINT);
    assert_session_fails(-SIGINT, WORDS(""));
    assert_file_holds(mesh, "earlier");
    assert_int_equal(count_entries(path_in(*state, "files")), 1);
}

static void closing_and_ctrl_c_both_save_what_was_fused(void **state)
{
    const char *scan = suite_data_path("sphere");
    const char *map = path_in(*state, "map.svx");
    session_open(scan, WORDS("--rate=0.001", "--voxel=0.02", "--save", map));
    user_does("key q");
    g_auto(program_result) closed = session_finish();
    assert_int_equal(closed.status, 0);
    assert_contains(closed.err, "--frames=1:");

    session_open(scan, WORDS("--rate=0.001", "--frames=1:", "--load", map, "--save", map));
    session_signal(SIGINT);
    assert_session_fails(-SIGINT, WORDS("interrupted", "--frames=2:"));
    assert_string_equal(command_digest("info", WORDS(map)),
                        fuse_digest(WORDS(scan, "--voxel=0.02", "--frames=:2")));
}

static void a_saved_map_opens_in_frame(void **state)
{
    const char *map = path_in(*state, "map.svx");
    const char *digest =
        fuse_digest(WORDS(suite_data_path("sphere"), "--voxel=0.02", "--save", map));
    patch ball = find_patch(session_open(map, WORDS("--show=path")), is_sphere_red);
    assert_title_has("map.svx: a saved map, done");
    assert_between(ball.bottom - ball.top, HEIGHT / 2.0, HEIGHT - 2);
    assert_near(ball.x, WIDTH / 2.0, 20);
    g_autoptr(JsonObject) report = session_quit();
    assert_string_equal(json_object_get_string_member(report, "digest"), digest);
}

static void removed_frames_leave_the_window(void **state)
{
    const char *scan = suite_data_path("sphere");
    const char *map = path_in(*state, "map.svx");
    fuse_digest(WORDS(scan, "--voxel=0.02", "--frames=:2", "--save", map));
    picture before = session_open(
        scan, WORDS("--frames=:2", "--load", map, "--remove", "--paused", "--show=blocks"));
    assert_true(find_patch(before, is_drawn).count > 1000);
    assert_int_equal(find_patch(press("space"), is_drawn).count, 0);
    g_autoptr(JsonObject) report = session_quit();
    assert_int_equal(count_of(report, "removed"), 2);
}

static void a_damaged_frame_leaves_the_map_in_view(void **state)
{
    /* The name would break markup, and is not UTF-8. */
    const char *scan = copy_sphere(path_in(*state, "<b>&\xff"), 5);
    cut_in_half(path_in(scan, "frame-3.depth.png"));
    picture shown = session_open(scan, WORDS("--size=640x480", "--show=panels"));
    assert_title_has("3 of 5 frames, failed");
    assert_true(find_patch(shown, is_sphere_red).count > 10000);
    assert_true(find_patch(shown, is_error_red).bottom > 300);
    press("n space");
    assert_title_has("3 of 5 frames, failed");
    user_does("key q");
    g_auto(program_result) result = session_finish();
    assert_failed(&result, FAILED, WORDS("frame-3.depth.png"));
    assert_true(g_str_has_prefix(result.err, "slabvox-view: "));

    session_launch(NULL, scan, WORDS("--screenshot=a.png"));
    assert_session_fails(FAILED, WORDS("frame-3.depth.png"));
    assert_false(g_file_test(path_in(*state, "a.png"), G_FILE_TEST_EXISTS));
}

static void a_screenshot_is_written_with_the_other_files_or_not_at_all(void **state)
{
    const char *earlier = write_text(path_in(*state, "a.png"), "earlier");
    session_open(suite_data_path("sphere"), WORDS("--paused", "--screenshot=a.png"));
    user_does("key q");
    assert_session_fails(FAILED, WORDS("before any surface"));
    session_launch(NULL, suite_data_path("sphere"), WORDS("--screenshot=a.png", "--preview=a.png"));
    assert_session_fails(FAILED, WORDS("two outputs"));
    assert_file_holds(earlier, "earlier");
}

static void an_empty_result_is_explained(void **state G_GNUC_UNUSED)
{
    picture shown =
        session_open(suite_data_path("sphere"), WORDS("--depth-scale=1", "--show=blocks"));
    assert_title_has("26 of 26 frames, failed");
    assert_true(find_patch(shown, is_error_red).count > 100);
    user_does("mousemove 160 20 mousedown 1 mouseup 1 key c f q");
    assert_session_fails(FAILED, WORDS("nothing was fused", "--depth-scale"));
}

static void names_what_the_machine_lacks(void **state G_GNUC_UNUSED)
{
    session_launch(WORDS("env", "--unset=DISPLAY"), suite_data_path("sphere"), NULL);
    assert_session_fails(FAILED, WORDS("cannot open a display", "--preview"));
    session_launch(WORDS("env", "MESA_GL_VERSION_OVERRIDE=3.1"), suite_data_path("sphere"), NULL);
    assert_session_fails(FAILED, WORDS("OpenGL 3.3"));
}

static void refuses_wrong_options(void **state G_GNUC_UNUSED)
{
    const struct {
        const char *option;
        int status;
        const char *cause;
    } cases[] = {
        {"--view=wire", MISUSED, "--view takes"},
        {"--show=path,grid", MISUSED, "'grid'"},
        {"--size=640", MISUSED, "--size takes"},
        {"--rate=0", MISUSED, "--rate takes"},
        {"--voxel=-1", MISUSED, "Try 'slabvox-view --help'"},
        {"--screenshot=a.jpg", MISUSED, "PNG"},
        {"--screenshot=absent/a.png", FAILED, "cannot write absent/a.png"},
        {"--plugin=absent.so", FAILED, "cannot load the plugin"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        session_launch(NULL, suite_data_path("sphere"), WORDS("--paused", cases[i].option));
        assert_session_fails(cases[i].status, WORDS(cases[i].cause));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(closing_early_gives_what_fuse_gives_for_those_frames),
        SESSION_TEST(closing_before_any_surface_writes_nothing),
        SESSION_TEST(ctrl_c_ends_it_and_writes_nothing),
        SESSION_TEST(closing_and_ctrl_c_both_save_what_was_fused),
        SESSION_TEST(a_saved_map_opens_in_frame),
        SESSION_TEST(removed_frames_leave_the_window),
        SESSION_TEST(a_damaged_frame_leaves_the_map_in_view),
        SESSION_TEST(a_screenshot_is_written_with_the_other_files_or_not_at_all),
        SESSION_TEST(an_empty_result_is_explained),
        SESSION_TEST(names_what_the_machine_lacks),
        SESSION_TEST(refuses_wrong_options),
    };
    return SUITE_RUN(argc, argv, tests, desktop_setup, desktop_teardown);
}
