/* What the window shows. All of it belongs to the drawing thread. */
#ifndef HOST_VIEWER_VIEWER_H
#define HOST_VIEWER_VIEWER_H

#include "host/viewer/canvas.h"
#include "host/viewer/fuser.h"
#include "host/viewer/marks.h"
#include "host/viewer/panels.h"
#include "host/viewer/surface.h"
#include "host/viewer/wireframes.h"

typedef struct viewer {
    const fusion *job;
    GLFWwindow *window;
    fuser *worker;
    stance upright;  /* of a map without a scan, or one that is tracked */
    char *scan_name; /* UTF-8 */

    /* From the fuser's latest report. */
    fuser_state state;
    const char *failure;
    map_update *map; /* NULL until the first */

    /* What the user has chosen. */
    orbit eye;
    view_mode mode;
    unsigned shown; /* SHOW_* */
    char *notice;   /* a warning, or what came of the latest key, or NULL */

    bool stale; /* the window shows something else */
    window_size size;
    uint64_t remade_pieces;              /* in the latest update that had any */
    double mesh_seconds, upload_seconds; /* of that update */
    double draw_seconds;                 /* of a recent picture */
    gint64 draw_timed_at;                /* monotonic microseconds */
    double picture_seconds; /* drawing and the wait for the display: the step of a glide */

    canvas picture;
    surface mesh;
    wireframes blocks;
    marks lines;
    panels text;
} viewer;

/* Opens the window and starts fusing. `self` is to be closed whether or not this succeeds. */
bool viewer_open(viewer *self, live_map *live, const viewer_options *options, GError **error);

/* False if fusing had failed. */
bool viewer_close(viewer *self, GError **error);

/* Draws until the window is closed, a deferred signal comes or, with `until_fused`, the last frame
 * is shown. */
bool viewer_run(viewer *self, bool until_fused, GError **error);

/* Sends the camera to where it shows the whole map. */
void viewer_frame_map(viewer *self);

/* Copies what the window is to show now. */
bool viewer_read_picture(viewer *self, image *picture, GError **error);

camera viewer_camera(const viewer *self);
view_mode viewer_mode(const viewer *self); /* the user's, unless that needs colour and has none */

#endif
