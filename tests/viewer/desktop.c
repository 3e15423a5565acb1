#include "tests/viewer/desktop.h"

#include <X11/Xatom.h>
#include <X11/Xutil.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static GPid server;
static Display *display;

void end_with_parent(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* A window may go while it is being asked about; the call then fails, which is enough. */
static int ignore_error(Display *source G_GNUC_UNUSED, XErrorEvent *error G_GNUC_UNUSED)
{
    return 0;
}

int desktop_setup(void **state G_GNUC_UNUSED)
{
    const char *const *argv =
        WORDS("Xvfb", "-displayfd", "1", "-screen", "0", "1280x960x24", "-nolisten", "tcp", "-r");
    int output = -1;
    GError *error = NULL;
    if (!g_spawn_async_with_pipes(NULL, (char **)argv, NULL,
                                  G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                      G_SPAWN_STDERR_TO_DEV_NULL,
                                  end_with_parent, NULL, &server, NULL, &output, NULL, &error)) {
        fail_msg("cannot run Xvfb, which scripts/test installs: %s", error->message);
    }
    /* It takes a free display, and prints the number when it is ready. */
    char name[16] = ":";
    FILE *announcement = fdopen(output, "r");
    assert_non_null(fgets(name + 1, sizeof name - 1, announcement));
    (void)fclose(announcement);
    g_setenv("DISPLAY", g_strchomp(name), TRUE);
    g_unsetenv("WAYLAND_DISPLAY");
    display = XOpenDisplay(name);
    assert_non_null(display);
    XSetErrorHandler(ignore_error);
    XAutoRepeatOff(display); /* on a busy machine, a key may stay down for long */
    return 0;
}

int desktop_teardown(void **state G_GNUC_UNUSED)
{
    g_clear_pointer(&display, XCloseDisplay);
    if (server > 0) {
        kill(server, SIGTERM);
        waitpid(server, NULL, 0);
    }
    return 0;
}

void desktop_sync(void)
{
    XSync(display, False);
}

static Atom atom(const char *name)
{
    return XInternAtom(display, name, False);
}

void desktop_set_dpi(unsigned dpi)
{
    g_autofree char *resources = g_strdup_printf("Xft.dpi: %u\n", dpi);
    XChangeProperty(display, DefaultRootWindow(display), XA_RESOURCE_MANAGER, XA_STRING, 8,
                    PropModeReplace, (unsigned char *)resources, (int)strlen(resources));
    desktop_sync();
}

/* For XFree, or NULL. */
static void *read_property(Window window, const char *name)
{
    Atom type;
    int format;
    unsigned long count;
    unsigned long left;
    unsigned char *value = NULL;
    XGetWindowProperty(display, window, atom(name), 0, 256, False, AnyPropertyType, &type, &format,
                       &count, &left, &value);
    return value;
}

Window desktop_find_window(GPid program)
{
    Window root;
    Window parent;
    Window *windows = NULL;
    unsigned count = 0;
    Window found = None;
    XQueryTree(display, DefaultRootWindow(display), &root, &parent, &windows, &count);
    for (unsigned i = 0; i < count; i++) {
        long *owner = read_property(windows[i], "_NET_WM_PID");
        if (owner && *owner == program) {
            found = windows[i];
        }
        XFree(owner);
    }
    XFree(windows);
    return found;
}

const char *window_title(Window window)
{
    static char title[256];
    char *value = read_property(window, "_NET_WM_NAME");
    g_strlcpy(title, value ? value : "", sizeof title);
    XFree(value);
    return title;
}

picture window_capture(Window window)
{
    XWindowAttributes shape;
    assert_true(XGetWindowAttributes(display, window, &shape));
    XImage *image = XGetImage(display, window, 0, 0, (unsigned)shape.width, (unsigned)shape.height,
                              AllPlanes, ZPixmap);
    assert_non_null(image);
    picture captured = picture_make(shape.width, shape.height);
    for (int i = 0; i < shape.width * shape.height; i++) {
        unsigned long value = XGetPixel(image, i % shape.width, i / shape.width);
        captured.pixels[i] = (rgb){(uint8_t)(value >> 16), (uint8_t)(value >> 8), (uint8_t)value};
    }
    XDestroyImage(image);
    return captured;
}

void window_resize(Window window, unsigned width, unsigned height)
{
    XResizeWindow(display, window, width, height);
    desktop_sync();
}

void window_set_minimised(Window window, bool minimised)
{
    long state[] = {minimised ? IconicState : NormalState, None};
    XChangeProperty(display, window, atom("WM_STATE"), atom("WM_STATE"), 32, PropModeReplace,
                    (unsigned char *)state, G_N_ELEMENTS(state));
    desktop_sync();
}

void window_ask_to_close(Window window)
{
    XEvent request = {.xclient = {.type = ClientMessage,
                                  .window = window,
                                  .message_type = atom("WM_PROTOCOLS"),
                                  .format = 32,
                                  .data.l = {(long)atom("WM_DELETE_WINDOW"), CurrentTime}}};
    XSendEvent(display, window, False, NoEventMask, &request);
    desktop_sync();
}

void window_hide_and_show(Window window)
{
    XUnmapWindow(display, window);
    XMapWindow(display, window);
    XSetInputFocus(display, window, RevertToParent, CurrentTime);
    desktop_sync();
}

void user_does(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *chain = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = g_strconcat("xdotool ", chain, NULL);
    g_auto(GStrv) argv = g_strsplit(line, " ", -1);
    g_auto(program_result) result = program_run((const char *const *)argv);
    assert_int_equal(result.status, 0);
}
