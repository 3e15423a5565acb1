/* What a user may choose of the floor plan that --slice draws. */
#ifndef HOST_CLI_FLOOR_PLAN_OPTIONS_H
#define HOST_CLI_FLOOR_PLAN_OPTIONS_H

#include "host/cli/options.h"

/* Zero leaves each to suit the map. */
typedef struct floor_plan_options {
    bool has_band;
    double low, high; /* metres above the floor */
    double range;     /* metres */
    double up[3];     /* of any length */
} floor_plan_options;

/* Takes the values of --slice-band, --slice-range and --slice-up, each of which may be NULL. */
bool floor_plan_options_parse(const char *band, const char *range, const char *up,
                              floor_plan_options *options, GError **error);

/* Fails if a map with voxels of that size cannot give what they ask. */
bool floor_plan_options_check(const floor_plan_options *options, double voxel, GError **error);

#endif
