#include "bench/channels.h"
#include "bench/distance.h"
#include "bench/edit.h"
#include "bench/fuse.h"
#include "bench/hash.h"
#include "bench/large.h"
#include "bench/sensors.h"
#include "bench/start.h"
#include "bench/track.h"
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
        {"track", BENCH_TRACK_PURPOSE, bench_track},
        {"distance", BENCH_DISTANCE_PURPOSE, bench_distance},
        {"channels", BENCH_CHANNELS_PURPOSE, bench_channels},
        {"hash", BENCH_HASH_PURPOSE, bench_hash},
        {"start", BENCH_START_PURPOSE, bench_start},
        {0},
    };
    return program_main(&(program){"slabvox-bench", subcommands}, argc, argv);
}
