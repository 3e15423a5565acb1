/* What slabvox-view draws, read from its window. */
#include "tests/host/scans.h"
#include "tests/viewer/session.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void assert_framed(picture shown)
{
    patch map = find_patch(shown, is_drawn);
    assert_true(map.left > 0 && map.right < shown.width - 1);
    assert_true(map.top > 0 && map.bottom < shown.height - 1);
    assert_true(map.right - map.left > 0.6 * shown.width ||
                map.bottom - map.top > 0.6 * shown.height);
}

static void draws_colour_shading_and_normals(void **state G_GNUC_UNUSED)
{
    picture colored = session_open(suite_data_path("sphere"), NULL);
    assert_title_has("sphere: 26 of 26 frames, done");
    assert_framed(colored);
    patch ball = find_patch(colored, is_sphere_red);
    double radius = (ball.right - ball.left + 1) / 2.0;
    assert_near(ball.count / (G_PI * radius * radius), 1, 0.03);

    picture shaded = press("2");
    assert_near(find_patch(shaded, is_grey).count / (double)ball.count, 1, 0.04);
    int lit = pixel_at(shaded, (int)ball.x, (int)(ball.y - radius / 2)).green;
    assert_true(lit > pixel_at(shaded, (int)ball.x, (int)(ball.y + 0.8 * radius)).green + 80);

    picture normals = press("3");
    direction middle = normal_at(normals, ball.x, ball.y);
    assert_near(middle.x, 0, 0.1);
    assert_between(normal_at(normals, ball.x + 0.8 * radius, ball.y).x, 0.6, 0.9);
    assert_near(hypot(hypot(middle.x, middle.y), middle.z), 1, 0.05);
    assert_between(middle.y, 0.3, 0.7); /* seen from above */
    assert_between(normal_at(normals, ball.x, ball.y - 0.8 * radius).y, 0.9, 1);

    assert_same_picture(press("1"), colored);
    session_close();
}

static void shades_a_scan_without_colour(void **state)
{
    const char *scan = copy_sphere(path_in(*state, "scan"), 1);
    assert_int_equal(remove(path_in(scan, "frame-0.color.png")), 0);
    picture shown = session_open(scan, NULL);
    assert_true(find_patch(shown, is_text_white).count > 100);
    assert_same_picture(press("2"), shown);
    session_close();
}

static bool faces_up(rgb color)
{
    return color.green > 245;
}

static bool faces_sideways(rgb color)
{
    return color.green > 118 && color.green < 138;
}

/* With the nearer walls drawn, little of the floor would be seen. */
static void opens_a_room_upright_and_looks_into_it(void **state G_GNUC_UNUSED)
{
    picture shown = session_open(suite_data_path("room"),
                                 WORDS("--voxel=0.04", "--frames=::3", "--view=normals"));
    assert_framed(shown);
    patch floor = find_patch(shown, faces_up);
    patch walls = find_patch(shown, faces_sideways);
    assert_true(floor.count > walls.count / 2 && walls.count > floor.count / 2);
    assert_true(floor.y > walls.y + HEIGHT / 8.0);
    session_close();
}

static void draws_blocks_and_highlights_the_last_frame(void **state G_GNUC_UNUSED)
{
    /* The two frames look at different walls. */
    session_open(suite_data_path("room"),
                 WORDS("--voxel=0.03", "--frames=0:20:10", "--view=shaded", "--paused"));
    picture first = press("n b");
    assert_true(find_patch(first, is_highlight_orange).count > 2000);
    assert_true(find_patch(first, is_block_blue).count < 20);

    picture both = press("n");
    patch earlier = find_patch(both, is_block_blue);
    patch latest = find_patch(both, is_highlight_orange);
    assert_true(earlier.count > 1000 && latest.count > 1000);
    assert_true(latest.x > earlier.x + WIDTH / 8.0);

    picture bare = press("b");
    patch surface = find_patch(bare, is_drawn);
    patch blocks = find_patch(both, is_drawn);
    assert_int_equal(find_patch(bare, is_grey).count, surface.count);
    assert_between(surface.left - blocks.left, 1, WIDTH / 6.0);
    assert_between(blocks.right - surface.right, 1, WIDTH / 6.0);
    session_close();
}

