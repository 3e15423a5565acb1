/* All that the window says in words. */
#ifndef HOST_VIEWER_CAPTIONS_H
#define HOST_VIEWER_CAPTIONS_H

#include "host/viewer/viewer.h"

/* Gives new markup, as panels_draw takes it, to each panel that is to be seen. */
void captions_write(const viewer *self, char *markup[PLACE_COUNT]);

char *captions_title(const viewer *self);

#endif
