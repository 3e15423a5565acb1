/* The viewer's own options, beside those of `slabvox fuse`. */
#ifndef HOST_VIEWER_OPTIONS_H
#define HOST_VIEWER_OPTIONS_H

#include "host/cli/map_file_options.h"

typedef enum view_mode { VIEW_COLOR, VIEW_SHADED, VIEW_NORMALS } view_mode;

enum { SHOW_BLOCKS = 1, SHOW_PATH = 2, SHOW_PANELS = 4, SHOW_KEYS = 8 };

typedef struct viewer_options {
    fusion_options fusing;
    map_files files;
    uint32_t width, height; /* of the window, before the monitor's scale; 0: to suit the screen */
    view_mode mode;
    unsigned shown; /* SHOW_* */
    gboolean paused;
    double rate; /* the most frames a second; 0 for no limit */
} viewer_options;

/* `options` starts zeroed. */
bool viewer_options_parse(viewer_options *options, int argc, char **argv, GError **error);

void viewer_options_clear(viewer_options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(viewer_options, viewer_options_clear)

#endif
