/* The command line of a program that fuses one scan, or works on saved maps. */
#ifndef HOST_CLI_FUSION_OPTIONS_H
#define HOST_CLI_FUSION_OPTIONS_H

#include "host/cli/options.h"
#include "host/scan/scan.h"

#define DEFAULT_MIN_DEPTH 0.1 /* metres */

typedef struct fusion_options {
    common_options common;
    char *scan_path; /* NULL for a saved map alone */
    char *load_path; /* NULL to start from an empty map */
    gboolean remove; /* the frames leave the map */
    slice frames;
    scan_overrides overrides; /* its texts belong to the options */
    svx_map_desc map;         /* zero where the options say nothing */
    double min_depth;         /* metres; for a point cloud, along the ray */
    double max_depth;         /* likewise; 0: the sensor's */
    svx_weighting weighting;
    uint32_t min_weight;
} fusion_options;

fusion_options fusion_options_default(void);

/* What `options` holds on entry are the defaults. `extra` lists the subcommand's own options. */
bool fusion_options_parse(fusion_options *options, const char *purpose, const GOptionEntry *extra,
                          int argc, char **argv, GError **error);

/* The same for a program that takes maps and no scan, of whose options only those for the device
 * and the budget apply. `operands` is for --help. `paths` gets at least one. */
bool fusion_options_parse_maps(fusion_options *options, const char *purpose, const char *operands,
                               const GOptionEntry *extra, char ***paths, int argc, char **argv,
                               GError **error);

/* The same for one map, which becomes load_path. */
bool fusion_options_parse_map(fusion_options *options, const char *purpose,
                              const GOptionEntry *extra, int argc, char **argv, GError **error);

/* The value of --weighting. */
const char *weighting_name(svx_weighting weighting);

void fusion_options_clear(fusion_options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fusion_options, fusion_options_clear)

#endif
