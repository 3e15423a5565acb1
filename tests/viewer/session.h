/* One run of slabvox-view at a time, on the suite's desktop and in the test's scratch folder. */
#ifndef TESTS_VIEWER_SESSION_H
#define TESTS_VIEWER_SESSION_H

#include "tests/viewer/desktop.h"

enum { WIDTH = 320, HEIGHT = 240 };

/* `*state` is the scratch folder. The teardown ends a viewer that is still running. */
int session_setup(void **state);
int session_teardown(void **state);

#define SESSION_TEST(test) cmocka_unit_test_setup_teardown(test, session_setup, session_teardown)

/* Starts the viewer with --json, in a window of WIDTH by HEIGHT that shows the surface alone,
 * unless `arguments` say otherwise. `launcher` is as for run_fuse. */
void session_launch(const char *const *launcher, const char *scan, const char *const *arguments);

/* The same, and waits until the viewer has done all that it can; returns what it then shows. */
picture session_open(const char *scan, const char *const *arguments);

Window session_window(void);
void session_signal(int number);

/* Waits until every thread of the viewer sleeps and stays asleep, and captures the window. So a
 * viewer that spins when nothing changes fails every test. */
picture session_settle(void);

/* Presses keys, named as for xdotool and separated by spaces, and settles. */
picture press(const char *keys);

#define assert_title_has(part) assert_contains(window_title(session_window()), part)

/* Waits for the viewer to end by itself. The status is minus the signal, if one ended it. */
program_result session_finish(void);

/* Presses Q and expects success. */
JsonObject *session_quit(void);
void session_close(void);

#endif
