/* Runs the real programs, mostly `slabvox fuse`, on the suite's back end. */
#ifndef TESTS_HOST_COMMAND_H
#define TESTS_HOST_COMMAND_H

#include "data/vec3.h"
#include "tests/host/files.h"

#include <json-glib/json-glib.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(program_result, program_result_free)

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `launcher` holds words to put before the program, such as those of `env`, or is NULL. */
program_result run_fuse(const char *const *launcher, const char *const *arguments);

/* Runs a program of the build, such as "bin/slabvox", and adds --json. */
program_result run_json(const char *program, const char *subcommand, const char *const *arguments);

/* The program must have succeeded, and printed one JSON object and nothing else. */
JsonObject *parse_report(const program_result *result);
JsonObject *parse_output(const program_result *result); /* whatever else it did */
size_t count_of(JsonObject *report, const char *name);
double number_of(JsonObject *report, const char *name); /* NaN if it is absent */
vec3 triple_of(JsonObject *parent, const char *name);

/* All add --json and expect success. A digest lasts as long as the process. */
JsonObject *command_report(const char *subcommand, const char *const *arguments);
const char *command_digest(const char *subcommand, const char *const *arguments);
JsonObject *fuse_report(const char *const *arguments);
const char *fuse_digest(const char *const *arguments);

enum { FAILED = 1, MISUSED = 2 }; /* exit statuses */

/* All expect that exit status, no standard output and each of `parts` in the message. */
void assert_failed(const program_result *result, int status, const char *const *parts);
void assert_command_fails(const char *subcommand, const char *const *arguments, int status,
                          const char *const *parts);
void assert_fuse_fails(const char *const *arguments, int status, const char *const *parts);

/* Copies one frame of data/sphere to `stem` + ".depth.png" and so on, within `folder`. */
void copy_sphere_frame(unsigned frame, const char *folder, const char *stem);
void copy_sphere_intrinsics(const char *folder);

/* Makes `folder` a scan of the first frames of data/sphere, named frame-0 and up, and returns it.
 */
const char *copy_sphere(const char *folder, unsigned frames);

enum { SPHERE_FRAMES = 26, SPHERE_WIDTH = 160, SPHERE_HEIGHT = 120 };

#endif
