/* libFuzzer's way in. scripts/fuzz sets FUZZ_TARGET, and FUZZ_FOLDER to an empty folder. */
#include "tests/fuzz/targets.h"

#include <glib.h>

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    static const fuzz_target *target;
    const char *folder = g_getenv("FUZZ_FOLDER");
    if (!target) {
        target = fuzz_targets;
        while (target->name && g_strcmp0(target->name, g_getenv("FUZZ_TARGET")) != 0) {
            target++;
        }
        g_assert_true(target->name && folder);
        fuzz_prepare(folder);
    }
    fuzz_run(target, folder, input, size);
    return 0;
}
