/* Replays the fuzzers' seeds and findings. Those named good-* must be taken, and the rest refused.
 */
#include "tests/fuzz/targets.h"
#include "tests/support/programs.h"
#include "tests/support/suite.h"

static void replay(const fuzz_target *target, const char *scratch)
{
    const char *inputs = path_in(suite_data_path("../tests/fuzz/inputs"), target->name);
    g_autoptr(GDir) directory = g_dir_open(inputs, 0, NULL);
    assert_non_null(directory);
    for (const char *name; (name = g_dir_read_name(directory));) {
        g_autofree char *input = NULL;
        gsize size = 0;
        assert_true(g_file_get_contents(path_in(inputs, name), &input, &size, NULL));
        const bool taken = fuzz_run(target, scratch, (const uint8_t *)input, size);
        if (taken != g_str_has_prefix(name, "good-")) {
            fail_msg("%s/%s was %s", target->name, name, taken ? "taken" : "refused");
        }
    }
}

static void kept_inputs_are_taken_or_refused(void **state)
{
    fuzz_prepare(*state);
    for (const fuzz_target *target = fuzz_targets; target->name; target++) {
        replay(target, *state);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {SCRATCH_TEST(kept_inputs_are_taken_or_refused)};
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
