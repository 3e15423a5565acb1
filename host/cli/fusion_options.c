#include "host/cli/fusion_options.h"

/* Values as typed. */
typedef struct option_texts {
    char *voxel, *truncation, *min_depth, *max_depth, *depth_scale, *weighting, *min_weight,
        *frames, *max_weight;
    char **scans;
} option_texts;

fusion_options fusion_options_default(void)
{
    return (fusion_options){
        .frames = SLICE_ALL,
        .map = {.struct_size = sizeof(svx_map_desc)},
        .min_depth = DEFAULT_MIN_DEPTH,
        .min_weight = 1,
    };
}

void fusion_options_clear(fusion_options *options)
{
    g_clear_pointer(&options->scan_path, g_free);
    g_clear_pointer(&options->load_path, g_free);
    g_free((char *)g_steal_pointer(&options->overrides.intrinsics));
    g_free((char *)g_steal_pointer(&options->overrides.poses));
    common_options_clear(&options->common);
}

static bool parse_frames(const char *text, slice *frames, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return !text || slice_parse(text, frames, &cause) ||
           USAGE_FAIL(error, "--frames: %s", cause->message);
}

const char *weighting_name(svx_weighting weighting)
{
    static const char *const names[] = {[SVX_WEIGHTING_UNIFORM] = "uniform",
                                        [SVX_WEIGHTING_DISTANCE] = "distance",
                                        [SVX_WEIGHTING_ANGLE] = "angle"};
    return names[weighting];
}

static bool parse_weighting(const char *text, svx_weighting *weighting, GError **error)
{
    for (svx_weighting known = 0; text && known <= SVX_WEIGHTING_ANGLE; known++) {
        if (g_str_equal(text, weighting_name(known))) {
            *weighting = known;
            return true;
        }
    }
    return !text ||
           USAGE_FAIL(error, "--weighting takes uniform, distance or angle, not '%s'", text);
}

/* No range includes zero, which the plugin would take for its default. */
static bool parse_texts(const option_texts *texts, fusion_options *options, GError **error)
{
    svx_map_desc *map = &options->map;
    return option_parse_real("--voxel", texts->voxel, 0.0001, 100, &map->voxel_size, error) &&
           option_parse_real("--truncation", texts->truncation, 1, 32, &map->truncation, error) &&
           option_parse_real("--min-depth", texts->min_depth, 0.001, 100000, &options->min_depth,
                             error) &&
           option_parse_real("--max-depth", texts->max_depth, 0.001, 100000, &options->max_depth,
                             error) &&
           option_parse_real("--depth-scale", texts->depth_scale, 0.001, 1e9,
                             &options->overrides.depth_scale, error) &&
           option_parse_count("--min-weight", texts->min_weight, SVX_MAX_WEIGHT,
                              &options->min_weight, error) &&
           option_parse_count("--max-weight", texts->max_weight, SVX_MAX_WEIGHT, &map->max_weight,
                              error) &&
           parse_weighting(texts->weighting, &options->weighting, error) &&
           parse_frames(texts->frames, &options->frames, error) &&
           option_parse_input(texts->scans, "the folder of a scan", &options->scan_path, error);
}

/* Adds the options that say where a map lives. */
static bool parse_with_limits(fusion_options *options, const char *purpose, const GOptionEntry *own,
                              const GOptionEntry *extra, int argc, char **argv, GError **error)
{
    g_autofree char *budget = NULL;
    const GOptionEntry limits[] = {
        {"budget", 0, 0, OPTION_TEXT, &budget,
         "The device's memory for voxels, such as 512M or 4G; the rest is paged", "SIZE"},
        {0},
    };
    svx_map_desc *map = &options->map;
    const GOptionEntry none[] = {{0}};
    if (!options_parse(&options->common, purpose, OPTION_LISTS(own, extra ? extra : none, limits),
                       argc, argv, error)) {
        return false;
    }
    map->device = options->common.device;
    map->cuda_index = options->common.cuda_index;
    map->threads = options->common.threads;
    return option_parse_bytes("--budget", budget, &map->budget_bytes, error);
}

