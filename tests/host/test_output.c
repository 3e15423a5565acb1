#include "host/output/output.h"
#include "tests/host/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool write_string(FILE *file, const void *text)
{
    return fputs(text, file) >= 0;
}

static bool run_out_of_space(FILE *file, const void *text)
{
    write_string(file, text);
    errno = ENOSPC;
    return false;
}

static bool get_signal(FILE *file, const void *number)
{
    return write_string(file, "two") && raise(*(const int *)number) == 0;
}

/* Makes the last step, the rename to `path`, fail. */
static bool put_a_folder_in_the_way(FILE *file G_GNUC_UNUSED, const void *path)
{
    return mkdir(path, S_IRWXU) == 0;
}

static void replaces_through_a_link_and_keeps_permissions(void **state)
{
    const char *old = write_text(path_in(*state, "old"), "old");
    const char *link = path_in(*state, "link");
    assert_int_equal(chmod(old, 0640), 0);
    assert_int_equal(symlink("old", link), 0);
    const output outputs[] = {
        {link, write_string, "one"}, {0}, {path_in(*state, "new"), write_string, "two"}};
    assert_true(outputs_check(outputs, 3, NULL));
    assert_int_equal(count_entries(*state), 2);
    assert_true(outputs_write(outputs, 3, NULL));

    assert_file_holds(old, "one");
    assert_file_holds(outputs[2].path, "two");
    assert_int_equal(count_entries(*state), 3);
    struct stat status;
    assert_int_equal(stat(old, &status), 0);
    assert_int_equal(status.st_mode & ACCESSPERMS, 0640);
}

static void a_dangling_link_gets_its_target(void **state)
{
    const output wanted = {path_in(*state, "link"), write_string, "one"};
    assert_int_equal(symlink("new", wanted.path), 0);
    assert_true(outputs_write(&wanted, 1, NULL));
    assert_file_holds(path_in(*state, "new"), "one");
    assert_true(g_file_test(wanted.path, G_FILE_TEST_IS_SYMLINK));
}

static void a_log_on_standard_output_is_added_to(void **state)
{
    const char *log = write_text(path_in(*state, "log"), "old ");
    const int saved = dup(STDOUT_FILENO);
    const int appending = open(log, O_WRONLY | O_APPEND | O_CLOEXEC);
    dup2(appending, STDOUT_FILENO);
    const bool written = outputs_write(&(output){"/dev/stdout", write_string, "new"}, 1, NULL);
    dup2(saved, STDOUT_FILENO);
    close(appending);
    close(saved);
    assert_true(written);
    assert_file_holds(log, "old new");
}

static void a_failed_write_spares_every_destination(void **state)
{
    const char *old = write_text(path_in(*state, "old"), "old");
    const output outputs[] = {{old, write_string, "one"},
                              {path_in(*state, "new"), run_out_of_space, "two"}};
    g_autoptr(GError) error = NULL;
    assert_false(outputs_write(outputs, 2, &error));
    assert_contains(error->message, "new: No space left");
    assert_file_holds(old, "old");
    assert_int_equal(count_entries(*state), 1);
}

static void a_failed_rename_takes_back_the_earlier_ones(void **state)
{
    const char *old = write_text(path_in(*state, "old"), "old");
    const char *blocked = path_in(*state, "blocked");
    const output outputs[] = {{old, write_string, "one"},
                              {path_in(*state, "new"), write_string, "two"},
                              {blocked, put_a_folder_in_the_way, blocked}};
    assert_false(outputs_write(outputs, 3, NULL));
    assert_file_holds(old, "old");
    assert_int_equal(count_entries(*state), 2);
}

static void assert_signal_leaves_nothing(void **state, int number)
{
    const char *old = write_text(path_in(*state, "old"), "old");
    const output outputs[] = {{path_in(*state, "new"), write_string, "one"},
                              {old, get_signal, &number}};
    pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGINT, SIG_DFL);
        outputs_write(outputs, 2, NULL);
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == number);
    assert_file_holds(old, "old");
    assert_int_equal(count_entries(*state), 1);
}

static void a_signal_ends_the_program_and_leaves_nothing(void **state)
{
    assert_signal_leaves_nothing(state, SIGINT);
    assert_signal_leaves_nothing(state, SIGKILL);
}

static void a_fifo_is_written_in_place(void **state)
{
    const output fifo = {path_in(*state, "fifo"), write_string, "through"};
    assert_int_equal(mkfifo(fifo.path, S_IRWXU), 0);
    assert_true(outputs_check(&fifo, 1, NULL)); /* must not wait for a reader */
    int reader = open(fifo.path, O_RDONLY | O_NONBLOCK);
    assert_true(outputs_write(&fifo, 1, NULL));
    char received[16] = "";
    assert_int_equal(read(reader, received, sizeof received - 1), 7);
    assert_string_equal(received, "through");
    close(reader);
}

static void the_check_finds_bad_destinations(void **state)
{
    const char *file = write_text(path_in(*state, "file"), "old");
    const struct {
        const char *first, *second, *message;
    } cases[] = {
        {"", NULL, "empty"},
        {*state, NULL, "it is a folder"},
        {file, path_in(*state, "absent/mesh.ply"), "absent/mesh.ply: No such file"},
        {path_in(*state, "absent/"), NULL, "No such file"},
        {path_in(file, "mesh.ply"), NULL, "Not a directory"},
        {path_in(*state, "same"), path_in(*state, "./same"), "two outputs"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const output outputs[] = {{.path = cases[i].first}, {.path = cases[i].second}};
        g_autoptr(GError) error = NULL;
        assert_false(outputs_check(outputs, 2, &error));
        assert_contains(error->message, cases[i].message);
    }
    assert_int_equal(count_entries(*state), 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(replaces_through_a_link_and_keeps_permissions),
        SCRATCH_TEST(a_dangling_link_gets_its_target),
        SCRATCH_TEST(a_log_on_standard_output_is_added_to),
        SCRATCH_TEST(a_failed_write_spares_every_destination),
        SCRATCH_TEST(a_failed_rename_takes_back_the_earlier_ones),
        SCRATCH_TEST(a_signal_ends_the_program_and_leaves_nothing),
        SCRATCH_TEST(a_fifo_is_written_in_place),
        SCRATCH_TEST(the_check_finds_bad_destinations),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
