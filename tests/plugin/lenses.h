/* Lenses of every model, from the mild to those that see too much. */
#ifndef TESTS_PLUGIN_LENSES_H
#define TESTS_PLUGIN_LENSES_H

#include "tests/plugin/views.h"

typedef struct sample_lens {
    const char *name;
    svx_lens lens;
    double focal; /* image widths */
    double reach; /* degrees off the axis at which it folds back or is cut off */
} sample_lens;

enum { LENS_COUNT = 8, FIRST_CUT_LENS = 5 /* from here on, the image is wider than the reach */ };
extern const sample_lens sample_lenses[LENS_COUNT];

/* Of 4:3, at the origin, with unequal focal lengths and its centre off the middle. */
scene_camera camera_with(const sample_lens *glass, uint32_t width);

/* Sees the sample room, from one of LENS_COUNT places. */
view *view_of_room(scene_camera camera, uint32_t place);

double degrees_off_axis(vec3 local);

#endif
