/* What the keys and the mouse do. */
#ifndef HOST_VIEWER_CONTROLS_H
#define HOST_VIEWER_CONTROLS_H

#include "host/viewer/viewer.h"

typedef enum gesture { NO_GESTURE, CLICKING, ORBITING, PANNING } gesture;

typedef struct controls {
    viewer *target;
    gesture current;
    int button;       /* that of the gesture */
    vec2s pointer;    /* as a spot of the picture; see orbit.h */
    vec2s grip;       /* where the gesture began, or last moved the camera */
    bool key_repeats; /* the character that comes next is from a key held down */
} controls;

/* `self` must last as long as the viewer runs. */
void controls_attach(controls *self, viewer *target);

#endif
