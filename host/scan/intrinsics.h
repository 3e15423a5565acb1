/* A camera's calibration, which holds for one size of image. */
#ifndef HOST_SCAN_INTRINSICS_H
#define HOST_SCAN_INTRINSICS_H

#include "slabvox.h"

typedef struct image_size {
    uint32_t width, height; /* pixels */
} image_size;

typedef struct intrinsics {
    double fx, fy, cx, cy; /* pixels, whose centres are at whole coordinates */
    image_size size;       /* that these are for; zero if it is the size of the images */
    svx_lens lens;
} intrinsics;

#endif
