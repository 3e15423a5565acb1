/* The frame of a program: dispatch, --help, --version, errors and exit status. */
#ifndef HOST_CLI_PROGRAM_H
#define HOST_CLI_PROGRAM_H

#include "host/scan/error.h"

/* Sets the error if it fails. argv[0] is the name of the subcommand, or of the program. */
typedef bool (*program_fn)(int argc, char **argv, GError **error);

typedef struct subcommand {
    const char *name;
    const char *purpose;
    program_fn run;
} subcommand;

typedef struct program {
    const char *name;
    const subcommand *subcommands; /* ended by one without a name */
} program;

/* Returns the exit status: 0, 1 if the work failed, or 2 for an error of domain G_OPTION_ERROR. */
int program_main(const program *self, int argc, char **argv);

/* The same for a program without subcommands. */
int program_main_single(const char *name, program_fn run, int argc, char **argv);

#endif
