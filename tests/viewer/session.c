#include "tests/viewer/session.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 120, POLL_MICROSECONDS = 2000, QUIET_POLLS = 5 };

#define AWAIT(condition)                                                                           \
    for (gint64 start = g_get_monotonic_time(); !(condition); g_usleep(POLL_MICROSECONDS)) {       \
        if (g_get_monotonic_time() - start > PATIENCE_SECONDS * G_USEC_PER_SEC) {                  \
            fail_msg("gave up waiting for %s", #condition);                                        \
        }                                                                                          \
    }

static struct {
    const char *folder;
    GPid process; /* 0 if none is running */
    int status;   /* of the last one that ended */
} session;

int session_setup(void **state)
{
    g_setenv("LSAN_OPTIONS", "print_suppressions=0:suppressions='" LEAK_SUPPRESSIONS "'", TRUE);
    /* ThreadSanitizer cannot see how Mesa's, Pango's and GLib's own threads take turns. */
    g_setenv("TSAN_OPTIONS", "ignore_noninstrumented_modules=1", TRUE);
    g_setenv("G_SLICE", "always-malloc", TRUE);
    desktop_set_dpi(96);
    int failed = scratch_folder_setup(state);
    session.folder = *state;
    return failed;
}

int session_teardown(void **state)
{
    if (session.process) {
        kill(session.process, SIGKILL);
        waitpid(session.process, NULL, 0);
        session.process = 0;
    }
    pictures_free_all();
    return scratch_folder_teardown(state);
}

static int create_log(const char *name)
{
    return open(path_in(session.folder, name), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
}

static char *read_or_empty(const char *path)
{
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static void prepare_child(void *unused)
{
    end_with_parent(unused);
    (void)signal(SIGINT, SIG_DFL); /* a shell has its background jobs ignore it */
}

void session_launch(const char *const *launcher, const char *scan, const char *const *arguments)
{
    g_autofree char *size = g_strdup_printf("--size=%dx%d", WIDTH, HEIGHT);
    const char *const *lists[] = {launcher,
                                  WORDS(suite_build_path("bin/slabvox-view"), scan, "--json", size,
                                        "--show=none", "--device", suite_backend()),
                                  arguments};
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        if (lists[i]) {
            g_strv_builder_addv(words, (const char **)lists[i]);
        }
    }
    g_auto(GStrv) argv = g_strv_builder_end(words);
    int out = create_log("out.txt");
    int err = create_log("err.txt");
    assert_int_equal(session.process, 0);
    assert_true(g_spawn_async_with_fds(session.folder, argv, NULL,
                                       G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                       prepare_child, NULL, &session.process, -1, out, err, NULL));
    close(out);
    close(err);
}

static bool has_ended(void)
{
    if (session.process && waitpid(session.process, &session.status, WNOHANG) > 0) {
        session.process = 0;
    }
    return !session.process;
}

static GPid running_process(void)
{
    if (has_ended()) {
        fail_msg("the viewer has ended: %s", read_or_empty(path_in(session.folder, "err.txt")));
    }
    return session.process;
}

Window session_window(void)
{
    return desktop_find_window(running_process());
}

void session_signal(int number)
{
    assert_int_equal(kill(running_process(), number), 0);
}

/* How often its threads have left a processor; 0 if any of them is awake. */
static uint64_t switches_if_asleep(void)
{
    g_autofree char *threads_path = g_strdup_printf("/proc/%d/task", running_process());
    g_autoptr(GDir) threads = g_dir_open(threads_path, 0, NULL);
    uint64_t switches = 0;
    for (const char *name; (name = g_dir_read_name(threads));) {
        g_autofree char *path = g_build_filename(threads_path, name, "status", NULL);
        g_autofree char *status = read_or_empty(path);
        const char *count = strstr(status, "\nvoluntary_ctxt_switches:");
        if (!count || !strstr(status, "State:\tS")) {
            return 0;
        }
        switches += g_ascii_strtoull(strchr(count, ':') + 1, NULL, 10);
    }
    return switches;
}

typedef struct vigil {
    uint64_t switches;
    int quiet_polls;
} vigil;

/* The viewer also sleeps while it waits for the X server, so each poll gives that its turn. */
static bool stays_asleep(vigil *watch)
{
    desktop_sync();
    uint64_t switches = switches_if_asleep();
    watch->quiet_polls = switches && switches == watch->switches ? watch->quiet_polls + 1 : 0;
    watch->switches = switches;
    return watch->quiet_polls >= QUIET_POLLS;
}

picture session_settle(void)
{
    vigil watch = {0};
    AWAIT(stays_asleep(&watch))
    return window_capture(session_window());
}

picture session_open(const char *scan, const char *const *arguments)
{
    session_launch(NULL, scan, arguments);
    AWAIT(strstr(window_title(session_window()), " - Slabvox"))
    return session_settle();
}

picture press(const char *keys)
{
    user_does("key --delay 6 %s", keys); /* GLFW drops a second press within one millisecond */
    return session_settle();
}

program_result session_finish(void)
{
    AWAIT(has_ended())
    return (program_result){WIFEXITED(session.status) ? WEXITSTATUS(session.status)
                                                      : -WTERMSIG(session.status),
                            read_or_empty(path_in(session.folder, "out.txt")),
                            read_or_empty(path_in(session.folder, "err.txt"))};
}

JsonObject *session_quit(void)
{
    user_does("key q");
    g_auto(program_result) result = session_finish();
    return parse_report(&result);
}

void session_close(void)
{
    json_object_unref(session_quit());
}
