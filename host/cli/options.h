/* What the command lines of all subcommands share. Errors are of domain G_OPTION_ERROR. */
#ifndef HOST_CLI_OPTIONS_H
#define HOST_CLI_OPTIONS_H

#include "host/scan/error.h"
#include "slabvox.h"

#define USAGE_FAIL(error, ...)                                                                     \
    (g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, __VA_ARGS__), false)

/* Values are collected as file names, which GLib passes on without conversion. */
#define OPTION_TEXT G_OPTION_ARG_FILENAME

#define OPTION_LISTS(...) ((const GOptionEntry *const[]){__VA_ARGS__, NULL})

/* Starts zeroed. */
typedef struct common_options {
    char *plugin_path; /* NULL: the plugin that came with this program */
    svx_device device;
    uint32_t cuda_index;
    uint32_t threads; /* 0: one a core */
    gboolean json;
} common_options;

/* `lists`, made by OPTION_LISTS, are the subcommand's own options. --help prints and exits. */
bool options_parse(common_options *options, const char *purpose, const GOptionEntry *const *lists,
                   int argc, char **argv, GError **error);

void common_options_clear(common_options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(common_options, common_options_clear)

/* Both leave the value alone if `text` is NULL. A count is a whole number from 1 to `max`. */
bool option_parse_count(const char *name, const char *text, uint32_t max, uint32_t *value,
                        GError **error);
bool option_parse_real(const char *name, const char *text, double min, double max, double *value,
                       GError **error);

/* Bytes, such as 4096, 512M, 1.5GiB or 64MB. Leaves the value alone if `text` is NULL. */
bool option_parse_bytes(const char *name, const char *text, uint64_t *value, GError **error);

/* WIDTHxHEIGHT, each from 1 to SVX_MAX_IMAGE_SIDE. */
bool option_parse_size(const char *name, const char *text, uint32_t *width, uint32_t *height,
                       GError **error);

/* Refuses an extension other than those in `formats`, such as "PLY or GLB", since the file would
 * only fail in a later program. A name without one, such as /dev/stdout, passes, as does NULL. */
bool option_check_file_name(const char *name, const char *path, const char *formats,
                            GError **error);

/* Copies the only one of `words`, those that follow no option. `what` says what it should name. */
bool option_parse_input(char **words, const char *what, char **path, GError **error);

#endif
