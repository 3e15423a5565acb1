#include "host/cli/floor_plan_options.h"

#include "host/scan/table.h"

#include <math.h>

#define MAX_LENGTH 100000 /* metres */

static bool parse_numbers(const char *text, const char *separator, guint count, double *values)
{
    g_auto(GStrv) parts = g_strsplit(text, separator, 0);
    bool parsed = g_strv_length(parts) == count;
    for (guint i = 0; parsed && i < count; i++) {
        parsed = number_parse(g_strstrip(parts[i]), &values[i]) && fabs(values[i]) <= MAX_LENGTH;
    }
    return parsed;
}

static bool parse_band(const char *text, floor_plan_options *options, GError **error)
{
    double ends[2];
    if (!parse_numbers(text, ":", 2, ends) || ends[0] > ends[1]) {
        return USAGE_FAIL(error,
                          "--slice-band takes LOW:HIGH in metres above the floor, such as 0.1:1.5, "
                          "not '%s'",
                          text);
    }
    options->has_band = true;
    options->low = ends[0];
    options->high = ends[1];
    return true;
}

static bool parse_up(const char *text, double up[3], GError **error)
{
    const char *axis = text + (*text == '-' || *text == '+');
    const int index = g_ascii_tolower(*axis) - 'x';
    if (index >= 0 && index < 3 && !axis[1]) {
        up[index] = *text == '-' ? -1 : 1;
        return true;
    }
    return (parse_numbers(text, ",", 3, up) && hypot(hypot(up[0], up[1]), up[2]) > 1e-6) ||
           USAGE_FAIL(error,
                      "--slice-up takes an axis such as z or -y, or a direction X,Y,Z, not '%s'",
                      text);
}

bool floor_plan_options_parse(const char *band, const char *range, const char *up,
                              floor_plan_options *options, GError **error)
{
    return (!band || parse_band(band, options, error)) &&
           option_parse_real("--slice-range", range, 0.0002, MAX_LENGTH, &options->range, error) &&
           (!up || parse_up(up, options->up, error));
}

bool floor_plan_options_check(const floor_plan_options *options, double voxel, GError **error)
{
    const double range = options->range;
    if (range > 0 && (range < 2 * voxel || range > SVX_MAX_DISTANCE_VOXELS * voxel)) {
        return HOST_FAIL(error, "--slice-range is %g m, but voxels of %g m allow from %g to %g m",
                         range, voxel, 2 * voxel, SVX_MAX_DISTANCE_VOXELS * voxel);
    }
    return options->high - options->low <= SVX_MAX_IMAGE_SIDE * voxel ||
           HOST_FAIL(error, "--slice-band spans %g m, but voxels of %g m allow %g m at most",
                     options->high - options->low, voxel, SVX_MAX_IMAGE_SIDE * voxel);
}
