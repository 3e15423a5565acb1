/* An X server of the suite's own, and the parts of a user and a window manager on it. */
#ifndef TESTS_VIEWER_DESKTOP_H
#define TESTS_VIEWER_DESKTOP_H

#include "tests/viewer/pictures.h"

#include <X11/Xlib.h>

/* A cmocka group setup and teardown. Programs started between them find the server in DISPLAY. */
int desktop_setup(void **state);
int desktop_teardown(void **state);

/* A GSpawnChildSetupFunc, for a child that must not outlive a suite that crashes. */
void end_with_parent(void *unused);

/* Returns when the server has done all that was asked of it. */
void desktop_sync(void);

/* For programs that start afterwards; 96 is ordinary. */
void desktop_set_dpi(unsigned dpi);

/* The program's window, or None, and the title of that, or "". Valid until the next call. */
Window desktop_find_window(GPid program);
const char *window_title(Window window);

picture window_capture(Window window);
void window_resize(Window window, unsigned width, unsigned height);
void window_set_minimised(Window window, bool minimised);
void window_ask_to_close(Window window);

/* Unmapping loses the window's pixels. */
void window_hide_and_show(Window window);

/* Runs a chain of xdotool's commands. Windows lie at the screen's top left corner. */
void user_does(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
