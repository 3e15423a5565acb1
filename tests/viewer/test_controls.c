/* The keys and the mouse of slabvox-view. */
#include "tests/viewer/session.h"

#include <math.h>

enum { LEFT_BUTTON = 1, MIDDLE_BUTTON, RIGHT_BUTTON, WHEEL_UP, WHEEL_DOWN };

static picture drag(int button, int across, int down)
{
    user_does("mousemove 100 100 mousedown %d mousemove %d %d mousemove %d %d mouseup %d", button,
              100 + across / 2, 100 + down / 2, 100 + across, 100 + down, button);
    return session_settle();
}

static picture click(int button, int x, int y)
{
    user_does("mousemove %d %d mousedown %d mouseup %d", x, y, button, button);
    return session_settle();
}

typedef struct bearing {
    double yaw, pitch; /* degrees; the yaw grows as the camera goes to its right */
} bearing;

/* The middle of the sphere faces the camera. */
static bearing camera_bearing(picture normals)
{
    patch ball = find_patch(normals, is_drawn);
    direction back = normal_at(normals, ball.x, ball.y);
    return (bearing){atan2(back.x, back.z) * 180 / G_PI,
                     atan2(back.y, hypot(back.x, back.z)) * 180 / G_PI};
}

static void assert_turned(picture normals, bearing start, double yaw, double pitch)
{
    bearing now = camera_bearing(normals);
    assert_near(remainder(now.yaw - start.yaw - yaw, 360), 0, 6);
    assert_near(now.pitch - start.pitch, pitch, 6);
}

static void orbits(void **state G_GNUC_UNUSED)
{
    picture framed = session_open(suite_data_path("sphere"), WORDS("--view=normals"));
    bearing start = camera_bearing(framed);
    assert_turned(press("Right Right Right Left"), start, 30, 0);
    assert_turned(press("Down Down Down Up"), start, 30, -30);
    assert_turned(drag(LEFT_BUTTON, 96, 0), start, -50, -30);
    assert_turned(drag(LEFT_BUTTON, 0, -48), start, -50, -70);
    assert_between(camera_bearing(drag(LEFT_BUTTON, 0, 400)).pitch, 80, 90); /* stops at the top */
    assert_same_picture(press("f"), framed);
    g_autoptr(JsonObject) report = session_quit();
    assert_false(json_object_has_member(report, "picked")); /* a drag is no click */
}

static void assert_moved(picture shown, patch start, double across, double down)
{
    patch ball = find_patch(shown, is_sphere_red);
    assert_near(ball.x - start.x, across, 4);
    assert_near(ball.y - start.y, down, 4);
}

static void pans(void **state G_GNUC_UNUSED)
{
    session_open(suite_data_path("sphere"), NULL);
    patch start = find_patch(press("minus minus minus"), is_sphere_red);
    assert_moved(drag(RIGHT_BUTTON, 60, -30), start, 60, -30);
    assert_moved(drag(MIDDLE_BUTTON, -80, 0), start, -20, -30);
    user_does("keydown shift mousemove 9 9 mousedown 1 mousemove 29 39 mouseup 1 keyup shift");
    assert_moved(session_settle(), start, 0, 0);
    assert_moved(press("shift+Right shift+Up"), start, -HEIGHT / 10.0, HEIGHT / 10.0);
    session_close();
}

static double size_of(picture shown)
{
    return sqrt(find_patch(shown, is_sphere_red).count);
}

static void zooms(void **state G_GNUC_UNUSED)
{
    session_open(suite_data_path("sphere"), NULL);
    picture far = press("minus minus minus minus");
    patch start = find_patch(far, is_sphere_red);
    assert_near(size_of(press("plus equal")) / size_of(far), 1 / 0.64, 0.05);
    assert_near(size_of(press("minus minus")) / size_of(far), 1, 0.01);

    /* The wheel keeps what is under the pointer in place. */
    picture near = click(WHEEL_UP, (int)start.x + 100, (int)start.y - 40);
    assert_near(size_of(near) / size_of(far), 1 / 0.8, 0.03);
    assert_moved(near, start, -25, 10);
    assert_moved(click(WHEEL_DOWN, (int)start.x + 100, (int)start.y - 40), start, 0, 0);
    session_close();
}

