#include "host/viewer/controls.h"

#include "host/output/formats.h"
#include "host/output/output.h"

#define KEY_TURN glm_rad(15)
#define KEY_PAN 0.1F           /* picture heights */
#define ZOOM_STEP 0.8F         /* of the distance, for a key or a notch of the wheel */
#define DRAG_TURN glm_rad(200) /* for a drag of one picture height */
#define CLICK_SLACK 4.0F       /* ordinary pixels that a click may slip */

static controls *controls_of(GLFWwindow *window)
{
    return glfwGetWindowUserPointer(window);
}

static void dismiss_notice(viewer *target)
{
    g_clear_pointer(&target->notice, g_free);
    target->stale = true;
}

/* ---- Keys ---- */

static void save_screenshot(viewer *target)
{
    g_autofree char *path = NULL;
    for (unsigned number = 1; !path || g_file_test(path, G_FILE_TEST_EXISTS); number++) {
        g_free(path);
        path = g_strdup_printf("slabvox-%u.png", number);
    }
    g_autoptr(GError) error = NULL;
    image picture = {0};
    bool saved = viewer_read_picture(target, &picture, &error);
    const svx_image pixels = image_view(&picture);
    saved = saved && outputs_write(&(output){path, write_image_png, &pixels}, 1, &error);
    image_clear(&picture);
    target->notice = saved ? g_strconcat("Saved ", path, NULL) : g_strdup(error->message);
    target->stale = true;
}

/* By character and not by key, so that they are where the keyboard's layout says. */
static void on_character(GLFWwindow *window, unsigned character)
{
    viewer *target = controls_of(window)->target;
    if (controls_of(window)->key_repeats && character != '+' && character != '=' &&
        character != '-') {
        return;
    }
    dismiss_notice(target);
    switch (g_unichar_tolower(character)) {
    case '1':
    case '2':
    case '3':
        target->mode = (view_mode)(character - '1');
        break;
    case '+':
    case '=':
        orbit_zoom(&target->eye, ZOOM_STEP, glms_vec2_zero());
        break;
    case '-':
        orbit_zoom(&target->eye, 1 / ZOOM_STEP, glms_vec2_zero());
        break;
    case ' ':
        fuser_toggle_pause(target->worker);
        break;
    case 'n':
        fuser_step(target->worker);
        break;
    case 'f':
        viewer_frame_map(target);
        break;
    case 'c':
        if (target->map && target->map->picked.hit) {
            orbit_center(&target->eye, target->map->picked.position);
        } else {
            target->notice = g_strdup("Click a voxel to centre on");
        }
        break;
    case 'b':
        target->shown ^= SHOW_BLOCKS;
        break;
    case 'p':
        target->shown ^= SHOW_PATH;
        break;
    case 'h':
    case '?':
        target->shown ^= SHOW_KEYS;
        break;
    case 's':
        save_screenshot(target);
        break;
    case 'q':
        glfwSetWindowShouldClose(window, GLFW_TRUE);
        break;
    default:
        break;
    }
}

static void on_key(GLFWwindow *window, int key, int scancode G_GNUC_UNUSED, int action,
                   int modifiers)
{
    viewer *target = controls_of(window)->target;
    controls_of(window)->key_repeats = action == GLFW_REPEAT;
    if (action == GLFW_RELEASE || (modifiers & (GLFW_MOD_ALT | GLFW_MOD_SUPER))) {
        return; /* those are the desktop's, as in Alt+Tab */
    }
    /* An arrow moves the camera, so the map seems to go the other way. */
    vec2s way = {{(float)((key == GLFW_KEY_RIGHT) - (key == GLFW_KEY_LEFT)),
                  (float)((key == GLFW_KEY_UP) - (key == GLFW_KEY_DOWN))}};
    if (key == GLFW_KEY_TAB && action == GLFW_PRESS) {
        target->shown ^= SHOW_PANELS;
    } else if (key == GLFW_KEY_ESCAPE) {
        target->shown &= ~(unsigned)SHOW_KEYS;
        fuser_pick(target->worker, (ray){0});
    } else if (way.x == 0 && way.y == 0) {
        return;
    } else if (modifiers & GLFW_MOD_SHIFT) {
        orbit_pan(&target->eye, glms_vec2_scale(way, KEY_PAN));
    } else {
        orbit_turn(&target->eye, way.x * KEY_TURN, way.y * KEY_TURN);
    }
    dismiss_notice(target);
}

