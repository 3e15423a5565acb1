/* A shaded picture of a map, made by the plugin's raycast alone. */
#ifndef HOST_CLI_PREVIEW_H
#define HOST_CLI_PREVIEW_H

#include "host/cli/fusion.h"

/* Fills `picture`, which has its size set, with an upright view that frames the map's `mesh`. */
bool preview_render(const fusion *job, svx_map *map, const svx_mesh *mesh, image *picture,
                    GError **error);

#endif
