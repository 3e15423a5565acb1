/* Between a pixel and its ray. A ray is (x, y, 1) in the camera's frame, and an image position is
 * in pixels from the image's corner. */
#ifndef VOXELGRID_LENS_H
#define VOXELGRID_LENS_H

#include "hashcore/lanes.h"

typedef enum vg_lens_model { VG_PINHOLE, VG_RADTAN, VG_FISHEYE } vg_lens_model;

enum { VG_LENS_COEFFICIENTS = 8 };

#define VG_NO_RAY 16.0F /* in place of x and y: beyond every ray, yet harmless in arithmetic */

typedef struct vg_xy {
    alignas(8) float x;
    float y;
} vg_xy;

typedef struct vg_lens {
    vg_lens_model model;
    float max_squared; /* of x * x + y * y; further out, the model does not hold */
    vg_xy focal, centre;
    float k[VG_LENS_COEFFICIENTS]; /* in OpenCV's order */
} vg_lens;

/* atan(r) / r, from r * r, to within 5e-7 for r up to 8. The angle is halved, and the rest is a
 * least-squares polynomial. */
HC_ANYWHERE float vg_angle_per_tangent(float squared)
{
    const float halving = 1.0F / (1.0F + sqrtf(1.0F + squared));
    const float t = squared * halving * halving;
    const float tail =
        -0.138197394F + t * (0.0918450818F + t * (-0.0457674359F + t * 0.0114511301F));
    return 2.0F * halving * (0.999999796F + t * (-0.333306993F + t * (0.199435832F + t * tail)));
}