bool fusion_options_parse(fusion_options *options, const char *purpose, const GOptionEntry *extra,
                          int argc, char **argv, GError **error)
{
    g_autofree char *max_depth_help =
        options->max_depth > 0
            ? g_strdup_printf("Use depth up to this (default %g)", options->max_depth)
            : g_strdup("Use depth up to this (default: to suit the sensor)");
    g_autofree char *min_weight_help =
        g_strdup_printf("Mesh only voxels with this weight (default %u)", options->min_weight);
    option_texts texts = {0};
    scan_overrides *overrides = &options->overrides;
    gboolean inverted = FALSE;
    gboolean opengl_axes = FALSE;
    gboolean carve = FALSE;
    const GOptionEntry entries[] = {
        {"voxel", 0, 0, OPTION_TEXT, &texts.voxel,
         "Voxel size in metres (default: to suit the sensor)", "M"},
        {"truncation", 0, 0, OPTION_TEXT, &texts.truncation, "Truncation distance (default 4)",
         "VOXELS"},
        {"min-depth", 0, 0, OPTION_TEXT, &texts.min_depth,
         "Use depth from this (default " G_STRINGIFY(DEFAULT_MIN_DEPTH) ")", "M"},
        {"max-depth", 0, 0, OPTION_TEXT, &texts.max_depth, max_depth_help, "M"},
        {"weighting", 0, 0, OPTION_TEXT, &texts.weighting,
         "What an observation weighs (default uniform)", "uniform|distance|angle"},
        {"min-weight", 0, 0, OPTION_TEXT, &texts.min_weight, min_weight_help, "N"},
        {"max-weight", 0, 0, OPTION_TEXT, &texts.max_weight,
         "Cap each voxel's weight, so that it follows a change", "N"},
        {"carve", 0, 0, G_OPTION_ARG_NONE, &carve, "Wear away surfaces that frames see through",
         NULL},
        {"frames", 0, 0, OPTION_TEXT, &texts.frames, "A Python slice of the sorted frames",
         "START:STOP:STEP"},
        {"intrinsics", 0, 0, OPTION_TEXT, &overrides->intrinsics,
         "The depth camera, in place of the scan's", "FX,FY,CX,CY|FILE"},
        {"poses", 0, 0, OPTION_TEXT, &overrides->poses, "The poses, in place of the scan's",
         "FILE|FOLDER"},
        {"depth-scale", 0, 0, OPTION_TEXT, &texts.depth_scale,
         "Depth units in a metre (default: the layout's)", "UNITS_PER_M"},
        {"invert-poses", 0, 0, G_OPTION_ARG_NONE, &inverted, "The poses are world-to-camera", NULL},
        {"opengl-axes", 0, 0, G_OPTION_ARG_NONE, &opengl_axes,
         "The poses' camera has y up and looks along -z", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &texts.scans, NULL, "SCAN"},
        {0},
    };
    bool parsed = parse_with_limits(options, purpose, entries, extra, argc, argv, error) &&
                  parse_texts(&texts, options, error);
    overrides->convention = (pose_convention){.inverted = inverted, .opengl_axes = opengl_axes};
    options->map.flags |= carve ? SVX_MAP_CARVE : 0;
    char *owned[] = {texts.voxel,      texts.truncation,  texts.min_depth,
                     texts.max_depth,  texts.depth_scale, texts.weighting,
                     texts.min_weight, texts.frames,      texts.max_weight};
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++) {
        g_free(owned[i]);
    }
    g_strfreev(texts.scans);
    return parsed;
}

bool fusion_options_parse_maps(fusion_options *options, const char *purpose, const char *operands,
                               const GOptionEntry *extra, char ***paths, int argc, char **argv,
                               GError **error)
{
    const GOptionEntry entries[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)paths, NULL, operands},
        {0},
    };
    return parse_with_limits(options, purpose, entries, extra, argc, argv, error) &&
           (*paths || USAGE_FAIL(error, "name a saved map"));
}

bool fusion_options_parse_map(fusion_options *options, const char *purpose,
                              const GOptionEntry *extra, int argc, char **argv, GError **error)
{
    g_auto(GStrv) paths = NULL;
    return fusion_options_parse_maps(options, purpose, "MAP", extra, &paths, argc, argv, error) &&
           option_parse_input(paths, "a saved map", &options->load_path, error);
}
