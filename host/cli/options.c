#include "host/cli/options.h"

#include "host/scan/file.h"
#include "host/scan/table.h"

#include <math.h>
#include <string.h>

bool option_parse_real(const char *name, const char *text, double min, double max, double *value,
                       GError **error)
{
    if (text && !(number_parse(text, value) && *value >= min && *value <= max)) {
        return USAGE_FAIL(error, "%s takes a number from %g to %g, not '%s'", name, min, max, text);
    }
    return true;
}

bool option_parse_count(const char *name, const char *text, uint32_t max, uint32_t *value,
                        GError **error)
{
    guint64 number = *value;
    if (text && !g_ascii_string_to_unsigned(text, 10, 1, max, &number, NULL)) {
        return USAGE_FAIL(error, "%s takes a whole number from 1 to %u, not '%s'", name, max, text);
    }
    *value = (uint32_t)number;
    return true;
}

/* As in GNU's tools, K and KiB are 1024 bytes, and KB is 1000. Returns 0 for an unknown unit. */
static double bytes_in(const char *unit)
{
    static const char prefixes[] = "KMGT";
    if (!*unit || g_ascii_strcasecmp(unit, "B") == 0) {
        return 1;
    }
    const char *prefix = strchr(prefixes, g_ascii_toupper(*unit));
    bool decimal = g_ascii_strcasecmp(unit + 1, "B") == 0;
    if (!prefix || !(decimal || !unit[1] || g_ascii_strcasecmp(unit + 1, "iB") == 0)) {
        return 0;
    }
    return pow(decimal ? 1000 : 1024, (double)(prefix - prefixes + 1));
}

bool option_parse_bytes(const char *name, const char *text, uint64_t *value, GError **error)
{
    if (!text) {
        return true;
    }
    size_t length = strspn(text, "0123456789.");
    g_autofree char *digits = g_strndup(text, length);
    double count = 0;
    double bytes = number_parse(digits, &count) ? count * bytes_in(text + length) : 0;
    if (bytes < 1 || bytes >= (double)INT64_MAX) {
        return USAGE_FAIL(error, "%s takes a size such as 512M, 4G, 1.5GiB or 64MB, not '%s'", name,
                          text);
    }
    *value = (uint64_t)round(bytes);
    return true;
}

bool option_parse_size(const char *name, const char *text, uint32_t *width, uint32_t *height,
                       GError **error)
{
    g_auto(GStrv) sides = g_strsplit(text, "x", 0);
    return (g_strv_length(sides) == 2 &&
            option_parse_count(name, sides[0], SVX_MAX_IMAGE_SIDE, width, NULL) &&
            option_parse_count(name, sides[1], SVX_MAX_IMAGE_SIDE, height, NULL)) ||
           USAGE_FAIL(error, "%s takes WIDTHxHEIGHT, each from 1 to %d, not '%s'", name,
                      SVX_MAX_IMAGE_SIDE, text);
}

bool option_check_file_name(const char *name, const char *path, const char *formats, GError **error)
{
    if (!path ||
        !g_regex_match_simple("\\.[a-z][a-z0-9]{1,3}$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
        return true;
    }
    g_auto(GStrv) extensions = g_strsplit(formats, " or ", 0);
    for (char **extension = extensions; *extension; extension++) {
        if (path_has_extension(path, *extension)) {
            return true;
        }
    }
    return USAGE_FAIL(error, "%s writes %s, but '%s' names another format", name, formats, path);
}

bool option_parse_input(char **words, const char *what, char **path, GError **error)
{
    if (!words || !*words[0]) {
        return USAGE_FAIL(error, "name %s", what);
    }
    if (words[1]) {
        return USAGE_FAIL(error, "one input at a time, but '%s' follows '%s'", words[1], words[0]);
    }
    *path = g_strdup(words[0]);
    return true;
}

static bool parse_device(const char *text, common_options *options, GError **error)
{
    guint64 index = 0;
    if (!text || g_str_equal(text, "auto")) {
        options->device = SVX_DEVICE_AUTO;
    } else if (g_str_equal(text, "cpu")) {
        options->device = SVX_DEVICE_CPU;
    } else if (g_str_equal(text, "cuda") ||
               (g_str_has_prefix(text, "cuda:") &&
                g_ascii_string_to_unsigned(text + strlen("cuda:"), 10, 0, INT32_MAX, &index,
                                           NULL))) {
        options->device = SVX_DEVICE_CUDA;
        options->cuda_index = (uint32_t)index;
    } else {
        return USAGE_FAIL(error, "--device takes auto, cpu, cuda or cuda:N, not '%s'", text);
    }
    return true;
}

bool options_parse(common_options *options, const char *purpose, const GOptionEntry *const *lists,
                   int argc, char **argv, GError **error)
{
    g_autofree char *device = NULL;
    g_autofree char *threads = NULL;
    const GOptionEntry entries[] = {
        {"device", 0, 0, OPTION_TEXT, &device, "Where to work (default auto)", "auto|cpu|cuda[:N]"},
        {"threads", 0, 0, OPTION_TEXT, &threads, "CPU threads (default: one a core)", "N"},
        {"plugin", 0, 0, OPTION_TEXT, &options->plugin_path, "Another build of libslabvox.so",
         "FILE"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options->json, "Print the result as one JSON object",
         NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, purpose);
    for (; *lists; lists++) {
        g_option_context_add_main_entries(context, *lists, NULL);
    }
    g_option_context_add_main_entries(context, entries, NULL);
    return g_option_context_parse(context, &argc, &argv, error) &&
           (argc < 2 || USAGE_FAIL(error, "unexpected argument '%s'", argv[1])) &&
           option_parse_count("--threads", threads, SVX_MAX_THREADS, &options->threads, error) &&
           parse_device(device, options, error);
}

void common_options_clear(common_options *options)
{
    g_clear_pointer(&options->plugin_path, g_free);
}
