/* A fuzz target for each parser. Each aborts if the parser breaks a promise of its header. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct fuzz_target {
    const char *name; /* also that of its folder in inputs/ */
    const char *file; /* that gets the input, within the folder of fuzz_prepare */
    bool (*parse)(const char *path);
} fuzz_target;

/* Ends with one that has no name. */
extern const fuzz_target fuzz_targets[];

/* Fills an empty folder with the rest of the scans that the inputs are part of. */
void fuzz_prepare(const char *folder);

/* Whether the parser took the input. */
bool fuzz_run(const fuzz_target *target, const char *folder, const uint8_t *input, size_t size);

#endif