static void draws_the_path_so_far_and_the_frustum(void **state G_GNUC_UNUSED)
{
    session_open(suite_data_path("room"),
                 WORDS("--voxel=0.08", "--frames=::4", "--view=shaded", "--paused", "--show=path"));
    picture early = press("minus minus minus n n");
    picture late = press("n n n n");
    patch path = find_patch(late, is_path_green);
    assert_true(find_patch(early, is_path_green).count > 0);
    assert_true(path.count > 2 * find_patch(early, is_path_green).count);

    patch before = find_patch(early, is_frustum_yellow);
    patch after = find_patch(late, is_frustum_yellow);
    assert_true(before.count > 30 && after.count > 30);
    assert_true(hypot(after.x - before.x, after.y - before.y) > 20);

    picture bare = press("p");
    assert_int_equal(find_patch(bare, is_path_green).count, 0);
    assert_int_equal(find_patch(bare, is_frustum_yellow).count, 0);
    session_close();
}

static bool is_lost_red(rgb color)
{
    return color.red > 245 && color.green < 50 && color.blue < 50;
}

static void shows_the_tracked_path_and_a_lost_camera(void **state)
{
    const char *scan =
        write_walk(path_in(*state, "scan"), STOPS(0, 2, 4, ASTRAY, 7, 10, 11), 0, NULL);
    session_open(scan,
                 WORDS("--track", "--voxel=0.04", "--paused", "--show=path", "--view=normals"));
    picture upright = press("n n n");
    assert_true(find_patch(upright, faces_up).count > WIDTH * HEIGHT / 50);
    press("2 minus minus minus");
    picture lost = press("n");
    assert_title_has("4 of 7 frames, 1 lost, paused");
    assert_true(find_patch(lost, is_lost_red).count > 30);
    assert_int_equal(find_patch(lost, is_frustum_yellow).count, 0);

    picture found = press("n n");
    assert_int_equal(find_patch(found, is_lost_red).count, 0);
    assert_true(find_patch(found, is_frustum_yellow).count > 30);
    assert_true(find_patch(found, is_path_green).count > find_patch(lost, is_path_green).count + 5);
}

/* A minimised window takes no reports. Esc leaves one waiting, so every frame is in the next. */
static picture fuse_in_one_update(const char *scan, const char *const *arguments)
{
    picture empty = session_open(scan, arguments);
    window_set_minimised(session_window(), true);
    press("Escape");
    assert_same_picture(press("space"), empty);
    assert_title_has(": 0 of");
    window_set_minimised(session_window(), false);
    return session_settle();
}

static picture fuse_step_by_step(const char *scan, const char *const *arguments)
{
    picture shown = session_open(scan, arguments);
    while (strstr(window_title(session_window()), "paused")) {
        shown = press("n");
    }
    return shown;
}

/* Noise makes pieces come and go. */
static void changed_pieces_add_up_to_the_whole(void **state G_GNUC_UNUSED)
{
    const char *scan = suite_data_path("room-noisy");
    const char *const *arguments = WORDS("--paused", "--voxel=0.03", "--show=blocks");
    picture blocks = fuse_step_by_step(scan, arguments);
    picture surface = press("b");
    assert_framed(surface);
    session_close();

    assert_same_picture(fuse_in_one_update(scan, arguments), blocks);
    assert_same_picture(press("b"), surface);
    session_close();
}

/* Pages change the order of drawing, which decides where two triangles are equally deep. */
static void a_mesh_of_several_pages_is_drawn_whole(void **state G_GNUC_UNUSED)
{
    const char *scan = suite_data_path("room");
    const char *const *arguments = WORDS("--paused", "--voxel=0.007", "--frames=0:6:2");
    picture stepped = fuse_step_by_step(scan, arguments);
    g_autoptr(JsonObject) report = session_quit();
    assert_true(20 * count_of(report, "vertices") + 6 * count_of(report, "triangles") > 6000000);
    assert_between(find_difference(fuse_in_one_update(scan, arguments), stepped).count, 0, 50);
    session_close();
}