/* Call with a constant `model`, which is the lens's, where a loop should be widened. */
HC_ANYWHERE vg_xy vg_distort(const vg_lens *lens, vg_lens_model model, vg_xy ray)
{
    const float *k = lens->k;
    const float r2 = ray.x * ray.x + ray.y * ray.y;
    vg_xy bent = ray;
    if (model == VG_RADTAN) {
        const float scale = (1.0F + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) /
                            (1.0F + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
        const float cross = 2.0F * ray.x * ray.y;
        bent.x = ray.x * scale + k[2] * cross + k[3] * (r2 + 2.0F * ray.x * ray.x);
        bent.y = ray.y * scale + k[3] * cross + k[2] * (r2 + 2.0F * ray.y * ray.y);
    } else if (model == VG_FISHEYE) {
        const float shrink = vg_angle_per_tangent(r2);
        const float a2 = r2 * shrink * shrink;
        const float scale = shrink * (1.0F + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
        bent.x = ray.x * scale;
        bent.y = ray.y * scale;
    }
    return bent;
}

HC_FN bool vg_lens_holds(const vg_lens *lens, vg_xy ray)
{
    return ray.x * ray.x + ray.y * ray.y <= lens->max_squared;
}

HC_FN vg_xy vg_to_image(const vg_lens *lens, vg_lens_model model, vg_xy ray)
{
    const vg_xy bent = vg_distort(lens, model, ray);
    const vg_xy place = {bent.x * lens->focal.x + lens->centre.x,
                         bent.y * lens->focal.y + lens->centre.y};
    return place;
}

/* The ray of an image position, were there no distortion. */
HC_FN vg_xy vg_straight_ray(const vg_lens *lens, float u, float v)
{
    const vg_xy ray = {(u - lens->centre.x) / lens->focal.x, (v - lens->centre.y) / lens->focal.y};
    return ray;
}

/* One turn of Newton's method towards the ray that is bent to `goal`. It stays where the lens
 * holds. */
HC_FN vg_xy vg_improve_ray(const vg_lens *lens, vg_lens_model model, vg_xy goal, vg_xy ray)
{
    const float nudge = -(1.0F / 1024) * (1.0F + fabsf(ray.x) + fabsf(ray.y));
    const vg_xy rays[2] = {{ray.x + nudge, ray.y}, {ray.x, ray.y + nudge}};
    const vg_xy at = vg_distort(lens, model, ray);
    const vg_xy by_x = vg_distort(lens, model, rays[0]);
    const vg_xy by_y = vg_distort(lens, model, rays[1]);
    const float area = (by_x.x - at.x) * (by_y.y - at.y) - (by_x.y - at.y) * (by_y.x - at.x);
    const float scale = nudge / hc_max(area, 1e-14F);
    const vg_xy miss = {goal.x - at.x, goal.y - at.y};
    const vg_xy next = {ray.x + scale * (miss.x * (by_y.y - at.y) - miss.y * (by_y.x - at.x)),
                        ray.y + scale * (miss.y * (by_x.x - at.x) - miss.x * (by_x.y - at.y))};
    /* A step that leaves the lens goes half the way to its rim instead. */
    const float reached = sqrtf(next.x * next.x + next.y * next.y);
    const float allowed = 0.5F * (sqrtf(ray.x * ray.x + ray.y * ray.y) + sqrtf(lens->max_squared));
    const float shortening = hc_min(allowed / hc_max(reached, 1e-9F), 1.0F);
    const vg_xy kept = {next.x * shortening, next.y * shortening};
    return kept;
}

enum { VG_NEWTON_TURNS = 12 }; /* from the axis, enough for a fisheye's rim */

/* `ray` after those turns, or VG_NO_RAY if it does not lead to `goal`. */
HC_FN vg_xy vg_confirm_ray(const vg_lens *lens, vg_lens_model model, vg_xy goal, vg_xy ray)
{
    const vg_xy at = vg_distort(lens, model, ray);
    const float miss =
        fabsf((at.x - goal.x) * lens->focal.x) + fabsf((at.y - goal.y) * lens->focal.y);
    const bool found = miss < 0.05F; /* pixels */
    const vg_xy confirmed = {found ? ray.x : VG_NO_RAY, found ? ray.y : VG_NO_RAY};
    return confirmed;
}

/* Finds the rays of the lanes' image positions, which are given in their place. */
HC_FN void vg_undistort(const vg_lens *lens, vg_lens_model model, float x[HC_LANES],
                        float y[HC_LANES])
{
    float goal_x[HC_LANES];
    float goal_y[HC_LANES];
    HC_FOR_LANES (lane) {
        const vg_xy goal = vg_straight_ray(lens, x[lane], y[lane]);
        goal_x[lane] = goal.x;
        goal_y[lane] = goal.y;
        x[lane] = y[lane] = 0.0F;
    }
    HC_ROLLED
    for (int turn = 0; turn < VG_NEWTON_TURNS; turn++) {
        HC_FOR_LANES (lane) {
            const vg_xy goal = {goal_x[lane], goal_y[lane]};
            const vg_xy ray = {x[lane], y[lane]};
            const vg_xy better = vg_improve_ray(lens, model, goal, ray);
            x[lane] = better.x;
            y[lane] = better.y;
        }
    }
    HC_FOR_LANES (lane) {
        const vg_xy goal = {goal_x[lane], goal_y[lane]};
        const vg_xy ray = {x[lane], y[lane]};
        const vg_xy confirmed = vg_confirm_ray(lens, model, goal, ray);
        x[lane] = confirmed.x;
        y[lane] = confirmed.y;
    }
}

/* The same for a lens of any model. */
HC_FN void vg_find_rays(const vg_lens *lens, float x[HC_LANES], float y[HC_LANES])
{
    if (lens->model == VG_FISHEYE) {
        vg_undistort(lens, VG_FISHEYE, x, y);
    } else if (lens->model == VG_RADTAN) {
        vg_undistort(lens, VG_RADTAN, x, y);
    } else {
        HC_FOR_LANES (lane) {
            const vg_xy ray = vg_straight_ray(lens, x[lane], y[lane]);
            x[lane] = ray.x;
            y[lane] = ray.y;
        }
    }
}

#endif
