#include "host/viewer/options.h"

#include "host/scan/file.h"

#define PURPOSE "Fuse a folder of depth frames and watch the map grow, or give a MAP.svx as SCAN"

static bool find_word(const char *const *words, const char *word, unsigned *index)
{
    for (*index = 0; words[*index]; ++*index) {
        if (g_str_equal(words[*index], word)) {
            return true;
        }
    }
    return false;
}

static bool parse_mode(const char *text, view_mode *mode, GError **error)
{
    static const char *const names[] = {"color", "shaded", "normals", NULL}; /* as view_mode */
    unsigned index = VIEW_COLOR;
    if (text && !find_word(names, text, &index)) {
        return USAGE_FAIL(error, "--view takes color, shaded or normals, not '%s'", text);
    }
    *mode = (view_mode)index;
    return true;
}

static bool parse_shown(const char *text, unsigned *shown, GError **error)
{
    static const char *const names[] = {"blocks", "path", "panels", "keys", NULL}; /* as SHOW_* */
    g_auto(GStrv) words = g_strsplit(text ? text : "path,panels", ",", -1);
    for (char **word = words; *word; word++) {
        unsigned index = 0;
        if (find_word(names, *word, &index)) {
            *shown |= 1U << index;
        } else if (!g_str_equal(*word, "none")) {
            return USAGE_FAIL(error, "--show takes blocks, path, panels, keys or none, not '%s'",
                              *word);
        }
    }
    return true;
}

/* A scan is a folder, so a file is taken for a map. */
static bool recognise_map(fusion_options *options, GError **error)
{
    const char *path = options->scan_path;
    if (g_file_test(path, G_FILE_TEST_IS_DIR) ||
        !(path_has_extension(path, "svx") || g_file_test(path, G_FILE_TEST_EXISTS))) {
        return true;
    }
    if (options->load_path) {
        return USAGE_FAIL(error, "--load goes with the folder of a scan, which %s is not", path);
    }
    options->load_path = g_steal_pointer(&options->scan_path);
    return true;
}

bool viewer_options_parse(viewer_options *options, int argc, char **argv, GError **error)
{
    g_autofree char *size = NULL;
    g_autofree char *mode = NULL;
    g_autofree char *shown = NULL;
    g_autofree char *rate = NULL;
    const GOptionEntry entries[] = {
        {"screenshot", 0, 0, G_OPTION_ARG_FILENAME, &options->files.paths[SCREENSHOT_FILE],
         "After the last frame, save the window and close it", "FILE.png"},
        {"paused", 0, 0, G_OPTION_ARG_NONE, &options->paused, "Wait before the first frame", NULL},
        {"rate", 0, 0, OPTION_TEXT, &rate, "Fuse at most this many frames a second", "N"},
        {"view", 0, 0, OPTION_TEXT, &mode, "How to draw the surface (default color)",
         "color|shaded|normals"},
        {"show", 0, 0, OPTION_TEXT, &shown, "Of blocks,path,panels,keys (default path,panels)",
         "LIST|none"},
        {"size", 0, 0, OPTION_TEXT, &size, "The window's size (default: to suit the screen)",
         "WxH"},
        {0},
    };
    options->fusing = fusion_options_default();
    return map_files_parse(&options->files, &options->fusing, PURPOSE, entries, argc, argv,
                           error) &&
           recognise_map(&options->fusing, error) &&
           map_files_spare_input(&options->files, &options->fusing, error) &&
           option_parse_real("--rate", rate, 0.001, 1e6, &options->rate, error) &&
           parse_mode(mode, &options->mode, error) && parse_shown(shown, &options->shown, error) &&
           (!size || option_parse_size("--size", size, &options->width, &options->height, error));
}

void viewer_options_clear(viewer_options *options)
{
    fusion_options_clear(&options->fusing);
    map_files_clear(&options->files);
}
