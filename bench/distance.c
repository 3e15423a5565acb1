#include "bench/distance.h"

bool bench_distance(int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED, GError **error)
{
    return HOST_FAIL(error, "not built yet");
}
