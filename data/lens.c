/* Both models distort a point of a plane. A fisheye's lies at the ray's angle from the centre; the
 * other's at that angle's tangent. */
#include "data/lens.h"

static lens_point distort(const svx_lens *lens, lens_point at)
{
    const double *k = lens->coefficients;
    double r2 = at.x * at.x + at.y * at.y;
    if (lens->model == SVX_LENS_FISHEYE) {
        double scale = 1 + r2 * (k[0] + r2 * (k[1] + r2 * (k[2] + r2 * k[3])));
        return (lens_point){at.x * scale, at.y * scale};
    }
    double scale =
        (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
    return (lens_point){at.x * scale + 2 * k[2] * at.x * at.y + k[3] * (r2 + 2 * at.x * at.x),
                        at.y * scale + 2 * k[3] * at.x * at.y + k[2] * (r2 + 2 * at.y * at.y)};
}

lens_point lens_project(const svx_lens *lens, vec3 point)
{
    double radius = hypot(point.x, point.y);
    bool by_angle = lens->model == SVX_LENS_FISHEYE && radius > 0;
    double scale = by_angle ? atan2(radius, point.z) / radius : 1 / point.z;
    return distort(lens, (lens_point){point.x * scale, point.y * scale});
}

/* Newton's method, from the centre in steps that are too short to jump over a fold. */
static bool undistort(const svx_lens *lens, lens_point seen, lens_point *at)
{
    const double nudge = 1e-7;
    const double max_step = 0.25;
    *at = (lens_point){0};
    for (int round = 0; round < 64; round++) {
        lens_point here = distort(lens, *at);
        lens_point right = distort(lens, (lens_point){at->x + nudge, at->y});
        lens_point below = distort(lens, (lens_point){at->x, at->y + nudge});
        lens_point by_x = {right.x - here.x, right.y - here.y};
        lens_point by_y = {below.x - here.x, below.y - here.y};
        double determinant = by_x.x * by_y.y - by_x.y * by_y.x;
        if (!(determinant > 0)) {
            return false;
        }
        lens_point miss = {seen.x - here.x, seen.y - here.y};
        lens_point step = {(miss.x * by_y.y - miss.y * by_y.x) * nudge / determinant,
                           (miss.y * by_x.x - miss.x * by_x.y) * nudge / determinant};
        double length = sqrt(step.x * step.x + step.y * step.y);
        double share = length > max_step ? max_step / length : 1;
        *at = (lens_point){at->x + share * step.x, at->y + share * step.y};
        if (length < 1e-7) {
            return true;
        }
    }
    return false;
}

bool lens_find_ray(const svx_lens *lens, lens_point seen, vec3 *ray)
{
    lens_point at = seen;
    bool found = lens->model == SVX_LENS_PINHOLE || undistort(lens, seen, &at);
    *ray = (vec3){at.x, at.y, 1};
    if (lens->model == SVX_LENS_FISHEYE && (at.x != 0 || at.y != 0)) {
        double angle = hypot(at.x, at.y);
        *ray = (vec3){at.x * sin(angle) / angle, at.y * sin(angle) / angle, cos(angle)};
    }
    return found;
}
