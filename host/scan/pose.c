#include "host/scan/pose.h"

#include <math.h>
#include <string.h>

const double pose_identity[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};

void pose_copy(const double pose[16], double result[16])
{
    memmove(result, pose, sizeof pose_identity);
}

bool pose_is_identity(const double pose[16])
{
    for (int i = 0; i < 16; i++) {
        if (pose[i] != pose_identity[i]) {
            return false;
        }
    }
    return true;
}

bool pose_is_finite(const double pose[16])
{
    for (int i = 0; i < 16; i++) {
        if (!isfinite(pose[i])) {
            return false;
        }
    }
    return true;
}

bool pose_is_lost(const double pose[16])
{
    for (int i = 0; i < 9; i++) {
        const double value = pose[i / 3 * 4 + i % 3];
        if (isfinite(value) && value != 0) {
            return false;
        }
    }
    return true;
}

void pose_multiply(const double left[16], const double right[16], double result[16])
{
    double product[16] = {0};
    for (int i = 0; i < 16; i++) {
        for (int k = 0; k < 4; k++) {
            product[i] += left[i / 4 * 4 + k] * right[4 * k + i % 4];
        }
    }
    pose_copy(product, result);
}

static double cofactor(const double pose[16], int row, int column)
{
    const double *next = pose + (row + 1) % 3 * 4;
    const double *last = pose + (row + 2) % 3 * 4;
    return next[(column + 1) % 3] * last[(column + 2) % 3] -
           next[(column + 2) % 3] * last[(column + 1) % 3];
}

/* Stored rotations are only nearly orthonormal, so a transpose would move a distant camera. The
 * last row is kept, for the plugin to refuse a matrix that was stored transposed. */
void pose_invert(const double pose[16], double result[16])
{
    const double determinant = pose[0] * cofactor(pose, 0, 0) + pose[1] * cofactor(pose, 0, 1) +
                               pose[2] * cofactor(pose, 0, 2);
    double inverse[16] = {[12] = pose[12], pose[13], pose[14], pose[15]};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            inverse[4 * row + column] = cofactor(pose, column, row) / determinant;
            inverse[4 * row + 3] -= inverse[4 * row + column] * pose[4 * column + 3];
        }
    }
    pose_copy(inverse, result);
}

void pose_convert(const double stored[16], pose_convention convention, double result[16])
{
    static const double flip_y_and_z[16] = {[0] = 1, [5] = -1, [10] = -1, [15] = 1};
    pose_copy(stored, result);
    if (convention.inverted) {
        pose_invert(result, result);
    }
    if (convention.opengl_axes) {
        pose_multiply(result, flip_y_and_z, result);
    }
}

void pose_from_quaternion(const double position[3], const double quaternion[4], double result[16])
{
    const double x = quaternion[0];
    const double y = quaternion[1];
    const double z = quaternion[2];
    const double w = quaternion[3];
    const double s = 2 / (x * x + y * y + z * z + w * w);
    const double rows[4][4] = {
        {1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), position[0]},
        {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), position[1]},
        {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), position[2]},
        {0, 0, 0, 1}};
    memcpy(result, rows, sizeof rows);
}

/* Each row of `multiples` is the quaternion times one of its own components. The row of the largest
 * component is the accurate one. */
void pose_to_quaternion(const double m[16], double quaternion[4])
{
    const double multiples[4][4] = {
        {1 + m[0] - m[5] - m[10], m[1] + m[4], m[2] + m[8], m[9] - m[6]},
        {m[1] + m[4], 1 - m[0] + m[5] - m[10], m[6] + m[9], m[2] - m[8]},
        {m[2] + m[8], m[6] + m[9], 1 - m[0] - m[5] + m[10], m[4] - m[1]},
        {m[9] - m[6], m[2] - m[8], m[4] - m[1], 1 + m[0] + m[5] + m[10]}};
    int best = 0;
    for (int i = 1; i < 4; i++) {
        best = multiples[i][i] > multiples[best][best] ? i : best;
    }
    const double *row = multiples[best];
    const double length = hypot(hypot(row[0], row[1]), hypot(row[2], row[3]));
    for (int i = 0; i < 4; i++) {
        quaternion[i] = row[i] / length;
    }
}

void pose_interpolate(const double from[16], const double to[16], double fraction,
                      double result[16])
{
    double a[4];
    double b[4];
    pose_to_quaternion(from, a);
    pose_to_quaternion(to, b);
    const double cosine = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
    const double angle = acos(fmin(fabs(cosine), 1)) + 1e-9; /* never quite zero */
    const double weight_a = sin((1 - fraction) * angle);
    const double weight_b = copysign(sin(fraction * angle), cosine); /* the short way round */
    double quaternion[4];
    for (int i = 0; i < 4; i++) {
        quaternion[i] = weight_a * a[i] + weight_b * b[i];
    }
    double position[3];
    for (int axis = 0; axis < 3; axis++) {
        const int at = 4 * axis + 3;
        position[axis] = from[at] + fraction * (to[at] - from[at]);
    }
    pose_from_quaternion(position, quaternion, result);
}