static void follows_the_map_until_the_user_moves(void **state G_GNUC_UNUSED)
{
    const char *const *arguments = WORDS("--voxel=0.06", "--frames=::5", "--paused");
    session_open(suite_data_path("room"), arguments);
    press("n");
    picture followed = press("space");
    assert_true(find_patch(followed, is_drawn).bottom < HEIGHT - 1);
    session_close();

    session_open(suite_data_path("room"), arguments);
    press("n");
    patch overflowing = find_patch(press("Left Right space"), is_drawn);
    assert_true(overflowing.right == WIDTH - 1 || overflowing.bottom == HEIGHT - 1);
    assert_same_picture(press("f"), followed);
    session_close();
}

static void pauses_and_steps(void **state G_GNUC_UNUSED)
{
    /* At this rate, going on fuses one frame and then waits. */
    picture empty = session_open(suite_data_path("sphere"), WORDS("--paused", "--rate=0.001"));
    assert_title_has("0 of 26 frames, paused");
    assert_int_equal(find_patch(empty, is_drawn).count, 0);

    picture first = press("space");
    assert_title_has("1 of 26 frames, fusing");
    assert_true(find_patch(first, is_sphere_red).count > 1000);
    assert_same_picture(press("space"), first);
    assert_title_has("1 of 26 frames, paused");

    assert_true(find_difference(press("n n n"), first).count > 1000);
    assert_title_has("4 of 26 frames, paused");
    press("space");
    assert_title_has("4 of 26 frames, fusing");
    press("n");
    assert_title_has("5 of 26 frames, paused");
    session_close();
}

static double element(JsonObject *object, const char *name, guint index)
{
    return json_array_get_double_element(json_object_get_array_member(object, name), index);
}

static void assert_ring_around(picture shown, int x, int y)
{
    assert_true(is_marker_pink(pixel_at(shown, x - 11, y)) &&
                is_marker_pink(pixel_at(shown, x + 11, y)));
    assert_true(is_marker_pink(pixel_at(shown, x, y - 11)) &&
                is_marker_pink(pixel_at(shown, x, y + 11)));
}

static void a_click_shows_the_voxel(void **state G_GNUC_UNUSED)
{
    enum { X = 350, Y = 330 };
    picture normals =
        session_open(suite_data_path("sphere"), WORDS("--size=800x480", "--view=normals"));
    picture bare = press("1");
    picture marked = click(LEFT_BUTTON, X, Y);
    assert_ring_around(marked, X, Y);
    patch text = find_patch(marked, is_text_white);
    assert_true(text.count > 200 && text.left > 500 && text.bottom < 150);

    assert_same_picture(click(LEFT_BUTTON, 5, 400), bare);
    click(LEFT_BUTTON, X, Y);
    assert_same_picture(press("Escape"), bare);
    user_does("mousemove %d %d mousedown 1 mousemove %d %d mouseup 1", X, Y, X + 2, Y + 1);
    assert_same_picture(session_settle(), marked);
    assert_ring_around(press("c"), 400, 240);

    g_autoptr(JsonObject) report = session_quit();
    JsonObject *picked = json_object_get_object_member(report, "picked");
    assert_near(element(picked, "position", 1), 0.25 * normal_at(normals, X, Y).y, 0.04);
    const double color[] = {206, 62, 54};
    double radius_squared = 0;
    for (guint axis = 0; axis < 3; axis++) {
        double voxel = element(picked, "voxel", axis);
        assert_near(element(picked, "position", axis), 0.01 * voxel, 0.005);
        assert_near(element(picked, "block", axis), floor(voxel / 8), 0);
        assert_near(element(picked, "color", axis), color[axis], 2);
        radius_squared += 0.0001 * voxel * voxel;
    }
    assert_near(json_object_get_double_member(picked, "distance"), sqrt(radius_squared) - 0.25,
                0.005);
    assert_between((double)count_of(picked, "weight"), 2, SPHERE_FRAMES / 2.0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(orbits),
        SESSION_TEST(pans),
        SESSION_TEST(zooms),
        SESSION_TEST(follows_the_map_until_the_user_moves),
        SESSION_TEST(pauses_and_steps),
        SESSION_TEST(a_click_shows_the_voxel),
    };
    return SUITE_RUN(argc, argv, tests, desktop_setup, desktop_teardown);
}
