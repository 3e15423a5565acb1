/* Everything that a viewer can get from a map, compared between two maps. */
#ifndef TESTS_PLUGIN_OUTPUTS_H
#define TESTS_PLUGIN_OUTPUTS_H

#include "tests/plugin/buffers.h"

/* A map from take_step, and what its viewer has seen of it. */
typedef struct followed_map {
    svx_map *map;
    placement place;
    svx_revision since;
} followed_map;

/* Compares every bit, and brings `since` up to date. `number` picks the camera and min_weight. */
void assert_outputs_equal(followed_map *a, followed_map *b, uint32_t number);

#endif
