#include "bench/channels.h"

bool bench_channels(int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED, GError **error)
{
    return HOST_FAIL(error, "not built yet");
}
