/* Boxes of text over the picture. Pango sets each into a texture, again only when it changes. */
#ifndef HOST_VIEWER_PANELS_H
#define HOST_VIEWER_PANELS_H

#include "host/viewer/shader.h"

#include <pango/pango.h>

typedef enum panel_place {
    STATUS_PANEL,
    VOXEL_PANEL,
    KEYS_PANEL,
    MESSAGE_PANEL,
    PLACE_COUNT
} panel_place;

typedef struct panel {
    char *markup;
    int width, height; /* pixels */
    GLuint texture;
} panel;

typedef struct panels {
    GLuint program, empty_array;
    PangoContext *fonts;
    window_size size; /* that the textures were made for */
    panel at[PLACE_COUNT];
} panels;

bool panels_open(panels *self, GError **error);
void panels_close(panels *self);

/* Takes over the strings, which are Pango's markup, or NULL for no panel. A tab starts a second
 * column. */
void panels_draw(panels *self, char *markup[PLACE_COUNT], window_size size);

#endif
