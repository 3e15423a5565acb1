#include "bench/track.h"

bool bench_track(int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED, GError **error)
{
    return HOST_FAIL(error, "not built yet");
}
