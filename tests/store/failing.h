/* lib/libslabvox_failing.so: the plugin, linked so that its requests for memory, threads and writes
 * pass through wrappers that can fail them, and that count what it holds. */
#ifndef TESTS_STORE_FAILING_H
#define TESTS_STORE_FAILING_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { FAIL_NEVER, FAIL_ONCE, FAIL_FROM_THEN_ON, FAIL_BY_DYING } failure_kind;

typedef struct failing_control {
    /* Lets `spared` requests pass, and fails the next. */
    void (*arm)(failure_kind kind, unsigned spared);

    /* Returns the name of the first request that was failed, or NULL. */
    const char *(*disarm)(void);

    unsigned (*count_held)(void);
} failing_control;

#define FAILING_CONTROL "failing" /* the symbol */

/* ---- For the wrappers ---- */

/* Declares the real function, and begins the one that the linker puts in its place. */
#define WRAP(type, name, ...)                                                                      \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                        \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                        \
    type wrap_##name(__VA_ARGS__)

#define MUST_FAIL() must_fail(__func__)
bool must_fail(const char *request);

/* One address can be held in several ways at once. */
typedef enum { HELD_MEMORY, HELD_PIN, HELD_HANDLE, HELD_MAPPING } holding;

void note_taken(holding kind, uint64_t address);
void note_given_back(holding kind, uint64_t address); /* ignores one that is not held */

#endif
