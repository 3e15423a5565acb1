/* A camera's calibration, which holds for one size of image. */
#ifndef HOST_SCAN_INTRINSICS_H
#define HOST_SCAN_INTRINSICS_H

#include "host/scan/error.h"
#include "slabvox.h"

typedef struct image_size {
    uint32_t width, height; /* pixels */
} image_size;

typedef struct intrinsics {
    double fx, fy, cx, cy; /* pixels, whose centres are at whole coordinates */
    image_size size;       /* that these are for; zero if it is the size of the images */
    svx_lens lens;
} intrinsics;

/* From fx, fy, cx and cy. */
bool intrinsics_from_list(const double values[4], intrinsics *camera, GError **error);

/* From a pinhole matrix whose rows and columns are so many values apart. On failure `misfit`, which
 * may be NULL, gets the index of the value at fault. */
bool intrinsics_from_matrix(const double *values, unsigned row_step, unsigned column_step,
                            intrinsics *camera, unsigned *misfit, GError **error);

/* Whether the principal point is about in the middle of such an image. */
bool intrinsics_suit(const intrinsics *camera, image_size size);

/* Files seldom state the size, and exporters resize images without touching the intrinsics. So an
 * unknown size becomes the images' actual one, unless only the camera's usual one suits. */
void intrinsics_settle_size(intrinsics *camera, image_size actual, image_size usual);

/* For the same view in an image of another size. */
intrinsics intrinsics_resized(const intrinsics *camera, image_size size);

bool intrinsics_equal(const intrinsics *a, const intrinsics *b);

static inline bool same_size(image_size a, image_size b)
{
    return a.width == b.width && a.height == b.height;
}

#endif
