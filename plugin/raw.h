/* Raw views of a map's buffers, which hold off the calls that would change them. */
#ifndef PLUGIN_RAW_H
#define PLUGIN_RAW_H

#include "slabvox.h"

#include <stdbool.h>

/* Starts zeroed. */
typedef struct raw_views {
    struct raw_view *first;
    uint32_t waiting_writers;
    bool map_destroyed; /* the last view to go frees the grid */
} raw_views;

/* Within a call that will change the map: lets other calls go first until no view is left. */
bool map_await_views(svx_map *map);

#endif
