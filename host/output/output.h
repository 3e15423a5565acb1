/* Result files that appear whole and together, or not at all.
 *
 * Each is written as a temporary file beside its destination, and takes that name at the end. A
 * device, a FIFO or a standard stream is written in place instead, before any file. */
#ifndef HOST_OUTPUT_OUTPUT_H
#define HOST_OUTPUT_OUTPUT_H

#include "host/scan/error.h"

#include <stdio.h>

typedef struct output {
    const char *path;                               /* NULL if this output is not wanted */
    bool (*write)(FILE *file, const void *content); /* leaves errno set on failure */
    const void *content;
} output;

/* Finds destinations that cannot be written, before work is spent on their content. */
bool outputs_check(const output *outputs, size_t count, GError **error);

/* A signal that ends the program meanwhile does so only after the temporary files are gone. */
bool outputs_write(const output *outputs, size_t count, GError **error);

/* The same from any thread, and without touching signals, which are the program's. */
bool output_write_in_library(const output *wanted, GError **error);

#endif
