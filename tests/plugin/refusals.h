/* The map of the suites that make bad calls, none of which may change it. */
#ifndef TESTS_PLUGIN_REFUSALS_H
#define TESTS_PLUGIN_REFUSALS_H

#include "tests/plugin/views.h"

extern svx_map *map; /* of one frame */
extern view *wall;   /* that frame */

#define ON_A_MAP(test) cmocka_unit_test_setup_teardown(test, make_map, check_map_is_unchanged)
int make_map(void **state);
int check_map_is_unchanged(void **state);

#endif
