#include "host/scan/intrinsics.h"

#include <math.h>

#define MAX_OFF_CENTRE 0.1 /* of an image's side */

bool intrinsics_from_list(const double values[4], intrinsics *camera, GError **error)
{
    *camera = (intrinsics){.fx = values[0], .fy = values[1], .cx = values[2], .cy = values[3]};
    return (camera->fx != 0 && camera->fy != 0) || HOST_FAIL(error, "the focal length is zero");
}

bool intrinsics_from_matrix(const double *values, unsigned row_step, unsigned column_step,
                            intrinsics *camera, unsigned *misfit, GError **error)
{
    const double list[4] = {values[0], values[row_step + column_step], values[2 * column_step],
                            values[row_step + 2 * column_step]};
    const double pinhole[9] = {list[0], 0, list[2], 0, list[1], list[3], 0, 0, 1};
    unsigned unwanted = 0;
    misfit = misfit ? misfit : &unwanted;
    for (unsigned i = 0; i < 9; i++) {
        *misfit = i / 3 * row_step + i % 3 * column_step;
        if (values[*misfit] != pinhole[i]) {
            return HOST_FAIL(error,
                             "%g does not fit the rows 'fx 0 cx', '0 fy cy', '0 0 1'; is the "
                             "matrix transposed or skewed?",
                             values[*misfit]);
        }
    }
    *misfit = list[0] == 0 ? 0 : row_step + column_step;
    return intrinsics_from_list(list, camera, error);
}

bool intrinsics_suit(const intrinsics *camera, image_size size)
{
    return fabs(camera->cx + 0.5 - size.width / 2.0) < MAX_OFF_CENTRE * size.width &&
           fabs(camera->cy + 0.5 - size.height / 2.0) < MAX_OFF_CENTRE * size.height;
}

void intrinsics_settle_size(intrinsics *camera, image_size actual, image_size usual)
{
    if (camera->size.width == 0) {
        const bool resized = !intrinsics_suit(camera, actual) && intrinsics_suit(camera, usual);
        camera->size = resized ? usual : actual;
    }
}

/* The image's corner stays put, and it lies half a pixel from the first pixel's centre. */
intrinsics intrinsics_resized(const intrinsics *camera, image_size size)
{
    intrinsics result = *camera;
    result.size = size;
    if (camera->size.width > 0 && !same_size(camera->size, size)) {
        const double across = (double)size.width / camera->size.width;
        const double down = (double)size.height / camera->size.height;
        result.fx *= across;
        result.fy *= down;
        result.cx = (camera->cx + 0.5) * across - 0.5;
        result.cy = (camera->cy + 0.5) * down - 0.5;
    }
    return result;
}

bool intrinsics_equal(const intrinsics *a, const intrinsics *b)
{
    bool equal = a->fx == b->fx && a->fy == b->fy && a->cx == b->cx && a->cy == b->cy &&
                 same_size(a->size, b->size) && a->lens.model == b->lens.model;
    for (size_t i = 0; i < G_N_ELEMENTS(a->lens.coefficients); i++) {
        equal &= a->lens.coefficients[i] == b->lens.coefficients[i];
    }
    return equal;
}
