/* A camera that circles a target without rolling, and glides to where it is sent. */
#ifndef HOST_VIEWER_ORBIT_H
#define HOST_VIEWER_ORBIT_H

#include "host/cli/framing.h"

#include <cglm/struct.h>

typedef struct viewpoint {
    vec3s target;     /* metres */
    float distance;   /* metres */
    float yaw, pitch; /* of the eye, seen from the target; radians */
} viewpoint;

typedef struct orbit {
    mat3s upright;         /* columns: right, up and back in the first view, if that were level */
    float voxel_size;      /* metres; it sets the limits of zooming */
    float framed_distance; /* metres, of the latest framing */
    viewpoint start, shown, goal;
    float glided;    /* the share of the time from start to goal that has passed */
    bool user_moved; /* since the view was last framed */
} orbit;

/* What drawing needs. Clip space is reached from the eye, since far from the world's origin a
 * matrix of floats would make the picture shake. */
typedef struct camera {
    vec3s eye;             /* metres */
    vec3s right, up, back; /* the picture's axes, in the world */
    float near;            /* metres */
    mat3s upright;         /* the orbit's */
    mat4s offset_to_clip;  /* of a position less the eye's */
} camera;

orbit orbit_make(const framing *view, double voxel_size);

/* These set the goal. `spot` and `shift` are in heights of the picture, from its middle, with y up.
 * Zooming keeps the spot in place; a factor below 1 comes closer. */
void orbit_frame(orbit *self, const framing *view);
void orbit_turn(orbit *self, float yaw, float pitch);
void orbit_pan(orbit *self, vec2s shift);
void orbit_zoom(orbit *self, float factor, vec2s spot);
void orbit_center(orbit *self, vec3s target);

/* Lets time pass; INFINITY reaches the goal at once. */
void orbit_advance(orbit *self, float seconds);
bool orbit_is_gliding(const orbit *self);

/* `aspect` is the picture's width over its height. */
camera orbit_camera(const orbit *self, float aspect);

/* From the eye to a spot of the picture, at a depth of 1. */
vec3s camera_direction(const camera *view, vec2s spot);

/* In metres, at that depth. */
float picture_height_at(float depth);

#endif
