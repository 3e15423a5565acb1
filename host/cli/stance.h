/* How a map stands in its world. */
#ifndef HOST_CLI_STANCE_H
#define HOST_CLI_STANCE_H

#include "slabvox.h"

typedef struct stance {
    float up[3];      /* of unit length */
    float heading[3]; /* level: the way in which it was mostly seen. Any length; zero if none */
} stance;

/* For a map without poses, from the normals of its mesh or its points in host memory. */
stance stance_guess(const svx_mesh *surface);

/* Tilts a rough stance onto the floors and table tops of that mesh, if it has any. */
stance stance_level(stance rough, const svx_mesh *surface);

#endif