static void panels_show_counts_and_keys(void **state G_GNUC_UNUSED)
{
    session_open(suite_data_path("sphere"), WORDS("--size=800x600", "--paused"));
    picture bare = press("n minus minus minus minus minus minus minus");
    assert_int_equal(find_patch(bare, is_text_white).count, 0);

    picture one_frame = press("Tab");
    patch text = find_patch(one_frame, is_text_white);
    assert_true(text.count > 300 && text.left < 30 && text.top < 30 && text.bottom > 570);

    /* The count of frames, in the second line, is the first thing to differ. */
    assert_between(find_difference(press("n"), one_frame).top, 36, 56);

    bare = press("Tab");
    patch keys = find_difference(press("h"), bare);
    assert_true(keys.bottom > 570 && keys.bottom - keys.top > 200);
    assert_same_picture(press("Escape"), bare);
    session_close();
}

static void scales_to_a_dense_monitor(void **state G_GNUC_UNUSED)
{
    const char *const *arguments = WORDS("--size=600x400", "--frames=:1", "--show=keys");
    patch ordinary = find_patch(session_open(suite_data_path("sphere"), arguments), is_text_white);
    session_close();

    desktop_set_dpi(192);
    picture dense = session_open(suite_data_path("sphere"), arguments);
    patch text = find_patch(dense, is_text_white);
    assert_int_equal(dense.width, 1200);
    assert_near(text.bottom - text.top, 2 * (ordinary.bottom - ordinary.top), 30);

    press("h");
    user_does("mousemove 600 300 mousedown 1 mouseup 1");
    assert_true(is_marker_pink(pixel_at(session_settle(), 600 + 22, 300)));
    session_close();
}

static void follows_the_size_of_its_window(void **state G_GNUC_UNUSED)
{
    picture first = session_open(suite_data_path("sphere"), NULL);
    window_resize(session_window(), 201, 433);
    picture tall = session_settle();
    patch ball = find_patch(tall, is_sphere_red);
    assert_framed(tall);
    assert_near(ball.right - ball.left, ball.bottom - ball.top, 3);
    assert_near(ball.y, 433 / 2.0, 15);

    window_resize(session_window(), 1, 1);
    press("Tab h");
    window_resize(session_window(), WIDTH, HEIGHT);
    assert_same_picture(press("Tab h"), first);

    window_hide_and_show(session_window());
    assert_same_picture(session_settle(), first);
    session_close();
}

static void screenshots_are_what_the_window_shows(void **state)
{
    picture shown =
        session_open(suite_data_path("sphere"), WORDS("--size=321x243", "--show=blocks,path"));
    assert_true(find_patch(press("s"), is_text_white).count > 50); /* says where it went */
    press("s");
    assert_same_picture(picture_read(path_in(*state, "slabvox-1.png")), shown);
    assert_same_picture(picture_read(path_in(*state, "slabvox-2.png")), shown);
    session_close();

    session_launch(NULL, suite_data_path("sphere"),
                   WORDS("--size=321x243", "--show=blocks,path", "--screenshot=last.png"));
    g_auto(program_result) result = session_finish();
    g_autoptr(JsonObject) report = parse_report(&result);
    assert_int_equal(count_of(report, "frames"), SPHERE_FRAMES);
    assert_same_picture(picture_read(path_in(*state, "last.png")), shown);
}

/* Returns the voxel in the middle of the window. */
static JsonObject *look_and_pick(const char *scan, picture *shown)
{
    session_open(scan, WORDS("--voxel=0.025", "--frames=:6", "--show=path,blocks"));
    *shown = press("minus minus minus minus minus minus minus");
    user_does("mousemove %d %d mousedown 1 mouseup 1", WIDTH / 2, HEIGHT / 2);
    session_settle();
    g_autoptr(JsonObject) report = session_quit();
    return json_object_ref(json_object_get_object_member(report, "picked"));
}

