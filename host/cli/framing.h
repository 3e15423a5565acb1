/* Which way is up in a scan, and a view that shows its map whole and upright. */
#ifndef HOST_CLI_FRAMING_H
#define HOST_CLI_FRAMING_H

#include "host/cli/stance.h"
#include "host/scan/scan.h"

#define FRAMING_FOV (G_PI / 5) /* radians, from the top of the picture to its bottom */

/* A camera without roll. Its floats count from the map's origin. */
typedef struct framing {
    float eye[3];    /* metres */
    float target[3]; /* metres: in the middle of the picture, as far away as the map's middle */
    float up[3];     /* the scan's, of unit length */
    double origin[3];
} framing;

/* Up is as the layout tells, or else guessed from the poses, for a LiDAR that stood upright or a
 * camera that was held level from side to side. The heading is the way that it mostly faced. */
stance framing_stance(const scan *source);

/* A three-quarter view from above, on the side from which the scan was taken, that the points
 * (F32X3) or blocks (I32X3 keys) of `array` just fit into. A few that lie far from the rest are
 * left out. It is unpadded and in host memory; if empty, the view is of what lies ahead of the
 * first camera. `aspect` is the picture's width over its height. */
framing framing_of_scan(const scan *source, const svx_array *array, const svx_map_desc *map,
                        double aspect);

/* The same for points or keys of a map without a scan. If there are none, the view is of the
 * origin. */
framing framing_of_map(const stance *upright, const svx_array *array, const svx_map_desc *map,
                       double aspect);

svx_camera framing_camera(const framing *view, uint32_t width, uint32_t height);

#endif
