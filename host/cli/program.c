#include "host/cli/program.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

/* GLib would turn what is not ASCII into question marks under the C locale. */
static void print_unconverted(const char *text)
{
    (void)fputs(text, stdout);
}

static void print_usage(const program *self, FILE *file)
{
    (void)fprintf(file, "Usage: %s COMMAND [OPTION...]\n\nCommands:\n", self->name);
    for (const subcommand *command = self->subcommands; command->name; command++) {
        (void)fprintf(file, "  %-12s%s\n", command->name, command->purpose);
    }
    (void)fprintf(
        file,
        "\n'%s COMMAND --help' lists a command's options, and '%s --version' gives the version.\n",
        self->name, self->name);
}

static void print_version(const char *name)
{
    printf("%s %s\n", name, SLABVOX_VERSION);
}

static bool dispatch(const program *self, int argc, char **argv, GError **error)
{
    if (g_str_equal(argv[0], "--help") || g_str_equal(argv[0], "-h")) {
        print_usage(self, stdout);
        return true;
    }
    if (g_str_equal(argv[0], "--version")) {
        print_version(self->name);
        return true;
    }
    for (const subcommand *command = self->subcommands; command->name; command++) {
        if (g_str_equal(argv[0], command->name)) {
            g_autofree char *full_name = g_strjoin(" ", self->name, command->name, NULL);
            g_set_prgname(full_name);
            return command->run(argc, argv, error);
        }
    }
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "unknown command '%s'", argv[0]);
    return false;
}

static bool flush_standard_output(GError **error)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           HOST_FAIL(error, "cannot write to standard output: %s", g_strerror(errno));
}

/* Takes over the error, which is NULL if the work succeeded. */
static int exit_status(const char *name, GError *outcome)
{
    g_autoptr(GError) error = outcome;
    if (!error && flush_standard_output(&error)) {
        return EXIT_SUCCESS;
    }
    (void)fprintf(stderr, "%s: %s\n", name, error->message);
    if (error->domain != G_OPTION_ERROR) {
        return EXIT_FAILURE;
    }
    (void)fprintf(stderr, "Try '%s --help'.\n", g_get_prgname() ? g_get_prgname() : name);
    return EXIT_USAGE;
}

int program_main(const program *self, int argc, char **argv)
{
    if (argc < 2) {
        print_usage(self, stderr);
        return EXIT_USAGE;
    }
    g_set_print_handler(print_unconverted);
    GError *error = NULL;
    dispatch(self, argc - 1, argv + 1, &error);
    return exit_status(self->name, error);
}

int program_main_single(const char *name, program_fn run, int argc, char **argv)
{
    g_set_print_handler(print_unconverted);
    g_set_prgname(name);
    GError *error = NULL;
    if (argc > 1 && g_str_equal(argv[1], "--version")) {
        print_version(name);
    } else {
        run(argc, argv, &error);
    }
    return exit_status(name, error);
}