static void survey_coordinates_change_only_the_numbers(void **state)
{
    const char *sphere = suite_data_path("sphere");
    picture near;
    picture far;
    g_autoptr(JsonObject) near_pick = look_and_pick(sphere, &near);
    g_autoptr(JsonObject) far_pick =
        look_and_pick(copy_reposed(sphere, path_in(*state, "scan"), move_to_survey_point), &far);
    assert_true(find_patch(far, is_path_green).count > 50);
    assert_between(find_difference(near, far).count, 0, 100);
    const char *const names[] = {"position", "voxel", "block"};
    const double metres[] = {1, 0.025, 0.2};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        vec3 moved = vec3_sub(triple_of(far_pick, names[i]), triple_of(near_pick, names[i]));
        assert_near(vec3_length(vec3_sub(vec3_scale(moved, metres[i]), survey_point)), 0, 1e-4);
    }
}

static void shows_point_clouds_upright_with_their_sensor(void **state)
{
    picture shown = session_open(write_room_sweeps(path_in(*state, "scan"), NULL),
                                 WORDS("--view=normals", "--show=path"));
    assert_framed(shown);
    assert_true(find_patch(shown, faces_up).y > find_patch(shown, faces_sideways).y + HEIGHT / 8.0);
    patch ring = find_patch(press("2"), is_frustum_yellow);
    assert_true(ring.count > 20 && ring.right - ring.left > ring.bottom - ring.top);
    session_close();
}

static void a_warning_shows_until_the_next_key(void **state G_GNUC_UNUSED)
{
    picture shown = session_open(suite_data_path("room-noisy"),
                                 WORDS("--voxel=0.1", "--invert-poses", "--view=normals"));
    assert_true(find_patch(shown, is_text_white).count > 200);
    assert_int_equal(find_patch(press("3"), is_text_white).count, 0);
    user_does("key q");
    g_auto(program_result) result = session_finish();
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "drop --invert-poses");
    assert_contains(result.err, "drop --invert-poses");
    assert_ptr_equal(g_strrstr(result.err, "warning"), strstr(result.err, "warning"));
}

static void frames_real_scans(void **state G_GNUC_UNUSED)
{
    for (const char *const *name = WORDS("kitchen", "sun3d_3dmatch"); *name; name++) {
        picture shown =
            session_open(suite_scan_path(*name), WORDS("--voxel=0.04", "--frames=::20"));
        patch map = find_patch(shown, is_drawn);
        assert_between(map.count / (double)(WIDTH * HEIGHT), 0.05, 0.7);
        assert_near(map.x, WIDTH / 2.0, WIDTH / 6.0);
        assert_near(map.y, HEIGHT / 2.0, HEIGHT / 6.0);
        session_close();
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(draws_colour_shading_and_normals),
        SESSION_TEST(shades_a_scan_without_colour),
        SESSION_TEST(opens_a_room_upright_and_looks_into_it),
        SESSION_TEST(draws_blocks_and_highlights_the_last_frame),
        SESSION_TEST(draws_the_path_so_far_and_the_frustum),
        SESSION_TEST(shows_the_tracked_path_and_a_lost_camera),
        SESSION_TEST(changed_pieces_add_up_to_the_whole),
        SESSION_TEST(a_mesh_of_several_pages_is_drawn_whole),
        SESSION_TEST(panels_show_counts_and_keys),
        SESSION_TEST(scales_to_a_dense_monitor),
        SESSION_TEST(follows_the_size_of_its_window),
        SESSION_TEST(screenshots_are_what_the_window_shows),
        SESSION_TEST(survey_coordinates_change_only_the_numbers),
        SESSION_TEST(shows_point_clouds_upright_with_their_sensor),
        SESSION_TEST(a_warning_shows_until_the_next_key),
        SESSION_TEST(frames_real_scans),
    };
    return SUITE_RUN(argc, argv, tests, desktop_setup, desktop_teardown);
}
