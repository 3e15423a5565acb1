/* The options of the benchmarks that fuse: which cases run, how often, and with what kernels. */
#ifndef BENCH_CHOICES_H
#define BENCH_CHOICES_H

#include "host/cli/options.h"

typedef struct choices {
    char *repeats, *only, *batch_frames, *max_simd; /* as typed, or NULL */
    GOptionEntry entries[5];                        /* which fill those in */
} choices;

void choices_init(choices *self);
void choices_clear(choices *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(choices, choices_clear)

/* Once the command line is parsed. */
bool choices_read(const choices *self, uint32_t *repeats, svx_map_desc *map, GError **error);

/* Completes a descriptor with its size, and the options' device and threads. */
void choices_set_device(const common_options *options, svx_map_desc *map);

bool choices_include(const choices *self, const char *key);
bool choices_fail_as_empty(const choices *self, GError **error);

#endif
