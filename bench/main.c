#include "bench/edit.h"
#include "bench/fuse.h"
#include "bench/hash.h"
#include "bench/large.h"
#include "bench/sensors.h"
#include "bench/view.h"
#include "host/cli/program.h"

int main(int argc, char **argv)
{
    static const subcommand subcommands[] = {
        {"fuse", BENCH_FUSE_PURPOSE, bench_fuse},
        {"view", BENCH_VIEW_PURPOSE, bench_view},
        {"edit", BENCH_EDIT_PURPOSE, bench_edit},
        {"large", BENCH_LARGE_PURPOSE, bench_large},
        {"sensors", BENCH_SENSORS_PURPOSE, bench_sensors},
        {"hash", BENCH_HASH_PURPOSE, bench_hash},
        {0},
    };
    return program_main(&(program){"slabvox-bench", subcommands}, argc, argv);
}