/* ---- The mouse ---- */

/* The pointer is in the window's coordinates, which need not be pixels. */
static vec2s spot_at(GLFWwindow *window, double x, double y)
{
    int width = 0;
    int height = 0;
    glfwGetWindowSize(window, &width, &height);
    height = MAX(height, 1);
    return (vec2s){{(float)((x + 0.5 - width / 2.0) / height), (float)(0.5 - (y + 0.5) / height)}};
}

static void on_motion(GLFWwindow *window, double x, double y)
{
    controls *self = controls_of(window);
    viewer *target = self->target;
    self->pointer = spot_at(window, x, y);
    vec2s pull = glms_vec2_sub(self->grip, self->pointer);
    if (self->current == CLICKING &&
        glms_vec2_norm(pull) * (float)target->size.height > CLICK_SLACK * target->size.scale) {
        self->current = ORBITING;
    }
    if (self->current == ORBITING) {
        orbit_turn(&target->eye, pull.x * DRAG_TURN, pull.y * DRAG_TURN);
    } else if (self->current == PANNING) {
        orbit_pan(&target->eye, pull);
    } else {
        return;
    }
    orbit_advance(&target->eye, INFINITY); /* the map sticks to the pointer */
    self->grip = self->pointer;
    target->stale = true;
}

/* From the near plane, since what lies before that is not seen. */
static void pick_at(viewer *target, vec2s spot)
{
    camera view = viewer_camera(target);
    vec3s direction = camera_direction(&view, spot);
    fuser_pick(target->worker, (ray){glms_vec3_muladds(direction, view.near, view.eye), direction});
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers)
{
    controls *self = controls_of(window);
    if (action == GLFW_PRESS && self->current == NO_GESTURE && button <= GLFW_MOUSE_BUTTON_MIDDLE) {
        bool pans = button != GLFW_MOUSE_BUTTON_LEFT || (modifiers & GLFW_MOD_SHIFT);
        self->current = pans ? PANNING : CLICKING;
        self->button = button;
        self->grip = self->pointer;
    } else if (action == GLFW_RELEASE && button == self->button) {
        if (self->current == CLICKING) {
            pick_at(self->target, self->grip);
            dismiss_notice(self->target);
        }
        self->current = NO_GESTURE;
    }
}

static void on_wheel(GLFWwindow *window, double sideways G_GNUC_UNUSED, double notches)
{
    controls *self = controls_of(window);
    if (notches != 0) {
        orbit_zoom(&self->target->eye, powf(ZOOM_STEP, (float)notches), self->pointer);
    }
}

static void on_damage(GLFWwindow *window)
{
    controls_of(window)->target->stale = true;
}

void controls_attach(controls *self, viewer *target)
{
    GLFWwindow *window = target->window;
    double x = 0;
    double y = 0;
    glfwGetCursorPos(window, &x, &y);
    *self = (controls){.target = target, .pointer = spot_at(window, x, y)};
    glfwSetWindowUserPointer(window, self);
    glfwSetCharCallback(window, on_character);
    glfwSetKeyCallback(window, on_key);
    glfwSetCursorPosCallback(window, on_motion);
    glfwSetMouseButtonCallback(window, on_button);
    glfwSetScrollCallback(window, on_wheel);
    glfwSetWindowRefreshCallback(window, on_damage);
}
