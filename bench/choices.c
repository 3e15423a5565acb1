#include "bench/choices.h"

#include "bench/timing.h"

#include <string.h>

void choices_init(choices *self)
{
    *self = (choices){.entries = {
                          {"repeats", 0, 0, OPTION_TEXT, &self->repeats,
                           "Timed runs of each case (default 5)", "N"},
                          {"only", 0, 0, OPTION_TEXT, &self->only,
                           "Only cases whose name holds one of these, or is =NAME", "TEXT,..."},
                          {"batch-frames", 0, 0, OPTION_TEXT, &self->batch_frames,
                           "Queued frames fused together", "N"},
                          {"max-simd", 0, 0, OPTION_TEXT, &self->max_simd,
                           "baseline, avx2, avx512 or best (default)", "SET"},
                      }};
}

void choices_clear(choices *self)
{
    g_free(self->repeats);
    g_free(self->only);
    g_free(self->batch_frames);
    g_free(self->max_simd);
}

static bool parse_simd(const char *text, svx_simd *simd, GError **error)
{
    static const char *const names[] = {[SVX_SIMD_BEST] = "best",
                                        [SVX_SIMD_BASELINE] = "baseline",
                                        [SVX_SIMD_AVX2] = "avx2",
                                        [SVX_SIMD_AVX512] = "avx512"};
    for (*simd = 0; *simd < G_N_ELEMENTS(names); ++*simd) {
        if (g_str_equal(text ? text : "best", names[*simd])) {
            return true;
        }
    }
    return USAGE_FAIL(error, "--max-simd takes best, baseline, avx2 or avx512, not '%s'", text);
}

bool choices_read(const choices *self, uint32_t *repeats, svx_map_desc *map, GError **error)
{
    *repeats = 5;
    return option_parse_count("--repeats", self->repeats, MAX_REPEATS, repeats, error) &&
           option_parse_count("--batch-frames", self->batch_frames, SVX_MAX_BATCH_FRAMES,
                              &map->batch_frames, error) &&
           parse_simd(self->max_simd, &map->max_simd, error);
}

void choices_set_device(const common_options *options, svx_map_desc *map)
{
    map->struct_size = sizeof *map;
    map->device = options->device;
    map->cuda_index = options->cuda_index;
    map->threads = options->threads;
}

bool choices_include(const choices *self, const char *key)
{
    g_auto(GStrv) parts = g_strsplit(self->only ? self->only : "", ",", 0);
    for (char **part = parts; *part; part++) {
        if (**part == '=' ? g_str_equal(key, *part + 1) : strstr(key, *part) != NULL) {
            return true;
        }
    }
    return !self->only;
}

bool choices_fail_as_empty(const choices *self, GError **error)
{
    return USAGE_FAIL(error, "--only: no case has '%s' in its name", self->only);
}
